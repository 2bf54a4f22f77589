package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestRefusedPodsCountUntilOneIsCreated(t *testing.T) {
	deployment := rt.Object(`{kind: Deployment, metadata: {%s}, spec: {replicas: 1}}`, ofRelease)
	refused := rt.Event("Warning", "Deployment/it", "FailedCreate", `pods "it-1" is forbidden: exceeded quota: compute`, 2, 4)
	created := rt.Event("Normal", "Deployment/it", "SuccessfulCreate", "Created pod: it-1", 6, 6)
	rt.Check(t, []rt.Rule{
		{Code: "roots:quota-exceeded", Match: timedOut(deployment, refused), NoMatch: timedOut(deployment, refused, created)},
	})
}
