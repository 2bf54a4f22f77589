package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestSources(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:source-not-ready",
			Match:   notReady("SourceNotReady", "HelmChart 'ns/ns-app' is not ready: no chart version found"),
			NoMatch: timedOut(),
		},
		{
			Code:    "roots:values-missing",
			Match:   notReady("ValuesError", `could not resolve Secret chart values reference 'ns/db' with key 'values.yaml': secrets "db" not found`),
			NoMatch: failedWith(`secrets "db" not found`),
		},
		{
			Code:    "roots:api-unreachable",
			Match:   failedWith("Kubernetes cluster unreachable: connection refused"),
			NoMatch: failedWith(`failed calling webhook "policy.test": connection refused`),
		},
	})
}
