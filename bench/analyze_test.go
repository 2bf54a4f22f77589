//go:build e2e

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/testing/synthetic"
)

func BenchmarkStartUp(b *testing.B) {
	measure(b, 51, []string{binary(b), "--version"})[0].report(b)
	info, err := os.Stat(binary(b))
	must(b, err)
	b.ReportMetric(float64(info.Size())/(1<<20), "binary-MiB")
}

func BenchmarkAnalyzeAgainstParsing(b *testing.B) {
	for _, name := range []string{"platform-pass", "platform-retry-storm", "platform-cni-slow-pull"} {
		b.Run(name, func(b *testing.B) {
			dump := filepath.Join("../fixtures", name, "dump.tar.gz")
			costs := measure(b, 21, []string{binary(b), "analyze", dump}, []string{"sh", "-c", `tar -xzOf "$0" --wildcards '*.json' | jq empty`, dump})
			costs[0].report(b)
			b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "x-jq")
		})
	}
}

// dumpOf writes each install once.
func dumpOf(b *testing.B, install synthetic.Install) string {
	dir := filepath.Join(scratch, fmt.Sprintf("dump-%d-%d-%t", install.Releases, install.Fault, install.Chain))
	if _, err := os.Stat(dir); err != nil {
		must(b, install.WriteDump(dir))
	}
	return dir
}

// BenchmarkTenfold compares 1,000 releases with 100.
func BenchmarkTenfold(b *testing.B) {
	for _, test := range []struct {
		name    string
		install synthetic.Install
		args    []string
	}{
		{"analyze", synthetic.Install{Fault: synthetic.OneRoot}, []string{"analyze"}},
		{"analyze-chain", synthetic.Install{Fault: synthetic.OneRoot, Chain: true}, []string{"analyze", "--graph"}},
		{"analyze-all-roots", synthetic.Install{Fault: synthetic.ManyRoots}, []string{"analyze"}},
		{"html", synthetic.Install{Fault: synthetic.OneRoot}, []string{"analyze", "-o", "html"}},
		{"diff", synthetic.Install{Fault: synthetic.OneRoot}, []string{"diff"}},
	} {
		b.Run(test.name, func(b *testing.B) {
			command := func(releases int) []string {
				command := append([]string{binary(b)}, test.args...)
				if test.install.Releases = releases; test.name == "diff" {
					command = append(command, dumpOf(b, synthetic.Install{Releases: releases}))
				}
				return append(command, dumpOf(b, test.install))
			}
			large := command(1000)
			costs := measure(b, 5, command(100), large, jqOf(large[len(large)-1]))
			reportGrowth(b, costs[0], costs[1])
			b.ReportMetric(costs[1].wall.Seconds()/costs[2].wall.Seconds(), "x-jq")
		})
	}
}

func BenchmarkGibibyteLog(b *testing.B) {
	dump := b.TempDir()
	must(b, synthetic.Install{Releases: 100, Fault: synthetic.OneRoot}.WriteDump(dump))
	folder := filepath.Join(dump, "logs/team000/app0000-6856985bdf-q8qzb")
	must(b, os.MkdirAll(folder, 0o700))
	log, err := os.Create(filepath.Join(folder, "main.previous.log"))
	must(b, err)
	lines := bytes.Repeat([]byte("2026-01-02T03:04:05Z level=error msg=\"retrying the connection\"\n"), 1<<14)
	for written := 0; written < 1<<30; written += len(lines) {
		_, err = log.Write(lines)
		must(b, err)
	}
	must(b, log.Close())
	measure(b, 3, []string{binary(b), "analyze", dump})[0].report(b)
}

// BenchmarkTriageOfVerdicts reads 2,000 verdicts of 93 releases, a third of them green.
func BenchmarkTriageOfVerdicts(b *testing.B) {
	inquest, folder := binary(b), b.TempDir()
	command := []string{inquest, "triage"}
	for kind, name := range []string{"platform-pass", "platform-cni-slow-pull", "platform-retry-storm"} {
		verdict, err := exec.Command(inquest, "analyze", "-o", "json", "../fixtures/"+name+"/dump.tar.gz").Output()
		must(b, err)
		for run := kind; run < 2000; run += 3 {
			path, year := filepath.Join(folder, fmt.Sprint(run, ".json")), fmt.Sprintf(`"time": "%d-`, 2100+run)
			must(b, os.WriteFile(path, []byte(strings.Replace(string(verdict), `"time": "2026-`, year, 1)), 0o600))
			command = append(command, path)
		}
	}
	measure(b, 3, command)[0].report(b)
}
