//go:build e2e

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// BenchmarkRecordBusyLogs records 100 pods that log 2,000 lines a second in all, of which one in fifty is an error.
func BenchmarkRecordBusyLogs(b *testing.B) {
	const pods, span, step = 100, time.Minute, 50 * time.Millisecond
	binary := buildRecorder(b)
	for b.Loop() {
		cluster, out := testcluster.Start(b), b.TempDir()
		kubelet := cluster.StartKubelet(b)
		recorder := exec.Command(binary, "record", "--out", out, "--kubeconfig", cluster.Kubeconfig)
		stderr, _ := recorder.StderrPipe()
		if err := recorder.Start(); err != nil {
			b.Fatal(err)
		}
		_, _ = stderr.Read(make([]byte, 1))
		var manifests strings.Builder
		for pod := range pods {
			manifests.WriteString(testcluster.RunningPod("trial", fmt.Sprint("web-", pod), "default", 0))
		}
		cluster.Load(b, manifests.String())
		began := time.Now()
		for line := range int(span / step) {
			time.Sleep(time.Until(began.Add(time.Duration(line) * step)))
			for pod := range pods {
				kubelet.Log(fmt.Sprint("web-", pod), busyLine(line))
			}
		}
		_ = recorder.Process.Signal(os.Interrupt)
		peak := peakMemory(recorder.Process.Pid)
		if err := recorder.Wait(); err != nil {
			b.Fatal(err)
		}
		files, bytes := measureLogs(b, filepath.Join(out, "journal", "logs"))
		if files != pods {
			b.Fatalf("%d of %d logs were recorded", files, pods)
		}
		cpu := recorder.ProcessState.UserTime() + recorder.ProcessState.SystemTime()
		b.ReportMetric(100*cpu.Seconds()/span.Seconds(), "%core")
		b.ReportMetric(peak, "peak-MiB")
		b.ReportMetric(float64(bytes)/(1<<20), "logs-MiB")
	}
}

func busyLine(number int) string {
	const head = `{"time":"2026-01-02T03:04:05.678Z","path":"/api/v1/orders","request":"%08x",`
	if number%50 == 0 {
		return fmt.Sprintf(head+`"level":"ERROR","msg":"upstream request failed","error":"dial tcp 10.96.0.%d:5432: connection refused"}`, number, number%7)
	}
	return fmt.Sprintf(head+`"level":"INFO","msg":"request served","status":200,"duration":"%dms","agent":"Go-http-client/1.1"}`, number, number%90)
}

func measureLogs(b *testing.B, dir string) (files int, bytes int64) {
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files, bytes = files+1, bytes+info.Size()
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return files, bytes
}
