package compare

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads roles and their bindings by what they allow, so that the order and grouping of rules do not matter.

// accessRule is a role or a binding.
type accessRule struct {
	Rules           []rbacv1.PolicyRule `json:"rules"`
	AggregationRule map[string]any      `json:"aggregationRule"`
	Subjects        []rbacv1.Subject    `json:"subjects"`
	RoleRef         rbacv1.RoleRef      `json:"roleRef"`
}

func accessFields(d *deployed) fields {
	if d.resource() == nil || !slices.Contains(kinds.AccessRules, d.Row()) {
		return nil
	}
	var object accessRule
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(d.resource().Fields, &object) // a damaged part grants nothing
	r := newFieldReader(d)
	// The cluster fills in the rules of an aggregated role such as admin. The roles that they come from are compared.
	if object.AggregationRule != nil {
		r.readValue(spot{path: "aggregationRule"}, "", object.AggregationRule)
		return r.fields
	}
	for target, verbs := range verbsByTarget(object.Rules, r.withoutRunID) {
		slices.Sort(verbs)
		r.show("", "access to "+target, strings.Join(slices.Compact(verbs), ","))
	}
	if role := object.RoleRef; role.Name != "" {
		r.show("", "the role", role.Kind+" "+role.Name)
	}
	for _, subject := range object.Subjects {
		name := bundle.Ref{Namespace: kube.StableNamespace(subject.Namespace), Name: subject.Name}
		r.hide("", "the subject "+subject.Kind+" "+name.String(), "")
	}
	return r.fields
}

// verbsByTarget lists the verbs that rules allow on each target, such as "deployments.apps", "secrets named tls" or
// "/metrics".
func verbsByTarget(rules []rbacv1.PolicyRule, withoutRunID func(string) string) map[string][]string {
	verbs := map[string][]string{}
	for _, rule := range rules {
		for _, target := range targetsOf(rule) {
			target = withoutRunID(target)
			verbs[target] = append(verbs[target], rule.Verbs...)
		}
	}
	return verbs
}

func targetsOf(rule rbacv1.PolicyRule) []string {
	targets := slices.Clone(rule.NonResourceURLs)
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			target := schema.GroupResource{Group: group, Resource: resource}.String()
			if len(rule.ResourceNames) == 0 {
				targets = append(targets, target)
			}
			for _, name := range rule.ResourceNames {
				targets = append(targets, target+" named "+name)
			}
		}
	}
	return targets
}
