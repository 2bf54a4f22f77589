package cluster

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/netpol"
)

// This file turns a pod's call to a Service into the connections that NetworkPolicies judge.

// Connections returns one connection for each ready pod that may answer a call to a Service's port, or to any port if that is 0.
// It returns none if policies do not apply to the call, or too little is known to judge it.
func (ix *Index) Connections(client *Pod, service *Object, port int32) (connections []netpol.Connection) {
	if !client.Whole() || client.Spec.HostNetwork || !service.Whole() {
		return nil
	}
	spec, from := service.Service().Spec, ix.endOf(client.Object)
	ports := slices.DeleteFunc(slices.Clone(spec.Ports), func(p corev1.ServicePort) bool { return port != 0 && p.Port != port })
	if spec.ClusterIP == corev1.ClusterIPNone && port != 0 {
		ports = []corev1.ServicePort{{Port: port}} // the client calls the pod itself
	}
	if len(spec.Selector) == 0 {
		return ix.connectionsToAddresses(from, service)
	}
	for _, server := range ix.Selected(service) {
		if !server.isReadyPod() {
			continue
		}
		// No policy blocks a pod's calls to itself, and network plugins differ in how they treat a hostNetwork pod.
		if server == client.Object || server.Value.(*bundle.Pod).Spec.HostNetwork || !server.Whole() {
			return nil
		}
		to := ix.endOf(server)
		// Some network plugins apply egress policies before they translate the Service's address.
		if len(to.Addresses) > 0 {
			to.Addresses = append(to.Addresses, addresses(spec.ClusterIP)...)
		}
		for _, p := range ports {
			if target := targetOf(p, to.Ports); target != 0 {
				connections = append(connections, netpol.Connection{Client: from, Server: to, Port: target, Protocol: p.Protocol})
			}
		}
	}
	return connections
}

// connectionsToAddresses handles a Service without a selector whose endpoints are outside the pod network. That is
// known only for the Service "kubernetes", which leads to the API server.
func (ix *Index) connectionsToAddresses(from netpol.End, service *Object) (connections []netpol.Connection) {
	if service.Key != KeyOf(kinds.Service, metav1.NamespaceDefault, "kubernetes") {
		return nil
	}
	for _, slice := range ix.evidence.EndpointSlices {
		if slice.Namespace != service.Namespace || slice.Labels[discoveryv1.LabelServiceName] != service.Name {
			continue
		}
		to := netpol.End{Addresses: addresses(service.Service().Spec.ClusterIP)}
		for _, endpoint := range slice.Endpoints {
			to.Addresses = append(to.Addresses, addresses(endpoint.Addresses...)...)
		}
		for _, port := range slice.Ports {
			if port.Port != nil {
				connections = append(connections, netpol.Connection{Client: from, Server: to, Port: *port.Port})
			}
		}
	}
	return connections
}

// Lookups returns the connections by which a pod may resolve a name. It returns none if the pod uses another resolver
// than the cluster's, or a cache on its node.
func (ix *Index) Lookups(client *Pod) []netpol.Connection {
	usesAnother := client.Spec.DNSPolicy == corev1.DNSNone || client.Spec.DNSPolicy == corev1.DNSDefault
	hasNodeCache := slices.ContainsFunc(ix.pods, func(p *Pod) bool { return slices.Contains(nodeDNSCaches, p.WorkloadName()) })
	bypassesClusterDNS := usesAnother || hasNodeCache || client.Spec.HostNetwork
	if bypassesClusterDNS || !client.Whole() {
		return nil
	}
	if service := ix.Living(KeyOf(kinds.Service, metav1.NamespaceSystem, "kube-dns")); service != nil {
		isOverTCP := func(c netpol.Connection) bool { return c.Protocol != corev1.ProtocolUDP }
		return slices.DeleteFunc(ix.Connections(client, service, netpol.DNSPort), isOverTCP)
	}
	if ix.Complete(kinds.Service.Plural, metav1.NamespaceSystem) {
		return nil
	}
	// kube-system was not read, so the DNS pods are taken to be the usual ones.
	server := netpol.End{
		Namespace: metav1.NamespaceSystem, Labels: labels.Set{"k8s-app": "kube-dns"}, NamespaceLabels: ix.namespaceLabels(metav1.NamespaceSystem),
		Ports: []corev1.ContainerPort{{Name: "dns", ContainerPort: netpol.DNSPort}},
	}
	return []netpol.Connection{{Client: ix.endOf(client.Object), Server: server, Port: netpol.DNSPort, Protocol: corev1.ProtocolUDP}}
}

var nodeDNSCaches = []string{"node-local-dns", "nodelocaldns"}

func (ix *Index) endOf(o *Object) (end netpol.End) {
	pod := o.Value.(*bundle.Pod)
	end.Addresses = addresses(pod.Status.PodIP)
	for _, ip := range pod.Status.PodIPs {
		end.Addresses = append(end.Addresses, addresses(ip.IP)...)
	}
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		end.Ports = append(end.Ports, c.Ports...)
	}
	end.Namespace, end.Labels, end.NamespaceLabels = o.Namespace, pod.Labels, ix.namespaceLabels(o.Namespace)
	return end
}

// namespaceLabels returns nil if the namespace was not read.
func (ix *Index) namespaceLabels(name string) labels.Set {
	namespace := ix.Living(KeyOf(kinds.Namespace, "", name))
	if namespace == nil || !namespace.Whole() {
		return nil
	}
	return labels.Merge(namespace.Meta.Labels, labels.Set{corev1.LabelMetadataName: name})
}

// targetOf returns the pod's port behind a Service's port, or 0 if the pod declares none of that name.
func targetOf(port corev1.ServicePort, declared []corev1.ContainerPort) int32 {
	if port.TargetPort.Type == intstr.Int {
		return cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	if i := slices.IndexFunc(declared, func(p corev1.ContainerPort) bool { return p.Name == port.TargetPort.StrVal }); i >= 0 {
		return declared[i].ContainerPort
	}
	return 0
}

// addresses parses IP addresses, and skips any other text, such as "None".
func addresses(texts ...string) (parsed []netip.Addr) {
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			parsed = append(parsed, address)
		}
	}
	return parsed
}
