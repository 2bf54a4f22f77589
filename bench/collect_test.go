//go:build e2e

package bench

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/testing/synthetic"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// BenchmarkCollectTenfold reads installs of 100 and 1,000 releases from real API servers. Loading them takes minutes.
func BenchmarkCollectTenfold(b *testing.B) {
	const releases = 1000
	inquest := binary(b)
	collect := func(cluster *testcluster.Cluster, bundle string) []string {
		return []string{inquest, "collect", "--status", "1", "--kubeconfig", cluster.Kubeconfig, "--out", bundle}
	}
	small, large := clusterOf(b, releases/10), clusterOf(b, releases)
	bundle := filepath.Join(b.TempDir(), "bundle.tar.gz")
	before := readsServed(b, large)
	runOnce(b, collect(large, bundle))
	requests := readsServed(b, large) - before
	info, err := os.Stat(bundle)
	must(b, err)
	// A collect that read little would look fast.
	verdict := output(b, "tar", "-xzOf", bundle, "verdict.txt")
	events := strings.Count(output(b, "tar", "-xzOf", bundle, "--wildcards", "*/events.json"), `"involvedObject"`)
	if !strings.Contains(verdict, fmt.Sprintf("%d of %d", releases-1, releases)) || events < 100*releases {
		b.Fatalf("the bundle has %d events, and this verdict:\n%s", events, verdict)
	}

	costs := measure(b, 5, collect(small, bundle), collect(large, bundle))
	reportGrowth(b, costs[0], costs[1])
	b.ReportMetric(requests, "requests")
	b.ReportMetric(float64(info.Size())/1024, "bundle-KiB")
}

func clusterOf(b *testing.B, releases int) *testcluster.Cluster {
	cluster := testcluster.Start(b)
	cluster.InstallFlux(b, "v2")
	objects := synthetic.Install{Releases: releases, Fault: synthetic.OneRoot}.Objects()
	for _, resource := range slices.Sorted(maps.Keys(objects)) {
		for some := range slices.Chunk(objects[resource], 10_000) {
			cluster.Load(b, strings.Join(some, "\n"))
		}
	}
	return cluster
}
