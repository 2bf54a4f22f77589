package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestHeldReleases(t *testing.T) {
	absent := rt.Condition("Ready", "False", "DependencyNotReady",
		`unable to get 'ns/db' dependency: helmreleases.helm.toolkit.fluxcd.io "db" not found`, 1)
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:suspended",
			Match:   rt.Cluster{rt.Release("app", "suspend: true", rt.TimedOut)},
			NoMatch: rt.Cluster{rt.Release("app", "suspend: true", rt.Installed(20))},
		},
		{
			Code:    "roots:dependency-missing",
			Match:   rt.Cluster{rt.Release("app", "dependsOn: [{name: db}]", absent)},
			NoMatch: rt.Cluster{rt.Release("app", "dependsOn: [{name: db}]", rt.WaitingOn("db")), rt.Release("db", "", rt.Installing)},
		},
	})
}
