// Package netpol works out whether NetworkPolicies admit a connection, by the rules of networking.k8s.io/v1.
// Where a fact is unknown, or network plugins differ, it takes the connection to be admitted.
package netpol

import (
	"cmp"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// End is one end of a connection. Namespace is empty if it is not on the pod network, as with an API server.
type End struct {
	Namespace string
	Labels    labels.Set
	// NamespaceLabels is nil if the namespace's labels are not known.
	NamespaceLabels labels.Set
	// Addresses is empty if they are not known.
	Addresses []netip.Addr
	// Ports are those that its containers declare.
	Ports []corev1.ContainerPort
}

// Connection goes to a port of the server itself, which for a Service is the targetPort.
type Connection struct {
	Client, Server End
	Port           int32
	Protocol       corev1.Protocol
}

// Denial says why a connection is not admitted.
type Denial struct {
	Direction networkingv1.PolicyType
	// Policy is the one that comes closest to admitting the connection, among those that select the pod.
	// Others are the rest of them.
	Policy *networkingv1.NetworkPolicy
	Others []*networkingv1.NetworkPolicy
	// Rule is the closest rule of that policy, or nil if it has none for the direction.
	Rule *Rule
	// AdmitsPeer is set if that rule admits the other end, so that only the port is wrong.
	AdmitsPeer bool
}

// Rule is an ingress or an egress rule. Empty lists admit everything.
type Rule struct {
	Peers []networkingv1.NetworkPolicyPeer
	Ports []networkingv1.NetworkPolicyPort
}

// Deny returns why the policies do not admit a connection, or nil if they do. Both the client's egress and the
// server's ingress must admit it.
func Deny(policies []*networkingv1.NetworkPolicy, c Connection) *Denial {
	if denial := c.deny(policies, networkingv1.PolicyTypeEgress, c.Client, c.Server); denial != nil {
		return denial
	}
	return c.deny(policies, networkingv1.PolicyTypeIngress, c.Server, c.Client)
}

// How close a policy comes to admitting a connection.
const (
	hasNoRule = iota + 1
	matchesNothing
	matchesPort
	matchesPeer
)

// deny judges one direction. Policies are additive: a pod that no policy selects is open, and one matching rule is enough.
func (c Connection) deny(policies []*networkingv1.NetworkPolicy, direction networkingv1.PolicyType, pod, peer End) *Denial {
	var selecting []*networkingv1.NetworkPolicy
	var closest *Denial
	best := 0
	consider := func(closeness int, policy *networkingv1.NetworkPolicy, rule *Rule) {
		if closeness > best {
			best, closest = closeness, &Denial{Direction: direction, Policy: policy, Rule: rule, AdmitsPeer: closeness == matchesPeer}
		}
	}
	for _, policy := range policies {
		if !isolates(policy, direction, pod) {
			continue
		}
		selecting = append(selecting, policy)
		consider(hasNoRule, policy, nil)
		for _, rule := range rulesOf(policy, direction) {
			switch admitsPeer, admitsPort := rule.admitsPeer(policy.Namespace, peer), rule.admitsPort(c); {
			case admitsPeer && admitsPort:
				return nil
			case admitsPeer && !rule.isOnlyForDNS():
				consider(matchesPeer, policy, &rule)
			case admitsPort:
				consider(matchesPort, policy, &rule)
			default:
				consider(matchesNothing, policy, &rule)
			}
		}
	}
	if closest != nil {
		closest.Others = slices.DeleteFunc(selecting, func(policy *networkingv1.NetworkPolicy) bool { return policy == closest.Policy })
	}
	return closest
}

func isolates(policy *networkingv1.NetworkPolicy, direction networkingv1.PolicyType, pod End) bool {
	if pod.Namespace == "" || policy.Namespace != pod.Namespace || !selects(&policy.Spec.PodSelector, pod.Labels) {
		return false
	}
	if len(policy.Spec.PolicyTypes) == 0 {
		return direction == networkingv1.PolicyTypeIngress || len(policy.Spec.Egress) > 0 // the API server's default
	}
	return slices.Contains(policy.Spec.PolicyTypes, direction)
}

func rulesOf(policy *networkingv1.NetworkPolicy, direction networkingv1.PolicyType) (rules []Rule) {
	if direction == networkingv1.PolicyTypeIngress {
		for _, rule := range policy.Spec.Ingress {
			rules = append(rules, Rule{rule.From, rule.Ports})
		}
		return rules
	}
	for _, rule := range policy.Spec.Egress {
		rules = append(rules, Rule{rule.To, rule.Ports})
	}
	return rules
}

// DNSPort is where a cluster's DNS answers.
const DNSPort = 53

// isOnlyForDNS recognises the usual rule that opens port 53 to everyone. It was not meant for any other call.
func (r Rule) isOnlyForDNS() bool {
	isAnother := func(port networkingv1.NetworkPolicyPort) bool { return port.Port == nil || port.Port.IntVal != DNSPort }
	return len(r.Ports) > 0 && !slices.ContainsFunc(r.Ports, isAnother)
}

func (r Rule) admitsPeer(policyNamespace string, end End) bool {
	return len(r.Peers) == 0 || slices.ContainsFunc(r.Peers, func(peer networkingv1.NetworkPolicyPeer) bool {
		if peer.IPBlock != nil {
			return len(end.Addresses) == 0 || slices.ContainsFunc(end.Addresses, func(address netip.Addr) bool { return isInBlock(address, peer.IPBlock) })
		}
		return admitsNamespace(peer, policyNamespace, end) && (peer.PodSelector == nil || selects(peer.PodSelector, end.Labels))
	})
}

// admitsNamespace reports whether a peer covers the namespace of one end. Without a namespaceSelector it covers only the policy's own.
func admitsNamespace(peer networkingv1.NetworkPolicyPeer, policyNamespace string, end End) bool {
	switch {
	case end.Namespace == "":
		return false
	case peer.NamespaceSelector == nil:
		return end.Namespace == policyNamespace
	case end.NamespaceLabels != nil:
		return selects(peer.NamespaceSelector, end.NamespaceLabels)
	}
	// Only the label that the API server puts on every namespace is known.
	name, asksForName := peer.NamespaceSelector.MatchLabels[corev1.LabelMetadataName]
	return !asksForName || name == end.Namespace
}

func (r Rule) admitsPort(c Connection) bool {
	protocol := cmp.Or(c.Protocol, corev1.ProtocolTCP)
	return len(r.Ports) == 0 || slices.ContainsFunc(r.Ports, func(port networkingv1.NetworkPolicyPort) bool {
		switch {
		case protocolOf(port) != protocol:
			return false
		case port.Port == nil:
			return true
		case port.Port.Type == intstr.String:
			return slices.ContainsFunc(c.Server.Ports, func(declared corev1.ContainerPort) bool {
				return declared.Name == port.Port.StrVal && declared.ContainerPort == c.Port
			})
		case port.EndPort != nil:
			return port.Port.IntVal <= c.Port && c.Port <= *port.EndPort
		}
		return port.Port.IntVal == c.Port
	})
}

// protocolOf returns the protocol of a rule's port, which is TCP by default.
func protocolOf(port networkingv1.NetworkPolicyPort) corev1.Protocol {
	if port.Protocol == nil {
		return corev1.ProtocolTCP
	}
	return *port.Protocol
}

func isInBlock(address netip.Addr, block *networkingv1.IPBlock) bool {
	contains := func(cidr string) bool {
		prefix, err := netip.ParsePrefix(cidr)
		return err == nil && prefix.Contains(address)
	}
	return contains(block.CIDR) && !slices.ContainsFunc(block.Except, contains)
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
