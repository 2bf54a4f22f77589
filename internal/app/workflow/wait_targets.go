package workflow

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Target is one object to wait for, or all objects of a kind if Name is empty. An empty Namespace matches any.
type Target struct {
	// Kind is named as for kubectl get.
	Kind, Namespace, Name string
	// InContext means that the namespace is the one in the kubeconfig's context, which is not known until the
	// kubeconfig is loaded.
	InContext bool
}

// ReleaseTarget returns the target for a release that is named without its kind.
func ReleaseTarget(namespace, name string) Target {
	return Target{Kind: kinds.DefaultRelease.Plural, Namespace: namespace, Name: name}
}

func (t Target) isAll() bool { return t.Name == "" }

func (t Target) isRelease() bool { return kinds.Spelled(t.Kind) == kinds.DefaultRelease }

func (t Target) matches(key bundle.Ref) bool {
	inNamespace := t.Namespace == "" || key.Namespace == "" || t.Namespace == key.Namespace
	return inNamespace && (t.isAll() || t.Name == key.Name)
}

func (t Target) String() string {
	if t.isRelease() {
		return bundle.Ref{Namespace: t.Namespace, Name: t.Name}.String()
	}
	return t.Kind + "/" + t.Name + t.place()
}

// place returns " in the namespace X" for use in a message, or "" if the target has no namespace.
func (t Target) place() string {
	if t.Namespace == "" {
		return ""
	}
	return " in the namespace " + t.Namespace
}

// noun returns the plural of the target's kind, for use in a message.
func (t Target) noun() string {
	if t.isRelease() {
		return kinds.DefaultRelease.Name + "s"
	}
	if row := kinds.Spelled(t.Kind); row != nil {
		return row.Plural
	}
	return t.Kind
}

// clusterState is the cluster at one moment of a wait.
type clusterState struct{ collect.View }

// placed returns the targets with their namespaces resolved: none for a cluster-scoped kind, and the context's for
// InContext.
func (s clusterState) placed(targets []Target) []Target {
	targets = slices.Clone(targets)
	for i, target := range targets {
		switch {
		case s.Listings[target.Kind].ClusterScoped:
			targets[i].Namespace = ""
		case target.InContext:
			targets[i].Namespace = s.ContextNamespace
		}
	}
	return targets
}

func (s clusterState) find(target Target) (items []collect.Item) {
	for _, item := range s.Listings[target.Kind].Items {
		if target.matches(item.Key) {
			items = append(items, item)
		}
	}
	return items
}

func (s clusterState) has(target Target) bool { return len(s.find(target)) > 0 }

func (s clusterState) read(target Target) bundle.Read {
	return s.Listings[target.Kind].ReadIn(target.Namespace)
}

// unread says why the targets' lists cannot be trusted, or "" if they can.
// A kind whose CRD has been removed has no objects left, which is what a wait for their deletion needs to know.
func (s clusterState) unread(targets []Target, forDeletion bool) string {
	for _, target := range targets {
		switch read := s.read(target); read.Outcome {
		case bundle.OK:
		case bundle.NotServed:
			if !forDeletion || s.Listings[target.Kind].Unknown {
				return "the cluster does not serve " + target.noun() + " yet"
			}
		default:
			return "cannot read the " + target.noun() + ": " + cmp.Or(read.Detail, string(read.Outcome))
		}
	}
	return ""
}
