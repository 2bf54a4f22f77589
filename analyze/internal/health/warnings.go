package health

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// recurringFailures returns a doubt for each object whose controller keeps failing, although no status shows it. A CronJob
// that may not create its Jobs is an example, and so is a custom resource that never got a status.
func recurringFailures(ix *cluster.Index) (doubts []Doubt) {
	for _, o := range ix.Objects() {
		if !o.Living() || !hasSilentStatus(o) {
			continue
		}
		if e := ix.LastFailure(o); e != nil && goesOn(ix, e) {
			citation := ix.CiteEventAs(e, e.Message)
			doubts = append(doubts, doubt(o.Key, NotReady, "nothing is known to have failed, but "+o.Title()+" keeps getting an error",
				"Its controller keeps reporting: "+citation.Text, "fix that error, or give the test's status", citation))
		}
	}
	return doubts
}

// hasSilentStatus reports whether an object's status would look the same if its controller were failing. Any other
// status outranks the events, which may be older.
func hasSilentStatus(o *cluster.Object) bool {
	return o.Is(kinds.CronJob) || o.IsCustom() && !saysHowItIs(o)
}

// goesOn reports whether a failure has repeated for a while and until the capture, with no success after it.
func goesOn(ix *cluster.Index, failure *cluster.Event) bool {
	hasLasted := failure.Last.Sub(failure.First) > when.Grace
	isRecent := ix.Now().Sub(failure.Last) < cluster.LongestRetry
	isLaterSuccess := func(e *cluster.Event) bool {
		return e.Type == corev1.EventTypeNormal && e.Last.After(failure.Last.Add(when.SameMoment))
	}
	return hasLasted && isRecent && !slices.ContainsFunc(ix.Events(*failure.About), isLaterSuccess)
}
