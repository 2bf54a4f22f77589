package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestProbes(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:probe-failing",
			Match:   timedOut(web(rt.Unready), rt.Warning("Pod/web-1", "Unhealthy", "Readiness probe failed: status 503")),
			NoMatch: timedOut(web(rt.Ready), rt.Event("Warning", "Pod/web-1", "Unhealthy", "Readiness probe failed: status 503", 5, 8)),
		},
		{
			Code:    "roots:probe-failing",
			Match:   timedOut(web(rt.Crashing("Error", 137)), rt.Event("Normal", "Pod/web-1", "Killing", "Container main failed liveness probe, will be restarted", 30, 500)),
			NoMatch: timedOut(web(rt.Crashing("Error", 137))),
		},
	})
}
