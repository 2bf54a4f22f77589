// Package cluster is a read-only index of the evidence: objects, owners, pods, events and what was read.
// It knows no deployer.
package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/secret/redact"
)

// Index answers questions about one run. None of its methods changes it.
type Index struct {
	evidence *bundle.Evidence
	now      time.Time
	clocks   offsets
	redactor *redact.Redactor

	tests          []*bundle.Test
	reportsFailure bool

	objects map[Key]*Object
	// sorted holds the objects in key order. New ones wait in unsorted until Objects is next called.
	sorted, unsorted []*Object
	byKind           map[schema.GroupKind][]*Object
	// ofOtherKinds resolves a reference without an API group to objects whose kind is not in package kinds.
	ofOtherKinds map[bundle.Ref][]Key
	pods         []*Pod
	events       map[Key][]*Event
	logs         map[Key][]*bundle.Log
	// serves maps each Service whose endpoints were captured to whether any of them is ready.
	serves     map[Key]bool
	workloads  map[string]namespaceWorkloads
	clusterIPs map[string]Key
	// servicesOf counts the Services that select a pod or a workload.
	servicesOf map[*Object]int
	links      links
	isServing  bool
	successes  map[series]time.Time
	reads      map[string][]bundle.Read
	waits      waits
	errors     func(*bundle.Log) []*Error
	telling    func(*bundle.Log) []message.Line
	programs   programs
}

// Draft is an index that is still being built. Finish adds the objects that deployers refer to, and completes it.
type Draft struct{ *Index }

// New indexes the evidence, which it does not change.
func New(evidence *bundle.Evidence) Draft {
	evidence, clocks := onOneClock(evidence)
	ix := &Index{
		evidence: evidence, clocks: clocks, objects: make(map[Key]*Object, len(evidence.Pods)+len(evidence.Workloads)), ofOtherKinds: map[bundle.Ref][]Key{},
		events: map[Key][]*Event{}, logs: map[Key][]*bundle.Log{}, serves: map[Key]bool{}, reads: map[string][]bundle.Read{},
	}
	for _, read := range evidence.Reads {
		ix.reads[read.What] = append(ix.reads[read.What], read)
	}
	ix.indexTests()
	ix.indexWaits()
	ix.indexObjects()
	// Trouble caches its result, so it is computed here for all objects in parallel.
	parallel.Map(ix.Objects(), func(o *Object) bool { _, found := o.Trouble(); return found })
	ix.indexEndpoints()
	ix.indexEvents()
	ix.indexPods()
	ix.linkOwners()
	ix.now = when.FirstKnown(evidence.Time, ix.lastTime())
	ix.learnSecrets()
	ix.errors, ix.telling = remembered(ix.readErrors), remembered(ix.readTellingLines)
	return Draft{ix}
}

// Finish adds the objects that were named but not captured, and ties pods to them by their generated names.
func (d Draft) Finish(named []Key) *Index {
	for _, key := range named {
		d.obtain(key)
	}
	for _, o := range d.Objects() {
		d.linkByName(o)
	}
	d.linkSuccessors()
	d.indexWorkloads()
	d.indexLinks()
	d.indexSuccesses()
	d.indexPrograms()
	d.isServing = slices.ContainsFunc(d.pods, func(p *Pod) bool { return p.Living() && p.Ready() })
	return d.Index
}

func (ix *Index) obtain(key Key) *Object {
	o := ix.objects[key]
	if o == nil {
		o = &Object{Key: key}
		ix.objects[key], ix.unsorted = o, append(ix.unsorted, o)
	}
	return o
}

// indexObjects gives each key one object. If the evidence has several records of it, the freshest wins.
func (ix *Index) indexObjects() {
	for record := range ix.evidence.All() {
		key := Key{record.Group, record.Ref()}
		if key.Is(kinds.Event) || ix.wasReplaced(key, record) {
			continue
		}
		o := ix.obtain(key)
		if o.Meta == nil && key.Row() == nil {
			ix.ofOtherKinds[key.Ref] = append(ix.ofOtherKinds[key.Ref], key)
		}
		if o.Meta == nil || fresher(*record.Origin, o.Origin) {
			o.Meta, o.Origin, o.Value = record.ObjectMeta, *record.Origin, record.Value
			o.ReadyByWait, o.health = ix.becameReady(o), ix.healthRuleFor(o)
			o.notCollected = ix.testsNotCollected(o)
		}
	}
	ix.byKind = map[schema.GroupKind][]*Object{}
	for _, o := range ix.Objects() {
		if kind := (schema.GroupKind{Group: o.Group, Kind: o.Kind}); o.Living() {
			ix.byKind[kind] = append(ix.byKind[kind], o)
		}
	}
}

// fresher reports whether a is a better record of an object than b. It prefers an existing object to a deleted one,
// then a full record to a partial one, then the later one.
func fresher(a, b bundle.Origin) bool {
	return cmp.Or(order.FalseFirst(b.Gone(), a.Gone()), order.FalseFirst(b.Partial, a.Partial),
		a.Seen.Compare(b.Seen), strings.Compare(b.Source, a.Source), a.Line-b.Line) > 0
}

