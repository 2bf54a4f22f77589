package analyze

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// ended reports whether a pod will never run again. Nothing removes an evicted pod, or a terminating one on a dead node.
func (p *pod) ended() bool {
	return p.living() && (p.status.Phase == corev1.PodFailed || p.meta.DeletionTimestamp != nil)
}

// linkSuccessors finds, for each pod that has ended, the next one of its workload that has not.
func (q *inquiry) linkSuccessors() {
	families := map[Ref][]*pod{}
	for _, p := range filter(q.pods, (*pod).living) {
		family := p.top().ref
		if family == p.ref && !p.whole() {
			family.Name = withoutGeneratedSuffix(p.ref)
		}
		families[family] = append(families[family], p)
	}
	for family, pods := range families {
		slices.SortStableFunc(pods, func(a, b *pod) int { return cmp.Or(a.born().Compare(b.born()), compareBools(b.ended(), a.ended())) })
		if slices.ContainsFunc(pods, func(p *pod) bool { return p.ready() && p.runs("source-controller") }) {
			for _, p := range pods {
				p.top().hasStandby = true
			}
		}
		var next *pod
		for _, p := range slices.Backward(pods) {
			if p.hasSiblings = len(pods) > 1; !p.ended() {
				next = p
			} else if next != nil && replaces(next, family) {
				p.successor = next
			}
		}
	}
}

// replaces reports whether a later pod stands in for an earlier one. A DaemonSet's or a StatefulSet's pods each have their own place.
func replaces(later *pod, family Ref) bool {
	if family.Kind != "Pod" {
		return family.Kind == "Deployment" || family.Kind == "ReplicaSet"
	}
	// Of a row, only the name tells: two generated parts are a Deployment's, and a pod that completed is a Job's.
	return strings.Count(later.ref.Name[len(family.Name):], "-") == 2 || later.status.Phase == corev1.PodSucceeded
}

// standsBy reports whether a pod runs and is unready only because another is the leader.
func (p *pod) standsBy() bool {
	return p.top().hasStandby && !p.ready() && len(p.containers) > 0 && p.containers[0].status.State.Running != nil
}

// endedBy returns when a pod ended. A row does not say, but it was before the successor came.
func (p *pod) endedBy() time.Time {
	if !p.whole() && p.successor != nil {
		return p.successor.born()
	}
	end := latest(p.born(), p.lastHeard())
	if p.meta.DeletionTimestamp != nil {
		end = latest(end, p.meta.DeletionTimestamp.Time)
	}
	for _, condition := range p.status.Conditions {
		end = latest(end, condition.LastTransitionTime.Time)
	}
	for _, c := range p.containers {
		if exit := c.lastExit(); exit != nil {
			end = latest(end, exit.FinishedAt.Time)
		}
	}
	return end
}

// longestAttempt stands in for the length of an attempt whose start is not known.
const longestAttempt = time.Hour

// isLeftover reports whether a pod's end belongs to the past: it was replaced before the attempt, or by one that is fine.
func (s *scene) isLeftover(p *pod) bool {
	if !p.ended() {
		return false
	}
	start := firstKnown(s.window.start, firstKnown(s.window.end, s.now).Add(-longestAttempt))
	end := p.endedBy()
	top, before := p.top(), !end.IsZero() && end.Before(start)
	switch {
	case p.hookEvents() != "":
		return before && s.failure == nil && !s.window.start.IsZero()
	case p.successor == nil:
		return top.ref.Kind == "Deployment" && top.whole() && top.shortfall() == "" && (before || s.failure == nil)
	}
	// A row gives no time for an age of hours or days.
	return before || p.successor.fine() && (end.IsZero() || s.failure == nil && top.shortfall() == "")
}
