package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// inSnapshot reads a file of the only snapshot.
func (j *job) inSnapshot(name string) string {
	j.t.Helper()
	files, _ := filepath.Glob(j.path("out/snapshots/*/" + name))
	if len(files) != 1 {
		j.t.Fatalf("%d files called %s\nstderr: %s", len(files), name, j.read("stderr"))
	}
	return readFile(j.t, files[0])
}

func TestKeepOutputKeepsTheStatus(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{"exit 0": 0, "echo x; exit 7": 7, "kill -KILL $$": 137} {
		newRun(t, script, "--keep-output").exits(want).captured("out", fmt.Sprint(":", want))
	}
	newJob(t, "inquest", "run", "--out", "out", "--keep-output", "--", "./absent").exits(127)
	j := newRun(t, waitsForASignal, "--keep-output").start()
	j.awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(9).captured("seen", ":143")
}

func TestKeepOutputPassesTheSameBytesAndKeepsNoSecret(t *testing.T) {
	t.Parallel()
	j := newRun(t, `printf 'a\0\377\r\n'; echo "password=planted-4471" >&2; printf 'saw \033[1m%s' "$API_TOKEN"`, "--keep-output").with("API_TOKEN=planted-9002").exits(0)
	if got, want := j.read("stdout"), "a\x00\xff\r\nsaw \x1b[1mplanted-9002"; got != want {
		t.Errorf("stdout has %q, want %q", got, want)
	}
	j.has("stderr", "password=planted-4471\n")
	if kept := j.inSnapshot("output.log"); strings.Contains(kept, "planted") || !regexp.MustCompile(`(?m)^\d{4}-\S+Z saw \[redacted\]$`).MatchString(kept) {
		t.Errorf("the bundle has %q", kept)
	}
}

func TestKeepOutputKeepsTheOrderOfOneFile(t *testing.T) {
	t.Parallel()
	j := newRun(t, `for i in $(seq 300); do echo o; echo e >&2; done`, "--keep-output")
	j.Stderr = j.Stdout
	j.exits(0).has("stdout", strings.Repeat("o\ne\n", 300)+"inquest: ")
}

func TestKeepOutputKeepsOnlyTheEnd(t *testing.T) {
	t.Parallel()
	j := newRun(t, `yes "$(printf %01000d 0)" | head -n 8000; echo last`, "--keep-output").exits(0)
	if kept := j.inSnapshot("output.log"); len(j.read("stdout")) != 8000*1001+5 || len(kept) > 5<<20 || !strings.HasSuffix(kept, " last\n") || !strings.Contains(kept[:80], "left out") {
		t.Errorf("passed on %d bytes and kept %d, from %q", len(j.read("stdout")), len(kept), kept[:80])
	}
}

func TestKeepOutputNeitherAwaitsNorKillsABackgroundProcess(t *testing.T) {
	t.Parallel()
	j := newRun(t, `(until [ -e go ]; do sleep 0.05; done; echo late; : >survived) & exit 7`, "--keep-output").exits(7)
	j.write("go", "", 0o600)
	j.awaitFile("survived")
	j.until("its output", func() bool { return strings.HasSuffix(j.read("stdout"), "late\n") })
}

func TestKeepOutputPassesAClosedPipeOn(t *testing.T) {
	t.Parallel()
	j := newRun(t, "exec yes", "--keep-output")
	in, out, err := os.Pipe()
	j.must(err)
	j.Stdout = out
	j.start()
	_, _ = in.Close(), out.Close()
	j.exits(141)
}

func TestKeepOutputLeavesATerminalATerminal(t *testing.T) {
	t.Parallel()
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip(err)
	}
	defer screen.Close()
	j := newRun(t, `test -t 1 && ! test -t 2 && stty size <&1`, "--keep-output")
	j.must(pty.Setsize(terminal, &pty.Winsize{Rows: 31, Cols: 97}))
	j.Stdout = terminal
	j.exits(0).must(terminal.Close())
	if shown, _ := io.ReadAll(screen); string(shown) != "31 97\r\n" {
		t.Errorf("the terminal shows %q", shown)
	}
}

func TestTestReportsOfThisRunAreAdded(t *testing.T) {
	t.Parallel()
	const report = `<testsuite><testcase name="%s"><failure message="login with password=planted-4471 was refused"/></testcase></testsuite>`
	j := newRun(t, "mkdir -p r/deep; cp fresh r/deep/e2e.xml; touch -d 2020-01-01 r/old.xml; exit 1", "--test-report", "r/**/*.xml", "--test-report", "none.xml")
	j.write("fresh", fmt.Sprintf(report, "logs in"), 0o600)
	j.write("r/old.xml", fmt.Sprintf(report, "of yesterday"), 0o600)
	j.exits(1).has("stdout", "Test: logs in").lacks("stdout", "yesterday").lacks("stdout", "planted").has("stdout", "none.xml: no file matches")
	if kept := j.inSnapshot("tests.json"); strings.Contains(kept, "planted") {
		t.Errorf("the bundle has %s", kept)
	}
}
