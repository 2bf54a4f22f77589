package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAResourceThatStaysAtWorkLeadsToWhatHoldsItUp(t *testing.T) {
	const halfAnHourAgo = -1200
	platform := func(second int, state string) rt.Part {
		return rt.Object(`{apiVersion: example.test/v1, kind: Platform, metadata: {name: main, namespace: ns, creationTimestamp: %s}, status: {state: %s}}`,
			rt.At(second), state)
	}
	balancer := func(second int) rt.Part {
		return rt.Object(`{kind: Service, metadata: {name: edge, namespace: ns, creationTimestamp: %s},
  spec: {type: LoadBalancer, clusterIP: 10.96.0.9, selector: {app: web}}}`, rt.At(second))
	}
	operator := rt.Pod("", "operator-1", rt.Ready)
	fails := logged("operator-1", 599,
		`{"level":"error","msg":"Reconciler error","controllerKind":"Platform","namespace":"ns","name":"main","error":"the zone is locked"}`)
	checkGrades(t, map[string]graded{
		"nothing shows why":            {beside(platform(halfAnHourAgo, "Reconciling")), "doubt", "Reconciling"},
		"it has finished":              {beside(platform(halfAnHourAgo, "Reconciled")), "nothing", ""},
		"its operator logs an error":   {beside(platform(halfAnHourAgo, "Reconciling"), operator, fails), "roots:reconcile-failed", "the zone is locked"},
		"it has only begun":            {beside(platform(500, "Reconciling"), operator, fails), "doubt", ""},
		"its load balancer is pending": {beside(platform(halfAnHourAgo, "Installing"), balancer(-1000)), "roots:no-address", "Platform ns/main"},
		"the load balancer is older":   {beside(platform(halfAnHourAgo, "Installing"), balancer(yesterday)), "doubt", ""},
		"it did without the address":   {beside(platform(halfAnHourAgo, "Ready"), balancer(-1000)), "doubt", ""},
	})
}

func TestAPodThatNeverStartsIsARoot(t *testing.T) {
	creating := func(born int, owner string) rt.Cluster {
		return beside(podSince("db-0", born, "name: db, kind: "+owner, "nodeName: n1", rt.Waiting("ContainerCreating", "")))
	}
	checkGrades(t, map[string]graded{
		"for an hour":     {creating(-3000, "StatefulSet"), "roots:unknown", "has not started"},
		"for ten minutes": {creating(0, "StatefulSet"), "doubt", ""},
	})
}
