//go:build e2e

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

const retryStorm = "../../fixtures/platform-retry-storm/watch.jsonl.gz"

func succeeds(t testing.TB, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func buildRecorder(t testing.TB) string {
	binary := filepath.Join(t.TempDir(), "inquest")
	succeeds(t, exec.Command("env", "CGO_ENABLED=0", "go", "build", "-o", binary, "."))
	return binary
}

func TestRecordKeepsTheFirstFailure(t *testing.T) {
	binary, cluster := buildRecorder(t), testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	out := filepath.Join(t.TempDir(), "run.tar.gz")
	inquest := func(args ...string) *exec.Cmd {
		return exec.Command(binary, append(args, "--out", out, "--kubeconfig", cluster.Kubeconfig)...)
	}

	// Reading each pipe to its end proves that the recorder holds none of them.
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	detach := inquest("record", "--detach", "--max-lifetime", "10m")
	detach.ExtraFiles = []*os.File{writer, writer, writer}
	succeeds(t, detach)
	_ = writer.Close()
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(reader); err != nil {
		t.Fatalf("the recorder holds a descriptor of its caller: %v", err)
	}

	cluster.Replay(t, retryStorm, 0)
	namespaces, err := cluster.Client.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, namespace := range namespaces.Items {
		if err := cluster.Client.CoreV1().Events(namespace.Name).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	printed := succeeds(t, inquest("collect", "--status", "1"))

	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(out), "*")); len(left) != 1 {
		t.Errorf("want one archive, got %v", left)
	}
	root := onlyRoot(t, succeeds(t, exec.Command(binary, "analyze", "-o", "json", out)))
	first := root.FirstFailure
	if root.Name != "linstor-scheduler" || first.Reason != "InstallFailed" || first.Lost || !strings.Contains(first.Message, "failed calling webhook") {
		t.Errorf("root %s, first failure %+v", root.Name, first)
	}
	if !bytes.Contains(printed, []byte("InstallFailed")) {
		t.Error("the verdict that collect printed lacks the first failure")
	}
	live := onlyRoot(t, succeeds(t, exec.Command(binary, "analyze", "-o", "json", "--live", "--kubeconfig", cluster.Kubeconfig)))
	if live.FirstFailure.Reason == "InstallFailed" {
		t.Error("the cluster still shows the first failure, so the journal has proved nothing")
	}
}

func TestRunFollowsAKubeconfigThatTheScriptWrites(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	cluster.Load(t, readyAndBroken)
	script := "cp " + cluster.Kubeconfig + ` own; export KUBECONFIG=$PWD/own
		until grep -qs broken out/journal/journal.jsonl; do sleep 0.1; done; exit 7`
	newRun(t, script, "--kubeconfig", "own").exits(7).has("stdout", "ns/broken")
	newRun(t, "cp "+cluster.Kubeconfig+" own; export KUBECONFIG=$PWD/own; exit 7").exits(7).lacks("stdout", "ns/broken")
}

func onlyRoot(t *testing.T, text []byte) analyze.Root {
	t.Helper()
	var verdict struct{ Roots []analyze.Root }
	if err := json.Unmarshal(text, &verdict); err != nil || len(verdict.Roots) != 1 {
		t.Fatalf("want one root (%v):\n%.6000s", err, text)
	}
	return verdict.Roots[0]
}

// BenchmarkRecord measures the recorder's process during a 93-release install. The replay runs flat out,
// and the CPU time is set against the time that the install took when it was recorded.
func BenchmarkRecord(b *testing.B) {
	binary := buildRecorder(b)
	for b.Loop() {
		cluster, out := testcluster.Start(b), b.TempDir()
		cluster.InstallFlux(b, "v2")
		recorder := exec.Command(binary, "record", "--out", out, "--kubeconfig", cluster.Kubeconfig)
		stderr, _ := recorder.StderrPipe()
		if err := recorder.Start(); err != nil {
			b.Fatal(err)
		}
		_, _ = stderr.Read(make([]byte, 1))
		speed, _ := strconv.ParseFloat(os.Getenv("REPLAY_SPEED"), 64)
		span := cluster.Replay(b, retryStorm, speed)
		_ = recorder.Process.Signal(os.Interrupt)
		peak := peakMemory(recorder.Process.Pid)
		if err := recorder.Wait(); err != nil {
			b.Fatal(err)
		}
		journal, err := os.Stat(filepath.Join(out, "journal", "journal.jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		cpu := recorder.ProcessState.UserTime() + recorder.ProcessState.SystemTime()
		b.ReportMetric(100*cpu.Seconds()/span.Seconds(), "%core")
		b.ReportMetric(cpu.Seconds(), "cpu-s")
		b.ReportMetric(peak, "peak-MiB")
		b.ReportMetric(float64(journal.Size())/(1<<20), "journal-MiB")
	}
}

// peakMemory follows a process to its end, and returns its highest resident size in MiB. The figure
// that wait gives would include this process's own, which a child starts with.
func peakMemory(pid int) (peak float64) {
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		_, rest, alive := strings.Cut(string(status), "VmHWM:")
		if !alive {
			return peak
		}
		kib, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		peak = kib / 1024
	}
}
