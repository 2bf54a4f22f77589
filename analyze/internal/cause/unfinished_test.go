package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestNoDeeperCause(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:operation-in-progress",
			Match:   failedWith("another operation (install/upgrade/rollback) is in progress"),
			NoMatch: rt.Cluster{rt.Release("app", "", rt.Installing)},
		},
		{
			Code:    "roots:helm-timeout",
			Match:   timedOut(web(rt.Unready)),
			NoMatch: timedOut(web(rt.Crashing("Error", 1))),
		},
		{
			Code:    "roots:in-progress",
			Match:   rt.Cluster{rt.Release("app", "", rt.Installing)},
			NoMatch: timedOut(),
		},
		{
			Code:    "roots:unknown",
			Match:   failedWith("the moon is in the wrong phase"),
			NoMatch: timedOut(),
		},
	})
}
