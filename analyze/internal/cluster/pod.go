package cluster

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/kube/wording"
)

// Pod is a pod, living or deleted. One known only from its events has an empty spec and status.
type Pod struct {
	*Object
	Spec       *corev1.PodSpec
	Status     *corev1.PodStatus
	Events     []*Event
	Containers []*Container
	// Successor is the pod that took this one's place, if it has ended.
	Successor *Pod
	// HasSiblings is set if the pod's workload has other pods too.
	HasSiblings bool

	// pullErrors caches the class of each pull error. All pods share it.
	pullErrors map[string]*wording.Wording
}

// notCaptured provides an empty spec and status for the pods that were not captured.
var notCaptured corev1.Pod

func newPod(o *Object) *Pod {
	p := &Pod{Object: o, Spec: &notCaptured.Spec, Status: &notCaptured.Status}
	if captured, ok := o.Value.(*bundle.Pod); ok {
		p.Spec = &captured.Spec
		if !o.ReadyByWait || kube.PodIsFine(&captured.Status) {
			p.Status = &captured.Status
		}
	}
	return p
}

// indexPods builds the pods, including those that are known only from events, and deleted pods whose name was used
// again.
func (ix *Index) indexPods() {
	for key := range ix.events {
		if key.Is(kinds.Pod) {
			ix.obtain(key)
		}
	}
	deleted := map[Key][]*bundle.Pod{}
	for _, record := range ix.evidence.Pods {
		if key := KeyOf(kinds.Pod, record.Namespace, record.Name); record.Origin.Gone() {
			deleted[key] = append(deleted[key], record)
		}
	}
	for _, o := range ix.Objects() {
		if !o.Is(kinds.Pod) {
			continue
		}
		p := newPod(o)
		p.Events = ix.Events(o.Key)
		ix.pods = append(append(ix.pods, p), ix.namesakes(p, deleted[o.Key])...)
	}
	pullErrors := map[string]*wording.Wording{}
	for _, p := range ix.pods {
		p.pullErrors = pullErrors
		p.joinContainers()
	}
	ix.indexLogs()
}

