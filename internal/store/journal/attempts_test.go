package journal

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/store"
)

// application records a status, and raises the generation as the API server would.
func (k *take) application(status string) time.Time {
	k.put("applications", "web", fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application,
metadata: {namespace: shop, name: web, generation: %d}, status: {%s}}`, k.now.Unix(), status))
	return k.now
}

func seenTimes(states []*bundle.Resource) (times []time.Time) {
	for _, state := range states {
		times = append(times, state.Origin.Seen)
	}
	return times
}

func TestEachFailedAttemptSurvivesTheRetry(t *testing.T) {
	const hookFailed = `syncResult: {resources: [{kind: Job, name: migrate, hookPhase: Failed}]}`
	k := newTake(t, t.TempDir(), store.Journal{})
	k.inSync("applications")
	passing := k.application(`conditions: [{type: ComparisonError, message: no repo server}]`)
	k.application(`conditions: [{type: ComparisonError, message: no repo server}], health: {status: Missing}`)
	k.application(`conditions: [{type: OrphanedResourceWarning}], operationState: {phase: Running}`)
	failing := k.application(`operationState: {phase: Running, ` + hookFailed + `}`)
	backOff := k.application(`operationState: {phase: Running, finishedAt: first, retryCount: 1, message: retrying, ` + hookFailed + `}`)
	k.application(`operationState: {phase: Running, finishedAt: first, retryCount: 1, message: retrying, ` + hookFailed + `}, health: {status: Missing}`)
	k.application(`operationState: {phase: Running, retryCount: 1}`)
	spent := k.application(`operationState: {phase: Failed, finishedAt: second, retryCount: 1}`)
	k.application(`operationState: {phase: Failed, finishedAt: second, retryCount: 1}, conditions: [{type: SyncError}]`)
	k.application(`operationState: {phase: Succeeded, finishedAt: third}, conditions: [{type: SyncError}]`)
	k.end()

	var e bundle.Evidence
	combine.Merge(&e, k.evidence())
	if got, want := seenTimes(e.EarlierStates), []time.Time{passing, failing, backOff, spent}; !slices.EqualFunc(got, want, time.Time.Equal) {
		t.Fatalf("got the states of %v, want %v", got, want)
	}
	if message, _, _ := unstructured.NestedString(e.EarlierStates[2].Fields, "status", "operationState", "message"); message != "retrying" {
		t.Errorf("the state in back-off is %v", e.EarlierStates[2].Fields)
	}
}

func TestEndlessRetriesKeepTheFirstAndTheLatest(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	var failures []time.Time
	for attempt := range 50 {
		failures = append(failures, k.application(fmt.Sprintf(`operationState: {phase: Running, finishedAt: then, retryCount: %d}`, attempt)))
	}
	k.end()
	got := seenTimes(k.evidence().EarlierStates)
	if len(got) != firstFailures+latestFailures || !got[0].Equal(failures[0]) || !got[len(got)-1].Equal(failures[49]) {
		t.Errorf("got the states of %v", got)
	}
}

func TestComparingAgainIsRecordedOnceAMinute(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	for range 150 {
		k.application(`reconciledAt: "` + k.now.Format(time.RFC3339) + `"`)
	}
	k.application(`reconciledAt: "` + k.now.Format(time.RFC3339) + `", health: {status: Degraded}`)
	if got := strings.Count(k.text(), "reconciledAt"); got != 4 {
		t.Errorf("got %d entries, want the first, two a minute apart, and the change of health:\n%s", got, k.text())
	}
}
