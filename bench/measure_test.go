//go:build e2e

// Package bench measures the real binary as a whole process. Run it with `make bench` on an idle machine.
// It reports figures and asserts none.
package bench

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var scratch string

func TestMain(m *testing.M) {
	_ = flag.Set("test.benchtime", "1x") // each benchmark does its own rounds
	var err error
	if scratch, err = os.MkdirTemp("", "inquest-bench-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("make", "-C", "..", "build", "BIN="+filepath.Join(scratch, "inquest")).CombinedOutput()
})

// binary is inquest, built as it is released.
func binary(b *testing.B) string {
	b.Helper()
	if out, err := build(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(scratch, "inquest")
}

// cost is what one run of a command took.
type cost struct {
	wall time.Duration
	mib  float64
}

// runOnce has GNU time read the peak memory, since a direct child would inherit this process's own peak.
func runOnce(b *testing.B, command []string) cost {
	b.Helper()
	peak := filepath.Join(scratch, "peak")
	var stderr bytes.Buffer
	cmd := exec.Command("/usr/bin/time", append([]string{"-f", "%M", "-o", peak}, command...)...)
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &stderr)
	}
	wall := time.Since(began)
	text, _ := os.ReadFile(peak)
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil {
		b.Fatal(err)
	}
	return cost{wall, kib / 1024}
}

// measure runs the commands in turn, so that a busy moment hits them alike.
// For each it returns the median time and the highest peak of memory.
func measure(b *testing.B, rounds int, commands ...[]string) []cost {
	b.Helper()
	walls, costs := make([][]time.Duration, len(commands)), make([]cost, len(commands))
	for range rounds {
		for i, command := range commands {
			once := runOnce(b, command)
			walls[i], costs[i].mib = append(walls[i], once.wall), max(costs[i].mib, once.mib)
		}
	}
	for i := range costs {
		slices.Sort(walls[i])
		costs[i].wall = walls[i][rounds/2]
	}
	return costs
}

// report stands in for the time per iteration, which would include the setting up.
func (c cost) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wall.Seconds(), "s")
	b.ReportMetric(c.mib, "MiB")
}

// reportGrowth reports the cost at the larger size, and how many times the smaller that is.
func reportGrowth(b *testing.B, small, large cost) {
	large.report(b)
	b.ReportMetric(large.wall.Seconds()/small.wall.Seconds(), "x-time")
	b.ReportMetric(large.mib/small.mib, "x-memory")
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
