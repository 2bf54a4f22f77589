package bundle

import (
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// Object is a Kubernetes object in the evidence, whatever its kind.
type Object struct {
	// Group and Kind are its identity, together with its namespace and name.
	Group, Kind string
	*metav1.ObjectMeta
	Origin *Origin
	// Value is the *Pod, *Resource or other type of this package that it is stored as.
	Value any
}

// Ref names the object.
func (o Object) Ref() Ref { return Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name} }

// All yields every object, including events. It does not yield Helm's revisions, which are not Kubernetes objects.
func (e *Evidence) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		_ = each(e.HelmReleases, yield) && each(e.Resources, yield) && each(e.Workloads, yield) && each(e.Pods, yield) &&
			each(e.Nodes, yield) && each(e.Services, yield) && each(e.EndpointSlices, yield) && each(e.Claims, yield) &&
			each(e.Quotas, yield) && each(e.Webhooks, yield) && each(e.Events, yield)
	}
}

func each[T interface{ Object() Object }](objects []T, yield func(Object) bool) bool {
	for _, object := range objects {
		if !yield(object.Object()) {
			return false
		}
	}
	return true
}

func ofKind(kind *kinds.Kind, meta *metav1.ObjectMeta, origin *Origin, value any) Object {
	return Object{Group: kind.Group, Kind: kind.Name, ObjectMeta: meta, Origin: origin, Value: value}
}

func ofType(typ metav1.TypeMeta, meta *metav1.ObjectMeta, origin *Origin, value any) Object {
	if kind := kinds.Of(typ.APIVersion, typ.Kind); kind != nil {
		return ofKind(kind, meta, origin, value)
	}
	return Object{Group: kinds.GroupOf(typ.APIVersion), Kind: typ.Kind, ObjectMeta: meta, Origin: origin, Value: value}
}

// Object returns the kind-independent view of an object. Every type of object has this method.
func (o *HelmRelease) Object() Object { return ofKind(kinds.HelmRelease, &o.ObjectMeta, &o.Origin, o) }
func (o *Pod) Object() Object         { return ofKind(kinds.Pod, &o.ObjectMeta, &o.Origin, o) }
func (o *Event) Object() Object       { return ofKind(kinds.Event, &o.ObjectMeta, &o.Origin, o) }
func (o *Node) Object() Object        { return ofKind(kinds.Node, &o.ObjectMeta, &o.Origin, o) }
func (o *Service) Object() Object     { return ofKind(kinds.Service, &o.ObjectMeta, &o.Origin, o) }
func (o *Claim) Object() Object       { return ofKind(kinds.Claim, &o.ObjectMeta, &o.Origin, o) }
func (o *Quota) Object() Object       { return ofKind(kinds.Quota, &o.ObjectMeta, &o.Origin, o) }
func (o *Resource) Object() Object    { return ofType(o.TypeMeta, &o.ObjectMeta, &o.Origin, o) }
func (o *Workload) Object() Object    { return ofType(o.TypeMeta, &o.ObjectMeta, &o.Origin, o) }

func (o *EndpointSlice) Object() Object {
	return ofKind(kinds.EndpointSlice, &o.ObjectMeta, &o.Origin, o)
}

func (o *WebhookConfiguration) Object() Object {
	return ofType(o.TypeMeta, &o.ObjectMeta, &o.Origin, o)
}
