package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestIncidents(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "onlyInFailure:restarted",
			Match:   run(rt.Restarted(9, 15)),
			NoMatch: run(rt.Restarted(2, 15)),
			Green:   run(rt.Restarted(1, 15)),
		},
		{
			Code:    "onlyInFailure:warning-event",
			Match:   run(rt.Ready, warning("DNSConfigForming")),
			NoMatch: run(rt.Ready, warning("BackOff")),
			Green:   run(rt.Ready),
		},
		{
			Code:    "onlyInFailure:log-error",
			Match:   crashed("fatal: disk is full"),
			NoMatch: crashed("fatal: no database"),
			Green:   crashed("fatal: no database"),
		},
	})
}

func TestAnUnhealthyPodThatIsTheBaselinesRootIsInBoth(t *testing.T) {
	crashing := run(rt.Crashing("Error", 1))
	if d := diffOf(t, crashing, crashing); !d.Same() || len(d.OnlyInPass) > 0 {
		t.Errorf("only in the failure: %+v; only in the pass: %+v", d.OnlyInFailure, d.OnlyInPass)
	}
}
