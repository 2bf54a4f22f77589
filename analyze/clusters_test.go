package analyze_test

import (
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

func TestTheHeadlineOfAGreenRunNamesTheClustersThatVanished(t *testing.T) {
	run := &bundle.Evidence{TestStatus: new(0)}
	for _, label := range []string{"hub", "spoke"} {
		evidence, err := rt.Cluster{rt.Pod("", "web-1", rt.Ready)}.Evidence()
		if err != nil {
			t.Fatal(err)
		}
		evidence.Label = label
		run.Clusters = append(run.Clusters, evidence)
	}
	spoke := run.Clusters[1]
	spoke.Reads = append(spoke.Reads, bundle.Read{What: readname.ClusterGone, Outcome: bundle.CutOff})
	const want = "all 2 clusters are healthy; spoke vanished, so the last recorded state was judged"
	if got := analyze.Run(run).Summary; got != want {
		t.Errorf("the headline is %q, want %q", got, want)
	}
}
