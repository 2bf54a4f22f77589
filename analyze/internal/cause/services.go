package cause

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
)

var serviceUnavailable = &Rule{
	Cause: Cause{
		Code: "service-unavailable", Family: "Workload", Stage: Held,
		Meaning: "A Service selects no pod.",
		Next:    "make the Service's selector match the labels of the pods that it is for",
	},
	find: func(a *Attempt) *Finding {
		// No wait covers a Service's endpoints, so they never explain one that failed.
		if !a.Unit.State.Settled() {
			return nil
		}
		for _, o := range a.Objects {
			if a.ix.SelectsNothing(o) && a.persists(o.Meta.CreationTimestamp.Time) {
				return a.explainSelector(o)
			}
		}
		return nil
	},
}

func (a *Attempt) explainSelector(service *cluster.Object) *Finding {
	selector := labels.Set(service.Service().Spec.Selector)
	if len(selector) == 0 {
		return &Finding{
			Text: "Service " + service.Name + " has no endpoints, though every pod beside it is ready.", Culprit: a.blame(service),
			Evidence: cited(a.ix.CiteNow(service, "ENDPOINTS is <none>")), Unsettled: "its selector and the pods' labels would say why",
		}
	}
	f := &Finding{
		Text: "Service " + service.Name + " selects " + selector.String() + ", which no pod has.", Culprit: a.blame(service),
		Evidence: cited(a.ix.CiteNow(service, "selector "+selector.String())),
	}
	if p, has := a.nearestLabels(service.Namespace, selector); p != nil {
		f.Text += " The pod " + p.Name + " has " + has.String() + "."
		f.Evidence = append(f.Evidence, a.ix.CiteNow(p.Object, "labels "+has.String()))
	}
	return f
}

// nearestLabels returns the pod that comes closest to a selector, and what it has under the selector's keys.
func (a *Attempt) nearestLabels(namespace string, selector labels.Set) (nearest *cluster.Pod, has labels.Set) {
	best := 0
	for _, p := range a.ix.Pods() {
		if p.Namespace != namespace || !p.Living() {
			continue
		}
		theirs, score := labels.Set{}, 0
		for key, wanted := range selector {
			if value := p.Label(key); value != "" {
				theirs[key], score = value, score+1
			}
			if p.Label(key) == wanted {
				score++
			}
		}
		if a.units.OwnerOf(p.Object) == a.Unit && score > 0 {
			score++
		}
		if score > best {
			nearest, has, best = p, theirs, score
		}
	}
	return nearest, has
}
