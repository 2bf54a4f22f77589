package main

import (
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/urfave/cli/v2"
)

func inquest(args ...string) (stdout, stderr string, status int) {
	var out, errOut strings.Builder
	status = run(append([]string{"inquest"}, args...), strings.NewReader(""), &out, &errOut)
	return out.String(), errOut.String(), status
}

func TestEveryCommandsHelpHasExamplesWithFlagsThatExist(t *testing.T) {
	var check func(path []string, commands []*cli.Command)
	check = func(path []string, commands []*cli.Command) {
		for _, command := range commands {
			path := append(path[:len(path):len(path)], command.Name)
			check(path, command.Subcommands)
			help, _, status := inquest(append(path, "--help")...)
			_, examples, _ := strings.Cut(help, "Examples:\n")
			examples, _, _ = strings.Cut(examples, "\n\n")
			call := "inquest " + strings.Join(path, " ")
			if status != 0 || !strings.Contains(examples, call) {
				t.Errorf("%s --help has no example:\n%s", call, help)
			}
			for _, example := range strings.Split(examples, call+" ")[1:] {
				for _, end := range []string{"\n", " | ", " -- "} {
					example, _, _ = strings.Cut(example, end)
				}
				for word := range strings.FieldsSeq(example) {
					if len(word) > 1 && word[0] == '-' && command.Subcommands == nil && !isFlag(command, strings.TrimLeft(word, "-")) {
						t.Errorf("an example of %s uses %s, which it does not have", call, word)
					}
				}
			}
		}
	}
	check(nil, commands())
}

func TestSuggestsOnlyWhatIsClose(t *testing.T) {
	for line, want := range map[string]string{
		"analyse x":            `did you mean "analyze"?`,
		"colect":               `did you mean "collect"?`,
		"banana":               `no command "banana"; see 'inquest --help'`,
		"analyze x --timelime": `no flag "--timelime"; did you mean "--timeline"?`,
		"analyze x --github":   `did you mean "--github-annotations"?`,
		"analyze x -z":         `no flag "-z"; see 'inquest analyze --help'`,
	} {
		if _, stderr, status := inquest(strings.Fields(line)...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q; want %q", line, status, stderr, want)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	for line, want := range map[string]string{
		"an":               "analyze",
		"analyze x --gr":   "--graph",
		"diff a b -o j":    "json junit",
		"completion z":     "zsh",
		"analyze ''":       "",
		"collect --out ''": "",
		"run -- touch --o": "",
		"run --inq":        "",
	} {
		script := `source <(inquest completion bash); COMP_WORDS=(inquest ` + line + `); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _inquest; echo "${COMPREPLY[@]}"`
		out, err := exec.Command(need(t, "bash"), "-c", script).CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestProgressShowsOnlyForLongWorkOnATerminal(t *testing.T) {
	for _, test := range []struct {
		width int
		work  time.Duration
		want  string
	}{
		{0, time.Minute, ""},
		{80, progressEvery / 2, ""},
		{80, progressEvery * 3 / 2, "\rreading \\x1b[2J (0s)\x1b[K\r\x1b[K"},
		{5, progressEvery * 3 / 2, "\rread\x1b[K\r\x1b[K"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			p := newProgress(&out, test.width, "reading \x1b[2J")
			time.Sleep(test.work)
			p.stop()
			time.Sleep(time.Minute)
			if out.String() != test.want {
				t.Errorf("width %d, after %s: got %q, want %q", test.width, test.work, out.String(), test.want)
			}
		})
	}
}
