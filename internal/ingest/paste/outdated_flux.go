package paste

import (
	"cmp"
	"maps"
	"slices"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// fluxRecord is a Flux object of any kind.
type fluxRecord struct {
	metav1.Object
	ref        bundle.Ref
	conditions *[]metav1.Condition
}

func (f *findings) fluxRecords() (all []fluxRecord) {
	for _, release := range f.releases.all {
		all = append(all, fluxRecord{release, refOf(release), &release.Status.Conditions})
	}
	for _, resource := range f.resources.all {
		all = append(all, fluxRecord{resource, refOf(resource), &resource.Status.Conditions})
	}
	return all
}

func (r fluxRecord) isReady() bool { return apimeta.IsStatusConditionTrue(*r.conditions, "Ready") }

// awaits returns the dependency or the source that its Ready condition blames.
func (r fluxRecord) awaits() (bundle.Ref, bool) {
	if ready := apimeta.FindStatusCondition(*r.conditions, "Ready"); ready != nil {
		return blamedIn(ready.Message, r.ref)
	}
	return bundle.Ref{}, false
}

func blamedIn(text string, speaker bundle.Ref) (bundle.Ref, bool) {
	if dependency, _, ok := message.Dependency(text); ok {
		return bundle.Ref{Kind: speaker.Kind, Namespace: cmp.Or(dependency.Namespace, speaker.Namespace), Name: dependency.Name}, true
	}
	source, ok := message.Source(text)
	return bundle.Ref(source), ok
}

func (h *hindsight) reviseFluxObjects() {
	all := h.fluxRecords()
	moved := h.inferFromChains(all)
	for _, record := range all {
		w, waited := h.after(record.Object, h.results, record.ref)
		if success, ok := h.after(record.Object, moved, record.ref); ok && !record.isReady() && !w.met {
			*record.conditions = nil
			h.outdate(record.ref.Kind, success)
		}
		switch {
		case waited && w.met && !record.isReady():
			*record.conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, Message: "a later wait for it succeeded"}}
		case waited && !w.met && record.isReady():
			*record.conditions = nil
			h.outdate(record.ref.Kind, w)
		}
	}
	h.successes = moved
}

// inferFromChains returns the successes, and with them the objects that must have moved on since their rows:
// what a successful object was waiting for, and whatever was queued behind either.
func (h *hindsight) inferFromChains(all []fluxRecord) map[bundle.Ref]waitResult {
	moved := maps.Clone(h.successes)
	dependents, byRef := map[bundle.Ref][]fluxRecord{}, map[bundle.Ref]fluxRecord{}
	for _, record := range all {
		byRef[record.ref] = record
		if awaited, ok := record.awaits(); ok {
			dependents[awaited] = append(dependents[awaited], record)
			dependents[anyNamespace(awaited)] = append(dependents[anyNamespace(awaited)], record)
		}
	}
	// The latest success goes first, so that no chain is walked twice.
	slices.SortStableFunc(all, func(a, b fluxRecord) int {
		first, _ := h.after(a.Object, h.successes, a.ref)
		second, _ := h.after(b.Object, h.successes, b.ref)
		return second.line - first.line
	})
	for _, record := range all {
		w, met := h.after(record.Object, h.successes, record.ref)
		for awaited, ok := record.awaits(); met && ok && moved[awaited].line < w.line; {
			moved[awaited], ok = w, false
			if next := cmp.Or(byRef[awaited], byRef[anyNamespace(awaited)]); next.Object != nil {
				moved[next.ref] = w
				awaited, ok = next.awaits()
			}
		}
	}
	queued := map[metav1.Object]bool{}
	for queue := latestFirst(moved); len(queue) > 0; queue = queue[1:] {
		for _, dependent := range dependents[queue[0]] {
			awaited, _ := dependent.awaits()
			if w, ok := h.after(dependent.Object, moved, awaited); ok && !queued[dependent.Object] {
				queued[dependent.Object], queue = true, append(queue, dependent.ref)
				if moved[dependent.ref].line < w.line {
					moved[dependent.ref] = w
				}
			}
		}
	}
	return moved
}

func latestFirst(results map[bundle.Ref]waitResult) []bundle.Ref {
	return slices.SortedFunc(maps.Keys(results), func(a, b bundle.Ref) int { return results[b].line - results[a].line })
}
