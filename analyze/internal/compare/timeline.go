package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// Timing holds when one release started, waited and became ready. Times that are not known are zero.
type Timing struct {
	*trace.Node
	deploy.Times
	DependenciesReady time.Time
	// Blocked is how long the release waited before it started. Working is how long it then took to become ready, or
	// how long it has taken so far.
	Blocked, Working time.Duration
	// Pulls are the parts of the working time in which one of its pods was pulling an image.
	Pulls []when.Interval
	// FailedAt holds the times of the failed attempts that have one. FailureCount also counts those that do not.
	FailedAt     []time.Time
	FailureCount int
	// Critical marks the chain of releases that decided how long the install took.
	Critical bool
}

// Timeline returns the timing of each release, in order of their keys.
func Timeline(r *trace.Result) []*Timing {
	var timeline []*Timing
	byNode := map[*trace.Node]*Timing{}
	for _, n := range r.Releases() {
		byNode[n] = &Timing{Node: n, Times: n.Times}
		if n.Standing != n.State {
			byNode[n].Ready = time.Time{} // the release reports Ready, but the analysis found it failing
		}
		timeline = append(timeline, byNode[n])
	}
	heldBy := map[*Timing]*Timing{}
	for _, t := range timeline {
		t.DependenciesReady, heldBy[t] = lastDependency(t, byNode)
		t.measure(r.Index.Now())
	}
	for t := lastToFinish(timeline); t != nil && !t.Critical; t = heldBy[t] {
		t.Critical = true
	}
	return timeline
}

// lastDependency returns when a release was free to start, or zero if it is not yet, and the dependency that was ready last.
func lastDependency(t *Timing, byNode map[*trace.Node]*Timing) (free time.Time, last *Timing) {
	free = t.Created
	for _, e := range list.Where(t.WaitsOn, func(e *trace.Edge) bool { return e.Why == "" }) {
		ready := byNode[e.To].Ready
		if ready.IsZero() && !e.To.Settled() && t.Started.IsZero() {
			return time.Time{}, nil
		}
		beforeItsStart := t.Started.IsZero() || !ready.After(t.Started.Add(when.SameMoment))
		if ready.After(free) && beforeItsStart {
			free, last = ready, byNode[e.To]
		}
	}
	return free, last
}

// measure works out how long a release was blocked, working and pulling images, and when its attempts failed.
func (t *Timing) measure(now time.Time) {
	end := t.Ready
	if !t.Settled() {
		end = when.FirstKnown(end, now)
	}
	working := when.Interval{Start: t.Started, End: end}
	t.Working, t.Blocked = working.Length().Round(time.Second), when.Between(t.Created, when.FirstKnown(t.Started, end))
	if t.Started.IsZero() && t.Settled() {
		t.Blocked = when.Between(t.Created, t.DependenciesReady)
	}
	failures := t.FailedAttempts()
	t.FailureCount = max(deploy.Total(deploy.CountByReason(failures)), t.Counted)
	var previous time.Time
	for _, f := range failures {
		if f.First.Sub(previous) > when.SameMoment && f.First.After(bundle.Undated) {
			t.FailedAt, previous = append(t.FailedAt, f.First), f.First
		}
	}
	var busy []when.Interval
	for _, p := range t.Pods {
		for _, c := range p.Containers {
			if pull := c.Pull(); pull != nil {
				busy = append(busy, pull.Busy...)
			}
		}
	}
	t.Pulls = when.Merged(busy, working)
}

// lastToFinish returns where the critical path ends: at a root if there is one, else at the last release to be Ready.
func lastToFinish(timeline []*Timing) (last *Timing) {
	if i := slices.IndexFunc(timeline, func(t *Timing) bool { return t.IsRoot }); i >= 0 {
		return timeline[i]
	}
	// Releases with a known start are preferred. For the others, the Ready time may be that of a later reconcile.
	if started := list.Where(timeline, func(t *Timing) bool { return !t.Started.IsZero() }); len(started) > 0 {
		timeline = started
	}
	var ready time.Time
	for _, t := range timeline {
		if t.Ready.After(ready) {
			last, ready = t, t.Ready
		}
	}
	return last
}

// dated rounds a time to the second. It returns zero for a time that was derived from an age, and so is no real date.
func dated(t time.Time) time.Time { return cluster.Stamp(t).Time }

const (
	// readyLateWindow is the time before the capture in which becoming Ready may have been too late for the test.
	readyLateWindow = 2 * time.Minute
	// slowestShown is how many releases of a chain are named.
	slowestShown = 3
)

// Lateness explains a failed test in which nothing broke: the releases were ready too late, or the chain was long.
func Lateness(r *trace.Result, timeline []*Timing) (notes []cause.Note) {
	ix, roots := r.Index, r.Roots()
	somethingBroke := slices.ContainsFunc(roots, func(n *trace.Node) bool { return !n.Finding.Is(cause.InProgress) })
	chain := list.Where(timeline, func(t *Timing) bool { return t.Critical && !dated(t.Created).IsZero() })
	ranOutOfTime := len(roots) > 0 || gaveUpWaiting(ix)
	if somethingBroke || len(chain) == 0 || !ranOutOfTime {
		return nil
	}
	slices.SortStableFunc(chain, func(a, b *Timing) int { return dated(a.DependenciesReady).Compare(dated(b.DependenciesReady)) })
	last := chain[len(chain)-1]
	ready := dated(last.Ready)
	if ago := when.Between(ready, ix.Now()); !ready.IsZero() && ago <= readyLateWindow {
		notes = append(notes, cause.Note{
			Key: last.Key, Code: "ready-late", Text: "It became Ready only " + words.Span(ago) + " before the capture, perhaps after the test's deadline.",
			Evidence: []cluster.Citation{ix.Cite(last.Origin, last.Key, ready, "became Ready")},
		})
	}
	took := when.Between(dated(chain[0].Created), when.FirstKnown(ready, ix.Now()))
	if len(chain) == 1 || took < when.Grace {
		return notes
	}
	slices.SortStableFunc(chain, func(a, b *Timing) int { return cmp.Compare(b.Working, a.Working) })
	var slowest []string
	for _, t := range chain[:min(slowestShown, len(chain))] {
		slowest = append(slowest, t.Name+" "+words.Span(t.Working))
	}
	return append(notes, cause.Note{
		Key: last.Key, Code: "slow-chain", Evidence: []cluster.Citation{ix.Infer(last.Key, "from the releases' start and Ready times")},
		Text: fmt.Sprintf("It ends a chain of %d releases that took %s, one after another; the slowest: %s.",
			len(chain), words.Span(took), strings.Join(slowest, ", ")),
	})
}

// gaveUpWaiting reports whether the test is known to have timed out. Slow releases do not explain any other kind of
// failure.
func gaveUpWaiting(ix *cluster.Index) bool {
	const (
		statusOfTimeout = 124 // the exit status of timeout(1)
		lastLinesRead   = 3
	)
	evidence := ix.Evidence()
	mentionsTimeout := func(line message.Line) bool { return message.SpeaksOfTimeout(line.Text) }
	switch {
	case !ix.TestFailed():
		return false
	case evidence.TestStatus != nil && *evidence.TestStatus == statusOfTimeout,
		evidence.Output != nil && slices.ContainsFunc(message.Lines(evidence.Output.Text, lastLinesRead), mentionsTimeout):
		return true
	}
	return slices.ContainsFunc(evidence.Waiters, func(w bundle.Waiter) bool { return w.TimedOut }) ||
		slices.ContainsFunc(ix.Tests(), func(test *bundle.Test) bool { return message.SpeaksOfTimeout(test.Message) })
}
