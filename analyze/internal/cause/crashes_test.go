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

func TestAProcessThatSucceedsIsToldToStay(t *testing.T) {
	exiting := func(reason string, status int) rt.Cluster {
		return beside(podSince("shell", 0, "", "nodeName: n1, restartPolicy: Always", rt.Crashing(reason, status)), rt.PreviousLog("shell", "bye"))
	}
	checkGrades(t, map[string]graded{
		"status 0": {exiting("Completed", 0), "roots:crash-loop", "run it as a Job"},
		"status 1": {exiting("Error", 1), "roots:crash-loop", "fix what the container logs"},
	})
}
