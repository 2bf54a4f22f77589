package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file describes a Service: where it is, what is behind it, and who could not reach it.

// findCallers records, for each Service that a finding leads to, the log lines that the finding cites from the
// Service's clients. Lines from the Service's own pods are left out.
func (in *inspector) findCallers() {
	in.callers = map[cluster.Key][]Citation{}
	for _, n := range in.Nodes {
		service, isCalled := calledService(n.Finding)
		if !isCalled {
			continue
		}
		var servers []*cluster.Object
		if o := in.Index.Living(service); o != nil && o.Service() != nil {
			servers = in.Index.Backends(o)
		}
		callers := in.callers[service]
		for _, citation := range citations(n.Finding.Evidence) {
			client := in.writers[citation.Source]
			isOfClient := client != nil && !slices.Contains(servers, client.Object)
			if isOfClient && len(callers) < podsPerUnit && !slices.Contains(callers, citation) {
				callers = append(callers, citation)
			}
		}
		in.callers[service] = callers
		in.addQuotes(callers)
	}
}

// calledService returns the Service that a finding needs and cannot reach, or else the last Service on its trail.
func calledService(f *cause.Finding) (cluster.Key, bool) {
	if service, lacksOne := cause.ServiceOf(f.Lacks); lacksOne {
		return service, true
	}
	for _, step := range slices.Backward(f.Trail) {
		if step.Is(kinds.Service) {
			return step.Key, true
		}
	}
	return cluster.Key{}, false
}

// addCalledServices adds the Services through which one blocked release calls another. They are on no root's trail, so
// nothing else adds them.
func (in *inspector) addCalledServices() {
	for _, service := range cluster.SortedKeys(in.callers) {
		in.add(service, in.unitOf(in.Index.Object(service)), ofCited)
	}
}

func (in *inspector) serviceFacts(o *cluster.Object) (facts []Line) {
	spec := o.Service().Spec
	add := func(label, text string) { facts = in.withFact(facts, label, text) }
	add("type", string(spec.Type))
	add("address", cmp.Or(spec.ExternalName, strings.Join(spec.ClusterIPs, ", "), spec.ClusterIP))
	external := slices.Clone(spec.ExternalIPs)
	for _, ingress := range o.Service().Status.LoadBalancer.Ingress {
		external = append(external, cmp.Or(ingress.IP, ingress.Hostname))
	}
	if o.AwaitsAddress() {
		external = []string{"pending"}
	}
	add("external address", strings.Join(external, ", "))
	for _, port := range spec.Ports {
		add("port", fmt.Sprintf("%d/%s, targetPort %s", port.Port, cmp.Or(port.Protocol, corev1.ProtocolTCP), port.TargetPort.String()))
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		add("selector", labels.Set(spec.Selector).String())
		add("endpoints", in.endpointsOf(o))
	}
	return facts
}

// endpointsOf lists a Service's endpoints. It says "none" only if its EndpointSlices were read, and "not collected"
// otherwise.
func (in *inspector) endpointsOf(service *cluster.Object) string {
	const mostNamed = 10
	var endpoints []string
	isKnown := in.Index.Complete(kinds.EndpointSlice.Plural, service.Namespace)
	for _, slice := range in.Index.Evidence().EndpointSlices {
		if slice.Namespace != service.Namespace || slice.Labels[discoveryv1.LabelServiceName] != service.Name || slice.Origin.Gone() {
			continue
		}
		isKnown = true
		for _, endpoint := range slice.Endpoints {
			endpoints = append(endpoints, describeEndpoint(endpoint))
		}
	}
	switch {
	case len(endpoints) > 0:
		return words.Listed(slices.Compact(slices.Sorted(slices.Values(endpoints))), mostNamed)
	case isKnown:
		return "none"
	}
	return "not collected"
}

// describeEndpoint writes, for example, "10.88.0.7 (db-0, not ready)".
func describeEndpoint(endpoint discoveryv1.Endpoint) string {
	state := "ready"
	if ready := endpoint.Conditions.Ready; ready != nil && !*ready {
		state = "not ready"
	}
	if endpoint.TargetRef != nil {
		state = endpoint.TargetRef.Name + ", " + state
	}
	return strings.Join(endpoint.Addresses, " ") + " (" + state + ")"
}
