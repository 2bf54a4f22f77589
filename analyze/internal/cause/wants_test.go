package cause_test

import (
	"slices"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// A release that lacks something is blocked by the failing release that should provide it, and is no root itself.
func TestAFailingProviderIsTheRoot(t *testing.T) {
	ofBase := func(kind, name, rest string) rt.Part {
		namespace := "ns"
		if kind == "CustomResourceDefinition" {
			namespace = ""
		}
		const labels = "{helm.toolkit.fluxcd.io/name: base, helm.toolkit.fluxcd.io/namespace: ns}"
		return rt.Object(`{kind: %s, metadata: {name: %s, namespace: %q, labels: %s}, %s}`, kind, name, namespace, labels, rest)
	}
	const selectsBase = "spec: {selector: {app: base}, ports: [{port: 443}]}"
	for name, test := range map[string]struct {
		app              rt.Cluster
		kind, name, rest string
	}{
		"a Service": {crashesWith("fatal: dial tcp db:443: connect: connection refused"), "Service", "db", selectsBase},
		"a webhook": {failedWith(`failed calling webhook "policy.test": Post "https://policy.ns.svc:443/check": connection refused`), "Service", "policy", selectsBase},
		"a Secret":  {timedOut(web(rt.Waiting("CreateContainerConfigError", `secret "tls" not found`))), "Certificate", "tls", "apiVersion: cert-manager.io/v1"},
		"a CRD": {failedWith(`no matches for kind "Queue" in version "example.test/v1"`),
			"CustomResourceDefinition", "queues.example.test", "apiVersion: apiextensions.k8s.io/v1"},
	} {
		t.Run(name, func(t *testing.T) {
			appIsRoot := func(parts ...rt.Part) bool {
				base := rt.Cluster{rt.Release("base", "", rt.TimedOut), rt.Pod("base", "base-1", rt.Crashing("Error", 1))}
				for _, root := range rt.Verdict(t, slices.Concat(test.app, base, parts), nil).Roots {
					if root.Name == "app" {
						return true
					}
				}
				return false
			}
			if appIsRoot(ofBase(test.kind, test.name, test.rest)) {
				t.Error("app is a root, although base should provide what it lacks")
			}
			if !appIsRoot() {
				t.Error("app is no root, although nothing ties it to base")
			}
		})
	}
}
