// Package flux reads HelmReleases and Kustomizations.
package flux

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// record is a Flux object while it is being read, with all the evidence about it.
type record struct {
	*deploy.Unit
	// captured is false for an object that is known only from events, labels or the objects that depend on it.
	captured   bool
	generation int64
	// stale is set when the status describes an older spec.
	stale      bool
	conditions []metav1.Condition
	events     []*cluster.Event
	changes    []bundle.ConditionChange
	// release and revisions are set only for a HelmRelease.
	release   *bundle.HelmRelease
	revisions helm.Revisions
}

// reader holds the records of one kind, since dependsOn can name only objects of the same kind.
type reader struct {
	ix      *cluster.Index
	tool    *deploy.Tool
	records map[cluster.Key]*record
}

func newReader(ix *cluster.Index, tool *deploy.Tool) *reader {
	return &reader{ix: ix, tool: tool, records: map[cluster.Key]*record{}}
}

func (rd *reader) add(key cluster.Key, origin bundle.Origin, state deploy.State) *record {
	r := &record{Unit: &deploy.Unit{Key: key, Tool: rd.tool, Origin: origin, State: state}, events: rd.ix.Events(key)}
	rd.records[key] = r
	return r
}

// addCaptured adds a record for a collected object, with the fields that HelmReleases and Kustomizations share.
func (rd *reader) addCaptured(o *cluster.Object, observedGeneration int64) *record {
	r := rd.add(o.Key, o.Origin, deploy.Working)
	r.captured, r.conditions, r.generation = true, o.Conditions(), o.Meta.Generation
	r.stale = r.generation != 0 && observedGeneration != 0 && r.generation != observedGeneration
	r.Deleting, r.Times.Created = o.Deleting(), o.Meta.CreationTimestamp.Time
	return r
}

// isUncaptured reports whether an object may exist although the evidence does not have it.
func (rd *reader) isUncaptured(key cluster.Key) bool {
	o := rd.ix.Object(key)
	wasDeleted := o != nil && o.Origin.Gone()
	return rd.records[key] == nil && !wasDeleted && !rd.ix.Lists(key)
}

// addFromEvents adds the objects that were not captured, but left events behind.
func (rd *reader) addFromEvents() (added []*record) {
	for _, key := range rd.ix.WithEvents() {
		if !key.Is(rd.tool.Kind) || !rd.isUncaptured(key) {
			continue
		}
		origin := rd.ix.AllEvents(key)[0].Origin
		origin.Partial = true
		r := rd.add(key, origin, deploy.Unreported)
		r.WaitsForObjects, r.conditions = true, conditionsFromEvents(r.events)
		added = append(added, r)
	}
	return added
}

func (rd *reader) sorted() []*record {
	return slices.SortedFunc(maps.Values(rd.records), func(a, b *record) int { return a.Compare(b.Key) })
}

// find returns the record for a key, or nil. It also matches a row of a table that has no namespace column.
func (rd *reader) find(key cluster.Key) *record {
	return cmp.Or(rd.records[key], rd.records[key.InAnyNamespace()])
}

// readStates works out how each object is doing, and what it depends on.
func (rd *reader) readStates() {
	for _, change := range rd.ix.Evidence().ConditionChanges {
		if r := rd.records[rd.ix.Resolve(change.Object)]; r != nil {
			r.changes = append(r.changes, change)
		}
	}
	rd.mergeUnnamedError()
	rd.applyWaitResults()
	for _, r := range rd.records {
		slices.SortStableFunc(r.changes, func(a, b bundle.ConditionChange) int {
			return cmp.Or(a.Origin.Seen.Compare(b.Origin.Seen), strings.Compare(a.Condition.Type, b.Condition.Type))
		})
		r.State = rd.readState(r)
	}
	for _, r := range rd.sorted() {
		rd.linkDependencies(r)
	}
	rd.dropStaleWaits()
}

func (rd *reader) units() (units []*deploy.Unit) {
	for _, r := range rd.sorted() {
		r.describeStatus()
		r.revisions.Describe(rd.ix, r.Unit)
		rd.attempts(r).Describe(rd.ix, r.Unit)
		r.timeline().Describe(r.Unit)
		units = append(units, r.Unit)
	}
	return units
}

// inventory reads ids of the form namespace_name_group_Kind, where only the name can hold "_".
func (rd *reader) inventory(inventory *helmv2.ResourceInventory) (keys []cluster.Key) {
	if inventory == nil {
		return nil
	}
	for _, entry := range inventory.Entries {
		parts := strings.Split(entry.ID, "_")
		if n := len(parts); n >= 4 {
			keys = append(keys, rd.ix.ResolveIn(parts[n-2], bundle.Ref{Kind: parts[n-1], Namespace: parts[0], Name: strings.Join(parts[1:n-2], "_")}))
		}
	}
	return keys
}

// labelled returns the key of the unit that a Flux controller's name and namespace labels on an object point to.
func labelled(o *cluster.Object, kind *kinds.Kind, namespaceLabel, nameLabel string) cluster.Key {
	return cluster.KeyOf(kind, o.Label(namespaceLabel), o.Label(nameLabel))
}
