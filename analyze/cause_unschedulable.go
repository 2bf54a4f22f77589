package analyze

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/message"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "unschedulable", Family: "Capacity",
		Meaning: "No node can take a pod: too few resources, a taint, or a placement rule.",
		Next:    "match the pod's selectors, affinity and tolerations to the nodes",
	},
	rank: rankStart + 30,
	find: func(s *scene) *diagnosis {
		for _, p := range s.pods {
			why, citation, ok := s.unscheduled(p)
			if !ok {
				continue
			}
			d := &diagnosis{text: "No node can take the pod.", culprit: p.culprit(), evidence: []Citation{citation}}
			if strings.Contains(why, "Insufficient") || strings.Contains(why, "Too many pods") {
				d.text, d.next = "No node has room for the pod"+requestWords(p)+".", "lower the pod's requests, or give the cluster more capacity"
			}
			return d
		}
		return nil
	},
})

// unscheduled returns the scheduler's reasons if the lack of a node stalled the attempt.
func (s *scene) unscheduled(p *pod) (why string, citation Citation, ok bool) {
	scheduled := p.condition(corev1.PodScheduled)
	if scheduled.Status == corev1.ConditionFalse && scheduled.Message != "" {
		since := scheduled.LastTransitionTime.Time
		why = message.Scheduling(scheduled.Message)
		return why, s.cite(p.origin, p.ref, since, why), s.stalledBy(interval{start: since}) && s.persists(since)
	}
	refused := filter(p.events, func(e *event) bool { return e.Reason == "FailedScheduling" })
	if len(refused) == 0 {
		return "", Citation{}, false
	}
	newest := newestEvent(refused)
	obstacle := interval{start: refused[0].began()}
	if p.node() != "" || len(p.containers) > 0 && len(p.containers[0].events) > 0 || p.fine() {
		obstacle.end = firstKnown(scheduled.LastTransitionTime.Time, newest.last, s.now)
		for _, e := range p.events {
			if e.Reason == "Scheduled" {
				obstacle.end = firstKnown(e.first, obstacle.end)
			}
		}
	}
	why = message.Scheduling(newest.Message)
	return why, s.citeEventAs(newest, why), s.stalledBy(obstacle) && s.persists(obstacle.start)
}

func requestWords(p *pod) string {
	var parts []string
	requests := p.requests()
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if amount := requests[name]; !amount.IsZero() {
			parts = append(parts, amount.String()+" "+string(name))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ", which requests " + listed(parts, 2)
}
