// Package health decides whether a run with no root cause may be called healthy. Two rules must hold: the important
// reads succeeded, and everything that was read is known to be ready. Each violation is a doubt.
package health

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// The codes of doubts. docs/concepts.md lists them.
const (
	NothingToJudge = "nothing-to-judge"
	ReadIncomplete = "read-incomplete"
	NotCollected   = "not-collected"
	UnreadText     = "unread-text"

	StatusUnknown = "status-unknown"
	NotReady      = "not-ready"
	Restarting    = "restarting"
	OldFailure    = "old-failure"
	WaitTimedOut  = "wait-timed-out"
	TestFailed    = "test-failed"
)

// Doubt is one reason why a run is not known to be healthy. Its text ends with what would settle it.
type Doubt struct {
	cause.Note
	// Headline serves as the verdict's summary.
	Headline string
}

// Doubts returns every doubt, the most important first.
func Doubts(r *trace.Result) []Doubt {
	tellingErrors, otherErrors := errorDoubts(r)
	doubts := slices.Concat(connectionDoubts(r.Index), tellingErrors, waitDoubts(r), nothingToJudgeDoubts(r), unitDoubts(r), readDoubts(r))
	// If the test passed, unready objects outside releases and unrecognised text raise no doubt.
	if !r.Index.TestPassed() {
		doubts = slices.Concat(doubts, objectDoubts(r), weakTextDoubts(r.Index, tellingErrors, otherErrors))
	}
	if r.Index.TestFailed() {
		doubts = withFailedTest(r, doubts)
	}
	return append(doubts, settingsDoubts(r.Index)...)
}

// AllReady is the summary of a healthy run.
func AllReady(r *trace.Result) string {
	members, noun := r.Members()
	members = list.Where(members, func(n *trace.Node) bool { return !n.IsOver() && !n.Fails() })
	switch len(members) {
	case 0:
		return "nothing is failing now"
	case 1:
		return "the only " + noun + " is ready"
	}
	return fmt.Sprintf("all %d %ss are ready", len(members), noun)
}

// doubt builds a Doubt from a headline, a sentence on what the evidence shows, and a clause on how to resolve the
// doubt.
func doubt(about cluster.Key, code, headline, shows, settle string, evidence ...cluster.Citation) Doubt {
	text := strings.TrimSuffix(shows, ".") + ". To settle it, " + settle + "."
	return Doubt{cause.Note{Key: about, Code: code, Text: text, Evidence: evidence}, headline}
}

// nothingToJudgeDoubts returns a doubt if the evidence has no release or workload, since an empty cluster must not
// count as healthy.
func nothingToJudgeDoubts(r *trace.Result) []Doubt {
	if members, _ := r.Members(); len(members) > 0 || passedInItsOwnCluster(r.Index) {
		return nil
	}
	headline, settle := "no release or pod could be read", "run `inquest collect` on the cluster"
	hasFailed := func(read bundle.Read) bool { return read.Outcome != bundle.OK && !read.Excerpt && !read.Opaque }
	if r.Index.Collected(kinds.Pod.Plural) {
		headline, settle = "there is no release or workload to judge", "check that this is the right cluster and namespace"
	} else if slices.ContainsFunc(r.Index.Evidence().Reads, hasFailed) {
		settle = "check that the kubeconfig names the test's cluster, and that its account may list pods"
	}
	return []Doubt{doubt(cluster.Key{}, NothingToJudge, headline, "The evidence has no release or workload", settle)}
}

// passedInItsOwnCluster reports whether a test passed in a cluster that was created during the run. Such a cluster
// must be the right one, even if it runs no workloads, as with envtest.
func passedInItsOwnCluster(ix *cluster.Index) bool {
	system, began := ix.Living(cluster.KeyOf(kinds.Namespace, "", metav1.NamespaceSystem)), ix.Evidence().Began
	isBorn := system != nil && !began.IsZero() && system.Meta.CreationTimestamp.After(began)
	return isBorn && ix.TestPassed() && ix.Collected(kinds.Pod.Plural)
}

// waitDoubts returns a doubt for each wait in a job's log that timed out and that nothing else explains.
func waitDoubts(r *trace.Result) []Doubt {
	ix := r.Index
	waiters := ix.Evidence().Waiters
	timedOut := list.Where(waiters, func(w bundle.Waiter) bool { return w.TimedOut })
	const settle = "print its target's status after the wait, or run the test under `inquest run`"
	if len(timedOut) == 0 {
		// Single lines that report a timeout are used only when no waiter timed out, since a waiter also says whether
		// it ended the job.
		var doubts []Doubt
		for _, w := range ix.UnansweredWaits() {
			target := ix.Resolve(w.Target)
			doubts = append(doubts, doubt(target, WaitTimedOut, "a wait timed out, and nothing after it shows what it waited for", "A wait timed out", settle))
		}
		return doubts
	}
	headline := "a wait timed out, but nothing that the evidence shows is failing"
	switch members, _ := r.Members(); {
	case len(members) > 0 && ix.Evidence().TestStatus != nil:
		return nil
	case len(members) > 0:
		timedOut = list.Where(timedOut, func(w bundle.Waiter) bool { return w.OwnsExit == nil || *w.OwnsExit })
	case slices.ContainsFunc(timedOut, func(w bundle.Waiter) bool { return w.Blamed > 1 }):
		headline = "a wait timed out, but the names it lists are not the unready ones, and the log shows no release's status"
	default:
		headline = "a wait timed out, but the log shows the status of no release or pod"
	}
	var doubts []Doubt
	for _, w := range timedOut {
		target := ix.Resolve(w.Target)
		doubts = append(doubts, doubt(target, WaitTimedOut, headline, "A wait timed out", settle, ix.Cite(w.Origin, target, w.Origin.Seen, w.Command)))
	}
	return doubts
}
