package cause

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rule for a pod that no node can take.

var unschedulable = &Rule{
	Cause: Cause{
		Code: "unschedulable", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "No node can take a pod: too few resources, a taint, a placement rule or a gate. Or the kubelet found that it does not fit.",
		Next:    "match the pod's selectors, affinity and tolerations to the nodes",
	},
	find: func(a *Attempt) *Finding {
		for _, p := range a.Pods {
			why, citation, ok := a.unscheduled(p)
			if !ok {
				if f := cmp.Or(a.findAbsentScheduler(p), a.findLackedDevice(p)); f != nil {
					return f
				}
				continue
			}
			f := &Finding{Text: "No node can take the pod.", Culprit: a.blamePod(p), Evidence: cited(citation)}
			a.explainUnscheduled(f, p, why)
			return f
		}
		return a.findEnd(message.RejectedForFit)
	},
}

// isSpare reports whether a pod, which may be nil, is unscheduled while another replica of its workload is ready.
func (a *Attempt) isSpare(p *cluster.Pod) bool {
	return p != nil && p.NodeName() == "" && p.Unready() && a.hasAReadyReplica(p)
}

func (a *Attempt) hasAReadyReplica(p *cluster.Pod) bool {
	return slices.ContainsFunc(a.Unit.Pods, func(other *cluster.Pod) bool {
		return other.Living() && other.Ready() && isReplicaOf(other, p)
	})
}

func isReplicaOf(a, b *cluster.Pod) bool {
	return a.Owner == b.Owner && a.WorkloadName() == b.WorkloadName()
}

// explainUnscheduled makes f more exact if why, the scheduler's message, shows a known reason.
func (a *Attempt) explainUnscheduled(f *Finding, p *cluster.Pod, why string) {
	switch {
	case len(p.Spec.SchedulingGates) > 0:
		f.Text, f.Next = "The scheduling gate "+a.ix.Quote(p.Spec.SchedulingGates[0].Name)+" holds the pod.", "check the controller that should remove the gate"
	case p.PodCondition(corev1.PodScheduled).Reason == corev1.PodReasonSchedulingGated:
		f.Text, f.Next = "A scheduling gate holds the pod.", "check the controller that should remove the gate"
	case wording.NoRoom.In(why):
		f.Text, f.Next = "No node has room for the pod"+a.ix.Scrub(requestWords(p, why))+".", "lower the pod's requests, or give the cluster more capacity"
		if slices.ContainsFunc(shortResources(why), isDevice) {
			f.Next = checkTheDevice
		}
	case len(a.ix.Nodes()) == 0 && (wording.UnreadyTaint.In(why) || wording.UnnamedTaint.In(why)):
		f.Unsettled, f.Next = "the nodes would show whether the taint is that of a node which is down", "kubectl describe nodes"
	case wording.HostPortTaken.In(why):
		f.Next = "give one of the pods another hostPort, or add a node"
		if holder, port := a.hostPortHolder(p); holder != nil {
			f.Text = fmt.Sprintf("The pod needs host port %d, which %s holds.", port, holder.Title())
		}
	case wording.NotSelected.In(why) && len(p.Spec.NodeSelector) > 0:
		f.Gist, f.Text = f.Text, "No node can take the pod, whose node selector is "+a.ix.Quote(labels.Set(p.Spec.NodeSelector).String())+"."
	}
}

// findLackedDevice explains a Pending pod from a kubectl table, which does not show the scheduler's reasons. It applies
// if the pod asks for a device such as a GPU, and its Deployment is past its progress deadline.
func (a *Attempt) findLackedDevice(p *cluster.Pod) *Finding {
	isPendingRow := p.Living() && !p.Whole() && p.Status.Phase == corev1.PodPending
	hasNoNode := isPendingRow && p.NodeName() == "" && len(p.Status.ContainerStatuses) == 0
	owner := p.Top()
	if !hasNoNode || !owner.PastProgressDeadline() {
		return nil
	}
	for _, c := range owner.Workload().Spec.Template.Spec.Containers {
		for _, name := range slices.Sorted(maps.Keys(c.Resources.Limits)) {
			if amount := c.Resources.Limits[name]; isDevice(string(name)) {
				return &Finding{
					Text: "No node has taken the pod, which requests " + amount.String() + " " + a.ix.Quote(string(name)) + ".", Culprit: a.blamePod(p),
					Evidence:  cited(a.ix.CiteNow(p.Object, "the pod is Pending")),
					Unsettled: "the pod's events would show whether that is the reason", Next: checkTheDevice,
				}
			}
		}
	}
	return nil
}

const checkTheDevice = "check that a node has that device free and that its device plugin runs, or drop the request"

