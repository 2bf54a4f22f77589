package cause

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/message"
)

var unschedulable = &Rule{
	Cause: Cause{
		Code: "unschedulable", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "No node can take a pod: too few resources, a taint, or a placement rule.",
		Next:    "match the pod's selectors, affinity and tolerations to the nodes",
	},
	find: func(a *Attempt) *Finding {
		for _, p := range a.Pods {
			why, citation, ok := a.unscheduled(p)
			if !ok {
				continue
			}
			f := &Finding{Text: "No node can take the pod.", Culprit: a.blamePod(p), Evidence: cited(citation)}
			if strings.Contains(why, "Insufficient") || strings.Contains(why, "Too many pods") {
				f.Text, f.Next = "No node has room for the pod"+requestWords(p)+".", "lower the pod's requests, or give the cluster more capacity"
			}
			return f
		}
		return nil
	},
}

// unscheduled returns the scheduler's reasons if the lack of a node stalled the attempt.
func (a *Attempt) unscheduled(p *cluster.Pod) (why string, citation cluster.Citation, ok bool) {
	scheduled := p.PodCondition(corev1.PodScheduled)
	if since := scheduled.LastTransitionTime.Time; scheduled.Status == corev1.ConditionFalse && scheduled.Message != "" {
		why = message.Scheduling(scheduled.Message)
		return why, a.ix.CiteAt(p.Object, since, why), a.heldUpBy(when.Interval{Start: since})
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
	return why, a.ix.CiteEventAs(newest, why), a.heldUpBy(obstacle)
}

func requestWords(p *cluster.Pod) string {
	var parts []string
	requests := p.Requests()
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if amount := requests[name]; !amount.IsZero() {
			parts = append(parts, amount.String()+" "+string(name))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ", which requests " + words.Listed(parts, 2)
}
