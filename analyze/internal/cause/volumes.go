package cause

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/wording"
)

// volumeObstacle is a way in which a volume keeps a pod from being scheduled.
type volumeObstacle struct {
	said          *wording.Wording
	because, next string
}

var volumeObstacles = []*volumeObstacle{
	{wording.ClaimAbsent, "does not exist", "create the claim, or correct the pod's claimName"},
	{wording.ClaimLeaving, "is being deleted", "let the claim go, by removing the pods that still use it, and create it anew; its data may be lost"},
	{wording.ClaimUnbound, "is not bound", ""},
	{wording.VolumeElsewhere, "has a volume that no suitable node can reach", "run a node where the volume is, or delete the claim to get a new volume, which loses its data"},
	{wording.VolumeTaken, "is in use by another pod", "remove the other pod first, as the Recreate strategy does, or give each its own claim"},
	{wording.TooManyVolumes, "would be one volume too many for the node", "add a node, or spread the pods that have volumes"},
}

// volumeObstacleIn returns the obstacle that a scheduler's message describes, or nil.
func volumeObstacleIn(why string) *volumeObstacle {
	if i := slices.IndexFunc(volumeObstacles, func(o *volumeObstacle) bool { return o.said.In(why) }); i >= 0 {
		return volumeObstacles[i]
	}
	return nil
}

var volumeUnbound = &Rule{
	Cause: Cause{
		Code: "volume-unbound", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "A pod's claim is absent or has no volume, or its volume cannot be reached, attached or mounted.",
		Next:    "check that the storage class exists and that its provisioner runs",
	},
	find: func(a *Attempt) *Finding {
		for _, p := range a.Pods {
			if f := a.findPodsVolume(p); f != nil {
				return f
			}
		}
		for _, o := range list.Where(a.Objects, (*cluster.Object).IsPendingClaim) {
			// A claim that only waits for its first consumer is not at fault: something else is keeping its pod back.
			isAtFault := a.claimTrouble(o) != nil || len(a.Pods) == 0 && a.isNamed(o)
			if isAtFault && a.standsSince(o.Meta.CreationTimestamp.Time) {
				return a.explainClaim(o)
			}
		}
		return nil
	},
}

func (a *Attempt) findPodsVolume(p *cluster.Pod) *Finding {
	claim := a.pendingClaimOf(p)
	if why, citation, ok := a.unscheduled(p); ok && volumeObstacleIn(why) != nil {
		f := a.explainVolumeObstacle(p, why)
		if claim != nil && volumeObstacleIn(why).said == wording.ClaimUnbound {
			f = a.explainClaim(claim)
		}
		f.Evidence = append(f.Evidence, citation)
		return f
	}
	// While a volume is provisioned for its first consumer, the scheduler says nothing.
	awaitsVolume := claim != nil && a.claimTrouble(claim) != nil && p.NodeName() == ""
	if awaitsVolume && !a.isRefusedForMore(p, claim) {
		// ExternalProvisioning repeats while all goes well.
		trouble := a.claimTrouble(claim)
		if a.standsSince(p.Born()) || trouble.Reason != "ExternalProvisioning" && a.keepsFailing(p, trouble) {
			return a.explainClaim(claim)
		}
	}
	e := a.podObstacle(p, isStorageFailure)
	if e == nil || slices.ContainsFunc(p.Events, mountLacksConfig) {
		return nil
	}
	// The kubelet's timeout gives no reason, and often comes after the driver's error, which does.
	givesReason := func(e *cluster.Event) bool { return isStorageFailure(e) && !wording.MountTimedOut.In(e.Message) }
	if reasons := list.Where(p.Events, givesReason); len(reasons) > 0 {
		e = cluster.Newest(reasons)
	}
	return &Finding{
		Text: "A volume could not be attached or mounted, so the pod never started.", Culprit: a.blamePod(p),
		Evidence: cited(a.ix.CiteEvent(e)), Next: checkVolume,
	}
}

// isRefusedForMore reports whether the scheduler now refuses a pod for a reason other than its claim. That reason takes
// precedence over the claim's events, unless the claim is known to be Pending and has a newer event.
func (a *Attempt) isRefusedForMore(p *cluster.Pod, claim *cluster.Object) bool {
	scheduled := p.PodCondition(corev1.PodScheduled)
	failedSince := claim.IsPendingClaim() && a.claimTrouble(claim).Last.After(scheduled.LastTransitionTime.Time)
	hasOtherReason := scheduled.Message != "" && volumeObstacleIn(scheduled.Message) == nil
	return scheduled.Status == corev1.ConditionFalse && hasOtherReason && !failedSince
}

func (a *Attempt) explainVolumeObstacle(p *cluster.Pod, why string) *Finding {
	obstacle, claim := volumeObstacleIn(why), "volume claim"
	f := &Finding{Culprit: a.blamePod(p), Next: obstacle.next}
	if obstacle.said == wording.ClaimAbsent || obstacle.said == wording.ClaimLeaving {
		m, _ := obstacle.said.Find(why)
		name := m.Captured["claim"]
		claim, f.Lacks = "claim "+a.ix.Quote(name), wantObject{cluster.KeyOf(kinds.Claim, p.Namespace, name)}
	}
	f.Text = "The pod cannot be scheduled, because its " + claim + " " + obstacle.because + "."
	if want, isNamed := f.Lacks.(wantObject); isNamed && obstacle.said == wording.ClaimAbsent {
		a.addQuota(f, want.key)
	}
	return f
}

func isStorageFailure(e *cluster.Event) bool {
	if e.Reason == "FailedMount" {
		return !wording.KubeletCacheBehind.In(e.Message)
	}
	return e.Reason == "FailedAttachVolume" || e.Reason == "FailedMapVolume"
}

func (a *Attempt) pendingClaimOf(p *cluster.Pod) *cluster.Object {
	for _, volume := range p.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		o := a.ix.Object(cluster.KeyOf(kinds.Claim, p.Namespace, volume.PersistentVolumeClaim.ClaimName))
		if o == nil {
			continue
		}
		if failsByEvents := o.Claim() == nil && a.claimTrouble(o) != nil; failsByEvents || o.IsPendingClaim() {
			return o
		}
	}
	return nil
}

func (a *Attempt) claimTrouble(claim *cluster.Object) *cluster.Event {
	events := list.Where(a.ix.Events(claim.Key), func(e *cluster.Event) bool {
		return e.Type == corev1.EventTypeWarning || e.Reason == "FailedBinding" || e.Reason == "ExternalProvisioning"
	})
	if len(events) == 0 {
		return nil
	}
	return cluster.Newest(events)
}

func (a *Attempt) explainClaim(o *cluster.Object) *Finding {
	f := &Finding{Text: "The claim " + o.Name + " has no volume.", Culprit: a.blame(o), Evidence: cited(a.ix.CiteNow(o, "the claim is Pending"))}
	if claim := o.Claim(); claim != nil && claim.Spec.StorageClassName != nil && *claim.Spec.StorageClassName != "" {
		f.Text = "The claim " + o.Name + " has no volume from storage class " + *claim.Spec.StorageClassName + "."
	}
	if e := a.claimTrouble(o); e != nil {
		f.Evidence = cited(a.ix.CiteEvent(e))
	}
	f.Lacks = wantProvisioner{o}
	return f
}
