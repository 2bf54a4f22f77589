package kube

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file uses RBAC roles and bindings to find the service accounts that may write a resource, and so may be its controller.

// Account is a service account.
type Account struct{ Namespace, Name string }

// Writer is a service account that may change a resource.
type Writer struct {
	Account
	// Status is set if it may write the status, as a controller does and a client seldom does.
	Status bool
	// Named is set if its role names the resource's API group. An account that is bound to cluster-admin may write anything.
	Named bool
}

// Target is a kind of resource in one namespace. The namespace is empty for a cluster-scoped kind.
type Target struct{ Group, Plural, Namespace string }

// Grants holds a cluster's roles and their bindings. The zero value is empty and ready for use.
type Grants struct{ objects map[grantKey]grant }

type grantKey struct {
	kind            *kinds.Kind
	namespace, name string
}

// grant is a role or a binding.
type grant struct {
	Rules    []rbacv1.PolicyRule `json:"rules"`
	Subjects []rbacv1.Subject    `json:"subjects"`
	RoleRef  rbacv1.RoleRef      `json:"roleRef"`
}

// Put adds or replaces an object of one of kinds.AccessRules. fields are its top-level fields, such as "rules".
func (g *Grants) Put(kind *kinds.Kind, namespace, name string, fields map[string]any) {
	var object grant
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &object) != nil {
		return
	}
	if g.objects == nil {
		g.objects = map[grantKey]grant{}
	}
	g.objects[grantKey{kind, namespace, name}] = object
}

// Writers returns the service accounts that may update or patch the target or its status, the likeliest controller first.
// It leaves out rights that are given to a whole group of accounts, or to single objects by name.
func (g *Grants) Writers(target Target) []Writer {
	writers := map[Account]Writer{}
	for key, binding := range g.objects {
		if key.kind != kinds.ClusterRoleBinding && (key.kind != kinds.RoleBinding || key.namespace != target.Namespace) {
			continue
		}
		for _, rule := range g.rulesOf(binding.RoleRef, key.namespace) {
			writesStatus := allowsWriting(rule, target.Group, target.Plural+"/status", "*/status")
			if !writesStatus && !allowsWriting(rule, target.Group, target.Plural) {
				continue
			}
			for _, account := range accountsIn(binding.Subjects, key.namespace) {
				known := writers[account]
				writers[account] = Writer{account, known.Status || writesStatus, known.Named || slices.Contains(rule.APIGroups, target.Group)}
			}
		}
	}
	return slices.SortedFunc(maps.Values(writers), func(a, b Writer) int {
		return cmp.Or(trueFirst(a.Named, b.Named), trueFirst(a.Status, b.Status), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func (g *Grants) rulesOf(role rbacv1.RoleRef, namespace string) []rbacv1.PolicyRule {
	if role.Kind == kinds.ClusterRole.Name {
		return g.objects[grantKey{kinds.ClusterRole, "", role.Name}].Rules
	}
	return g.objects[grantKey{kinds.NamespaceRole, namespace, role.Name}].Rules
}

func allowsWriting(rule rbacv1.PolicyRule, group string, resources ...string) bool {
	if len(rule.ResourceNames) > 0 {
		return false
	}
	return grantsAny(rule.Verbs, "update", "patch") && grantsAny(rule.APIGroups, group) && grantsAny(rule.Resources, resources...)
}

func grantsAny(granted []string, wanted ...string) bool {
	return slices.ContainsFunc(granted, func(one string) bool { return one == "*" || slices.Contains(wanted, one) })
}

// accountsIn returns the service accounts among a binding's subjects.
// A subject with no namespace gets the RoleBinding's, as in the API server.
func accountsIn(subjects []rbacv1.Subject, namespace string) (accounts []Account) {
	for _, subject := range subjects {
		if subject.Kind == rbacv1.ServiceAccountKind {
			accounts = append(accounts, Account{cmp.Or(subject.Namespace, namespace), subject.Name})
		}
	}
	return accounts
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
