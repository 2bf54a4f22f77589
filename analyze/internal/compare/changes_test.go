package compare_test

import (
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

func TestChanges(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "changed:service",
			Match:   run(rt.Ready, service(8080)),
			NoMatch: run(rt.Ready, service(80)),
			Green:   run(rt.Ready, service(80)),
		},
		{
			Code:    "changed:added",
			Match:   run(rt.Ready, service(80)),
			NoMatch: run(rt.Ready),
			Green:   run(rt.Ready),
		},
		{
			Code:    "changed:removed",
			Match:   run(rt.Ready),
			NoMatch: run(rt.Ready, service(8080)),
			Green:   run(rt.Ready, service(80)),
		},
	})
}

func TestAKindThatCouldNotBeReadRulesOutSame(t *testing.T) {
	reading := func(outcome bundle.Outcome) rt.Cluster {
		return run(rt.Ready, rt.Edit(func(e *bundle.Evidence) {
			e.Reads = append(e.Reads, bundle.Read{What: "networkpolicies", Outcome: outcome}, bundle.Read{What: "leases", Outcome: bundle.Forbidden})
		}))
	}
	const want = "These could not be read in full, so a change in them may go unseen: networkpolicies."
	read, refused := reading(bundle.OK), reading(bundle.Forbidden)
	for _, d := range []*analyze.Diff{diffOf(t, refused, refused), diffOf(t, refused, read), diffOf(t, read, refused)} {
		if got := textOf(d.NotComparable); got != want {
			t.Errorf("got %q", got)
		}
	}
	if d := diffOf(t, read, refused, read); !d.Same() {
		t.Errorf("one green run read them, but got %+v", d.NotComparable)
	}
}
