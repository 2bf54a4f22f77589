package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestDisruptionBudgets(t *testing.T) {
	budget := func(app string, allowed int) rt.Part {
		return rt.Object(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {%s}, spec: {selector: {matchLabels: {app: %s}}},
  status: {disruptionsAllowed: %d, expectedPods: 1, desiredHealthy: 1, currentHealthy: 1}}`, made(app+"-budget"), app, allowed)
	}
	drained := failedSaying(`error when evicting pods/"web-1" -n "ns": global timeout reached: 12s`)
	refused := failedSaying(`error when evicting pods/"web-1" -n "ns": Cannot evict pod as it would violate the pod's disruption budget.`)
	checkGrades(t, map[string]graded{
		"nobody evicts":           {beside(budget("web", 0)), "nothing", ""},
		"a test failed otherwise": {beside(budget("web", 0), failedSaying("timed out waiting for an order")), "nothing", ""},
		"a drain timed out":       {beside(budget("db", 0), budget("web", 0), drained), "roots:disruption-blocked", "web-budget"},
		"an eviction was refused": {beside(budget("db", 0), budget("web", 0), refused), "roots:disruption-blocked", "web-budget"},
		"the budget has room":     {beside(budget("web", 1), drained), "nothing", ""},
	})
}
