//go:build e2e

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

const (
	customKinds   = 150
	kindsPerGroup = 10
	// As in a real cluster, most kinds have no objects.
	usedKinds      = 30
	objectsPerKind = 10
)

const customObject = `---
{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: object-%d}, spec: {replicas: 1, filler: %q},
 status: {observedGeneration: 1, conditions: [{type: Ready, status: "True", reason: Reconciled, message: all is well}]}}
`

// BenchmarkCollectCustomResources sets collect against one kubectl get of the same kinds, with 150 CRDs and 10 releases.
func BenchmarkCollectCustomResources(b *testing.B) {
	inquest, cluster := binary(b), clusterOf(b, 10)
	resources := loadCustomKinds(b, cluster)
	bundle := filepath.Join(b.TempDir(), "bundle.tar.gz")
	collect := []string{inquest, "collect", "--status", "1", "--kubeconfig", cluster.Kubeconfig, "--out", bundle}
	kubectl := kubectlGet(b, cluster, resources...)
	// This fills kubectl's cache of discovery, and the server's of each kind.
	runOnce(b, kubectl)
	before := readsServed(b, cluster)
	runOnce(b, collect)
	requests := readsServed(b, cluster) - before
	// A collect that read little would look fast.
	objects := strings.Count(output(b, "tar", "-xzOf", bundle, "--wildcards", "*.example.test.json"), "all is well")
	if objects != usedKinds*objectsPerKind {
		b.Fatalf("the bundle has %d custom resources", objects)
	}

	costs := measure(b, 7, collect, kubectl)
	costs[0].report(b)
	b.ReportMetric(costs[1].wall.Seconds(), "kubectl-s")
	b.ReportMetric(costs[1].mib, "kubectl-MiB")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "x-kubectl")
	b.ReportMetric(requests, "requests")
}

// loadCustomKinds returns their names for kubectl.
func loadCustomKinds(b *testing.B, cluster *testcluster.Cluster) (resources []string) {
	var defined []schema.GroupVersionKind
	var objects strings.Builder
	for i := range customKinds {
		kind := schema.GroupVersionKind{Group: fmt.Sprintf("g%d.example.test", i/kindsPerGroup), Version: "v1", Kind: fmt.Sprint("Widget", i)}
		defined, resources = append(defined, kind), append(resources, strings.ToLower(kind.Kind)+"s."+kind.Group)
	}
	for _, kind := range defined[:usedKinds] {
		for i := range objectsPerKind {
			fmt.Fprintf(&objects, customObject, kind.GroupVersion(), kind.Kind, i, strings.Repeat("some words ", 100))
		}
	}
	cluster.Define(b, defined...)
	cluster.Load(b, objects.String())
	return resources
}
