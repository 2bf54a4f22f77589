package analyze

import (
	"regexp"

	"github.com/inquest/inquest/internal/message"
)

var renderError = regexp.MustCompile(`(^|[ "])template: |execution error at|parse error (at|in|on)|YAML parse error|executing \\?"[^"]+" at <|values don't meet the specifications|error converting YAML to JSON|chart requires kubeVersion|error while running post render|found in Chart.yaml, but missing|kustomize (build|create) failed|kustomization path not found|post build failed|accumulating resources|failed to decode Kubernetes YAML`)

// Any other template error may come from a lookup of something that does not exist yet.
var alwaysFails = regexp.MustCompile(`parse error|at <\.Values|values don't meet|error converting YAML|kubeVersion|Chart\.yaml`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "render-failed", Family: "Helm", Final: true,
		Meaning: "The chart's templates or schema fail with these values, or the Kustomization does not build.",
		Next:    "reproduce it with `helm template` and the same values",
	},
	rank: rankRefused + 40,
	find: func(s *scene) *diagnosis {
		f := s.failure
		if f == nil || f.isPrerequisite() || f.reason != "BuildFailed" && !renderError.MatchString(f.err) {
			return nil
		}
		if s.unit.ref.Kind == "Kustomization" {
			d := s.refusals()[0].diagnosis("The Kustomization does not build.")
			d.next, d.mendable = "reproduce it with `flux build kustomization` on the same revision", message.IsUnanswered(f.err)
			return d
		}
		if message.IsUnanswered(f.err) {
			return nil // a lookup
		}
		d := s.refusals()[0].diagnosis("The chart does not render with these values, so nothing was installed.")
		d.mendable = !alwaysFails.MatchString(f.err)
		return d
	},
})
