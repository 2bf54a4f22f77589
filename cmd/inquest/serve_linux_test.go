package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// servable gives a job a dump called pods.json, and a temporary folder of its own.
func (j *job) servable() *job {
	j.write("pods.json", `{"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "web"}}`, 0o600)
	j.must(os.Mkdir(j.path("tmp"), 0o700))
	return j.with("TMPDIR=" + j.path("tmp"))
}

func (j *job) leavesNoKubeconfig() {
	j.t.Helper()
	if left, err := os.ReadDir(j.path("tmp")); err != nil || len(left) > 0 {
		j.t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestServeCleansUpAfterASignal(t *testing.T) {
	t.Parallel()
	for _, stop := range []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT} {
		alone := newJob(t, "inquest", "serve", "pods.json").servable().start()
		alone.until("it serves", func() bool { return strings.Contains(alone.read("stdout"), "KUBECONFIG") })
		alone.must(alone.Process.Signal(stop))
		alone.exits(0).leavesNoKubeconfig()

		const script = `trap 'exit 9' TERM QUIT; : >started; while :; do sleep 0.1; done`
		around := newJob(t, "inquest", "serve", "pods.json", "--", "sh", "-c", script).servable().start()
		around.awaitFile("started")
		around.must(around.Process.Signal(stop))
		around.exits(9).leavesNoKubeconfig()
	}
}

func TestServeLeavesAnIgnoredSignalIgnored(t *testing.T) {
	t.Parallel()
	newJob(t, "sh", "-c", `trap '' HUP; exec inquest serve pods.json -- sh -c 'kill -HUP $PPID $$; exit 7'`).servable().exits(7).leavesNoKubeconfig()
}

func TestServeOutlivesAClosedPipe(t *testing.T) {
	t.Parallel()
	in, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = closed.Close() }()
	alone := newJob(t, "inquest", "serve", "pods.json").servable()
	alone.must(in.Close())
	alone.Stdout = closed
	alone.exits(2).leavesNoKubeconfig()

	around := newJob(t, "inquest", "serve", "pods.json", "--", "no-such-program").servable()
	around.Stderr = closed
	around.exits(127).leavesNoKubeconfig()
}
