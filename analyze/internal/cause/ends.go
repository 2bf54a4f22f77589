package cause

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file explains the pods that were evicted, rejected or stopped, through no fault of their containers.

var evicted = &Rule{
	Cause: Cause{
		Code: "evicted", Family: "Capacity", Stage: Starting, OfCapacity: true, Identity: ByCulprit,
		Meaning: "A pod was evicted, for pressure on the node or for its own storage limit, or was preempted.",
		Next:    "free that resource on the node, or give the pod a request for it",
	},
	find: func(a *Attempt) *Finding {
		if p := a.firstVictim((*cluster.Pod).Evicted); p != nil {
			return a.explainEviction(p)
		}
		return a.findEndOutsideJobs(message.Preempted)
	},
}

func (a *Attempt) explainEviction(p *cluster.Pod) *Finding {
	citation := a.ix.CiteAt(p.Object, p.FineSince(), strings.TrimSuffix("Evicted: "+p.Status.Message, ": "))
	if events := cluster.WithReason(p.Events, "Evicted"); len(events) > 0 {
		citation = a.ix.CiteEvent(events[0])
	}
	f := &Finding{Text: "The kubelet evicted the pod.", Culprit: a.blamePod(p), Evidence: cited(citation)}
	if low, found := wording.NodeLowOn.Find(citation.Text); found {
		f.Text = "The kubelet evicted the pod, because the node was low on " + low.Captured["resource"] + "."
	} else if wording.OverStorageLimit.In(citation.Text) {
		f.Text, f.Next = "The kubelet evicted the pod for exceeding its own storage limit.", "raise the limit, or write less to local storage"
	}
	return f
}

// firstVictim returns the first affected pod, such as an evicted one, whose workload has not recovered. It may return nil.
func (a *Attempt) firstVictim(isAffected func(*cluster.Pod) bool) *cluster.Pod {
	for _, p := range a.Pods {
		if isAffected(p) && !a.hasRecoveredFrom(p, isAffected) {
			return p
		}
	}
	return nil
}

// hasRecoveredFrom reports whether a newer pod of the workload makes the victim irrelevant: it became ready in time, or it
// fails for a reason of its own.
func (a *Attempt) hasRecoveredFrom(victim *cluster.Pod, isAffected func(*cluster.Pod) bool) bool {
	siblings := list.Where(a.Unit.Pods, func(p *cluster.Pod) bool { return p.Top() == victim.Top() })
	onlyOnce := len(list.Where(siblings, isAffected)) == 1
	fails := func(c *cluster.Container) bool { return a.ix.Crashing(c) || a.findNeverReady(c) != nil }
	return slices.ContainsFunc(siblings, func(p *cluster.Pod) bool {
		if isAffected(p) || !p.Living() || p.Born().Before(victim.Born()) {
			return false
		}
		inTime := a.Failure == nil || onlyOnce && p.FineSince().Before(a.Window.End)
		failsByItself := onlyOnce && slices.ContainsFunc(p.Containers, fails)
		return p.Fine() && inTime || failsByItself
	})
}

// podEndWording has the sentence and the next step for each way in which a pod can be stopped from outside.
var podEndWording = map[message.PodEnd]struct{ text, next string }{
	message.RejectedForFit: {
		"The kubelet rejected the pod: it does not fit the node that it was given.",
		"give the node what the pod needs, such as room or a healthy device; if the pod sets nodeName, leave that to the scheduler",
	},
	message.RejectedByPolicy: {"The kubelet rejected the pod: it asks for something that the node does not allow.", "remove that from the pod, or allow it in the kubelet's configuration"},
	message.PastDeadline:     {"The pod ran past its activeDeadlineSeconds.", "find what it waits for, or raise its deadline"},
	message.Preempted:        {"The pod was preempted to make room for a more important one.", "give it a higher priority, or the cluster more capacity"},
	message.Drained:          {"The pod was removed from its node.", "find what drained, tainted or shut down that node, and run it again"},
}

// findEnd explains the first pod that was ended in the given way, such as by preemption. It may return nil.
func (a *Attempt) findEnd(kind message.PodEnd) *Finding {
	p := a.firstVictim(func(p *cluster.Pod) bool { return p.End().Kind == kind })
	if p == nil {
		return nil
	}
	return &Finding{Text: podEndWording[kind].text, Next: podEndWording[kind].next, Culprit: a.blamePod(p), Evidence: cited(a.ix.CiteEnd(p))}
}

// findEndOutsideJobs is like findEnd, but skips the pods of hooks, tests and Jobs. Those have their own rules, and addEnd
// adds the reason to their findings.
func (a *Attempt) findEndOutsideJobs(kind message.PodEnd) *Finding {
	f := a.findEnd(kind)
	if f == nil || a.failedHook() != "" || a.failedIn(deploy.Testing) {
		return nil
	}
	if p := a.pod(f.Culprit.Key); a.hookPhases(p.Object) != "" || p.Ancestor(kinds.Job) != nil || !a.ix.Present(p) {
		return nil
	}
	return f
}

// addEnd adds to a finding that its pod was stopped from outside, as by preemption, and reports whether it was. The
// container's exit status and log then say nothing about the cause.
func (a *Attempt) addEnd(f *Finding) bool {
	i := slices.IndexFunc(a.Pods, func(p *cluster.Pod) bool { return p.Key == f.Culprit.Key || p.Top().Key == f.Culprit.Key })
	if i < 0 {
		return false
	}
	p := a.Pods[i]
	end := podEndWording[p.End().Kind]
	crashedAnyway := slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool { return c.Name == f.Culprit.Container && !wasStopped(c) })
	if end.text == "" || crashedAnyway && f.Culprit.Container != "" {
		return false
	}
	if f.Text != end.text {
		f.Text, f.Evidence = f.Text+" "+end.text, slices.Insert(f.Evidence, 0, a.ix.CiteEnd(p))
	}
	f.Next, f.Unsettled = end.next, ""
	return true
}

// wasStopped reports whether a container exited only because its pod was stopped from outside.
func wasStopped(c *cluster.Container) bool {
	return c.Restarts() == 0 && c.Pod.End().Kind != message.NotEnded
}
