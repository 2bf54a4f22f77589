package cluster

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file corrects clock skew. It converts the times that nodes wrote to the API server's clock, which sets every
// creationTimestamp.

// minSkew is the smallest offset that is corrected. Two measurements of one offset may also differ by this much.
const minSkew = 10 * time.Second

// maxSkew is the largest offset that is corrected. A larger one more likely means that the objects were restored from
// a backup.
const maxSkew = time.Hour

// offsets maps the name of a node or a controller to how far its clock is ahead of the API server's.
type offsets map[string]time.Duration

func (o offsets) raise(name string, to time.Duration) {
	if known, ok := o[name]; !ok || to > known {
		o[name] = to
	}
}

func (o offsets) lower(name string, to time.Duration) {
	if known, ok := o[name]; !ok || to < known {
		o[name] = to
	}
}

// ClockOffsets returns how far ahead each skewed node's clock is. The offset is negative for a clock that is behind.
func (ix *Index) ClockOffsets() map[string]time.Duration { return ix.clocks }

// source returns the node whose kubelet reported an event, or else the controller that did.
func source(e *bundle.Event) (node, controller string) {
	if controller = cmp.Or(e.Source.Component, e.ReportingController); controller == "kubelet" {
		return cmp.Or(e.Source.Host, e.ReportingInstance), ""
	}
	return "", controller
}

func firstStamp(e *bundle.Event) time.Time {
	return when.FirstKnown(e.FirstTimestamp.Time, e.EventTime.Time)
}

// measureClocks finds skewed clocks from impossible orders of events, since an ordinary delay would also look like an
// offset. An event that is stored before it happened shows a clock that is ahead. A pod that starts before it was
// created shows one that is behind.
func measureClocks(evidence *bundle.Evidence) (nodes, controllers offsets) {
	atLeast, ofControllers := offsets{}, offsets{}
	for _, e := range evidence.Events {
		if e.Origin.Partial || e.CreationTimestamp.IsZero() || firstStamp(e).IsZero() {
			continue
		}
		if node, controller := source(e); node != "" {
			atLeast.raise(node, firstStamp(e).Sub(e.CreationTimestamp.Time))
		} else if controller != "" {
			ofControllers.raise(controller, firstStamp(e).Sub(e.CreationTimestamp.Time))
		}
	}
	// If even the scheduler seems behind, the creation times are wrong: the objects were restored or replayed.
	if ofScheduler, known := ofControllers[corev1.DefaultSchedulerName]; known && ofScheduler <= -minSkew {
		return nil, nil
	}
	nodes, controllers = offsets{}, offsets{}
	atMost := startDelays(evidence)
	for node, most := range atMost {
		// If the two bounds contradict each other, the clock was reset during the run, and no offset applies.
		if least, known := atLeast[node]; most <= -minSkew && (!known || least < most+minSkew) {
			nodes[node] = most
		}
	}
	for node, least := range atLeast {
		if most, known := atMost[node]; least >= minSkew && (!known || least < most+minSkew) {
			nodes[node] = least
		}
	}
	maps.DeleteFunc(nodes, func(_ string, offset time.Duration) bool { return offset.Abs() > maxSkew })
	// A controller with the same skew as a node is assumed to run on it. Only an upper bound is checked, because Flux
	// may take a minute to send an event.
	for controller, least := range ofControllers {
		for _, offset := range nodes {
			if least <= offset+when.SameMoment && (offset < 0 || least >= minSkew) {
				controllers.lower(controller, offset)
			}
		}
	}
	return nodes, controllers
}

// startDelays returns, for each node, the shortest apparent delay between a pod's creation or scheduling and the
// kubelet's first action on it.
func startDelays(evidence *bundle.Evidence) offsets {
	delays := offsets{}
	isNode := func(owner metav1.OwnerReference) bool { return owner.Kind == kinds.Node.Name }
	for _, p := range evidence.Pods {
		// A static pod runs before the API server hears of it.
		isStatic := p.Annotations[corev1.MirrorPodAnnotationKey] != "" || slices.ContainsFunc(p.OwnerReferences, isNode)
		hasTimes := !p.Origin.Partial && !p.Status.StartTime.IsZero() && !p.CreationTimestamp.IsZero()
		if !isStatic && hasTimes && p.Spec.NodeName != "" {
			delays.lower(p.Spec.NodeName, p.Status.StartTime.Sub(p.CreationTimestamp.Time))
		}
	}
	scheduled := map[types.UID]time.Time{}
	for _, e := range evidence.Events {
		if uid := e.InvolvedObject.UID; e.Reason == "Scheduled" && uid != "" && !e.CreationTimestamp.IsZero() {
			scheduled[uid] = when.Earliest(scheduled[uid], e.CreationTimestamp.Time, firstStamp(e))
		}
	}
	for _, e := range evidence.Events {
		if node, _ := source(e); node != "" && !scheduled[e.InvolvedObject.UID].IsZero() && !firstStamp(e).IsZero() {
			delays.lower(node, firstStamp(e).Sub(scheduled[e.InvolvedObject.UID]))
		}
	}
	return delays
}

