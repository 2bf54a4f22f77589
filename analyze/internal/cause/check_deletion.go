package cause

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var missesDeletion = lazy.Regexp(`(?i)\bdelet|terminat(ing|ion)|finalizer|\bstill (exists|there|present)|\bgone\b|\bremoved\b`)

// checkDeletion finds an object whose deletion waits for a finalizer or a kubelet. That is routine for a while. An object that has
// waited for too long becomes a unit of its own, which the rule stuckDeleting explains.
func (a *Attempt) checkDeletion(o *cluster.Object) *Checked {
	since := o.Meta.DeletionTimestamp.Time
	if a.ix.IsStuckDeleting(o) || o.Row().Is(kinds.Release) || a.ix.Now().Sub(since) < settlingTime {
		return nil
	}
	c := &Checked{Sign: Routine, Since: since, symptom: missesDeletion}
	reportsObstacle := slices.ContainsFunc(obstaclesToDeletion, func(kind string) bool { return o.Condition(kind).Status == metav1.ConditionTrue })
	switch {
	case o.Is(kinds.Namespace) && reportsObstacle:
		c.Finding = a.explainNamespace(o.Key)
		if a.isShownAlone() {
			c.Sign = Fault
		}
	case len(o.Finalizers()) > 0:
		c.Finding = a.explainFinalizers(o)
	case o.Is(kinds.Pod) && a.ix.IsOverdueForDeletion(o):
		c.Finding, c.Sign = a.explainLingeringPod(o), Suspicion
	default:
		return nil
	}
	c.Cause = &stuckDeleting.Cause
	return c
}

// explainLingeringPod explains a pod that no finalizer keeps. Such a pod stays until its kubelet reports that the
// containers have stopped and the volumes are unmounted.
func (a *Attempt) explainLingeringPod(o *cluster.Object) *Finding {
	f := &Finding{
		Text:    "Pod " + o.Name + " is still terminating, because its kubelet has not finished stopping it.",
		Culprit: a.blame(o), Evidence: cited(a.ix.CiteAt(o, o.Meta.DeletionTimestamp.Time, "its grace period ended")),
		Next: "check the kubelet and the container runtime on its node",
	}
	if failures := cluster.WithReason(a.ix.Events(o.Key), "FailedKillPod"); len(failures) > 0 {
		newest := cluster.Newest(failures)
		f.Evidence = append(f.Evidence, a.ix.CiteEventAs(newest, newest.Message))
	}
	return f
}
