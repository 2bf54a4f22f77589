package analyze

import (
	"slices"
	"strings"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "evicted", Family: "Capacity",
		Meaning: "The kubelet evicted a pod, for pressure on the node or for the pod's own storage limit.",
		Next:    "free that resource on the node, or give the pod a request for it",
	},
	rank: rankStart + 45,
	find: func(s *scene) *diagnosis {
		for _, p := range s.pods {
			citation, evicted := s.eviction(p)
			if !evicted || s.replaced(p) {
				continue
			}
			d := &diagnosis{text: "The kubelet evicted the pod.", culprit: p.culprit(), evidence: []Citation{citation}}
			if strings.Contains(citation.Text, "limit") {
				d.text, d.next = "The kubelet evicted the pod for exceeding its own storage limit.", "raise the limit, or write less to local storage"
			}
			return d
		}
		return nil
	},
})

func (q *inquiry) eviction(p *pod) (Citation, bool) {
	if i := slices.IndexFunc(p.events, func(e *event) bool { return e.Reason == "Evicted" }); i >= 0 {
		return q.citeEvent(p.events[i]), true
	}
	if p.status.Reason == "Evicted" {
		return q.cite(p.origin, p.ref, p.fineSince(), strings.TrimSuffix("Evicted: "+p.status.Message, ": ")), true
	}
	return Citation{}, false
}

// replaced reports whether one eviction is behind the workload: a later pod stands, to be judged for itself.
func (s *scene) replaced(evicted *pod) bool {
	siblings := filter(s.unit.pods, func(p *pod) bool { return p.top() == evicted.top() })
	evictions := len(filter(siblings, func(p *pod) bool { _, is := s.eviction(p); return is }))
	return slices.ContainsFunc(siblings, func(p *pod) bool {
		_, alsoEvicted := s.eviction(p)
		if alsoEvicted || !p.living() || p.born().Before(evicted.born()) {
			return false
		}
		fails := slices.ContainsFunc(p.containers, func(c *container) bool { return s.crashing(c) || s.findNeverReady(c) != nil })
		return p.fine() && (s.failure == nil || evictions == 1 && p.fineSince().Before(s.window.end)) || evictions == 1 && fails
	})
}