// onOneClock returns a copy of the evidence with clock skew removed, and the offset of each skewed node.
func onOneClock(original *bundle.Evidence) (*bundle.Evidence, offsets) {
	nodes, controllers := measureClocks(original)
	if len(nodes) == 0 {
		return original, nil
	}
	evidence, ofObjects := *original, map[bundle.Ref]time.Duration{}
	evidence.Events = edited(evidence.Events, func(e *bundle.Event) {
		node, controller := source(e)
		meta, about := e.ObjectMeta, e.InvolvedObject
		e.Event = when.Shifted(e.Event, -nodes[node]-controllers[controller])
		e.ObjectMeta = meta
		if offset, isOff := controllers[controller]; isOff {
			ofObjects[bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}] = offset
		}
	})
	evidence.Pods = edited(evidence.Pods, func(p *bundle.Pod) { correctPod(p, nodes[p.Spec.NodeName]) })
	evidence.Usage = slices.Clone(evidence.Usage)
	for i, usage := range evidence.Usage {
		evidence.Usage[i].Time = when.Shifted(usage.Time, -max(nodes[usage.Node], 0)) // nothing may date the capture too late
	}
	correctStatuses(&evidence, ofObjects)
	return &evidence, nodes
}

// correctPod moves the times in a pod's status back by the offset of its node's clock. The PodScheduled condition is
// never moved forward, because the scheduler wrote it and not the kubelet.
func correctPod(p *bundle.Pod, offset time.Duration) {
	if offset == 0 || p.Origin.Partial {
		return
	}
	before := p.Status.Conditions
	p.Status = when.Shifted(p.Status, -offset)
	for i, condition := range before {
		// The API server sets the time of PodScheduled, unless the pod was created with a nodeName.
		if corrected := &p.Status.Conditions[i].LastTransitionTime; condition.Type == corev1.PodScheduled {
			corrected.Time = when.Earliest(corrected.Time, condition.LastTransitionTime.Time)
		}
	}
}

// correctStatuses removes clock skew from the status of objects whose controller runs on a skewed node.
func correctStatuses(evidence *bundle.Evidence, ofObjects map[bundle.Ref]time.Duration) {
	ofStorage := map[bundle.Ref]time.Duration{}
	evidence.HelmReleases = edited(evidence.HelmReleases, func(r *bundle.HelmRelease) {
		offset := ofObjects[bundle.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}]
		r.Status = when.Shifted(r.Status, -offset)
		ofStorage[bundle.Ref{Namespace: r.GetStorageNamespace(), Name: r.GetReleaseName()}] = offset
	})
	evidence.Revisions = edited(evidence.Revisions, func(r *bundle.Revision) {
		origin := r.Origin
		*r = when.Shifted(*r, -ofStorage[bundle.Ref{Namespace: r.StorageNamespace, Name: r.Name}])
		r.Origin = origin
	})
	correctResource := func(r *bundle.Resource) {
		offset := ofObjects[bundle.Ref{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}]
		r.Status, r.Fields = when.Shifted(r.Status, -offset), when.Shifted(r.Fields, -offset)
	}
	evidence.Resources, evidence.EarlierStates = edited(evidence.Resources, correctResource), edited(evidence.EarlierStates, correctResource)
	evidence.ConditionChanges = slices.Clone(evidence.ConditionChanges)
	for i, change := range evidence.ConditionChanges {
		evidence.ConditionChanges[i].Condition = when.Shifted(change.Condition, -ofObjects[change.Object])
	}
}

// edited returns shallow copies of the records, each edited.
func edited[T any](records []*T, edit func(*T)) []*T {
	copies := make([]*T, len(records))
	for i, record := range records {
		clone := *record
		edit(&clone)
		copies[i] = &clone
	}
	return copies
}
