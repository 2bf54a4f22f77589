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

func TestAnApplicationThatNothingSyncs(t *testing.T) {
	outOfSync := func(syncPolicy string) rt.Cluster {
		return rt.Cluster{rt.Object(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app, namespace: ns},
  spec: {project: default, syncPolicy: {%s}}, status: {sync: {status: OutOfSync}, health: {status: Missing}}}`, syncPolicy)}
	}
	rt.Check(t, []rt.Rule{{Code: "roots:not-synced", Match: outOfSync(""), NoMatch: outOfSync("automated: {prune: true}")}})
}
