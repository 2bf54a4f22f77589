package analyze

import (
	"cmp"

	"github.com/inquest/inquest/internal/message"
)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "values-missing", Family: "Helm",
		Meaning: "A Secret or ConfigMap in valuesFrom is absent, lacks the key, or cannot be read.",
		Next:    "create it with that key before the release, or mark the reference optional",
	},
	rank: rankGraph + 50,
	find: func(s *scene) *diagnosis {
		f := s.failure
		if f == nil || f.reason != "ValuesError" && message.Reason(f.err) != "ValuesError" {
			return nil
		}
		d := s.refusals()[0].diagnosis("Flux cannot put the release's values together.")
		if missing, ok := message.MissingConfig(f.err); ok {
			missing.Namespace = cmp.Or(missing.Namespace, s.unit.ref.Namespace)
			d.culprit.Ref, d.owed = Ref(missing), &debt{object: Ref(missing)}
			d.text = "Flux cannot read the release's values from " + title(Ref(missing)) + "."
		}
		return d
	},
})
