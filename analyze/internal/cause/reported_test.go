package cause_test

import (
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAKnownWordingInAConditionGivesItsCause(t *testing.T) {
	reporting := func(message string) rt.Cluster {
		return timedOut(rt.Object(`{apiVersion: example.test/v1, kind: Queue, metadata: {%s}, status: {conditions: [%s]}}`,
			ofRelease, rt.Condition("Ready", "False", "Failed", message, 100)))
	}
	rt.Check(t, []rt.Rule{{Code: "roots:quota-exceeded", Match: reporting("exceeded quota: small"), NoMatch: reporting("the broker is full")}})
}

func TestAKnownWordingInACrashGivesItsNextStep(t *testing.T) {
	const log = `{"level":"fatal","msg":"cannot start","error":"pods is forbidden: User \"system:serviceaccount:ns:web\" cannot list resource \"pods\""}`
	root := rt.Verdict(t, timedOut(web(rt.Crashing("Error", 1)), rt.PreviousLog("web-1", log)), nil).Roots[0]
	if root.Cause != "crash-loop" || !strings.Contains(root.Next, "kubectl auth can-i list pods") {
		t.Errorf("got %s, and the next step %q", root.Cause, root.Next)
	}
}
