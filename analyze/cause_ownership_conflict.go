package analyze

import "regexp"

var (
	ownedElsewhere = regexp.MustCompile(`cannot be imported into the current release|invalid ownership metadata|resource that already exists|cannot re-?use a name that is still in use|Apply failed with \d+ conflict|conflict occurred while applying`)
	otherOwner     = regexp.MustCompile(`release-name\\?" must equal \S+ current value is \\?"([^"\\]+)`)
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "ownership-conflict", Family: "Helm", Final: true,
		Meaning: "An object, a field or the release's name already belongs to someone else.",
		Next:    "delete or rename the object, or let this release take ownership of it",
	},
	rank: rankRefused + 20,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(ownedElsewhere)
		if match == nil {
			return nil
		}
		if owner := otherOwner.FindStringSubmatch(r.text); owner != nil {
			return r.diagnosis("One of the release's objects already belongs to the release " + owner[1] + ".")
		}
		return r.diagnosis("Something that the release installs already exists, and is not its own.")
	},
})
