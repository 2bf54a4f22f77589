package journal

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/store/codec"
)

// Of an Application that is retried without end, the first failures and the latest are kept.
const (
	firstFailures  = 16
	latestFailures = 4
)

// syncState is the part of an Argo CD Application that tells of a failure.
type syncState struct {
	Conditions     []struct{ Type, Message string }
	OperationState struct {
		Phase, StartedAt, FinishedAt string
		RetryCount                   int
		SyncResult                   struct {
			Resources []struct{ Kind, Namespace, Name, Status, HookPhase string }
		}
	}
}

// failedAttempt tells the failure of a sync from that of any other attempt. It is empty if there is none.
func (s syncState) failedAttempt() string {
	op := s.OperationState
	// While it waits to retry, a sync is both finished and running.
	failed := op.FinishedAt != "" && op.Phase != "Succeeded"
	for _, result := range op.SyncResult.Resources {
		failed = failed || result.Status == "SyncFailed" || result.HookPhase == "Failed" || result.HookPhase == "Error"
	}
	if !failed {
		return ""
	}
	return fmt.Sprintln(op.StartedAt, op.FinishedAt, op.RetryCount)
}

func (s syncState) errors() (found []string) {
	for _, c := range s.Conditions {
		if strings.HasSuffix(c.Type, "Error") {
			found = append(found, c.Type+": "+c.Message)
		}
	}
	return found
}

// syncStates returns an Application's state after each of its entries.
func syncStates(entries []*entry) []syncState {
	states, status := make([]syncState, len(entries)), map[string]any{}
	for i, e := range entries {
		var patch map[string]any
		_ = utiljson.Unmarshal(e.Object, &patch) // the line was decoded when it was read
		applyPatch(status, syncFieldsOf(patch))
		_ = json.Unmarshal(codec.EncodeLine(status), &states[i]) // a field of another type tells of no failure
	}
	return states
}

func syncFieldsOf(object map[string]any) map[string]any {
	status, _ := object["status"].(map[string]any)
	maps.DeleteFunc(status, func(key string, _ any) bool { return key != "conditions" && key != "operationState" })
	return status
}

// newFailures returns the places among an Application's entries at which an attempt had just failed, or an
// error had just appeared that the last entry no longer shows.
func newFailures(entries []*entry) (places []int) {
	states := syncStates(entries)
	known := map[string]bool{"": true}
	for _, standing := range states[len(states)-1].errors() {
		known[standing] = true
	}
	for i, state := range states {
		before := len(known)
		for _, failure := range append(state.errors(), state.failedAttempt()) {
			known[failure] = true
		}
		if len(known) > before {
			places = append(places, i)
		}
	}
	return places
}

// earlierStates returns an Application as it was at each failure before a place. Other kinds have none.
func (h *history) earlierStates(cut *entry, source string) []*bundle.Resource {
	if h.kind() != kinds.Application {
		return nil
	}
	entries := h.statesBefore(cut, false)
	places := newFailures(entries)
	if len(places) > firstFailures+latestFailures {
		places = slices.Delete(places, firstFailures, len(places)-latestFailures)
	}
	var found bundle.Evidence
	for _, i := range places {
		_ = h.addTo(&found, entries[:i+1], bundle.Origin{Source: source, Seen: entries[i].Time}) // damage is told of with the last state
	}
	return found.Resources
}

// pulsePeriod is how often an Application is recorded while it is only being compared with its source again.
const pulsePeriod = time.Minute

// isPulse reports whether a patch says no more than that an Application was compared again, soon after the last
// time. It has no status subresource, so every write of its status also raises its generation.
func isPulse(what string, before, patch map[string]any) bool {
	if what != kinds.Application.Plural {
		return false
	}
	type pulse struct {
		Metadata struct{ Generation int64 }
		Status   struct{ ReconciledAt time.Time }
	}
	var last, next pulse
	strict := json.NewDecoder(strings.NewReader(string(codec.EncodeLine(patch))))
	strict.DisallowUnknownFields()
	return strict.Decode(&next) == nil && json.Unmarshal(codec.EncodeLine(before), &last) == nil &&
		next.Status.ReconciledAt.Sub(last.Status.ReconciledAt) < pulsePeriod
}
