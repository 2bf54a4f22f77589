package analyze

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "dependency-missing", Family: "Flux",
		Meaning: "dependsOn names an object that does not exist, or that exists only under another kind or namespace.",
		Next:    "create the dependency, or correct dependsOn",
	},
	rank: rankGraph + 20,
	find: func(s *scene) *diagnosis {
		u := s.unit
		if len(u.missing) == 0 || !s.untilNow {
			return nil
		}
		missing := u.missing[0]
		d := &diagnosis{text: "It depends on " + title(missing) + ", which does not exist.", culprit: Culprit{Ref: missing}}
		if blamed, notFound, _ := u.blamed(); blamed == missing && notFound {
			d.evidence = []Citation{s.citeCondition(u, u.condition("Ready"))}
		} else {
			d.evidence = []Citation{s.cite(u.origin, u.ref, s.now, "dependsOn names "+missing.String()+", and the complete list does not have it")}
		}
		for _, other := range s.units {
			switch {
			case other == u || other.ref.Name != missing.Name || !other.isRelease():
				continue
			case other.ref.Kind != missing.Kind:
				d.next = "a " + missing.Kind + " can depend only on another " + missing.Kind + "; order the two through their Kustomizations"
			default:
				d.next = "set namespace: " + other.ref.Namespace + " in that dependsOn entry"
			}
			d.text += " There is a " + title(other.ref) + "."
			break
		}
		return d
	},
})
