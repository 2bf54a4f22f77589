package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// waitsForASignal keeps what the bundle held when the signal came, as a teardown would find it.
const waitsForASignal = `trap 'cp -R out seen; exit 9' TERM INT HUP; touch started; while :; do sleep 0.05; done`

func TestRunSnapshotsBeforeItForwardsASignal(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		send     func(pid int) error
		snapshot string
	}{
		"SIGTERM":      {func(pid int) error { return syscall.Kill(pid, syscall.SIGTERM) }, ":143"},
		"SIGINT":       {func(pid int) error { return syscall.Kill(pid, syscall.SIGINT) }, ":130"},
		"to the group": {func(pid int) error { return syscall.Kill(-pid, syscall.SIGTERM) }, ":143"},
		"as timeout does": {func(pid int) error {
			_ = syscall.Kill(pid, syscall.SIGTERM)
			return syscall.Kill(-pid, syscall.SIGTERM)
		}, ":143"},
	} {
		t.Run(name, func(t *testing.T) {
			j := newRun(t, waitsForASignal).start()
			j.awaitFile("started")
			j.must(test.send(j.Process.Pid))
			j.exits(9).captured("seen", test.snapshot).captured("out", test.snapshot).has("stdout", "INCONCLUSIVE")
		})
	}
}

func TestRunRestartsACollectorThatTheSignalAlsoHit(t *testing.T) {
	t.Parallel()
	j := newRun(t, waitsForASignal).with("FAULT_collect=signalled-once").start()
	j.awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(9).captured("seen", ":143").has("stdout", "INCONCLUSIVE")
}

func TestRunRecordsAPassAfterASignal(t *testing.T) {
	t.Parallel()
	j := newRun(t, `trap 'exit 0' TERM; touch started; while :; do sleep 0.05; done`).start()
	j.awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(0).captured("out", ":143", ":0")
}

func TestRunForwardsASignalPastAHungCollector(t *testing.T) {
	t.Parallel()
	j := newRun(t, "touch started; exec sleep 100", "--collect-timeout", "100ms").with("FAULT_collect=hang").start()
	j.awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(143).has("stderr", "killed at its deadline")
}

func TestRunForwardsASecondSignalAtOnce(t *testing.T) {
	t.Parallel()
	j := newRun(t, `trap 'echo INT >>got' INT; trap 'echo TERM >>got' TERM; touch started; until test -e enough; do sleep 0.05; done; exit 9`)
	j.with("FAULT_record=idle", "FAULT_collect=hang").start().awaitFile("started")
	j.must(j.Process.Signal(syscall.SIGINT))
	j.awaitFile("collect.args")
	// Held back behind a snapshot of its own, the second would start another collector.
	j.must(os.Remove(j.path("collect.args")))
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.until("both signals", func() bool { return strings.Count(j.read("got"), "\n") == 2 })
	j.write("enough", "", 0o600)
	if j.exits(9); j.exists("collect.args") {
		t.Error("a second collector ran")
	}
}

func TestRunKeepsTheStatusWhenSignalledWhileCollecting(t *testing.T) {
	t.Parallel()
	j := newRun(t, "exit 7", "--collect-timeout", "1h").with("FAULT_record=idle", "FAULT_collect=hang").start()
	j.awaitFile("collect.args")
	j.must(j.Process.Signal(syscall.SIGINT))
	j.must(j.Process.Signal(syscall.SIGTERM))
	j.exits(7).has("stderr", "killed at its deadline")
}

func TestRunForwardsOtherSignalsWithNoSnapshot(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGQUIT} {
		j := newRun(t, `ulimit -c 0; trap 'exit 9' USR1 USR2 QUIT; touch started; while :; do sleep 0.05; done`).start()
		j.awaitFile("started")
		j.must(j.Process.Signal(sig))
		j.exits(9).captured("out", ":9")
	}
}

func TestRunKeepsIgnoredSignalsIgnored(t *testing.T) {
	t.Parallel()
	newJob(t, "sh", "-c", `trap '' HUP INT; exec inquest run --out out -- sh -c 'kill -HUP $PPID $$; kill -INT $PPID $$; sleep 0.1; exit 7'`).
		exits(7).captured("out", ":7")
}

func TestKillingRunEndsTheCommandAndTheRecorder(t *testing.T) {
	t.Parallel()
	j := newRun(t, "sleep 0.2; sleep 100 & touch started; wait").with("FAULT_record=idle")
	output, stdout, err := os.Pipe()
	j.must(err)
	defer output.Close()
	j.Stdout = stdout
	j.start().awaitFile("started")
	j.must(stdout.Close())
	j.must(syscall.Kill(-j.Process.Pid, syscall.SIGKILL))
	j.exits(-1).awaitFile("record.ended")
	// The pipe ends when the command and its child are both gone.
	j.must(output.SetReadDeadline(time.Now().Add(50 * time.Second)))
	_, err = io.ReadAll(output)
	j.must(err)
}