// isDevice reports whether a resource is an extended one, such as nvidia.com/gpu.
func isDevice(resource string) bool { return strings.Contains(resource, "/") }

// hostPortHolder returns a scheduled pod that uses one of p's host ports, and that port. It returns nil if there is
// none.
func (a *Attempt) hostPortHolder(p *cluster.Pod) (*cluster.Pod, int32) {
	for _, port := range hostPorts(p) {
		collides := func(theirs corev1.ContainerPort) bool { return hostPortsCollide(port, theirs) }
		for _, other := range a.ix.Pods() {
			isActive := other.Living() && !other.Ended() && !other.Finished()
			if isActive && other.NodeName() != "" && slices.ContainsFunc(hostPorts(other), collides) {
				return other, port.HostPort
			}
		}
	}
	return nil, 0
}

// hostPortsCollide compares number, protocol and address, as the scheduler does. An empty address means all of the node's.
func hostPortsCollide(a, b corev1.ContainerPort) bool {
	const everywhere = "0.0.0.0"
	addressA, addressB := cmp.Or(a.HostIP, everywhere), cmp.Or(b.HostIP, everywhere)
	sharesAddress := addressA == addressB || addressA == everywhere || addressB == everywhere
	return sharesAddress && a.HostPort == b.HostPort && cmp.Or(a.Protocol, corev1.ProtocolTCP) == cmp.Or(b.Protocol, corev1.ProtocolTCP)
}

func hostPorts(p *cluster.Pod) (ports []corev1.ContainerPort) {
	for _, c := range p.Spec.Containers {
		ports = append(ports, list.Where(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })...)
	}
	return ports
}

// unscheduled returns the scheduler's reasons if the lack of a node stalled the attempt.
func (a *Attempt) unscheduled(p *cluster.Pod) (why string, citation cluster.Citation, ok bool) {
	scheduled := p.PodCondition(corev1.PodScheduled)
	if since := scheduled.LastTransitionTime.Time; scheduled.Status == corev1.ConditionFalse && scheduled.Message != "" {
		why = message.Scheduling(scheduled.Message)
		return why, a.ix.CiteAt(p.Object, since, why), a.lackedNode(p, when.Interval{Start: since}, why)
	}
	refused := cluster.WithReason(p.Events, "FailedScheduling")
	if len(refused) == 0 {
		return "", cluster.Citation{}, false
	}
	newest := cluster.Newest(refused)
	obstacle := when.Interval{Start: refused[0].Began()}
	kubeletSawIt := len(p.Containers) > 0 && len(p.Containers[0].Events) > 0
	if p.NodeName() != "" || kubeletSawIt || p.Fine() {
		obstacle.End = when.FirstKnown(scheduled.LastTransitionTime.Time, newest.Last, a.ix.Now())
		for _, e := range cluster.WithReason(p.Events, "Scheduled") {
			obstacle.End = when.FirstKnown(e.First, obstacle.End)
		}
	}
	why = message.Scheduling(newest.Message)
	return why, a.ix.CiteEventAs(newest, why), a.lackedNode(p, obstacle, why)
}

// shortResources returns the resources that a scheduler's message calls insufficient, such as cpu.
func shortResources(why string) (names []string) {
	for {
		m, found := wording.Insufficient.Find(why)
		if !found {
			return names
		}
		names, why = append(names, m.Captured["resource"]), why[m.At+len(m.Said):]
	}
}

// requestWords returns a clause such as ", which requests 2 cpu", for the resources that the scheduler found too little
// of.
func requestWords(p *cluster.Pod, why string) string {
	var parts []string
	requests := p.Requests()
	for _, name := range shortResources(why) {
		if name == string(corev1.ResourcePods) {
			continue // the node's limit on pods is nothing that a pod requests
		}
		if amount := requests[corev1.ResourceName(name)]; !amount.IsZero() {
			name = amount.String() + " " + name
		}
		parts = append(parts, name)
	}
	if len(parts) == 0 {
		return ""
	}
	return ", which requests " + words.Listed(parts, 3)
}

// lackedNode reports whether the pod went unscheduled for long enough to explain the attempt. An unbound claim or an
// unready node is normal for a short time, and so gets a grace period if the evidence has times.
func (a *Attempt) lackedNode(p *cluster.Pod, obstacle when.Interval, why string) bool {
	isOftenBrief := wording.ClaimUnbound.In(why) || wording.UnreadyTaint.In(why)
	hasUnknownAge := !a.ix.Now().After(obstacle.Start) && !a.ix.Dated()
	needsNoGrace := a.getsNoMoreTime(p) && (!isOftenBrief || hasUnknownAge)
	return a.heldUpBy(obstacle) || a.stalledBy(obstacle) && needsNoGrace
}