// lastTime returns the last time that the evidence mentions.
func (ix *Index) lastTime() (last time.Time) {
	for _, o := range ix.objects {
		if o.Meta == nil {
			continue
		}
		last = when.Latest(last, o.Origin.Seen, o.Meta.CreationTimestamp.Time)
		if o.Node() != nil {
			last = when.Latest(last, o.NodeReady().LastHeartbeatTime.Time)
		}
		if o.MakesPods() {
			continue
		}
		for _, condition := range o.Conditions() {
			last = when.Latest(last, condition.LastTransitionTime.Time)
		}
	}
	for _, events := range ix.events {
		last = when.Latest(last, Newest(events).Last)
	}
	for _, p := range ix.pods {
		for _, c := range p.Containers {
			last = when.Latest(last, c.RunningSince())
		}
	}
	for _, usage := range ix.evidence.Usage {
		last = when.Latest(last, usage.Time)
	}
	for _, revision := range ix.evidence.Revisions {
		last = when.Latest(last, revision.Started, revision.Modified)
	}
	return last
}

// Evidence returns what was indexed.
func (ix *Index) Evidence() *bundle.Evidence { return ix.evidence }

// Now is when the evidence was captured, or else the last time that it mentions.
func (ix *Index) Now() time.Time { return ix.now }

// LatestKnown returns the time against which to measure the age of since. That is Now, unless the input is undated
// text: then the start of its newest Helm revision is used.
func (ix *Index) LatestKnown(since time.Time) time.Time {
	latest := ix.now
	if since.After(bundle.Undated) && !latest.After(bundle.Undated) {
		for _, revision := range ix.evidence.Revisions {
			latest = when.Latest(latest, revision.Started)
		}
	}
	return latest
}

// Dated reports whether the evidence says when it was captured. If not, an age is only a lower bound.
func (ix *Index) Dated() bool { return !ix.evidence.Time.IsZero() }

// Object returns an object that was captured or named, or nil.
func (ix *Index) Object(key Key) *Object { return ix.objects[key] }

// Living returns an object that was captured and still exists, or nil.
func (ix *Index) Living(key Key) *Object {
	if o := ix.objects[key]; o.Living() {
		return o
	}
	return nil
}

// Objects returns all that were captured or named, in order.
func (ix *Index) Objects() []*Object {
	if len(ix.unsorted) > 0 {
		ix.sorted, ix.unsorted = slices.Concat(ix.sorted, ix.unsorted), nil
		slices.SortFunc(ix.sorted, compareObjects)
	}
	return ix.sorted
}

func compareObjects(a, b *Object) int { return a.Compare(b.Key) }

// OfKind returns the living objects of a kind, in order.
func (ix *Index) OfKind(kind *kinds.Kind) []*Object {
	return slices.Clip(ix.byKind[schema.GroupKind{Group: kind.Group, Kind: kind.Name}])
}

// Pods returns the pods, living or deleted, in order.
func (ix *Index) Pods() []*Pod { return ix.pods }

// Nodes returns the nodes, in order.
func (ix *Index) Nodes() []*Object { return ix.OfKind(kinds.Node) }

// Node returns the node of a name, or nil.
func (ix *Index) Node(name string) *Object { return ix.Living(KeyOf(kinds.Node, "", name)) }

// Resolve finds the object for a reference that has no API group. If several groups have such an object, it picks
// none.
func (ix *Index) Resolve(ref bundle.Ref) Key { return ix.ResolveIn("", ref) }

// ResolveIn is Resolve for a reference that may show its group. It drops the namespace of a cluster-scoped object.
func (ix *Index) ResolveIn(group string, ref bundle.Ref) Key {
	if kind := kinds.InGroup(group, ref.Kind); kind != nil {
		if kind.ClusterScoped {
			ref.Namespace = ""
		}
		return Key{kind.Group, ref}
	}
	for _, candidate := range []bundle.Ref{ref, {Kind: ref.Kind, Name: ref.Name}} {
		namesakes := list.Where(ix.ofOtherKinds[candidate], func(key Key) bool { return group == "" || key.Group == group })
		if len(namesakes) == 1 {
			return namesakes[0]
		}
	}
	return Key{group, ref}
}

// Complete reports whether every object of a kind in a namespace was read, so that absence means something.
func (ix *Index) Complete(what, namespace string) bool {
	return slices.ContainsFunc(ix.reads[what], func(read bundle.Read) bool {
		covers := read.Namespace == "" || read.Namespace == namespace
		return covers && (read.Outcome == bundle.OK || read.Outcome == bundle.NotServed)
	})
}

// Lists reports whether an object would have been captured if it existed.
func (ix *Index) Lists(key Key) bool { return ix.Complete(key.Read(), key.Namespace) }

// Collected reports whether a kind was read at all.
func (ix *Index) Collected(what string) bool {
	return slices.ContainsFunc(ix.reads[what], func(read bundle.Read) bool { return read.Outcome == bundle.OK })
}

// Tried reports whether anyone tried to read a kind.
func (ix *Index) Tried(what string) bool { return len(ix.reads[what]) > 0 }

// FellShort reports whether a read failed, and no other read covered the same objects.
func (ix *Index) FellShort(read bundle.Read) bool {
	return read.Outcome != bundle.OK && read.Outcome != bundle.NotServed && !ix.Complete(read.What, read.Namespace)
}

// ShowsPods reports whether the evidence has any pod, or says that there is none.
func (ix *Index) ShowsPods() bool { return len(ix.evidence.Pods) > 0 || ix.Collected(kinds.Pod.Plural) }

// IsServing reports whether any pod is Ready.
func (ix *Index) IsServing() bool { return ix.isServing }
