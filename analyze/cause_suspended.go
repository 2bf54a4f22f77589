package analyze

import "strings"

var suspended = register(rule{
	CauseInfo: CauseInfo{
		Code: "suspended", Family: "Flux",
		Meaning: "The release is suspended and not Ready for its present spec, so Flux will never make it so.",
		Next:    "resume it with `flux resume`",
	},
	rank: rankGraph,
	find: func(s *scene) *diagnosis {
		u := s.unit
		if !u.suspended || u.settled() || !s.untilNow {
			return nil
		}
		d := &diagnosis{
			text:     "It is suspended, so Flux will not make it Ready.",
			evidence: []Citation{s.cite(u.origin, u.ref, s.now, "spec.suspend is true")},
			next:     command("flux resume "+strings.ToLower(u.ref.Kind), u.ref),
		}
		if u.condition("Ready").Status == "True" {
			d.text = "It is suspended. It shows Ready, but for an older spec, which its dependents do not accept."
		}
		return d
	},
})
