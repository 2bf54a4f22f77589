package analyze

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var volumeHoldsScheduling = regexp.MustCompile(`unbound (immediate )?PersistentVolumeClaims|persistentvolumeclaim "[^"]+" not found|didn't find available persistent volumes|"VolumeBinding"|did not have enough free storage`)

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "volume-unbound", Family: "Capacity",
		Meaning: "A pod's claim has no volume, or its volume cannot be attached or mounted.",
		Next:    "check that the storage class exists and that its provisioner runs",
	},
	rank: rankStart + 20,
	find: func(s *scene) *diagnosis {
		for _, p := range s.pods {
			if why, citation, ok := s.unscheduled(p); ok && volumeHoldsScheduling.MatchString(why) {
				d := &diagnosis{text: "The pod cannot be scheduled, because its volume claim is not bound.", culprit: p.culprit()}
				if claim := s.pendingClaimOf(p); claim != nil {
					d = s.explainClaim(claim)
				}
				d.evidence = append(d.evidence, citation)
				return d
			}
			// While a volume is provisioned for its first consumer, the scheduler says nothing.
			if claim := s.pendingClaimOf(p); claim != nil && s.claimTrouble(claim) != nil && p.node() == "" && s.untilNow && s.persists(p.born()) {
				return s.explainClaim(claim)
			}
			if e := s.podObstacle(p, isStorageFailure); e != nil && !slices.ContainsFunc(p.events, func(e *event) bool { return missingMount.MatchString(e.Message) }) {
				return &diagnosis{
					text: "A volume could not be attached or mounted, so the pod never started.", culprit: p.culprit(),
					evidence: []Citation{s.citeEvent(e)}, next: "check the volume and its storage driver on that node",
				}
			}
		}
		// A claim that only waits for its first consumer is a victim of whatever holds the pod.
		for _, o := range s.objects {
			if s.isPendingClaim(o) && s.untilNow && (s.claimTrouble(o) != nil || len(s.pods) == 0 && s.isNamed(o)) && s.persists(o.meta.CreationTimestamp.Time) {
				return s.explainClaim(o)
			}
		}
		return nil
	},
})

func isStorageFailure(e *event) bool {
	return e.Reason == "FailedAttachVolume" || e.Reason == "FailedMapVolume" ||
		e.Reason == "FailedMount" && !strings.Contains(e.Message, "failed to sync") && !strings.Contains(e.Message, "not registered")
}

func (s *scene) isPendingClaim(o *object) bool {
	return o != nil && o.claim != nil && o.claim.Status.Phase == corev1.ClaimPending
}

func (s *scene) pendingClaimOf(p *pod) *object {
	for _, volume := range p.spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			o := s.inquiry.objects[Ref{Kind: "PersistentVolumeClaim", Namespace: p.ref.Namespace, Name: claim.ClaimName}]
			if s.isPendingClaim(o) || o != nil && o.claim == nil && s.claimTrouble(o) != nil {
				return o
			}
		}
	}
	return nil
}

func (s *scene) claimTrouble(claim *object) *event {
	events := filter(s.eventsOf(claim.ref), func(e *event) bool {
		return e.Type == "Warning" || e.Reason == "FailedBinding" || e.Reason == "ExternalProvisioning"
	})
	if len(events) == 0 {
		return nil
	}
	return newestEvent(events)
}

func (s *scene) explainClaim(o *object) *diagnosis {
	d := &diagnosis{text: "The claim " + o.ref.Name + " has no volume.", culprit: Culprit{Ref: o.ref, Guessed: o.guessed}}
	if o.claim != nil && o.claim.Spec.StorageClassName != nil && *o.claim.Spec.StorageClassName != "" {
		d.text = "The claim " + o.ref.Name + " has no volume from storage class " + *o.claim.Spec.StorageClassName + "."
	}
	if e := s.claimTrouble(o); e != nil {
		d.evidence = []Citation{s.citeEvent(e)}
	} else {
		d.evidence = []Citation{s.cite(o.origin, o.ref, s.now, "the claim is Pending")}
	}
	return d
}
