package journal

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/store/codec"
)

// If a release is retried many times, only its first and its latest failures are kept.
const (
	firstFailures  = 16
	latestFailures = 4
)

// keepsAttempts reports whether each retry overwrites the failure in the release's status, as it does in Argo CD.
func (h *history) keepsAttempts() bool {
	kind := h.kind().Described()
	return kind != nil && len(kind.AttemptFields) > 0
}

// assess applies the deployer's test for failure to a release, or to one patch of it.
func (h *history) assess(object []byte) tools.Health { return h.kind().Described().Assess(object) }

// attemptsAfter replays the entries of a release, and returns its health after each, judged by the AttemptFields of its
// status.
func (h *history) attemptsAfter(entries []*entry) []tools.Health {
	fields := h.kind().Described().AttemptFields
	states, status := make([]tools.Health, len(entries)), map[string]any{}
	for i, e := range entries {
		var patch map[string]any
		_ = utiljson.Unmarshal(e.Object, &patch) // the line was decoded when it was read
		changes, _ := patch["status"].(map[string]any)
		maps.DeleteFunc(changes, func(key string, _ any) bool { return !slices.Contains(fields, key) })
		applyPatch(status, changes)
		states[i] = h.assess(codec.EncodeLine(map[string]any{"status": status}))
	}
	return states
}

// newFailures returns the indexes of the states in which an attempt had just failed, or in which an error
// had just appeared that the last state does not show.
func newFailures(states []tools.Health) (places []int) {
	known := map[string]bool{"": true}
	for _, standing := range states[len(states)-1].Errors {
		known[standing] = true
	}
	for i, state := range states {
		before := len(known)
		for _, failure := range append(state.Errors, state.FailedAttempt) {
			known[failure] = true
		}
		if len(known) > before {
			places = append(places, i)
		}
	}
	return places
}

// earlierStates returns a release as it was at each failure before cut, if its retries overwrite their failures.
func (h *history) earlierStates(cut *entry, source string) []*bundle.Resource {
	if !h.keepsAttempts() {
		return nil
	}
	entries := h.statesBefore(cut, false)
	places := newFailures(h.attemptsAfter(entries))
	if len(places) > firstFailures+latestFailures {
		places = slices.Delete(places, firstFailures, len(places)-latestFailures)
	}
	var found bundle.Evidence
	for _, i := range places {
		_ = h.addTo(&found, entries[:i+1], bundle.Origin{Source: source, Seen: entries[i].Time}) // damage is reported with the last state
	}
	return found.Resources
}

// heartbeatPeriod is how often a release is recorded while only its heartbeat changes.
const heartbeatPeriod = time.Minute

// isHeartbeat reports whether a patch only advances a release's heartbeat, by less than heartbeatPeriod. The heartbeat
// is a status timestamp that the controller keeps refreshing. The generation may change too: in a kind with no status
// subresource, such as Argo CD's Application, every write of the status raises it.
func isHeartbeat(what string, before, patch map[string]any) bool {
	kind := kinds.OfRead(what).Described()
	if kind == nil || kind.Heartbeat == "" {
		return false
	}
	routine := map[string]string{"metadata": "generation", "status": kind.Heartbeat}
	for part, value := range patch {
		if changes, _ := value.(map[string]any); len(changes) != 1 || changes[routine[part]] == nil {
			return false
		}
	}
	beatOf := func(object map[string]any) time.Time {
		text, _, _ := unstructured.NestedString(object, "status", kind.Heartbeat)
		at, _ := time.Parse(time.RFC3339, text) // zero if there is none
		return at
	}
	return beatOf(patch).Sub(beatOf(before)) < heartbeatPeriod
}
