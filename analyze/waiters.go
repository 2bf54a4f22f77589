package analyze

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
)

// Waiter is a command in a job's log that waited for something.
type Waiter struct {
	Command string `json:"command"`
	// Target has no name if the command waited for many objects, and no kind either if the log does not say for what.
	Target  Ref    `json:"target"`
	Cluster string `json:"cluster,omitempty"`
	// OwnsExit is set if this wait's failure ended the job. If the log does not show whether it did, both OwnsExit and
	// Settled are false.
	OwnsExit bool `json:"ownsExit"`
	Settled  bool `json:"settled"`
	TimedOut bool `json:"timedOut"`
	// Blamed counts the objects that it reported as timed out, which need not all have been unready.
	Blamed int `json:"blamed"`
	// Text gives the reason for OwnsExit in a clause.
	Text string `json:"text"`
	// Remark says that the wait was too short to see a failure, or that its target is Ready by now.
	Remark string `json:"remark,omitempty"`
	// Chain is the shortest path from the target to a root, both included, or empty if there is none.
	Chain  []Ref       `json:"chain"`
	Source string      `json:"source"`
	Time   metav1.Time `json:"time"`
}

// waiters lists the waits in a job's log. A wait that failed gets the chain from its target to a root.
func waiters(r *trace.Result) (waiters []Waiter) {
	for _, w := range r.Index.Evidence().Waiters {
		target, n := r.Awaited(w)
		waiter := Waiter{
			Command: r.Index.Quote(w.Command), Target: target.Ref, OwnsExit: trace.OwnsExit(w), Settled: w.OwnsExit != nil,
			TimedOut: w.TimedOut, Blamed: w.Blamed, Text: w.Why, Source: w.Origin.Source, Time: cluster.Stamp(w.Origin.Seen),
		}
		if n != nil && (w.TimedOut || waiter.OwnsExit) {
			path := n.PathToRoot()
			waiter.Chain, waiter.Remark = refs(path), waitRemark(w, n, path)
			if len(path) > 0 && n.Key != target {
				waiter.Chain = slices.Insert(waiter.Chain, 0, target.Ref)
			}
		}
		waiters = append(waiters, waiter)
	}
	return waiters
}

// waitRemark says if a wait may have been too short: its target is Ready by now, or the root's own timeout is longer.
// path leads from the target to its root.
func waitRemark(w bundle.Waiter, target *trace.Node, path []*trace.Node) string {
	if !trace.FoundUnready(w) {
		return ""
	}
	if len(path) == 0 {
		if target.Standing == deploy.Ready && target.Kind == w.Target.Kind && !target.SeenBefore(w) {
			return "its target is Ready by now, so the wait may only have been too short"
		}
		return ""
	}
	if root := path[len(path)-1]; w.Timeout > 0 && w.Timeout < root.Timeout {
		return fmt.Sprintf("it waited %s, less than the %s timeout of %s", words.Span(w.Timeout), words.Span(root.Timeout), root.Name)
	}
	return ""
}
