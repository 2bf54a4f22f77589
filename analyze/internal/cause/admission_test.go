package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAdmission(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:quota-exceeded",
			Match:   failedWith(`pods "web" is forbidden: exceeded quota: compute, requested: cpu=2`),
			NoMatch: failedWith(`pods "web" is forbidden`),
		},
		{
			Code:    "roots:admission-denied",
			Match:   failedWith(`admission webhook "policy.test" denied the request: no team label`),
			NoMatch: failedWith(`failed calling webhook "policy.test": connection refused`),
		},
		{
			Code:    "roots:webhook-unavailable",
			Match:   failedWith(`failed calling webhook "policy.test": connection refused`),
			NoMatch: failedWith(`admission webhook "policy.test" denied the request: no team label`),
		},
		{
			Code:    "roots:rbac-denied",
			Match:   failedWith(`secrets is forbidden: User "ci" cannot create resource "secrets"`),
			NoMatch: failedWith(`pods "web" is forbidden: violates PodSecurity "restricted:latest"`),
		},
	})
}
