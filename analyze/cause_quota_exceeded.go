package analyze

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/bundle"
)

var overQuota = regexp.MustCompile(`(?:exceeded|failed) quota: ([-a-z0-9.]+)|insufficient quota to (?:match these scopes|consume)`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "quota-exceeded", Family: "Capacity",
		Meaning: "A ResourceQuota refused a pod or another object.",
		Next:    "raise the quota, lower the requests, or remove what holds the quota",
	},
	rank: rankStart + 40,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(overQuota)
		if match == nil {
			return nil
		}
		if match[1] == "" {
			d := r.diagnosis("No quota covers " + r.subject() + ", and the cluster demands one.")
			d.next = "add a ResourceQuota for that scope to the namespace, or drop the priority class"
			return d
		}
		d := r.diagnosis("The quota " + match[1] + " refused " + r.subject() + ".")
		quota := bundle.Ref{Kind: "ResourceQuota", Namespace: s.unit.locate(r.about).Namespace, Name: match[1]}
		if strings.Contains(r.text, "must specify") {
			d.next = "set the requests and limits that the quota demands, or add a LimitRange with defaults"
		} else if r.ofPods {
			d.next = "raise the quota or lower the requests; see what holds it with " + describeCommand(quota)
		}
		return d
	},
})
