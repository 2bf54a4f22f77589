package journal

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file thins out the changes that only show that a controller is alive: the renewal of a Lease, and a write that
// changed only a time in managedFields. The latest such change is held back until the object really changes,
// renewalPeriod has passed, contact with the cluster is lost, or the recording ends.

const renewalPeriod = time.Minute

// renewal is an object's latest state, which has not been written yet. since is when the holding back began.
type renewal struct {
	object map[string]any
	since  time.Time
}

func isRenewal(what string, before, patch map[string]any) bool {
	if len(patch) != 1 {
		return false
	}
	if spec, _ := patch["spec"].(map[string]any); what == kinds.Lease.Plural {
		return len(spec) == 1 && spec["renewTime"] != nil
	}
	metadata, _ := patch["metadata"].(map[string]any)
	return len(metadata) == 1 && metadata["managedFields"] != nil && reflect.DeepEqual(managersOf(before), managersOf(patch))
}

// managersOf counts an object's managers by name and subresource.
func managersOf(object map[string]any) map[[2]string]int {
	metadata, _ := object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	managers := map[[2]string]int{}
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		name, _ := fields["manager"].(string)
		subresource, _ := fields["subresource"].(string)
		managers[[2]string{name, subresource}]++
	}
	return managers
}

// holdBack reports whether a renewal can wait.
func (w *Writer) holdBack(at time.Time, id objectID, object map[string]any) bool {
	since := cmp.Or(w.held[id].since, at)
	w.held[id] = renewal{object, since}
	return at.Sub(since) < renewalPeriod
}

// writeRenewals writes all that is held back.
func (w *Writer) writeRenewals(at time.Time) {
	byName := func(a, b objectID) int {
		return cmp.Or(cmp.Compare(a.what, b.what), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	}
	for _, id := range slices.SortedFunc(maps.Keys(w.held), byName) {
		overdue := renewal{w.held[id].object, at.Add(-renewalPeriod)}
		w.held[id] = overdue
		w.Put(at, id.what, id.namespace, id.name, overdue.object)
	}
}
