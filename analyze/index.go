package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// object is anything that can own a pod or belong to a release, even if only an event names it.
type object struct {
	ref Ref
	// meta is nil if the object itself was not captured.
	meta     *metav1.ObjectMeta
	origin   bundle.Origin
	workload *bundle.Workload
	claim    *bundle.Claim
	service  *bundle.Service
	owner    *object
	unit     *unit
	guessed  bool
	// hasStandby marks a workload whose pods are unready by design, but for the leader.
	hasStandby bool
}

func (o *object) whole() bool { return o.meta != nil && !o.origin.Partial }

func (o *object) annotation(key string) string {
	if o.meta == nil {
		return ""
	}
	return o.meta.Annotations[key]
}

// lineage returns the object and its owners, nearest first. Its length is bounded, as owners can loop.
func (o *object) lineage() []*object {
	var chain []*object
	for ; o != nil && len(chain) < 8; o = o.owner {
		chain = append(chain, o)
	}
	return chain
}

// ancestor returns the object or its nearest owner of a kind, or nil.
func (o *object) ancestor(kind string) *object {
	for _, link := range o.lineage() {
		if link.ref.Kind == kind {
			return link
		}
	}
	return nil
}

// top returns the outermost workload around an object, or the object itself.
func (o *object) top() *object {
	top := o
	for _, link := range o.lineage() {
		if isWorkloadKind(link.ref.Kind) {
			top = link
		}
	}
	return top
}

// hookEvents returns the Helm hook events that an object or its owner runs for.
func (o *object) hookEvents() string {
	for _, link := range o.lineage() {
		if events := link.annotation("helm.sh/hook"); events != "" {
			return events
		}
	}
	return ""
}

func isWorkloadKind(kind string) bool {
	switch kind {
	case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job", "CronJob":
		return true
	}
	return false
}

// event is a Kubernetes event with the times and count of either recorder worked out.
type event struct {
	*bundle.Event
	first, last time.Time
	count       int
	container   string
}

func newEvent(e *bundle.Event) *event {
	first := firstKnown(e.FirstTimestamp.Time, e.EventTime.Time, e.LastTimestamp.Time, e.CreationTimestamp.Time)
	last, count := latest(first, e.LastTimestamp.Time), int(e.Count)
	if e.Series != nil {
		last, count = latest(last, e.Series.LastObservedTime.Time), int(e.Series.Count)
	}
	indexed := &event{Event: e, first: first, last: last, count: max(count, 1)}
	if e.InvolvedObject.Kind == "Pod" {
		indexed.container = message.Container(e.InvolvedObject.FieldPath, e.Message)
	}
	return indexed
}

// began returns when a recurring event first happened, or zero: a table's row shows only the last time.
func (e *event) began() time.Time {
	if e.Origin.Partial && e.Count == 0 {
		return time.Time{}
	}
	return e.first
}

func refOf(kind string, meta *metav1.ObjectMeta) Ref {
	return Ref{Kind: kind, Namespace: meta.Namespace, Name: meta.Name}
}

func compareRefs(a, b Ref) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind))
}

func sortedRefs[T any](byRef map[Ref]T) []Ref {
	return slices.SortedFunc(maps.Keys(byRef), compareRefs)
}

// fresher reports whether a is the better record of an object than b: living, whole, then later.
func fresher(a, b bundle.Origin) bool {
	return cmp.Or(compareBools(b.Gone(), a.Gone()), compareBools(b.Partial, a.Partial),
		a.Seen.Compare(b.Seen), strings.Compare(b.Source, a.Source)) > 0
}

func (q *inquiry) object(ref Ref) *object {
	o := q.objects[ref]
	if o == nil {
		o = &object{ref: ref}
		q.objects[ref] = o
	}
	return o
}

// see records a captured object, and returns nil if a better record of it is already known.
func (q *inquiry) see(kind string, meta *metav1.ObjectMeta, origin bundle.Origin) *object {
	o := q.object(refOf(kind, meta))
	if o.meta != nil && !fresher(origin, o.origin) {
		return nil
	}
	o.meta, o.origin = meta, origin
	q.now = latest(q.now, origin.Seen, meta.CreationTimestamp.Time)
	return o
}

