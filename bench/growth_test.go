//go:build e2e

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/testing/synthetic"
)

// BenchmarkAnalyzeMustGather reads about 130 MiB of YAML.
func BenchmarkAnalyzeMustGather(b *testing.B) {
	dir := b.TempDir()
	must(b, synthetic.Large{Pods: 16_000}.WriteMustGather(dir))
	command := []string{binary(b), "analyze", dir}
	expectRoot(b, command)
	measure(b, 3, command)[0].report(b)
}

// BenchmarkManyRootsBehindOneRelease compares 4,000 roots with a tenth of them.
func BenchmarkManyRootsBehindOneRelease(b *testing.B) {
	var commands [][]string
	for _, roots := range []int{400, 4000} {
		path := filepath.Join(b.TempDir(), "releases.json")
		must(b, os.WriteFile(path, synthetic.List(fan(roots)), 0o600))
		commands = append(commands, []string{binary(b), "analyze", path, "-o", "json"})
	}
	costs := measure(b, 3, commands...)
	reportGrowth(b, costs[0], costs[1])
	b.ReportMetric(float64(len(output(b, commands[1]...)))/float64(len(output(b, commands[0]...))), "x-output")
}

// fan returns n failed releases, one that waits on them all, and n that wait on that one.
func fan(n int) (releases []string) {
	add := func(name, reason string, dependencies ...string) {
		releases = append(releases, fmt.Sprintf(`{"apiVersion":"helm.toolkit.fluxcd.io/v2","kind":"HelmRelease","metadata":{"namespace":"shop","name":%q},`+
			`"spec":{"dependsOn":[%s]},"status":{"conditions":[{"type":"Ready","status":"False","reason":%q}]}}`, name, strings.Join(dependencies, ","), reason))
	}
	var roots []string
	for i := range n {
		add(fmt.Sprint("root", i), "InstallFailed")
		add(fmt.Sprint("app", i), "DependencyNotReady", `{"name":"platform"}`)
		roots = append(roots, fmt.Sprintf(`{"name":"root%d"}`, i))
	}
	add("platform", "DependencyNotReady", roots...)
	return releases
}
