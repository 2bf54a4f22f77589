// Package controllers works out which service accounts reconcile the custom resources that a collector has seen.
package controllers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// maxPerKind bounds the accounts that are taken for controllers of one kind. Flux has six that share a role.
const maxPerKind = 8

// Finder works out the controllers from the objects passed to See. It is safe for concurrent use, and its zero value is
// ready.
type Finder struct {
	mu     sync.Mutex
	grants kube.Grants
	// managers holds the field managers of the custom resources of each kind and namespace.
	managers map[kube.Target]map[string]bool
	// accounts is nil when it has to be worked out again.
	accounts map[kube.Account]bool
}

// See takes note of a role, a binding or a custom resource, and ignores any other object.
func (f *Finder) See(r catalog.Resource, object *unstructured.Unstructured) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if kind := kinds.OfRead(r.What()); slices.Contains(kinds.AccessRules, kind) {
		f.grants.Put(kind, object.GetNamespace(), object.GetName(), object.Object)
		f.accounts = nil
	}
	if catalog.IsBuiltIn(r.Group) {
		return
	}
	if f.managers == nil {
		f.managers = map[kube.Target]map[string]bool{}
	}
	target := kube.Target{Group: r.Group, Plural: r.Plural, Namespace: object.GetNamespace()}
	if f.managers[target] == nil {
		f.managers[target], f.accounts = map[string]bool{}, nil
	}
	for _, entry := range object.GetManagedFields() {
		if !f.managers[target][entry.Manager] {
			f.managers[target][entry.Manager], f.accounts = true, nil
		}
	}
}

// Accounts returns the service accounts of the controllers. The map must not be changed.
// An account stays in it when its role is deleted, since that may be the very fault.
func (f *Finder) Accounts() map[kube.Account]bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.accounts == nil {
		f.accounts = map[kube.Account]bool{}
		for target, managers := range f.managers {
			for _, writer := range likeliest(f.grants.Writers(target), managers) {
				f.accounts[writer.Account] = true
			}
		}
	}
	return f.accounts
}

// Outside returns the accounts that reconcile custom resources in the given namespaces, but belong to another
// namespace.
func (f *Finder) Outside(namespaces []string) []kube.Account {
	f.mu.Lock()
	defer f.mu.Unlock()
	found := map[kube.Account]bool{}
	for target, managers := range f.managers {
		if !slices.Contains(namespaces, target.Namespace) {
			continue
		}
		for _, writer := range likeliest(f.grants.Writers(target), managers) {
			if !slices.Contains(namespaces, writer.Namespace) {
				found[writer.Account] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b kube.Account) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// likeliest prefers the accounts whose role names the API group, or that are named like a manager of the resources,
// as "widget-operator-sa" is like "widget-operator". If there is none, any account that may write will do.
func likeliest(writers []kube.Writer, managers map[string]bool) []kube.Writer {
	likely := slices.DeleteFunc(slices.Clone(writers), func(w kube.Writer) bool { return !w.Named && !isNamedLikeAny(w.Name, managers) })
	if len(likely) == 0 {
		likely = writers
	}
	return likely[:min(len(likely), maxPerKind)]
}

func isNamedLikeAny(account string, managers map[string]bool) bool {
	for manager := range managers {
		// Every kubebuilder project calls its program "manager".
		if manager != "" && manager != "manager" && strings.Contains(account, manager) {
			return true
		}
	}
	return false
}

// Kinds are the kinds to read in a controller's namespace. Only the objects for which Concerns is true are kept.
var Kinds = catalog.ResourcesOf([]*kinds.Kind{kinds.Pod, kinds.Deployment, kinds.ReplicaSet, kinds.StatefulSet, kinds.DaemonSet, kinds.Lease})

// Concerns reports whether a pod or a workload runs as the account. Any Lease counts, since it may be held by a pod that is gone.
func Concerns(account kube.Account, object map[string]any) bool {
	spec, _ := object["spec"].(map[string]any)
	if template, isWorkload := spec["template"].(map[string]any); isWorkload {
		spec, _ = template["spec"].(map[string]any)
	}
	if spec["containers"] == nil {
		return true
	}
	name, _ := spec["serviceAccountName"].(string)
	return cmp.Or(name, "default") == account.Name
}
