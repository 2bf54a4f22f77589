package cluster

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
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

// AwaitsAddress reports whether an object is a LoadBalancer Service without an external address. A Service without a
// cluster IP is an unapplied manifest, and does not count.
func (o *Object) AwaitsAddress() bool {
	service := o.Service()
	if service == nil || service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Spec.ClusterIP == "" {
		return false
	}
	return len(service.Status.LoadBalancer.Ingress)+len(service.Spec.ExternalIPs) == 0 && !o.ReadyByWait && !o.Deleting()
}

// ShowsNoEndpoints reports whether an object is a row of `kubectl get endpoints` that lists no endpoints, for a Service
// that should have some.
func (ix *Index) ShowsNoEndpoints(row *Object) bool {
	key := KeyOf(kinds.Service, row.Namespace, row.Label(discoveryv1.LabelServiceName))
	if !row.Is(kinds.EndpointSlice) || !row.Origin.Partial || !ix.LacksEndpoints(key) {
		return false
	}
	if service := ix.Living(key); service != nil && service.mayBeIdle() {
		return false
	}
	// No Service has a dot in its name. Such Endpoints are a lock for leader election.
	if strings.Contains(key.Name, ".") || isOftenIdle(key) {
		return false
	}
	// If a workload of the same name is shown, it is judged in the Service's place. It may be scaled to zero on
	// purpose.
	return ix.Living(KeyOf(kinds.Deployment, key.Namespace, key.Name)) == nil && ix.Living(KeyOf(kinds.StatefulSet, key.Namespace, key.Name)) == nil
}

// SelectsNothing reports whether an object is a Service that is known to have no pod behind it, nor a workload that would make one.
func (ix *Index) SelectsNothing(o *Object) bool {
	service := o.Service()
	if service == nil || !o.Living() {
		return false
	}
	if ix.serves[o.Key] || o.mayBeIdle() || !ix.Complete(kinds.Pod.Plural, o.Namespace) {
		return false
	}
	neighbours := ix.workloads[o.Namespace]
	if neighbours.hasRows {
		// A kubectl table shows no labels. If endpoints are missing although no pod is failing, the selector must be
		// wrong.
		return ix.LacksEndpoints(o.Key) && !neighbours.mayLackPods
	}
	return len(service.Spec.Selector) > 0 && len(ix.Selected(o)) == 0
}

// Selected returns the pods that a Service selects, and the workloads that would make such pods.
func (ix *Index) Selected(service *Object) []*Object {
	selector := service.Service().Spec.Selector
	var fewest []*Object
	for i, key := range slices.Sorted(maps.Keys(selector)) {
		if labelled := ix.workloads[service.Namespace].byLabel[key+"="+selector[key]]; i == 0 || len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	return list.Where(fewest, func(o *Object) bool { return labels.SelectorFromValidatedSet(selector).Matches(o.podLabels()) })
}

// oftenIdle matches the names of Services for standby replicas or an exporter, of which there may be none.
var oftenIdle = regexp.MustCompile(`-(ro|repl|replicas?|read|secondary|standby|slave|canary|preview|metrics)$`)

// isOftenIdle guesses from a Service's name that it may have no pods. That includes most of kube-system, where a
// managed control plane hides its pods.
func isOftenIdle(service Key) bool {
	return service.Namespace == metav1.NamespaceSystem && service.Name != "kube-dns" || oftenIdle.MatchString(service.Name)
}

// mayBeIdle reports whether it is normal for a Service to have no pod. For example, monitoring charts create headless
// Services for components that may not run.
func (o *Object) mayBeIdle() bool {
	spec := o.Service().Spec
	if slices.ContainsFunc(slices.Collect(maps.Keys(spec.Selector)), func(key string) bool { return strings.Contains(key, "kubevirt.io/") }) {
		return true // the machine may be stopped
	}
	hasNoClusterIP := spec.ClusterIP == corev1.ClusterIPNone || spec.Type == corev1.ServiceTypeExternalName
	return o.Owner != nil || hasNoClusterIP || isOftenIdle(o.Key)
}

// namespaceWorkloads holds the existing pods and workloads of one namespace.
type namespaceWorkloads struct {
	all                  []*Object
	byLabel              map[string][]*Object
	hasRows, mayLackPods bool
}

// indexWorkloads indexes workloads by their pods' labels and Services by their addresses, so that calls and selectors
// can be looked up quickly.
func (ix *Index) indexWorkloads() {
	ix.workloads, ix.clusterIPs, ix.servicesOf = map[string]namespaceWorkloads{}, map[string]Key{}, map[*Object]int{}
	if len(ix.evidence.Services) == 0 {
		return
	}
	for _, o := range ix.Objects() {
		if !o.Living() || !o.Row().Is(kinds.Workload) {
			continue
		}
		n := ix.workloads[o.Namespace]
		if n.byLabel == nil {
			n.byLabel = map[string][]*Object{}
		}
		for key, value := range o.podLabels() {
			n.byLabel[key+"="+value] = append(n.byLabel[key+"="+value], o)
		}
		n.hasRows, n.mayLackPods = n.hasRows || !o.Whole(), n.mayLackPods || o.mayLackPods()
		n.all = append(n.all, o)
		ix.workloads[o.Namespace] = n
	}
	for _, slice := range ix.evidence.EndpointSlices {
		service := ix.Living(KeyOf(kinds.Service, slice.Namespace, slice.Labels[discoveryv1.LabelServiceName]))
		for _, endpoint := range slice.Endpoints {
			// Only a headless Service's clients see its pods' addresses.
			if service != nil && service.Service().Spec.ClusterIP == corev1.ClusterIPNone && len(endpoint.Addresses) > 0 {
				ix.clusterIPs[endpoint.Addresses[0]] = service.Key
			}
		}
	}
	for _, service := range ix.OfKind(kinds.Service) {
		for _, address := range append([]string{service.Service().Spec.ClusterIP}, service.Service().Spec.ClusterIPs...) {
			ix.clusterIPs[address] = service.Key
		}
		for _, o := range ix.Selected(service) {
			ix.servicesOf[o]++
		}
	}
}

func (o *Object) isReadyPod() bool {
	pod, isPod := o.Value.(*bundle.Pod)
	return isPod && kube.PodIsFine(&pod.Status) && pod.Status.Phase != corev1.PodSucceeded
}

var ordinal = regexp.MustCompile(`-\d+$`)

// WorkloadName returns the name of the object's workload. If the workload was not captured, the name is derived from
// the pod's.
func (o *Object) WorkloadName() string {
	if top := o.Top(); top.Is(kinds.Pod) || top.Is(kinds.ReplicaSet) {
		return ordinal.ReplaceAllString(kube.WithoutGeneratedSuffix(top.Row(), top.Name), "")
	}
	return o.Top().Name
}

// podLabels returns a pod's labels, or those that a top-level workload gives its pods. It returns nil for a
// Deployment's ReplicaSet, which may be an old one that creates no pods.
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
