package table

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
)

// balancerAddresses returns the addresses that a load balancer has been given.
func balancerAddresses(r row) (addresses []string) {
	for _, ingress := range r.Parts("status.loadBalancer.ingress") {
		addresses = append(addresses, cmp.Or(ingress.Text("ip"), ingress.Text("hostname")))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func externalIPs(service row) string {
	given := service.Texts("spec.externalIPs")
	switch service.Text("spec.type") {
	case "ExternalName":
		return service.Text("spec.externalName")
	case "LoadBalancer":
		return cmp.Or(strings.Join(append(balancerAddresses(service), given...), ","), "<pending>")
	}
	return cmp.Or(strings.Join(given, ","), none)
}

func servicePorts(service row) string {
	var ports []string
	for _, port := range service.Parts("spec.ports") {
		numbers := scalar(port, "port")
		if port.Number("nodePort") > 0 {
			numbers += ":" + scalar(port, "nodePort")
		}
		ports = append(ports, numbers+"/"+port.Text("protocol"))
	}
	return cmp.Or(strings.Join(ports, ","), none)
}

func endpoints(r row) string {
	if len(r.Parts("subsets")) == 0 {
		return none
	}
	var all []string
	for _, subset := range r.Parts("subsets") {
		addresses, ports := textsOf(subset.Parts("addresses"), "ip"), textsOf(subset.Parts("ports"), "port")
		if len(ports) == 0 {
			all = append(all, addresses...)
		}
		for _, port := range ports {
			for _, address := range addresses {
				all = append(all, net.JoinHostPort(address, port))
			}
		}
	}
	return firstOf(all)
}

func slicePorts(slice row) string {
	var ports []string
	for _, port := range slice.Parts("ports") {
		ports = append(ports, cmp.Or(scalar(port, "port"), port.Text("name"), "*"))
	}
	return cmp.Or(firstOf(ports), unset)
}

func sliceAddresses(slice row) string {
	var addresses []string
	for _, endpoint := range slice.Parts("endpoints") {
		addresses = append(addresses, endpoint.Texts("addresses")...)
	}
	return cmp.Or(firstOf(addresses), unset)
}

func ingressHosts(ingress row) string {
	hosts := slices.DeleteFunc(textsOf(ingress.Parts("spec.rules"), "host"), func(host string) bool { return host == "" })
	return cmp.Or(firstOf(hosts), "*")
}

func ingressAddress(ingress row) string { return strings.Join(balancerAddresses(ingress), ",") }

func ingressPorts(ingress row) string {
	if len(ingress.Parts("spec.tls")) > 0 {
		return "80, 443"
	}
	return "80"
}

func classParameters(class row) string {
	ref := class.Part("spec.parameters")
	if ref == nil {
		return none
	}
	return fmt.Sprintf("%s/%s", strings.TrimSuffix(ref.Text("kind")+"."+ref.Text("apiGroup"), "."), ref.Text("name"))
}
