package cause

import (
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
)

// explainDeletedBackend explains a Service whose selector is right, but whose workload was deleted during a recording.
// Otherwise it returns nil.
func (a *Attempt) explainDeletedBackend(service *cluster.Object, selector labels.Set) *Finding {
	for _, o := range a.ix.Objects() {
		if o.Namespace != service.Namespace || !o.Origin.Gone() || o.Workload() == nil || o.Top() != o {
			continue
		}
		if !selector.AsSelector().Matches(labels.Set(o.Workload().Spec.Template.Labels)) {
			continue
		}
		return &Finding{
			Text:    "Service " + service.Name + " has no pod, because " + o.Kind + " " + o.Name + " was deleted.",
			Culprit: a.blame(service), Evidence: cited(a.ix.CiteAt(o, o.Origin.Deleted.Truncate(time.Second), o.Kind+" "+o.Name+" was deleted")),
			Next: "create " + o.Name + " again, or find what deleted it",
		}
	}
	return nil
}
