package trace_test

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// BenchmarkWorkloadsBesideManyRoots has n Ready releases whose pods crash, and n failing workloads that belong to no
// release. All are in one namespace, so matching their names to the releases' is quadratic. The rest must be linear.
func BenchmarkWorkloadsBesideManyRoots(b *testing.B) {
	for _, n := range []int{500, 2000} {
		var cluster rt.Cluster
		for i := range n {
			release := fmt.Sprint("app", i)
			cluster = append(cluster, rt.Release(release, "", rt.Installed(20)), rt.Pod(release, release+"-1", rt.Crashing("Error", 1)),
				rt.Pod("", fmt.Sprint("loose", i, "-1"), rt.Crashing("Error", 1)))
		}
		evidence, err := cluster.Evidence()
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				analyze.Run(evidence)
			}
		})
	}
}
