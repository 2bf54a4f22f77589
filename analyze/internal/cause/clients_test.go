package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestClients(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:service-unavailable",
			Match:   crashesWith("fatal: dial tcp: lookup db.ns.svc.cluster.local on 10.96.0.10:53: no such host"),
			NoMatch: crashesWith("fatal: dial tcp: lookup db.example.com on 10.96.0.10:53: no such host"),
		},
	})
}
