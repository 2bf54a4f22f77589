package argocd_test

import (
	"fmt"
	"strings"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func application(status string) rt.Cluster {
	return rt.Cluster{rt.Object(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd},
  spec: {project: shop, syncPolicy: {automated: {}}}, status: {reconciledAt: %s, health: {status: Healthy}, %s}}`, rt.At(590), status)}
}

func TestFaultsThatAreNotInTheManifests(t *testing.T) {
	const shared = "Deployment/web is part of applications argocd/web and storefront"
	reporting := func(sync, condition, message string) rt.Cluster {
		return application(fmt.Sprintf(`sync: {status: %s}, conditions: [{type: %s, message: %q}]`, sync, condition, message))
	}
	for name, test := range map[string]struct {
		cluster     rt.Cluster
		cause, says string
	}{
		"an outdated schema": {
			reporting("Unknown", "ComparisonError", "error building typed value from live resource: .status.terminatingReplicas: field not declared in schema"),
			"unknown", "upgrade Argo CD",
		},
		"Redis is down": {
			reporting("Unknown", "ComparisonError", "Failed to load target state: dial tcp: lookup argocd-redis on 10.96.0.10:53: no such host"),
			"source-not-ready", "Redis",
		},
		"a shared object": {reporting("OutOfSync", "SharedResourceWarning", shared), "ownership-conflict", "Application storefront"},
		"a sync that refuses a shared object": {
			application(`sync: {status: OutOfSync}, operationState: {phase: Failed, message: "Shared resource found: ` + shared + `"}`),
			"ownership-conflict", "Application storefront",
		},
		"a sync window": {
			application(`sync: {status: OutOfSync}, operationState: {phase: Running, message: Sync operation blocked by sync window}`),
			"not-synced", "window of the project shop",
		},
	} {
		t.Run(name, func(t *testing.T) {
			roots := rt.Verdict(t, test.cluster, nil).Roots
			if len(roots) != 1 {
				t.Fatalf("the roots are %+v", roots)
			}
			said := roots[0].Text + " " + roots[0].Next
			if string(roots[0].Cause) != test.cause || !strings.Contains(said, test.says) || strings.Contains(said, "Force") {
				t.Errorf("got %s: %s", roots[0].Cause, said)
			}
		})
	}
}

func TestAnApplicationOfHooksAloneRendersSomething(t *testing.T) {
	synced := func(results string) rt.Cluster {
		return application(`sync: {status: Synced}, operationState: {phase: Succeeded, syncResult: {resources: [` + results + `]}}`)
	}
	rt.Check(t, []rt.Rule{{Code: "roots:render-failed", Match: synced(""), NoMatch: synced("{kind: Job, name: seed, hookType: Sync, hookPhase: Succeeded}")}})
}