func (q *inquiry) index() {
	q.objects = map[Ref]*object{}
	q.indexEvents()
	q.indexObjects()
	q.indexPods()
	q.linkOwners()
	q.now = firstKnown(q.Time, q.now)
}

func (q *inquiry) indexObjects() {
	for _, workload := range q.Workloads {
		if o := q.see(workload.Kind, &workload.ObjectMeta, workload.Origin); o != nil {
			o.workload = workload
		}
	}
	for _, claim := range q.Claims {
		if o := q.see("PersistentVolumeClaim", &claim.ObjectMeta, claim.Origin); o != nil {
			o.claim = claim
		}
	}
	for _, service := range q.Services {
		if o := q.see("Service", &service.ObjectMeta, service.Origin); o != nil {
			o.service = service
		}
	}
	for _, webhook := range q.Webhooks {
		q.see(webhook.Kind, &webhook.ObjectMeta, webhook.Origin)
	}
	q.resources = map[Ref]*bundle.Resource{}
	for _, resource := range q.Resources {
		if o := q.see(resource.Kind, &resource.ObjectMeta, resource.Origin); o != nil && !resource.Origin.Gone() {
			q.resources[o.ref] = resource
			q.noteConditionTimes(resource.Status.Conditions)
		}
	}
	q.nodes = map[string]*bundle.Node{}
	for _, node := range q.Nodes {
		if q.see("Node", &node.ObjectMeta, node.Origin) != nil && !node.Origin.Gone() {
			q.nodes[node.Name] = node
		}
	}
	for _, release := range q.HelmReleases {
		q.see("HelmRelease", &release.ObjectMeta, release.Origin)
		q.noteConditionTimes(release.Status.Conditions)
	}
	for _, usage := range q.Usage {
		q.now = latest(q.now, usage.Time)
	}
	for _, revision := range q.Revisions {
		q.now = latest(q.now, revision.Started, revision.Modified)
	}
}

func (q *inquiry) noteConditionTimes(conditions []metav1.Condition) {
	for _, condition := range conditions {
		q.now = latest(q.now, condition.LastTransitionTime.Time)
	}
}

func (q *inquiry) indexEvents() {
	q.events = map[Ref][]*event{}
	for _, raw := range q.Events {
		about := raw.InvolvedObject
		ref := Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
		e := newEvent(raw)
		q.events[ref] = append(q.events[ref], e)
		q.now = latest(q.now, e.last)
	}
	for ref, events := range q.events {
		slices.SortFunc(events, func(a, b *event) int {
			return cmp.Or(a.first.Compare(b.first), strings.Compare(a.Reason, b.Reason), strings.Compare(a.Name, b.Name),
				b.count-a.count, strings.Compare(a.Message, b.Message), strings.Compare(a.Origin.Source, b.Origin.Source))
		})
		// The same event arrives from both event APIs, and from the journal as well as the snapshot.
		q.events[ref] = slices.CompactFunc(events, func(a, b *event) bool {
			return a.Name == b.Name && a.Reason == b.Reason && a.first.Equal(b.first) &&
				(a.Name != "" || a.Message == b.Message && a.container == b.container)
		})
	}
}

// eventsOf returns an object's events, oldest first, without those of an earlier object of the same name.
// If no event has the object's UID all are kept: static pods and restored objects never match.
func (q *inquiry) eventsOf(ref Ref) []*event {
	events, o := q.events[ref], q.objects[ref]
	if o == nil || o.meta == nil || o.meta.UID == "" ||
		!slices.ContainsFunc(events, func(e *event) bool { return e.InvolvedObject.UID == o.meta.UID }) {
		return events
	}
	return filter(events, func(e *event) bool { return e.InvolvedObject.UID == o.meta.UID || e.InvolvedObject.UID == "" })
}

// complete reports whether every object of a kind in a namespace was read, so that absence means something.
func (q *inquiry) complete(what, namespace string) bool {
	complete := false
	for _, read := range q.Reads {
		if read.What != what || read.Namespace != "" && read.Namespace != namespace {
			continue
		}
		complete = complete || read.Outcome == bundle.OK || read.Outcome == bundle.NotServed
	}
	return complete
}

// collected reports whether a kind was read at all.
func (q *inquiry) collected(what string) bool {
	return slices.ContainsFunc(q.Reads, func(read bundle.Read) bool { return read.What == what && read.Outcome == bundle.OK })
}
