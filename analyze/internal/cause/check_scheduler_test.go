package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestASchedulerThatIsDown(t *testing.T) {
	waiting := func(second int, spec string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: cart, namespace: ns, creationTimestamp: %s}, spec: {%s}, status: {phase: Pending}}`, rt.At(second), spec)
	}
	later := rt.Object(`{kind: Pod, metadata: {name: later, namespace: ns, creationTimestamp: %s}, spec: {nodeName: n1}, status: {%s}}`, rt.At(400), rt.Ready)
	checkGrades(t, map[string]graded{
		"nothing looked at a pod": {beside(waiting(100, "")), "roots:unschedulable", "kube-scheduler"},
		"the pod is new":          {beside(waiting(598, "")), "doubt", ""},
		"it may await a volume":   {beside(waiting(100, "volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]")), "doubt", ""},
		"a later pod was placed":  {beside(waiting(100, ""), later, rt.Event("Normal", "Pod/later", "Scheduled", "assigned", 400, 400)), "doubt", ""},
	})
}
