package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestOnlyAwaitedPodsAreSuspects(t *testing.T) {
	crashing, unready := web(rt.Crashing("Error", 1)), rt.Pod("app", "db-1", rt.Unready)
	waitedFor := func(deployment string) rt.Cluster {
		return append(failedWith("timeout waiting for: [Deployment/ns/"+deployment+" status: 'InProgress']"), crashing, unready)
	}
	rt.Check(t, []rt.Rule{
		{Code: "roots:crash-loop", Match: waitedFor("web"), NoMatch: waitedFor("db")},
		// An install that was refused never waited for any pod.
		{Code: "roots:crash-loop", Match: timedOut(crashing), NoMatch: append(failedWith("release name is reserved"), crashing)},
	})
}
