package cause

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file finds the unready pods and objects that a working cluster lives with, such as a pod that waits for the
// cluster autoscaler. They are suspicions, and not faults, unless something has failed that may have needed them.

const (
	// abandonedAfter is how long a cluster must have served beside a broken object to show that it does not need it.
	// It is well over a day, because an install that fails on a Friday may not be looked at until Monday.
	abandonedAfter = 7 * 24 * time.Hour
	// longestNodeChange is how long an autoscaler may take to add or remove a node. It is the cluster autoscaler's
	// default for --max-node-provision-time.
	longestNodeChange = 15 * time.Minute
)

// tolerate lowers a finding to a suspicion if the cluster lives with what it describes. If the unit has another fault
// besides, it returns that instead.
func (a *Attempt) tolerate(f *Finding) *Finding {
	reportsNoFailure := a.Unit.State.Settled() && a.Failure == nil
	if !f.NamesFault() || !reportsNoFailure || a.isAnyFailureKnown() {
		return f
	}
	i := slices.IndexFunc(a.Pods, a.isTolerated)
	if i < 0 {
		if a.isAbandonedObject(f) {
			f.lowerToSuspicion(longUnready)
		}
		return f
	}
	rest := *a
	rest.Pods = list.Where(a.Pods, func(p *cluster.Pod) bool { return !a.isTolerated(p) })
	rest.containers, rest.pulls, rest.refusals = nil, nil, nil
	rest.prepare()
	if other := rest.applyRules(); other.NamesFault() && other.Grade() == Fault {
		other.Attempt = a
		return other
	}
	f.lowerToSuspicion(a.whyTolerated(a.Pods[i]))
	return f
}

const longUnready = "It has been so for over a week, while other pods serve."

// lowerToSuspicion grades a finding as a suspicion, and adds the reason to its text.
func (f *Finding) lowerToSuspicion(why string) {
	f.grade, f.Gist, f.Text = new(Suspicion), cmp.Or(f.Gist, f.Text), f.Text+" "+why
}

// isAnyFailureKnown reports whether a test, a wait or a client has failed.
func (a *Attempt) isAnyFailureKnown() bool {
	evidence := a.ix.Evidence()
	return a.ix.TestFailed() || len(evidence.Waiters)+len(evidence.ClientErrors) > 0
}

func (a *Attempt) isTolerated(p *cluster.Pod) bool { return a.whyTolerated(p) != "" }

// whyTolerated says why a working cluster may have this unready pod, or returns "". The cluster must be serving: someone
// who shows one broken pod by itself is asking about that pod.
func (a *Attempt) whyTolerated(p *cluster.Pod) string {
	if !p.Living() || !p.Whole() || p.Fine() || !a.ix.IsServing() {
		return ""
	}
	switch hasNoNode := p.NodeName() == ""; {
	case hasNoNode && isQueued(p):
		return "It seems meant to wait for room."
	case hasNoNode && a.awaitsANewNode(p):
		return "An autoscaler is adding a node for it."
	case a.isOneTooMany(p):
		return "The Deployment is available without it."
	case a.isOnARetiredNode(p):
		return "It seems to have been taken out of service on purpose."
	case a.isBeingRetried(p):
		return "Its retry has run for much longer."
	case a.isAbandonedPod(p):
		return longUnready
	}
	return ""
}

// isQueued reports whether a pod is meant to wait: Kueue holds it until there is quota, or it has a negative priority,
// as do the placeholders that keep spare room in a cluster.
func isQueued(p *cluster.Pod) bool {
	isKueues := func(gate corev1.PodSchedulingGate) bool { return gate.Name == "kueue.x-k8s.io/admission" }
	return slices.ContainsFunc(p.Spec.SchedulingGates, isKueues) || p.Spec.Priority != nil && *p.Spec.Priority < 0
}

// awaitsANewNode reports whether the cluster autoscaler or Karpenter is adding a node for a pod, and is not yet late.
func (a *Attempt) awaitsANewNode(p *cluster.Pod) bool {
	promises := cluster.WithReason(p.Events, "TriggeredScaleUp", "Nominated")
	hasFailed := len(cluster.WithReason(p.Events, "FailedScaleUp")) > 0
	return len(promises) > 0 && !hasFailed && when.Between(p.Born(), a.ix.Now()) < longestNodeChange
}

