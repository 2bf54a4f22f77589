package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestCrashes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:crash-loop",
			Match:   timedOut(web(rt.Crashing("Error", 1))),
			NoMatch: timedOut(web(rt.Restarted(1, 15))),
		},
		{
			Code:    "roots:oom-killed",
			Match:   timedOut(web(rt.Crashing("OOMKilled", 137))),
			NoMatch: timedOut(web(rt.Crashing("Error", 137))),
		},
	})
}
