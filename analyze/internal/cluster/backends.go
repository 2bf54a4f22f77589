package cluster

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// ServiceAt returns the Service that a host name or address refers to from a namespace, as in "db" or "db.shop.svc".
// The Service need not exist. It returns false for a host outside the cluster, and for an address that no Service has.
func (ix *Index) ServiceAt(host, namespace string) (Key, bool) {
	if _, err := netip.ParseAddr(host); err == nil {
		service, known := ix.clusterIPs[host]
		return service, known
	}
	local, _, isQualified := strings.Cut(host+".", ".svc.")
	labels := strings.Split(strings.TrimSuffix(local, "."), ".")
	last := len(labels) - 1
	if last == 0 {
		return KeyOf(kinds.Service, namespace, labels[0]), host != "localhost"
	}
	// The last two labels are a Service and its namespace, or else a pod and its headless Service.
	inOther, headless := KeyOf(kinds.Service, labels[last], labels[last-1]), KeyOf(kinds.Service, namespace, labels[last])
	switch {
	case isQualified, ix.Living(inOther) != nil:
		return inOther, true
	case last == 1 && ix.Living(headless) != nil:
		return headless, true
	}
	_, isNamespace := ix.workloads[inOther.Namespace]
	return inOther, last == 1 && isNamespace
}

// Backends returns the pods and workloads behind a Service. A kubectl table shows no selectors or labels, so objects
// from a table are matched by name.
func (ix *Index) Backends(service *Object) []*Object {
	neighbours := ix.workloads[service.Namespace]
	if selected := ix.Selected(service); len(selected) > 0 || service.Whole() && !neighbours.hasRows {
		return selected
	}
	return list.Where(neighbours.all, func(o *Object) bool {
		isJudgedByLabels := len(service.Service().Spec.Selector) > 0 && len(o.podLabels()) > 0
		return !isJudgedByLabels && o.WorkloadName() == service.Name
	})
}

// IsServed reports whether any pod behind a Service is ready.
func (ix *Index) IsServed(service *Object) bool {
	return ix.serves[service.Key] || slices.ContainsFunc(ix.Backends(service), (*Object).isReadyPod)
}

// ScaledToZero returns the workload behind a Service if it wants no pod, and nothing would scale it up on demand.
func (ix *Index) ScaledToZero(service *Object) *Object {
	backends := ix.Backends(service)
	mayRun := func(o *Object) bool {
		_, wanted := o.Replicas()
		isScalable := (o.Is(kinds.Deployment) || o.Is(kinds.StatefulSet)) && o.Workload().Spec.Replicas != nil
		mayBeScaledUp := o.Owner != nil || ix.links.scaled[bundle.Ref{Namespace: o.Namespace, Name: o.Name}]
		return !isScalable || wanted > 0 || mayBeScaledUp
	}
	if len(backends) == 0 || ix.serves[service.Key] || slices.ContainsFunc(backends, mayRun) {
		return nil
	}
	return backends[0]
}

// DeclaredPorts returns the ports that the pods behind a Service declare, and those that their probes use.
func (ix *Index) DeclaredPorts(service *Object) (ports []corev1.ContainerPort) {
	targetsAName := slices.ContainsFunc(service.Service().Spec.Ports, func(port corev1.ServicePort) bool { return port.TargetPort.Type == intstr.String })
	for _, o := range ix.Selected(service) {
		pod, isPod := o.Value.(*bundle.Pod)
		// Most versions of kubectl describe leave out the names of ports.
		if !isPod || !o.Whole() && targetsAName {
			continue
		}
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			if len(c.Ports) == 0 && o.Whole() && !o.isReadyPod() {
				continue // the probe's port may be the one that is wrong
			}
			for _, port := range append(probedPorts(c), c.Ports...) {
				if port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP); !slices.Contains(ports, port) {
					ports = append(ports, port)
				}
			}
		}
	}
	return ports
}

