package flux

import (
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
	"github.com/inquest/inquest/internal/kube/message"
)

// timeline collects the candidates for a release's start and ready times. The journal is preferred. The Ready
// condition's lastTransitionTime is the last resort, because later reconciles change it.
func (r *record) timeline() helm.Timeline {
	t := helm.Timeline{Revisions: r.revisions}
	wasUnready := false
	for _, change := range r.changes {
		c, moment := change.Condition, helm.Moment{At: change.Condition.LastTransitionTime.Time, From: "journal"}
		if _, _, running := message.RunningAction(c.Message); running {
			t.Started = append(t.Started, moment)
		}
		switch {
		case c.Type != fluxmeta.ReadyCondition:
		case c.Status != metav1.ConditionTrue:
			wasUnready = true
		case wasUnready:
			t.Ready = append(t.Ready, moment)
		}
	}
	if snapshots := r.snapshots(); len(snapshots) > 0 {
		t.StartedAtWorst = []helm.Moment{{At: snapshots[0].FirstDeployed.Time, From: "helm"}}
	}
	if r.State != deploy.Ready {
		return t
	}
	for _, e := range r.events {
		if isSuccess(eventReason(e)) {
			t.Ready = append(t.Ready, helm.Moment{At: e.First, From: "events"})
		}
	}
	t.Ready = append(t.Ready, helm.Moment{At: r.condition(helmv2.ReleasedCondition).LastTransitionTime.Time, From: "conditions"})
	t.ReadyAtWorst = []helm.Moment{{At: r.ready().LastTransitionTime.Time, From: "conditions"}}
	return t
}
