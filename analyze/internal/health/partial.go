package health

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file finds doubts in kubectl tables, where the objects that would explain a row may not be shown.

func servicesWithoutEndpoints(ix *cluster.Index) (doubts []Doubt) {
	for _, row := range list.Where(ix.OfKind(kinds.EndpointSlice), ix.ShowsNoEndpoints) {
		service := cluster.KeyOf(kinds.Service, row.Namespace, row.Name)
		doubts = append(doubts, notReady(service, "It has no endpoints", ix.Cite(row.Origin, service, ix.Now(), "its ENDPOINTS is <none>")))
	}
	return doubts
}

// servicesMissingPorts finds the described Services that target none of the ports that their described pods declare.
// That is only a doubt: a pod can serve a port without declaring it, and an older kubectl prints no names of ports.
func servicesMissingPorts(ix *cluster.Index) (doubts []Doubt) {
	for _, service := range list.Where(ix.OfKind(kinds.Service), func(o *cluster.Object) bool { return o.Living() && o.Origin.Partial }) {
		declared, ports := containerPorts(ix.Selected(service)), service.Service().Spec.Ports
		mayReach := func(port corev1.ServicePort) bool {
			return port.TargetPort.Type == intstr.String || cluster.Reaches(port, declared)
		}
		if len(ports) == 0 || len(declared) == 0 || slices.ContainsFunc(ports, mayReach) {
			continue
		}
		shows := fmt.Sprintf("It targets port %s/%s, and its pods declare %d/%s",
			ports[0].TargetPort.String(), ports[0].Protocol, declared[0].ContainerPort, declared[0].Protocol)
		doubts = append(doubts, doubt(service.Key, NotReady, "nothing is known to have failed, but "+service.Title()+" may not reach its pods", shows,
			"check that the pods listen on that port", ix.CiteNow(service, "targetPort "+ports[0].TargetPort.String())))
	}
	return doubts
}

// containerPorts returns the ports that the pods among the objects declare.
func containerPorts(objects []*cluster.Object) (declared []corev1.ContainerPort) {
	for _, o := range objects {
		if pod, isPod := o.Value.(*bundle.Pod); isPod {
			for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
				declared = append(declared, container.Ports...)
			}
		}
	}
	return declared
}

// endedReplicas returns a doubt for each table row that shows a Deployment's pod as Completed, unless a replacement is
// shown too.
func endedReplicas(ix *cluster.Index) (doubts []Doubt) {
	workloadOf := func(p *cluster.Pod) cluster.Key {
		return cluster.KeyOf(kinds.Deployment, p.Namespace, p.WorkloadName())
	}
	rows := list.Where(ix.Pods(), func(p *cluster.Pod) bool { return p.Living() && p.Origin.Partial && kube.IsNamedLikeAReplica(p.Name) })
	replaced := map[cluster.Key]bool{}
	for _, p := range list.Where(rows, func(p *cluster.Pod) bool { return !p.Finished() }) {
		replaced[workloadOf(p)] = true
	}
	for _, p := range rows {
		// If the pod's Deployment or Job is shown, that object is judged in its place.
		isExplained := replaced[workloadOf(p)] || p.Top().Workload() != nil || p.Ancestor(kinds.Job) != nil
		if p.Status.Phase == corev1.PodSucceeded && !isExplained {
			doubts = append(doubts, notReady(p.Key, "By its name it is a Deployment's pod. It has ended, and no other is shown", ix.CiteNow(p.Object, "Completed")))
		}
	}
	return doubts
}
