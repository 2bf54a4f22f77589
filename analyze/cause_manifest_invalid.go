package analyze

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/message"
)

var rejectedManifest = regexp.MustCompile(`namespace not specified|is invalid[:.]|is immutable|error validating (data|")|unknown field|field not declared in schema|failed to create typed patch|cannot be handled as a|strict decoding error|cannot unmarshal \w+ into Go struct field|Request entity too large|Too long: (must have at most|may not be more)|dry-run failed \(Invalid\)|namespaces \\?"[^"]+" not found|unable to build kubernetes objects|duplicate entries for key|error decoding from json|dry-run failed, reason: Invalid`)

var releaseTooLarge = regexp.MustCompile(`"sh\.helm\.release\.v1\.\S+ is invalid: \S+ Too long|create: failed to create: Request entity too large`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "manifest-invalid", Family: "Helm", Final: true,
		Meaning: "The API server refused an object as invalid, or refused a change to an immutable field.",
		Next:    "correct that field in the chart or its values",
	},
	rank: rankRefused + 50,
	find: func(s *scene) *diagnosis {
		r, match := s.refusedWith(rejectedManifest)
		switch {
		case match == nil, message.IsUnanswered(r.text):
			return nil
		case releaseTooLarge.MatchString(r.text):
			d := r.diagnosis("The release is too large for the Secret in which Helm stores it.")
			d.next = "shrink the chart: list stray files in .helmignore, or install its CRDs apart"
			return d
		case strings.Contains(r.text, "immutable") || strings.Contains(r.text, "updates to statefulset spec"):
			d := r.diagnosis("The release changes a field that cannot be changed.")
			d.next = "keep the old value, or delete the object so that it is created anew"
			return d
		case strings.HasPrefix(match[0], "namespaces"):
			d := r.diagnosis("The release installs into a namespace that does not exist.")
			if d.next, d.mendable = "create the namespace first", true; s.unit.ref.Kind != "Kustomization" {
				d.next += ", or set createNamespace"
			}
			return d
		case match[0] == "namespace not specified":
			d := r.diagnosis("One of the release's objects has no namespace.")
			d.next = "give it one, or set targetNamespace"
			return d
		}
		return r.diagnosis("The API server refused " + r.subject() + " as invalid.")
	},
})
