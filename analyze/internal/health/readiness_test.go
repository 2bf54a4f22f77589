package health_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestANodeUnderPressureIsADoubtUnlessTheTestPassed(t *testing.T) {
	node := func(pressure string) rt.Part {
		return rt.Object(`{kind: Node, metadata: {name: n1}, status: {conditions: [%s, %s]}}`,
			rt.Condition("Ready", "True", "KubeletReady", "", 0), rt.Condition("DiskPressure", pressure, "", "", 100))
	}
	pod := rt.Pod("", "web-1", rt.Ready)
	rt.Check(t, []rt.Rule{
		{Code: "doubts:not-ready", Match: rt.Cluster{pod, node("True")}, NoMatch: rt.Cluster{pod, node("False")}},
		{Code: "doubts:not-ready", Match: rt.Cluster{pod, node("True")}, NoMatch: rt.Cluster{pod, node("True"), rt.TestExited(0)}},
	})
}
