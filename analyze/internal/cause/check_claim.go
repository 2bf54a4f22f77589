package cause

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var missesVolume = lazy.Regexp(`(?i)\bpvc|\bclaim|volume|\b(un)?bound\b|storage`)

// checkClaim finds a PersistentVolumeClaim that has no volume and that no pod uses. A claim that a pod uses is
// diagnosed through that pod.
func (a *Attempt) checkClaim(o *cluster.Object) *Checked {
	isLost := o.Claim() != nil && o.Claim().Status.Phase == corev1.ClaimLost
	if !o.IsPendingClaim() && !isLost || len(a.usersOf(o)) > 0 {
		return nil
	}
	c := &Checked{Finding: a.explainClaim(o), Sign: Suspicion, Since: o.Meta.CreationTimestamp.Time, symptom: missesVolume}
	c.Cause = &volumeUnbound.Cause
	switch events := a.ix.Events(o.Key); {
	case isLost:
		c.Sign, c.Text, c.Lacks = Fault, "The claim "+o.Name+" has lost its volume.", nil
		c.Evidence, c.Next = cited(a.ix.CiteNow(o, "the claim is Lost")), "restore the PersistentVolume that it was bound to"
	case len(events) > 0 && cluster.Newest(events).Reason == "WaitForFirstConsumer":
		c.Sign, c.Text, c.Lacks = Routine, "The claim "+o.Name+" gets a volume only when a pod uses it, and none does.", nil
		c.Evidence, c.Next = cited(a.ix.CiteEvent(cluster.Newest(events))), "create the pod before you wait for the claim"
	case a.ix.LastFailure(o) != nil && a.ix.Complete(kinds.Pod.Plural, o.Namespace):
		c.Sign = Fault
	}
	return c
}

func (a *Attempt) usersOf(claim *cluster.Object) []*cluster.Pod {
	isTheClaim := func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
	}
	return list.Where(a.ix.Pods(), func(p *cluster.Pod) bool {
		if p.Namespace != claim.Namespace || !p.Living() {
			return false
		}
		// The claim of an ephemeral volume belongs to its pod.
		return claim.Owner == p.Object || slices.ContainsFunc(p.Spec.Volumes, isTheClaim)
	})
}
