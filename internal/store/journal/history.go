package journal

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/codec"
)

// history is the life of one object. Another object of the same name has its own.
type history struct {
	objectID
	// states holds the add and then the patches.
	states  []*entry
	deleted *entry
}

// kind is nil for a kind that is not in the table.
func (h *history) kind() *kinds.Kind { return kinds.OfRead(h.what) }

// isReconciled reports whether the object is a release that a controller installs, unlike one of Helm alone.
func (h *history) isReconciled() bool { return h.kind().Is(kinds.Release) && !h.kind().Virtual }

// outlivesDeletion reports whether the object is still evidence when it is gone.
func (h *history) outlivesDeletion() bool {
	kind := h.kind()
	return kind.Is(kinds.Workload) || kind == kinds.Event || h.what == readname.HelmStorage
}

// statesBefore returns the object's states before cut. If untilDeletion is set, it stops where the object's deletion began.
// Later states hide the failure: the kubelet kills containers, and Helm overwrites the error with "Deletion in
// progress".
func (h *history) statesBefore(cut *entry, untilDeletion bool) []*entry {
	for i, state := range h.states {
		beginsDeletion := state.Leaving && i > 0
		if state.line >= cut.line || untilDeletion && beginsDeletion {
			return h.states[:i]
		}
	}
	return h.states
}

// goneAt returns when the object was deleted, or zero if it had not been deleted before cut.
func (h *history) goneAt(cut *entry) time.Time {
	if h.deleted == nil || h.deleted.line >= cut.line {
		return time.Time{}
	}
	return h.deleted.Time
}

// fold applies an object's patches in order.
func fold(states []*entry) []byte {
	if len(states) == 1 {
		return states[0].Object
	}
	object := map[string]any{}
	for _, state := range states {
		var patch map[string]any
		if utiljson.Unmarshal(state.Object, &patch) == nil {
			applyPatch(object, patch)
		}
	}
	return codec.EncodeLine(object)
}

// conditionsIn returns the conditions that a state sets, and false if it leaves them as they were.
// A merge patch replaces a list as a whole.
func conditionsIn(state *entry) ([]metav1.Condition, bool) {
	var object struct {
		Status struct{ Conditions json.RawMessage }
	}
	var conditions []metav1.Condition
	ok := json.Unmarshal(state.Object, &object) == nil && json.Unmarshal(object.Status.Conditions, &conditions) == nil
	return conditions, ok
}

// conditionChanges returns each condition of the object as it was whenever it changed, up to cut.
func (h *history) conditionChanges(cut *entry, source string) (changes []bundle.ConditionChange) {
	ref := bundle.Ref{Kind: h.kind().Name, Namespace: h.namespace, Name: h.name}
	var before []metav1.Condition
	for _, state := range h.statesBefore(cut, false) {
		conditions, set := conditionsIn(state)
		if !set {
			continue
		}
		for _, c := range conditions {
			if !slices.ContainsFunc(before, func(old metav1.Condition) bool { return isSameCondition(old, c) }) {
				changes = append(changes, bundle.ConditionChange{Object: ref, Condition: c, Origin: bundle.Origin{Source: source, Seen: state.Time}})
			}
		}
		before = conditions
	}
	return changes
}

// isSameCondition compares everything but observedGeneration.
func isSameCondition(a, b metav1.Condition) bool {
	isSameState := a.Type == b.Type && a.Status == b.Status && a.LastTransitionTime.Equal(&b.LastTransitionTime)
	return isSameState && a.Reason == b.Reason && a.Message == b.Message
}

// identity distinguishes the object from others of the same name. It is equal for the same object in a snapshot.
func (h *history) identity() identity {
	if h.what == readname.HelmStorage {
		var revision bundle.Revision
		_ = json.Unmarshal(fold(h.states), &revision)
		return revisionIdentity(&revision)
	}
	var object struct {
		metav1.TypeMeta
		Metadata struct{ UID types.UID }
	}
	_ = json.Unmarshal(h.states[0].Object, &object)
	resource := bundle.Resource{TypeMeta: object.TypeMeta, ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: h.name, UID: object.Metadata.UID}}
	return identityOf(resource.Object())
}

// keep adds the object's text to e.Stored, as it was at cut or when it was deleted.
func (h *history) keep(e *bundle.Evidence, cut *entry, like stored.Object) {
	if h.what != readname.HelmStorage {
		codec.KeepItems(e, [][]byte{fold(h.statesBefore(cut, false))}, like)
	}
}

// addTo adds the object to e, as it was after the given states.
func (h *history) addTo(e *bundle.Evidence, states []*entry, origin bundle.Origin) error {
	if h.what != readname.HelmStorage {
		origin.AllowListed = true
		return codec.AddObjects(e, fold(states), "", origin)
	}
	revision := &bundle.Revision{Origin: origin}
	if err := json.Unmarshal(fold(states), revision); err != nil {
		return err
	}
	// With --atomic, Helm uninstalls a failed install without ever storing the failure, or its error.
	if later := h.states[len(states):]; revision.Status == "pending-install" && len(later) > 0 && later[0].Leaving {
		revision.Status, revision.Description, revision.Modified = "failed", "", later[0].Time
	}
	e.Revisions = append(e.Revisions, revision)
	return nil
}
