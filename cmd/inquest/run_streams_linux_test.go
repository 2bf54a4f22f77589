package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// toPipe sends the job's stdout to a pipe, starts the job, and returns the pipe's reading end.
func (j *job) toPipe() *os.File {
	in, out, err := os.Pipe()
	j.must(err)
	j.t.Cleanup(func() { _ = in.Close() })
	j.Stdout = out
	j.start().must(out.Close())
	return in
}

// numbers is what seq prints.
func numbers(count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintln(&text, n+1)
	}
	return text.String()
}

func TestKeepOutputLetsAWriteErrorFailTheCommand(t *testing.T) {
	t.Parallel()
	const run = `inquest run --out out --keep-output -- sh -c `
	newJob(t, "sh", "-c", run+`'echo x || exit 9' >/dev/full`).exits(9).has("stderr", "the output is not kept: stdout is a device")
	// A limit on the size of files stands in for a full disk. It would not apply to a pipe.
	j := newJob(t, "sh", "-c", run+`'trap "" XFSZ; ulimit -f 1; echo first; seq 5000 || exit 9' >log`).exits(9)
	if kept := j.inSnapshot("output.log"); !strings.Contains(kept, " first\n") {
		t.Errorf("the bundle has %q", kept)
	}
}

func TestKeepOutputKeepsOnlyWhatIsAddedToAFile(t *testing.T) {
	t.Parallel()
	const run = `inquest run --out out --keep-output -- echo during`
	for _, script := range []string{"echo earlier >log; " + run + " >>log", "{ echo earlier; " + run + "; } >log"} {
		j := newJob(t, "sh", "-c", script).exits(0).has("log", "earlier\nduring\n")
		if kept := j.inSnapshot("output.log"); strings.Contains(kept, "earlier") || !strings.Contains(kept, " during\n") {
			t.Errorf("%s: the bundle has %q", script, kept)
		}
	}
}

func TestKeepOutputGivesASlowReaderEveryLineAfterASignal(t *testing.T) {
	t.Parallel()
	// More than one pipe holds and less than two, so the command ends while its output is still on its way.
	const lines = 20000
	j := newRun(t, fmt.Sprintf(`trap 'seq %d; : >ended; exit 5' TERM; : >started; while :; do sleep 0.05; done`, lines), "--keep-output")
	stdout := j.toPipe()
	j.awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.awaitFile("ended")
	pauseReader()
	if got, _ := io.ReadAll(stdout); !strings.HasSuffix(string(got), numbers(lines)) {
		t.Errorf("the reader got %d lines of %d", strings.Count(string(got), "\n"), lines)
	}
	j.exits(5)
}

func TestKeepOutputPrintsTheVerdictAfterTheLastLine(t *testing.T) {
	t.Parallel()
	const lines = 20000
	j := newRun(t, fmt.Sprintf(`seq %d; : >ended; exit 5`, lines), "--keep-output")
	stdout := j.toPipe()
	j.awaitFile("ended")
	pauseReader()
	got, _ := io.ReadAll(stdout)
	if verdict, isWhole := strings.CutPrefix(string(got), numbers(lines)); !isWhole || !strings.Contains(verdict, "INCONCLUSIVE") {
		t.Errorf("the output ends with %q", got[max(0, len(got)-500):])
	}
	j.exits(5)
}

func TestKeepOutputSaysWhenAWriteErrorDidNotReachTheCommand(t *testing.T) {
	t.Parallel()
	j := newRun(t, `seq 20000; : >ended`, "--keep-output")
	stdout := j.toPipe()
	j.awaitFile("ended")
	j.must(stdout.Close())
	j.exits(0).has("stderr", "some of the command's stdout was lost (broken pipe)")
}

func TestKeepOutputKeepsTheOrderOfAnInheritedDescriptor(t *testing.T) {
	t.Parallel()
	j := newJob(t, "sh", "-c", `inquest run --out out --keep-output -- sh -c 'for i in $(seq 300); do echo 1; echo 3 >&3; done' 3>&1`)
	got, _ := io.ReadAll(j.toPipe())
	if j.exits(0); !strings.HasPrefix(string(got), strings.Repeat("1\n3\n", 300)) {
		t.Errorf("the reader got %q", got)
	}
}

func TestKeepOutputRelaysABackgroundProcessToAPipe(t *testing.T) {
	t.Parallel()
	j := newRun(t, `(until [ -e go ]; do sleep 0.05; done; echo late) & echo early; exit 7`, "--keep-output")
	stdout := j.toPipe()
	j.exits(7).write("go", "", 0o600)
	if got, _ := io.ReadAll(stdout); !strings.HasPrefix(string(got), "early\n") || !strings.HasSuffix(string(got), "late\n") {
		t.Errorf("the reader got %q", got)
	}
	if kept := j.inSnapshot("output.log"); !strings.HasSuffix(kept, " early\n") {
		t.Errorf("the bundle has %q", kept)
	}
}

// pauseReader outlasts the time for which run puts off its snapshot. A busy machine can only make the tests less strict.
func pauseReader() { time.Sleep(4 * time.Second) }
