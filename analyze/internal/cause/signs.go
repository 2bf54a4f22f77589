package cause

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file grades how sure each finding is. A finding below Fault becomes a root in package trace only if a failure
// leads to it.

// Grade says how sure a finding is that something is wrong. Most rules report only what the cluster itself calls a failure.
func (f *Finding) Grade() Sign {
	if f.grade == nil {
		return Fault
	}
	return *f.grade
}

// gradeService grades a Service that leads to no pod. That is often harmless, since working clusters have many Services
// that nobody calls.
func (a *Attempt) gradeService(service *cluster.Object) Sign {
	isByNumber := func(port corev1.ServicePort) bool { return port.TargetPort.Type == intstr.Int }
	isDNS := service.Key == cluster.KeyOf(kinds.Service, metav1.NamespaceSystem, "kube-dns")
	switch {
	case isDNS && (a.ix.ScaledToZero(service) != nil || a.ix.SelectsNothing(service)):
		return Fault // every pod calls it
	case a.ix.ScaledToZero(service) != nil:
		return Idle
	case a.ix.SelectsNothing(service):
		if slices.ContainsFunc(a.ix.Pods(), func(p *cluster.Pod) bool { return a.isMeantFor(service, p) }) {
			return Fault
		}
	case !slices.ContainsFunc(service.Service().Spec.Ports, isByNumber) && a.ix.ServicesOf(a.ix.Selected(service)[0]) == 1:
		return Fault // a pod can serve a port that it does not declare, but not under a name
	}
	return Suspicion
}

// isMeantFor reports whether a Service that selects nothing was evidently written for a pod. That is so if the pod's
// workload has the Service's name. It is also so if no Service selects the pod, and the pod is in the same release, has
// a related name (web for web-svc), or has nearly the wanted label.
func (a *Attempt) isMeantFor(service *cluster.Object, p *cluster.Pod) bool {
	if p.Namespace != service.Namespace || !p.Living() || !p.Ready() {
		return false
	}
	workload := p.WorkloadName()
	if workload == service.Name {
		return true
	}
	if a.ix.ServicesOf(p.Object) > 0 {
		return false
	}
	for key, wanted := range service.Service().Spec.Selector {
		if has := p.Label(key); has != wanted && similarity(has, wanted) > alikeNames {
			return true
		}
	}
	isNamedAlike := strings.HasPrefix(service.Name, workload+"-") || strings.HasPrefix(workload, service.Name+"-")
	return isNamedAlike || a.Unit.IsRelease() && a.units.OwnerOf(p.Object) == a.Unit
}

// isEndedSession reports whether a container was someone's terminal, as kubectl run -it and kubectl debug leave behind.
// Its exit status is that of the last command that they typed.
func isEndedSession(c *cluster.Container) bool {
	isTerminal := c.Spec.Stdin && c.Spec.TTY
	return isTerminal && c.Pod.Owner == nil && c.Pod.Status.Phase == corev1.PodFailed
}

// similarity is the Jaro-Winkler measure, with its usual parameters.
func similarity(a, b string) float64 {
	const boostFrom, prefixLength = 0.7, 4
	return smetrics.JaroWinkler(a, b, boostFrom, prefixLength)
}

// mayBeHistory reports whether a past failure of an object may be ignored. It may not if the attempt has failed, if the
// object is a hook, or if a failed test names it.
func (a *Attempt) mayBeHistory(o *cluster.Object) bool {
	return a.Failure == nil && a.units.HookPhases(o) == "" && a.units.Suite.TieTo(o.Key) < suite.Named
}
