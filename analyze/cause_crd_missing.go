package analyze

import (
	"regexp"

	"github.com/inquest/inquest/internal/message"
)

var kindNotServed = regexp.MustCompile(`no matches for kind|ensure CRDs are installed first|the server could not find the requested resource \(`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "crd-missing", Family: "Helm",
		Meaning: "The release holds an object of a kind that the cluster does not serve.",
		Next:    "install the CRD first, with a dependsOn on the release that has it",
	},
	rank: rankRefused + 10,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(kindNotServed)
		if match == nil {
			return nil
		}
		kind, group, ok := message.MissingKind(r.text)
		if !ok {
			return r.diagnosis("The release holds an object of a kind that the cluster does not serve.")
		}
		d := r.diagnosis("The release holds a " + kind + ", a kind that the cluster does not serve in " + group + ".")
		d.owed = &debt{kind: kind, group: group}
		return d
	},
})
