package cluster

import (
	"iter"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// longestLineage bounds a chain of owners, which can loop.
const longestLineage = 8

// Lineage yields the object and its owners, nearest first.
func (o *Object) Lineage() iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		link := o
		for range longestLineage {
			if link == nil || !yield(link) {
				return
			}
			link = link.Owner
		}
	}
}

// Ancestor returns the object or its nearest owner of a kind, or nil.
func (o *Object) Ancestor(kind *kinds.Kind) *Object {
	for link := range o.Lineage() {
		if link.Is(kind) {
			return link
		}
	}
	return nil
}

// Top returns the outermost workload that owns an object, such as a pod's Deployment. It returns the object itself if
// there is none.
func (o *Object) Top() *Object {
	top := o
	for link := range o.Owner.Lineage() {
		if link.MakesPods() {
			top = link
		}
	}
	return top
}

// Scheduled reports whether a CronJob created the object. For a Job from a kubectl table, this is guessed from its
// name.
func (o *Object) Scheduled() bool {
	if o.Ancestor(kinds.CronJob) != nil {
		return true
	}
	job := o.Ancestor(kinds.Job)
	return job != nil && job.Origin.Partial && len(kube.OwnersByName(kinds.Job, job.Name)) > 0
}

// linkOwners ties objects to their owners: by ownerReferences, and for deleted ones by the events that created them.
func (ix *Index) linkOwners() {
	for _, o := range ix.Objects() {
		if o.Meta != nil {
			ix.linkByReference(o)
		}
	}
	for _, key := range SortedKeys(ix.events) {
		if key.MakesPods() || key.Is(kinds.Claim) {
			ix.linkCreated(ix.obtain(key))
		}
	}
}

// linkByReference sets an object's owner from its ownerReferences. It prefers the controller, and ignores the Node that
// owns a static pod.
func (ix *Index) linkByReference(o *Object) {
	for _, owner := range o.Meta.OwnerReferences {
		isController := owner.Controller != nil && *owner.Controller
		key := ix.ResolveIn(kinds.GroupOf(owner.APIVersion), bundle.Ref{Kind: owner.Kind, Namespace: o.Namespace, Name: owner.Name})
		// A node owns its static pods, but is not their workload.
		if !key.Is(kinds.Node) && (o.Owner == nil || isController) {
			o.Owner = ix.obtain(key)
		}
	}
	if subject := ix.Resolve(o.Origin.Subject); o.Owner == nil && subject.MakesPods() {
		o.Owner = ix.obtain(subject)
	}
}

func (ix *Index) linkCreated(creator *Object) {
	for _, e := range ix.events[creator.Key] {
		made, ok := message.Created(e.Message)
		if !ok {
			continue
		}
		child := ix.obtain(ix.Resolve(bundle.Ref{Kind: made.Kind, Namespace: creator.Namespace, Name: made.Name}))
		if child.Owner == nil && child != creator {
			child.Owner = creator
		}
	}
}

// linkByName finds the owner of an object that has no ownerReferences in the evidence. It goes by the generated name:
// the pod web-5d9c7b6f4-x2k8p belongs to the Deployment web.
func (ix *Index) linkByName(o *Object) {
	if o.Owner != nil || o.Whole() {
		return
	}
	for _, owner := range kube.OwnersByName(o.Row(), o.Name) {
		if known := ix.objects[KeyOf(owner.Kind, o.Namespace, owner.Name)]; known != nil {
			o.Owner = known
			return
		}
	}
}
