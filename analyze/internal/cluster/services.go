package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kinds"
	"github.com/inquest/inquest/internal/kube"
)

func (ix *Index) indexEndpoints() {
	for _, o := range ix.objects {
		slice, isSlice := o.Value.(*bundle.EndpointSlice)
		if !isSlice || !o.Living() {
			continue
		}
		service := KeyOf(kinds.Service, o.Namespace, o.Label(discoveryv1.LabelServiceName))
		isReady := func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready }
		ix.serves[service] = ix.serves[service] || slices.ContainsFunc(slice.Endpoints, isReady)
	}
}

// LacksEndpoints reports whether a Service's EndpointSlices were captured, and list no ready pod.
func (ix *Index) LacksEndpoints(service Key) bool {
	serves, captured := ix.serves[service]
	return captured && !serves
}

// InNamespace returns the living objects of a namespace, in order.
func (ix *Index) InNamespace(namespace string) []*Object {
	all := ix.Objects()
	from, _ := slices.BinarySearchFunc(all, namespace, func(o *Object, namespace string) int { return strings.Compare(o.Namespace, namespace) })
	to := from
	for to < len(all) && all[to].Namespace == namespace {
		to++
	}
	return list.Where(all[from:to], (*Object).Living)
}

// SelectsNothing reports whether an object is a Service that is known to have no pod behind it, nor a workload that would make one.
func (ix *Index) SelectsNothing(o *Object) bool {
	service := o.Service()
	if service == nil || !o.Living() || ix.serves[o.Key] {
		return false
	}
	// An operator keeps Services for replicas that may not be wanted, and a monitoring chart headless ones for what may not run.
	mayBeIdle := o.Owner != nil || service.Spec.ClusterIP == corev1.ClusterIPNone || service.Spec.Type == corev1.ServiceTypeExternalName
	if mayBeIdle || !ix.Complete(kinds.Pod.Plural, o.Namespace) {
		return false
	}
	neighbours := list.Where(ix.InNamespace(o.Namespace), func(other *Object) bool { return other.Row().Is(kinds.Workload) })
	if slices.ContainsFunc(neighbours, func(other *Object) bool { return !other.Whole() }) {
		// A row shows no labels. With no pod failing to explain the missing endpoints, the selector must.
		return ix.LacksEndpoints(o.Key) && !slices.ContainsFunc(neighbours, (*Object).mayLackPods)
	}
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	return !selector.Empty() && !slices.ContainsFunc(neighbours, func(other *Object) bool { return selector.Matches(other.podLabels()) })
}

// podLabels returns those of a pod, or those that a workload gives its pods. An old ReplicaSet makes none.
func (o *Object) podLabels() labels.Set {
	if w := o.Workload(); w != nil && o.Top() == o {
		return w.Spec.Template.Labels
	}
	if o.Is(kinds.Pod) {
		return o.Meta.Labels
	}
	return nil
}

func (o *Object) mayLackPods() bool {
	if pod, isPod := o.Value.(*bundle.Pod); isPod {
		return !kube.PodIsFine(&pod.Status)
	}
	_, wanted := o.Replicas()
	isScaledToZero := wanted == 0 && (o.Is(kinds.Deployment) || o.Is(kinds.StatefulSet))
	return isScaledToZero || o.Shortfall() != ""
}
