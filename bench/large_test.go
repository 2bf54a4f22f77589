//go:build e2e

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/testing/synthetic"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// mostPods is what Kubernetes supports in one cluster.
const mostPods = 150_000

// expectRoot keeps a command that read little from looking fast.
func expectRoot(b *testing.B, command []string) {
	b.Helper()
	if verdict := output(b, command...); !strings.Contains(verdict, "team000/app0000  crash-loop") {
		b.Fatalf("%s said:\n%s", command, verdict)
	}
}

func jqOf(folder string) []string { return []string{"sh", "-c", `jq empty "$0"/*.json`, folder} }

// BenchmarkAnalyzeLargestCluster compares 150,000 pods with a tenth of them, and with jq.
func BenchmarkAnalyzeLargestCluster(b *testing.B) {
	small, large := b.TempDir(), b.TempDir()
	must(b, synthetic.Large{Pods: mostPods / 10}.WriteDump(small))
	must(b, synthetic.Large{Pods: mostPods}.WriteDump(large))
	expectRoot(b, []string{binary(b), "analyze", large})
	costs := measure(b, 3, []string{binary(b), "analyze", small}, []string{binary(b), "analyze", large}, jqOf(large))
	reportGrowth(b, costs[0], costs[1])
	b.ReportMetric(costs[1].wall.Seconds()/costs[2].wall.Seconds(), "x-jq")
}

// BenchmarkCollectLargestCluster reads 150,000 pods from a real API server. It needs 16 GiB, most of it for kubectl and the server.
func BenchmarkCollectLargestCluster(b *testing.B) {
	inquest, cluster, large := binary(b), testcluster.Start(b), synthetic.Large{Pods: mostPods}
	cluster.InstallFlux(b, "v2")
	for _, objects := range large.Crashing() {
		cluster.Load(b, strings.Join(objects, "\n"))
	}
	for resource, objects := range large.Ready() {
		cluster.Store(b, resource, objects)
	}
	cluster.Restart(b, func() {}) // so that its cache has them all
	bundle := filepath.Join(b.TempDir(), "bundle.tar.gz")
	collect := []string{inquest, "collect", "--status", "1", "--kubeconfig", cluster.Kubeconfig, "--out", bundle}
	expectRoot(b, collect)
	pods := output(b, "sh", "-c", `tar -xzOf "$0" --wildcards '*/pods.json' | grep -c '"phase":"Running"'`, bundle)
	if pods != fmt.Sprintln(mostPods+len(large.Crashing()["pods"])) {
		b.Fatalf("the bundle has %s pods", pods)
	}
	analyzed := runOnce(b, []string{inquest, "analyze", bundle})

	costs := measure(b, 1, collect, kubectlGet(b, cluster))
	costs[0].report(b)
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "x-kubectl")
	b.ReportMetric(costs[1].mib, "kubectl-MiB")
	b.ReportMetric(analyzed.wall.Seconds(), "analyze-s")
	b.ReportMetric(analyzed.mib, "analyze-MiB")
}

// kubectlGet reads the kinds that collect does, as far as the cluster serves them, and any more.
func kubectlGet(b *testing.B, cluster *testcluster.Cluster, more ...string) []string {
	kubectl := []string{"kubectl", "--kubeconfig", cluster.Kubeconfig, "--cache-dir", b.TempDir()}
	served := strings.Fields(output(b, append(kubectl, "api-resources", "-o", "name")...))
	resources := append(more, kinds.Secret.Plural)
	for _, kind := range kinds.Listed() {
		if name := strings.TrimSuffix(kind.Plural+"."+kind.Group, "."); slices.Contains(served, name) {
			resources = append(resources, name)
		}
	}
	return append(kubectl, "get", strings.Join(resources, ","), "-A", "-o", "json")
}
