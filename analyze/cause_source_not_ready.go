package analyze

import (
	"cmp"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

var sourceNotReady = register(rule{
	CauseInfo: CauseInfo{
		Code: "source-not-ready", Family: "Flux",
		Meaning: "Flux has no chart or manifests to apply: the repository, chart or version cannot be fetched.",
		Next:    "check the source's URL and credentials, and that the chart's version is published",
	},
	rank: rankGraph + 40,
	find: func(s *scene) *diagnosis {
		f := s.failure
		if f == nil || !isSourceFailure(f) {
			return nil
		}
		ref := s.unit.source
		if named, ok := message.Source(f.err); ok {
			ref = Ref(named)
		}
		d := s.refusals()[0].diagnosis("Flux has nothing to apply, because the release's source is not ready.")
		if ref.Name != "" {
			d.culprit.Ref, d.text = ref, "Flux has nothing to apply, because "+title(ref)+" is not ready."
		}
		if source, condition := s.failingSource(ref); source != nil {
			d.culprit.Ref = refOf(source.Kind, &source.ObjectMeta)
			d.text = "Flux has nothing to apply, because " + title(d.culprit.Ref) + " fails."
			d.evidence = append([]Citation{s.cite(source.Origin, d.culprit.Ref, condition.LastTransitionTime.Time, condition.Message)}, d.evidence...)
			d.shared = title(d.culprit.Ref)
		} else if s.resources[ref] == nil && !strings.Contains(f.err, "not found") {
			d.unsettled = "the source's own status would say why"
		}
		return d
	},
})

func isSourceFailure(f *failure) bool {
	for _, reason := range []string{f.reason, message.Reason(f.err)} {
		if reason == "SourceNotReady" || reason == "HelmChartNotReady" || reason == "ArtifactFailed" {
			return true
		}
	}
	return false
}

// failingSource follows a chart to its repository and returns the deepest source that reports a failure.
func (q *inquiry) failingSource(ref Ref) (deepest *bundle.Resource, why metav1.Condition) {
	for range 3 {
		source := q.resources[ref]
		if source == nil {
			break
		}
		if ready := apimeta.FindStatusCondition(source.Status.Conditions, "Ready"); ready != nil && ready.Status == metav1.ConditionFalse {
			deepest, why = source, *ready
		}
		if fetch := apimeta.FindStatusCondition(source.Status.Conditions, "FetchFailed"); fetch != nil && fetch.Status == metav1.ConditionTrue {
			deepest, why = source, *fetch
		}
		ref = source.Spec.SourceRef
		ref.Namespace = cmp.Or(ref.Namespace, source.Namespace)
	}
	return deepest, why
}
