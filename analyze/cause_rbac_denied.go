package analyze

import "regexp"

var deniedByRBAC = regexp.MustCompile(`User \\?"([^"\\]+)\\?" cannot (\w+) resource \\?"([^"\\]+)|attempting to grant RBAC permissions not currently held`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "rbac-denied", Family: "API",
		Meaning: "The account that installs the release lacks a permission.",
		Next:    "grant the account that permission, or install as another one",
	},
	rank: rankRefused,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(deniedByRBAC)
		switch {
		case match == nil:
			return nil
		case match[1] == "":
			return r.diagnosis("The chart grants permissions that the installing account does not hold.")
		}
		return r.diagnosis("The account " + match[1] + " may not " + match[2] + " " + match[3] + ".")
	},
})
