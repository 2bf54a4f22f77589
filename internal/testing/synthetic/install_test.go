package synthetic

import (
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest"
)

// The benchmarks would measure nothing if the installs did not end as they claim to.
func TestInstallsGetTheVerdictThatTheyDescribe(t *testing.T) {
	for _, test := range []struct {
		Install
		outcome               analyze.Outcome
		cause                 analyze.Cause
		roots, blocked, edges int
	}{
		{Install{Releases: 20}, analyze.Healthy, "", 0, 0, 99},
		{Install{Releases: 20, Fault: OneRoot}, analyze.Failed, "crash-loop", 1, 19, 99},
		{Install{Releases: 20, Fault: OneRoot, Chain: true}, analyze.Failed, "crash-loop", 1, 19, 19},
		{Install{Releases: 20, Fault: ManyRoots}, analyze.Failed, "image-not-found", 20, 0, 0},
	} {
		dir := t.TempDir()
		if err := test.WriteDump(dir); err != nil {
			t.Fatal(err)
		}
		evidence, err := ingest.Load([]string{dir}, ingest.Options{})
		if err != nil {
			t.Fatal(err)
		}
		v := analyze.Run(evidence)
		if v.Outcome != test.outcome || len(v.Roots) != test.roots || len(v.Blocked) != test.blocked || len(v.Edges) != test.edges ||
			test.roots > 0 && v.Roots[0].Cause != test.cause || len(evidence.Pods) != 100 || len(evidence.Events) != 2000 {
			t.Errorf("%+v: %s, %d roots, %d blocked, %d edges: %s", test, v.Outcome, len(v.Roots), len(v.Blocked), len(v.Edges), v.Summary)
		}
	}
}
