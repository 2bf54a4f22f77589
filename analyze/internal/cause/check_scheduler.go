package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

var defaultScheduler = wantAddOn{"the scheduler", lazy.Regexp(`/(openshift-)?kube-scheduler`)}

// findAbsentScheduler explains a pod that no scheduler has looked at. A scheduler that runs either places a pod within
// seconds, or says why it cannot.
func (a *Attempt) findAbsentScheduler(p *cluster.Pod) *Finding {
	isUntouched := p.Living() && p.NodeName() == "" && p.PodCondition(corev1.PodScheduled).Status == ""
	if !isUntouched || !a.standsSince(p.Born()) {
		return nil
	}
	f := &Finding{Culprit: a.blamePod(p), Evidence: cited(a.ix.CiteNow(p.Object, "it has no node and no PodScheduled condition"))}
	if name := cmp.Or(p.Spec.SchedulerName, corev1.DefaultSchedulerName); name != corev1.DefaultSchedulerName {
		f.Text, f.Next = "The pod asks for the scheduler "+a.ix.Quote(name)+", which has not looked at it.", "install that scheduler, or remove schedulerName"
		return f
	}
	if !a.awaitsScheduler(p) || slices.ContainsFunc(a.ix.Pods(), func(other *cluster.Pod) bool { return wasScheduledAfter(other, p) }) {
		return nil
	}
	f.Text = "No scheduler has looked at the pod, so kube-scheduler is probably down."
	f.Next, f.Lacks, f.Shared = "check kube-scheduler's pod in kube-system, and its log", defaultScheduler, "the scheduler"
	return f
}

// awaitsScheduler reports whether the evidence shows that no scheduler has looked at a pod. A kubectl table cannot show
// that. The output of kubectl describe can, if it includes the QoS class, which is printed after the conditions.
func (a *Attempt) awaitsScheduler(p *cluster.Pod) bool {
	isNew := p.Status.Phase == corev1.PodPending && len(p.Status.Conditions)+len(p.Events) == 0 && !p.Deleting()
	isOverdue := p.Born().IsZero() || a.ix.Now().Sub(p.Born()) >= settlingTime
	showsConditions := p.Status.QOSClass != ""
	if p.Whole() {
		showsConditions = !p.Born().IsZero()
	}
	isOverlooked := isNew && showsConditions && isOverdue
	return isOverlooked && !a.mayAwaitVolume(p)
}

// mayAwaitVolume reports whether a pod has a claim that is not known to be bound. The scheduler says nothing while it waits for a volume.
func (a *Attempt) mayAwaitVolume(p *cluster.Pod) bool {
	return slices.ContainsFunc(p.Spec.Volumes, func(v corev1.Volume) bool {
		if v.PersistentVolumeClaim == nil {
			return v.Ephemeral != nil
		}
		claim := a.ix.Living(cluster.KeyOf(kinds.Claim, p.Namespace, v.PersistentVolumeClaim.ClaimName))
		return claim == nil || claim.IsPendingClaim()
	})
}

// wasScheduledAfter reports whether the default scheduler has dealt with a pod that is clearly younger than another.
func wasScheduledAfter(p, waiting *cluster.Pod) bool {
	isYounger := !waiting.Born().IsZero() && p.Born().Sub(waiting.Born()) >= settlingTime
	return isYounger && len(cluster.WithReason(p.Events, "Scheduled", "FailedScheduling")) > 0
}
