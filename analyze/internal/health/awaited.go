package health

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Unready says why an awaited object is not ready, or returns "" if it is. A release is judged by its conditions, and
// any other object is ready if it raises no doubt.
// The caller must also ask kube.Readiness whether the object itself reports that it is ready.
func Unready(r *trace.Result, key cluster.Key) string {
	o, n := r.Index.Living(key), r.NodeFor(key)
	switch {
	case o == nil:
		return "it does not exist"
	case o.Deleting():
		return "it is being deleted"
	case key.Row().Is(kinds.Release):
		return unreadyRelease(n)
	case n != nil && n.Settled() && n.Fails():
		return strings.TrimSuffix(n.Finding.Text, ".")
	}
	return cmp.Or(unreadyByStatus(r.Index, o), unreadyByPods(r.Index, o), unreadyService(r.Index, o))
}

func unreadyRelease(n *trace.Node) string {
	switch {
	case n == nil:
		return "its status is not known"
	case n.Dissent.Text != "" && !n.Respecified:
		return "it is Ready, but " + n.Dissent.Text
	case n.State == deploy.Ready && !n.Respecified:
		return ""
	}
	return cmp.Or(n.Idle.Text, n.Status.Text, "it is not ready")
}

func unreadyByStatus(ix *cluster.Index, o *cluster.Object) string {
	if d, doubted := objectDoubt(ix, o); doubted {
		return d.Evidence[0].Text
	}
	// Unfinished ignores a Job that has an owner, so Jobs are checked here.
	if o.Is(kinds.Job) && !o.JobSucceeded() {
		return "not complete"
	}
	return o.Unfinished()
}

// unreadyByPods judges a pod, and finds the workload that only looks ready because its pod is between two crashes.
func unreadyByPods(ix *cluster.Index, o *cluster.Object) string {
	if !o.Row().Is(kinds.Workload) {
		return ""
	}
	for _, p := range ix.Pods() {
		switch {
		case !p.Living() || p.Object != o && p.Top() != o:
			// The pod is gone, or belongs to another workload.
		case p.Object == o && p.Unready() && !isReplaced(p):
			return "the pod is not Ready"
		case slices.ContainsFunc(p.Containers, ix.Flapping):
			return "the pod " + p.Name + " has only just restarted"
		}
	}
	return ""
}

// isReplaced reports whether another pod does, or did, the work of an unready one.
func isReplaced(p *cluster.Pod) bool {
	job := p.Ancestor(kinds.Job)
	hasFineSuccessor := p.Successor != nil && p.Successor.Fine()
	jobSucceeded := job != nil && job.JobSucceeded()
	return p.StandsBy() || hasFineSuccessor || jobSucceeded
}

// unreadyService says why a Service is not ready, or returns "". A load balancer needs an address, and a selector needs
// a ready pod.
func unreadyService(ix *cluster.Index, o *cluster.Object) string {
	service := o.Service()
	if service == nil || service.Spec.Type == corev1.ServiceTypeExternalName {
		return ""
	}
	hasAddress := len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) > 0
	switch {
	case service.Spec.Type == corev1.ServiceTypeLoadBalancer && !hasAddress:
		return "its load balancer has no address"
	case ix.LacksEndpoints(o.Key):
		return "it has no ready endpoint"
	case len(service.Spec.Selector) > 0 && !hasEndpointSlice(ix, o) && !slices.ContainsFunc(ix.Selected(o), isReadyPod):
		return "it selects no ready pod"
	}
	return ""
}

func hasEndpointSlice(ix *cluster.Index, service *cluster.Object) bool {
	return slices.ContainsFunc(ix.Evidence().EndpointSlices, func(slice *bundle.EndpointSlice) bool {
		return slice.Namespace == service.Namespace && slice.Labels[discoveryv1.LabelServiceName] == service.Name
	})
}

func isReadyPod(o *cluster.Object) bool {
	pod, isPod := o.Value.(*bundle.Pod)
	isRunning := isPod && !o.Deleting() && pod.Status.Phase == corev1.PodRunning
	return isRunning && kube.PodIsFine(&pod.Status)
}