// probedPorts returns the ports that a container's probes name by number.
func probedPorts(c corev1.Container) (ports []corev1.ContainerPort) {
	for _, probe := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
		switch {
		case probe == nil:
		case probe.HTTPGet != nil && probe.HTTPGet.Port.Type == intstr.Int:
			ports = append(ports, corev1.ContainerPort{ContainerPort: probe.HTTPGet.Port.IntVal})
		case probe.GRPC != nil:
			ports = append(ports, corev1.ContainerPort{ContainerPort: probe.GRPC.Port})
		case probe.TCPSocket != nil && probe.TCPSocket.Port.Type == intstr.Int:
			ports = append(ports, corev1.ContainerPort{ContainerPort: probe.TCPSocket.Port.IntVal})
		}
	}
	return ports
}

// Reaches reports whether a Service's port leads to one of the ports that pods declare.
func Reaches(port corev1.ServicePort, declared []corev1.ContainerPort) bool {
	return slices.ContainsFunc(declared, func(theirs corev1.ContainerPort) bool {
		isTarget := theirs.ContainerPort == cmp.Or(port.TargetPort.IntVal, port.Port)
		if port.TargetPort.Type == intstr.String {
			isTarget = theirs.Name == port.TargetPort.StrVal
		}
		return isTarget && theirs.Protocol == cmp.Or(port.Protocol, corev1.ProtocolTCP)
	})
}

var auxiliaryPortName = regexp.MustCompile(`metric|prom|health|admin|debug`)

// MissesItsPods reports whether no port of a Service targets a port that its pods declare.
// A pod can serve a port without declaring it. So a numeric targetPort counts as wrong only if this is the pods' only
// Service: a second Service is often for an undeclared metrics port.
func (ix *Index) MissesItsPods(service *Object) bool {
	ports, declared := service.Service().Spec.Ports, ix.DeclaredPorts(service)
	if len(ports) == 0 || len(declared) == 0 || slices.ContainsFunc(ports, func(port corev1.ServicePort) bool { return Reaches(port, declared) }) {
		return false
	}
	isByNumber := slices.ContainsFunc(ports, func(port corev1.ServicePort) bool { return port.TargetPort.Type == intstr.Int })
	declaresItsMainPort := slices.ContainsFunc(declared, func(port corev1.ContainerPort) bool { return !auxiliaryPortName.MatchString(port.Name) })
	return !isByNumber || declaresItsMainPort && ix.servicesOf[ix.Selected(service)[0]] == 1
}

// ServicesOf counts the Services that select a pod or a workload.
func (ix *Index) ServicesOf(o *Object) int { return ix.servicesOf[o] }

// ServesNothing reports whether an object is a Service that no client can use, even if every pod is healthy.
func (ix *Index) ServesNothing(o *Object) bool {
	if o.Service() == nil || !o.Living() || o.mayBeIdle() {
		return false
	}
	if ix.SelectsNothing(o) {
		return true
	}
	backend := ix.ScaledToZero(o)
	isScaledToZero := backend != nil && !backend.isController()
	return isScaledToZero || ix.MissesItsPods(o)
}

// isController reports whether a workload is a deployer's controller. Those are reported under their own cause,
// controller-down.
func (o *Object) isController() bool {
	return slices.ContainsFunc(tools.Controllers(), func(c *tools.Controller) bool { return Runs(&o.Workload().Spec.Template.Spec, c) })
}

// ClusterDNS returns the pods and workloads of the cluster's DNS.
func (ix *Index) ClusterDNS() []*Object {
	return list.Where(ix.Objects(), func(o *Object) bool {
		if !o.Living() || !o.Row().Is(kinds.Workload) {
			return false
		}
		isDNS := o.podLabels()["k8s-app"] == "kube-dns" || o.WorkloadName() == "coredns"
		return isDNS && (o.Is(kinds.Pod) || o.Top() == o)
	})
}

// AnyReady reports whether any of some objects is a ready pod.
func AnyReady(objects []*Object) bool { return slices.ContainsFunc(objects, (*Object).isReadyPod) }