// namesakes returns the deleted pods that had the same name as a pod, as happens with StatefulSets and hooks. Each
// gets the current pod as its owner, so that it has the same workload and release.
func (ix *Index) namesakes(p *Pod, deleted []*bundle.Pod) (earlier []*Pod) {
	all := ix.events[p.Key]
	if p.Meta == nil || len(deleted) == 0 && len(all) == len(p.Events) {
		return nil
	}
	objects, events := map[types.UID]*Object{}, map[types.UID][]*Event{}
	for _, e := range all {
		if uid := e.InvolvedObject.UID; !slices.Contains(p.Events, e) {
			events[uid] = append(events[uid], e)
			origin := bundle.Origin{Source: e.Origin.Source, Deleted: Newest(events[uid]).Last}
			objects[uid] = &Object{Key: p.Key, Owner: p.Object, Origin: origin}
		}
	}
	for _, record := range deleted {
		if record.UID != p.Meta.UID {
			objects[record.UID] = &Object{Key: p.Key, Owner: p.Object, Origin: record.Origin, Meta: &record.ObjectMeta, Value: record}
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(objects)) {
		namesake := newPod(objects[uid])
		namesake.Events = events[uid]
		earlier = append(earlier, namesake)
	}
	return earlier
}

// Present reports whether a pod exists or may exist. A pod known only from events may exist if pods were not listed,
// unless its events ended over a day before the capture: a pod that keeps failing keeps getting events.
func (ix *Index) Present(p *Pod) bool {
	if p.Meta != nil || p.Origin.Gone() {
		return !p.Origin.Gone()
	}
	stopped := slices.ContainsFunc(p.Events, func(e *Event) bool { return strings.HasPrefix(e.Message, "Stopping container") })
	isPasted := slices.ContainsFunc(p.Events, func(e *Event) bool { return e.Origin.Partial })
	isLongGone := !isPasted && when.Between(p.LastHeard(), ix.now) > when.LongAgo
	return !stopped && !isLongGone && !ix.Lists(p.Key)
}

// PodCondition returns the condition of a type, or an empty one.
func (p *Pod) PodCondition(kind corev1.PodConditionType) corev1.PodCondition {
	return kube.PodCondition(p.Status, kind)
}

// Ready reports whether the pod is Ready.
func (p *Pod) Ready() bool {
	return p.ReadyByWait || p.PodCondition(corev1.PodReady).Status == corev1.ConditionTrue
}

// Fine reports whether the pod is Ready or has run to completion.
func (p *Pod) Fine() bool { return p.ReadyByWait || kube.PodIsFine(p.Status) }

// Unready is the opposite of Fine.
func (p *Pod) Unready() bool { return !p.Fine() }

// FineSince returns when a fine pod became so, or zero if that is not known.
func (p *Pod) FineSince() time.Time { return p.PodCondition(corev1.PodReady).LastTransitionTime.Time }

// Finished reports whether the pod has run to its end, well or badly.
func (p *Pod) Finished() bool {
	return p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
}

var assignedTo = regexp.MustCompile(`^Successfully assigned \S+ to (\S+)`)

// NodeName returns the pod's node, or "".
func (p *Pod) NodeName() string {
	if p.Spec.NodeName != "" {
		return p.Spec.NodeName
	}
	for _, e := range WithReason(p.Events, "Scheduled") {
		if m := assignedTo.FindStringSubmatch(e.Message); m != nil {
			return m[1]
		}
	}
	return ""
}

// Born returns the first moment at which the pod is known to have existed.
func (p *Pod) Born() (born time.Time) {
	if p.Meta != nil {
		born = p.Meta.CreationTimestamp.Time
	}
	if p.Status.StartTime != nil {
		born = when.Earliest(born, p.Status.StartTime.Time)
	}
	if len(p.Events) > 0 {
		born = when.Earliest(born, p.Events[0].First)
	}
	return born
}

// LastHeard returns the last moment at which a deleted pod is known to have existed.
func (p *Pod) LastHeard() time.Time {
	if len(p.Events) == 0 {
		return p.Origin.Deleted
	}
	return when.Latest(p.Origin.Deleted, Newest(p.Events).Last)
}

// ProgressAfter returns the first time after t at which the kubelet is known to have worked on the pod's containers.
func (p *Pod) ProgressAfter(t time.Time) (at time.Time, found bool) {
	for _, c := range p.Containers {
		for _, e := range c.Events {
			if !e.Last.Before(t) {
				at, found = when.Earliest(at, when.Latest(e.First, t)), true
			}
		}
		if c.HasRun() {
			at, found = when.Earliest(at, when.Latest(c.RunningSince(), t)), true
		}
	}
	return at, found || p.Fine()
}

// Requests returns what the scheduler counts for the pod.
func (p *Pod) Requests() corev1.ResourceList {
	return resourcehelper.PodRequests(&corev1.Pod{Spec: *p.Spec, Status: *p.Status}, resourcehelper.PodResourcesOptions{})
}

// AsksLike is a cheap check that two pods have the same resource requests. It relies on the decoder sharing one
// container list among replicas, so false means unknown.
func (p *Pod) AsksLike(other *Pod) bool {
	a, b := p.Spec, other.Spec
	isShared := func(a, b []corev1.Container) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
	onlyContainersAsk := a.Resources == nil && b.Resources == nil && len(a.Overhead)+len(b.Overhead) == 0
	return onlyContainersAsk && isShared(a.Containers, b.Containers) && isShared(a.InitContainers, b.InitContainers)
}

// Evicted reports whether the kubelet evicted the pod.
func (p *Pod) Evicted() bool {
	return p.Status.Reason == "Evicted" || len(WithReason(p.Events, "Evicted")) > 0
}

// Runs reports whether the pod runs a controller. For a pod from a kubectl table, this is guessed from its name.
func (p *Pod) Runs(controller *tools.Controller) bool {
	return Runs(p.Spec, controller) || p.Origin.Partial && controller.NamesPod(p.Name)
}
