package kube

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func TestOperatorsThatDepartFromConvention(t *testing.T) {
	const staleParent = `{conditions: [{type: Accepted, status: "False", reason: NoMatchingParent, observedGeneration: 1}]}`
	for name, test := range map[string]struct{ group, kind, fields, want string }{
		"an inactive definition": {
			"apiextensions.crossplane.io", "ManagedResourceDefinition",
			`{spec: {state: Inactive}, status: {conditions: [{type: Established, status: "False"}]}}`, "",
		},
		"an active definition": {
			"apiextensions.crossplane.io", "ManagedResourceDefinition",
			`{spec: {state: Active}, status: {conditions: [{type: Established, status: "False"}]}}`, "unready: Established is False",
		},
		"a copied CSV": {"operators.coreos.com", "ClusterServiceVersion", `{status: {phase: Failed, reason: Copied}}`, ""},
		"the original CSV": {
			"operators.coreos.com", "ClusterServiceVersion", `{status: {phase: Failed, reason: InstallCheckFailed}}`, "failed: phase is Failed: InstallCheckFailed",
		},
		"the Workload of a completed pod": {"cozystack.io", "Workload", `{status: {operational: false}}`, ""},
		"a failover":                      {"postgresql.cnpg.io", "Cluster", `{status: {phase: Failing over}}`, "unclear: phase is Failing over"},
		"a Machine of v1beta2": {
			"cluster.x-k8s.io", "Machine",
			`{status: {conditions: [{type: Ready, status: "False"}], deprecated: {v1beta1: {failureMessage: no such image}}}}`, "failed: Ready is False: no such image",
		},
		"a route's former parent": {
			"gateway.networking.k8s.io", "HTTPRoute",
			`{status: {parents: [` + staleParent + `, {conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}}`, "",
		},
		"a route's only parent": {
			"gateway.networking.k8s.io", "HTTPRoute", `{status: {parents: [` + staleParent + `]}}`, "unready: Accepted is False: NoMatchingParent",
		},
	} {
		o := withStatus(t, "")
		o.Group, o.Kind, o.Fields = test.group, test.kind, nil
		if err := yaml.Unmarshal([]byte("---\n"+test.fields), &o.Fields); err != nil {
			t.Fatal(err)
		}
		if got := judged(o); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAttemptsAtOneTaskShareAStem(t *testing.T) {
	for name, want := range map[string]string{
		"installer-4-retry-1-node1": "installer", "db-migrate-x2k8p": "db-migrate", "web-5d9c7b6f4-x2k8p": "web", "test-e2e-login": "test-e2e-login",
	} {
		if got := Stem(name); got != want {
			t.Errorf("the stem of %s is %q, want %q", name, got, want)
		}
	}
}