// isOneTooMany reports whether an available Deployment has more replicas than there are nodes to spread them over, as
// Cilium's operator has on a cluster of one node.
func (a *Attempt) isOneTooMany(p *cluster.Pod) bool {
	isAvailable := p.Top().Condition("Available").Status == metav1.ConditionTrue
	why := p.PodCondition(corev1.PodScheduled).Message
	isKeptApart := wording.KeptApart.In(why) || wording.HostPortTaken.In(why)
	isOnlyKeptApart := isKeptApart && !wording.NoRoom.In(why)
	return isAvailable && isOnlyKeptApart && a.isSpare(p)
}

// removalTaints are what the cluster autoscaler and Karpenter put on a node that they are about to remove.
var removalTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}

// isOnARetiredNode reports whether a DaemonSet's pod is on a node that was taken out of service on purpose: an
// autoscaler is removing it, or it is cordoned and has been off for over a day.
func (a *Attempt) isOnARetiredNode(p *cluster.Pod) bool {
	node := a.ix.Node(p.NodeName())
	if !node.IsDown() || !p.Top().Is(kinds.DaemonSet) {
		return false
	}
	spec, down := node.Node().Spec, when.Between(node.NodeReady().LastTransitionTime.Time, a.ix.Now())
	isLeaving := node.Deleting() || slices.ContainsFunc(spec.Taints, func(t corev1.Taint) bool { return slices.Contains(removalTaints, t.Key) })
	isBeingRemoved := isLeaving && down < longestNodeChange
	isLongCordoned := spec.Unschedulable && down > when.LongAgo
	return isBeingRemoved || isLongCordoned
}

// isBeingRetried reports whether a Job's pod has failed, and a later one has already run for much longer than it did.
func (a *Attempt) isBeingRetried(p *cluster.Pod) bool {
	job := p.Ancestor(kinds.Job)
	if job == nil || p.Status.Phase != corev1.PodFailed {
		return false
	}
	if _, gaveUp := job.JobFailure(); gaveUp {
		return false
	}
	clearlyLonger := 2*when.Between(p.Born(), p.EndedBy()) + when.Grace
	return slices.ContainsFunc(a.Pods, func(retry *cluster.Pod) bool {
		isRetry := retry.Ancestor(kinds.Job) == job && retry.Ready() && retry.Born().After(p.Born())
		return isRetry && when.Between(retry.FineSince(), a.ix.Now()) > clearlyLonger
	})
}

// isAbandonedPod reports whether a pod has been unready for a week, and nothing depends on it. It is a pod that somebody
// started by hand, or a replica that does not crash while another serves, such as a standby.
func (a *Attempt) isAbandonedPod(p *cluster.Pod) bool {
	if when.Between(p.TroubledSince(), a.ix.Now()) < abandonedAfter {
		return false
	}
	if p.Owner == nil {
		return a.ix.ServicesOf(p.Object) == 0 && !p.IsInfrastructure()
	}
	isBroken := func(c *cluster.Container) bool { return a.ix.Crashing(c) || c.Waiting().Reason != "" }
	isOnADeadNode := a.ix.Node(p.NodeName()).IsDown()
	return a.hasAReadyReplica(p) && !p.Top().Is(kinds.DaemonSet) && !isOnADeadNode && !slices.ContainsFunc(p.Containers, isBroken)
}

// isAbandonedObject reports whether a finding is about a custom resource that has been unready for a week, or an object
// that has been terminating for as long, while no pod of its own or of its namespace suffers.
func (a *Attempt) isAbandonedObject(f *Finding) bool {
	o := a.ix.Living(a.Unit.Key)
	isOfAnObject := f.symptom == &resourceNotReady.Cause || f.symptom == &stuckDeleting.Cause
	if !isOfAnObject || o == nil || !o.Whole() || a.Unit.IsRelease() || len(a.Pods) > 0 || !a.ix.IsServing() {
		return false
	}
	sign, _ := o.Trouble()
	if o.Deleting() {
		sign.Since = o.Meta.DeletionTimestamp.Time
	}
	if when.Between(sign.Since, a.ix.Now()) < abandonedAfter {
		return false
	}
	return !slices.ContainsFunc(a.ix.Pods(), func(p *cluster.Pod) bool {
		return p.Namespace == o.Namespace && p.Living() && p.Unready() && !p.Ended()
	})
}
