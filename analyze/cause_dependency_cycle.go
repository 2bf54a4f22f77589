package analyze

import "strings"

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "dependency-cycle", Family: "Flux", Final: true,
		Meaning: "Releases wait on each other, through dependsOn or a parent's wait for a nested release. Flux does not detect this.",
		Next:    "remove one dependsOn entry of the cycle",
	},
	rank: rankGraph + 10,
	find: func(s *scene) *diagnosis {
		u := s.unit
		if len(u.cycle) == 0 || !s.untilNow {
			return nil
		}
		var names []string
		for _, member := range u.shortestLoop() {
			names = append(names, member.ref.Name)
		}
		if len(names) > 8 {
			names = append(names[:7], "…")
		}
		return &diagnosis{
			text:     "It waits on itself, and so for ever: " + strings.Join(append(names, u.ref.Name), " → ") + ".",
			evidence: []Citation{s.citeCondition(u, u.condition("Ready"))},
			shared:   "cycle through " + u.cycle[0].ref.String(),
		}
	},
})
