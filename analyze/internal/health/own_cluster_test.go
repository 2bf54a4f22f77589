package health_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

func TestAnEmptyClusterIsNoDoubtIfAPassingTestCreatedIt(t *testing.T) {
	emptyCluster := func(created, status int) rt.Cluster {
		return rt.Cluster{
			rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: kube-system, creationTimestamp: %s}}`, rt.At(created)),
			rt.Edit(func(e *bundle.Evidence) {
				e.Began, e.Reads = rt.Time(10), append(e.Reads, bundle.Read{What: "pods", Outcome: bundle.OK})
			}),
			rt.TestExited(status),
		}
	}
	rt.Check(t, []rt.Rule{
		{Code: "doubts:nothing-to-judge", Match: emptyCluster(5, 0), NoMatch: emptyCluster(15, 0)},
		{Code: "doubts:nothing-to-judge", Match: emptyCluster(15, 1), NoMatch: emptyCluster(15, 0)},
	})
}
