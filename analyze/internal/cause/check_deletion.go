package cause

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var missesDeletion = lazy.Regexp(`(?i)\bdelet|terminat(ing|ion)|finalizer|\bstill (exists|there|present)|\bgone\b|\bremoved\b`)

// checkDeletion finds an object whose deletion waits for a finalizer. That is routine for a while. An object that has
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
	default:
		return nil
	}
	c.Cause = &stuckDeleting.Cause
	return c
}
