package cause

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/netpol"
)

// This file asks whether NetworkPolicies explain a client's call that got no answer.

// NetworkDenied is a call that the NetworkPolicies do not admit.
var NetworkDenied = &Cause{
	Code: "network-denied", Family: "Network", Stage: Running, Identity: ByCulprit,
	Meaning: "A client's call to a Service or to DNS timed out, and the NetworkPolicies do not admit it.",
	Next:    "add a rule that admits the call, or correct the labels",
}

// wasDropped matches a call whose packets were dropped. A refused connection reached something, so it does not count.
var wasDropped = lazy.Regexp(`(?i)timed? ?out|deadline exceeded|no response|operation not permitted`)

// findBlockedCall explains a call that timed out, if the policies block either the call or the DNS lookup of its server.
func (a *Attempt) findBlockedCall(last call) *Finding {
	mayHaveTimedOut := wasDropped.MatchString(last.Line.Text) || last.Outcome == message.Awaited || last.Outcome == message.ResolverDown
	if !mayHaveTimedOut {
		return nil
	}
	policies := a.policiesAt(last.citation.Time.Time)
	if len(policies) == 0 {
		return nil
	}
	client, service := last.client.Pod, a.ix.Living(last.service)
	var ofLookup, ofCall *Finding
	if last.mayBeOfDNS() || service != nil && !showsAnAddress(last.Connection) {
		ofLookup = a.findBlockedLookup(policies, client)
	}
	if service != nil && !last.mayBeOfDNS() && a.ix.IsServed(service) {
		ofCall = a.explainDenial(policies, client, "reach "+service.Title(), a.ix.Connections(client, service, last.Port))
	}
	if ofCall != nil {
		ofCall.Trail = slices.Insert(ofCall.Trail, 0, Step{service.Key, "calls to it get no answer"})
	}
	if ofLookup != nil && ofCall != nil {
		// The error does not show which of the two the client got stuck on.
		ofCall.Text += fmt.Sprintf(" Its DNS lookups, on port %d, are not admitted either.", netpol.DNSPort)
		if ofLookup.Culprit != ofCall.Culprit {
			ofCall.Evidence = append(ofCall.Evidence, ofLookup.Evidence...)
		}
	}
	return cmp.Or(ofCall, ofLookup)
}

// followBlockedCall replaces the finding about a failing container if the policies explain its last call. Otherwise it returns nil.
func (a *Attempt) followBlockedCall(last call) *Finding {
	f := a.findBlockedCall(last)
	if f != nil {
		f.Evidence = slices.Insert(f.Evidence, 0, last.citation)
		f.Trail = append(a.stepsTo(last.client.Pod.Key, cluster.Key{}), f.Trail...)
	}
	return f
}

// followSilentCall is followBlockedCall for a log that ends in a timeout and names no server, such as "wget: download
// timed out". The server is then taken from the line before, or from the container's command.
func (a *Attempt) followSilentCall(c *cluster.Container) *Finding {
	log := a.ix.Log(c, a.ix.Crashing(c) || !c.Running())
	if log == nil {
		return nil
	}
	lines := message.Lines(a.ix.Tail(log), 2)
	if len(lines) == 0 {
		return nil
	}
	last := call{client: c, Connection: message.Connection{Line: lines[len(lines)-1]}}
	last.Hosts = message.HostsIn(strings.Join(slices.Concat([]string{lines[0].Text}, c.Spec.Command, c.Spec.Args), " "))
	last.service, last.citation = a.serviceAmong(last.Connection, c.Pod.Namespace), a.ix.CiteLine(log, last.Line)
	return a.followBlockedCall(last)
}

// OfCallFromAPod explains a call that a test made from inside a pod, as with kubectl exec, and that timed out. The test's
// output does not say which pod that was, and an error such as "nc: timed out" does not name the server either. So it
// returns nil unless the policies block every call that the test may have made.
func OfCallFromAPod(ix *cluster.Index, units *deploy.Set, clients []*cluster.Pod, e suite.Error) (f *Finding) {
	connection, isCall := message.FailedConnection(e.WithLineBefore())
	if !isCall {
		connection.Hosts = message.HostsIn(e.WithLineBefore())
	}
	connection.Line.Text = e.Text
	during := when.Interval{End: e.Time}
	for _, p := range clients {
		a := attemptOn(ix, units, p.Top(), during)
		for _, service := range a.possibleServers(connection, e, p.Namespace) {
			if slices.Contains(ix.Backends(service), p.Object) {
				continue
			}
			last := call{Connection: connection, client: p.Containers[0], service: service.Key, citation: ix.Cite(e.Origin, service.Key, e.Time, e.Text)}
			if f = a.followBlockedCall(last); f == nil {
				return nil
			}
		}
	}
	if f == nil {
		return nil
	}
	return attemptOn(ix, units, ix.Object(f.Culprit.Key), during).finish(f)
}

