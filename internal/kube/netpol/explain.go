package netpol

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Explain says in a sentence what the closest rule allows, and how the connection differs from that.
func Explain(d *Denial, c Connection) string {
	direction, preposition, role, peer := "ingress", "from", "the client", c.Client
	if d.Direction == networkingv1.PolicyTypeEgress {
		direction, preposition, role, peer = "egress", "to", "the server", c.Server
	}
	switch {
	case d.Rule == nil:
		return "It admits no " + direction + ", and no other policy admits this call."
	case d.isAboutPort(c):
		return fmt.Sprintf("It admits %s on port %s, and the call goes to the pod's port %d/%s.",
			direction, portsOf(d.Rule), c.Port, cmp.Or(c.Protocol, corev1.ProtocolTCP))
	}
	var wanted []string
	for _, p := range d.Rule.Peers {
		wanted = append(wanted, describePeer(p, d.Policy.Namespace, peer))
	}
	has := describeEnd(closestPeer(d, peer), d.Policy.Namespace, peer)
	return fmt.Sprintf("It admits %s %s %s, and %s %s.", direction, preposition, strings.Join(wanted, " or "), role, has)
}

// isAboutPort reports whether the port, and not the peer, is what keeps the closest rule from admitting a connection.
func (d *Denial) isAboutPort(c Connection) bool {
	peerFits := d.AdmitsPeer || len(d.Rule.Peers) == 0
	return peerFits || d.Rule.isOnlyForDNS() && c.Port != DNSPort
}

// Selection says which pods the policy isolates, and which other policies isolate the pod too.
func (d *Denial) Selection() string {
	text := "it isolates the " + strings.ToLower(string(d.Direction)) + " of " + podsOf(&d.Policy.Spec.PodSelector)
	for i, other := range d.Others {
		if i == 0 {
			text += "; no rule matches in " + other.Name
		} else {
			text += ", " + other.Name
		}
	}
	return text
}

func portsOf(rule *Rule) string {
	var ports []string
	for _, port := range rule.Ports {
		number := "any"
		if port.Port != nil {
			number = port.Port.String()
		}
		if port.EndPort != nil {
			number += fmt.Sprintf("-%d", *port.EndPort)
		}
		ports = append(ports, number+"/"+string(protocolOf(port)))
	}
	return strings.Join(ports, " or ")
}

func isEverything(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

func podsOf(selector *metav1.LabelSelector) string {
	if isEverything(selector) {
		return "all pods"
	}
	return "pods with " + metav1.FormatLabelSelector(selector)
}

// describePeer says which pods or addresses a rule's peer admits, such as "10.0.0.0/8 except 10.1.0.0/16".
func describePeer(peer networkingv1.NetworkPolicyPeer, policyNamespace string, end End) string {
	switch {
	case peer.IPBlock != nil && len(peer.IPBlock.Except) > 0:
		return peer.IPBlock.CIDR + " except " + strings.Join(peer.IPBlock.Except, ", ")
	case peer.IPBlock != nil:
		return peer.IPBlock.CIDR
	case !isEverything(peer.NamespaceSelector):
		return podsOf(peer.PodSelector) + " in namespaces with " + metav1.FormatLabelSelector(peer.NamespaceSelector)
	case peer.NamespaceSelector == nil && end.Namespace != policyNamespace:
		return podsOf(peer.PodSelector) + " in " + policyNamespace
	}
	return podsOf(peer.PodSelector)
}

// closestPeer returns the peer of a rule that comes closest to admitting an end: one that covers its namespace, if
// there is one.
func closestPeer(d *Denial, end End) networkingv1.NetworkPolicyPeer {
	for _, peer := range d.Rule.Peers {
		if peer.IPBlock == nil && admitsNamespace(peer, d.Policy.Namespace, end) {
			return peer
		}
	}
	return d.Rule.Peers[0]
}

// describeEnd says how one end of the connection differs from what a rule's peer asks for, as in "has app=web" or "is in shop".
func describeEnd(peer networkingv1.NetworkPolicyPeer, policyNamespace string, end End) string {
	switch {
	case peer.IPBlock != nil && len(end.Addresses) > 0:
		return "has the address " + end.Addresses[0].String()
	case end.Namespace == "":
		return "is not on the pod network"
	case admitsNamespace(peer, policyNamespace, end):
		return "has " + labelsFor(peer.PodSelector, end.Labels)
	case peer.NamespaceSelector == nil || end.NamespaceLabels == nil:
		return "is in " + end.Namespace
	}
	return "is in " + end.Namespace + ", which has " + labelsFor(peer.NamespaceSelector, end.NamespaceLabels)
}

// labelsFor returns the labels that a selector asks about, and names those that are absent.
func labelsFor(selector *metav1.LabelSelector, has labels.Set) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return has.String()
	}
	requirements, _ := parsed.Requirements()
	var parts []string
	for _, requirement := range requirements {
		if key := requirement.Key(); has.Has(key) {
			parts = append(parts, key+"="+has[key])
		} else {
			parts = append(parts, "no label "+key)
		}
	}
	return strings.Join(parts, ", ")
}
