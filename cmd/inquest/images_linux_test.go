package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/inquest/inquest/internal/images/registrytest"
)

// shownOnTerminal runs the job with its stdout on a terminal of that width.
func (j *job) shownOnTerminal(columns uint16, status int) string {
	display := j.onTerminal()
	terminal := j.Stdin.(*os.File)
	j.must(unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: 24}))
	j.Stdout = terminal
	j.start()
	j.must(terminal.Close())
	shown, _ := io.ReadAll(display) // a terminal ends with an error
	j.exits(status)
	return strings.ReplaceAll(string(shown), "\r", "")
}

func TestImageGatesOnATerminal(t *testing.T) {
	t.Parallel()
	const columns = 40
	missing := registrytest.Start(t).Ref("a/path/that/is/longer/than/the/terminal/is/wide:1")
	escape := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, test := range []struct {
		args  []string
		whole string
	}{{[]string{"check", missing}, missing}, {[]string{"pins"}, "runner-b1"}} {
		for _, noColor := range []string{"", "1"} {
			j := newJob(t, append([]string{"inquest", "images"}, test.args...)...).with("NO_COLOR=" + noColor)
			j.write(".inquest.yaml", `pins: [{name: runner, pattern: 'runner-(b\d+)', source: policy.txt}]`, 0o600)
			j.write("policy.txt", "runner-b2", 0o600)
			j.write("class.txt", "runner-b1", 0o600)
			shown := j.shownOnTerminal(columns, 1)
			if escape.MatchString(shown) != (noColor == "") || !strings.Contains(shown, test.whole) {
				t.Errorf("NO_COLOR=%s: %q", noColor, shown)
			}
			for line := range strings.SplitSeq(escape.ReplaceAllString(shown, ""), "\n") {
				if len(line) > columns && !strings.HasSuffix(line, missing) {
					t.Errorf("not wrapped: %q", line)
				}
			}
		}
	}
}