// namelessTimeout matches the timeouts of nc, wget and curl that do not name the server. curl says "Operation timed
// out" only after it has connected, so no policy dropped that call.
var namelessTimeout = lazy.Regexp(`^(?:nc|wget): (?:download )?timed out|^curl: \(28\) Connection timed? ?out`)

// possibleServers returns the Service that a test's error names. If neither the error nor the line before it names a
// server, it returns all Services in the client's namespace.
func (a *Attempt) possibleServers(connection message.Connection, e suite.Error, namespace string) []*cluster.Object {
	if service := a.ix.Living(a.serviceAmong(connection, namespace)); service != nil {
		return []*cluster.Object{service}
	}
	if len(connection.Hosts) > 0 || !namelessTimeout.MatchString(e.Text) {
		return nil
	}
	return list.Where(a.ix.OfKind(kinds.Service), func(o *cluster.Object) bool { return o.Namespace == namespace })
}

// showsAnAddress reports whether an error has the server's IP address, which proves that its name was resolved.
func showsAnAddress(c message.Connection) bool {
	return slices.ContainsFunc(c.Hosts, func(host string) bool {
		_, err := netip.ParseAddr(host)
		return err == nil
	})
}

func (a *Attempt) findBlockedLookup(policies []*networkingv1.NetworkPolicy, client *cluster.Pod) *Finding {
	f := a.explainDenial(policies, client, "reach the cluster's DNS", a.ix.Lookups(client))
	if f != nil {
		f.Next = fmt.Sprintf("admit port %d, over UDP and TCP, to the DNS pods in kube-system", netpol.DNSPort)
	}
	return f
}

// policiesAt returns the policies that existed at a time, which may be unknown. It returns none if the rules of any
// policy are not known, as in a kubectl table, since that one may admit the call.
func (a *Attempt) policiesAt(at time.Time) (policies []*networkingv1.NetworkPolicy) {
	for _, o := range a.ix.OfKind(kinds.NetworkPolicy) {
		policy, ok := typed[networkingv1.NetworkPolicy](o)
		if !ok || !o.Whole() {
			return nil
		}
		if policy.ObjectMeta = *o.Meta; at.IsZero() || !policy.CreationTimestamp.After(at.Add(when.SameMoment)) {
			policies = append(policies, policy)
		}
	}
	return policies
}

// explainDenial returns the finding for a blocked call. connections are all those that the call could have used, and
// the result is nil unless the policies deny every one.
func (a *Attempt) explainDenial(policies []*networkingv1.NetworkPolicy, client *cluster.Pod, purpose string, connections []netpol.Connection) *Finding {
	isAdmitted := func(c netpol.Connection) bool { return netpol.Deny(policies, c) == nil }
	if len(connections) == 0 || slices.ContainsFunc(connections, isAdmitted) {
		return nil
	}
	c := connections[0]
	denial := netpol.Deny(policies, c)
	policy := a.ix.Living(cluster.KeyOf(kinds.NetworkPolicy, denial.Policy.Namespace, denial.Policy.Name))
	f := &Finding{
		Cause: NetworkDenied, Culprit: a.blame(policy), Unsettled: a.unreadPolicies(policy),
		Text:     "NetworkPolicy " + policy.Name + " does not let " + client.WorkloadName() + " " + purpose + ". " + a.ix.Quote(netpol.Explain(denial, c)),
		Evidence: cited(a.ix.CiteNow(policy, denial.Selection())), Trail: []Step{{policy.Key, "it does not admit the call"}},
	}
	if denial.AdmitsPeer {
		f.Next = fmt.Sprintf("admit port %d/%s: a policy's port is the pod's own, not the Service's", c.Port, cmp.Or(c.Protocol, corev1.ProtocolTCP))
	}
	return f
}

// unreadPolicies describes the policies that inquest did not evaluate and that might admit the call, or returns "".
func (a *Attempt) unreadPolicies(denying *cluster.Object) string {
	if !a.ix.Lists(denying.Key) {
		return "a full list of the NetworkPolicies would show whether another admits the call"
	}
	for _, o := range a.ix.Objects() {
		isNearby := o.Namespace == "" || o.Namespace == denying.Namespace
		if isNearby && o.IsCustom() && strings.HasSuffix(o.Kind, "NetworkPolicy") {
			return "only Kubernetes' own policies were judged, and " + o.Title() + " may admit the call"
		}
	}
	return ""
}
