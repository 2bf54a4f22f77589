package cause

import (
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
)

// stalledBy reports whether an obstacle that lasted for an interval explains the attempt:
// it stood at the end, or took half the time. An interval with no end still stands.
func (a *Attempt) stalledBy(obstacle when.Interval) bool {
	stands := obstacle.End.IsZero()
	switch {
	case a.Failure == nil, a.Window.End.IsZero():
		return stands
	case obstacle.Start.After(a.Window.End):
		return stands && a.isLatest
	case stands || !obstacle.End.Before(a.Window.End):
		return true
	}
	return a.IsHalf(obstacle.Clip(a.Window).Length())
}

// IsHalf reports whether a duration is half of the attempt or more.
func (a *Attempt) IsHalf(part time.Duration) bool {
	return a.Window.Length() > 0 && 2*part >= a.Window.Length()
}

// persists reports whether something that is normal for a moment has lasted too long to be.
// After a failure it has, by definition.
func (a *Attempt) persists(since time.Time) bool {
	patience := when.Grace
	if a.Unit.Timeout > 0 {
		patience = min(patience, a.Unit.Timeout/2)
	}
	return a.Failure != nil || since.IsZero() || a.ix.Now().Sub(since) >= patience
}

// isLastWord reports whether a young fault will get no more time: no deployer is at work on the unit,
// and the test has failed, or someone chose this moment to copy what kubectl showed.
func (a *Attempt) isLastWord(p *cluster.Pod) bool {
	if a.Unit.Tool.WaitsForEver && a.ix.TestFailed() {
		return true // the test's timeout is the only one there is
	}
	return a.Unit.State.Settled() && (a.ix.TestFailed() || !p.Whole() || !a.ix.Dated())
}

// heldUpBy reports whether an obstacle both stalled the attempt and lasted too long to be normal.
func (a *Attempt) heldUpBy(obstacle when.Interval) bool {
	return a.stalledBy(obstacle) && a.persists(obstacle.Start)
}

// standsSince reports whether the cluster's present state, which began at a time, explains the attempt.
func (a *Attempt) standsSince(since time.Time) bool { return a.isLatest && a.persists(since) }

// podObstacle returns the newest of a pod's matching events, if what they tell of kept the pod from starting in time.
func (a *Attempt) podObstacle(p *cluster.Pod, matches func(*cluster.Event) bool) *cluster.Event {
	events := list.Where(p.Events, matches)
	if len(events) == 0 {
		return nil
	}
	newest := cluster.Newest(events)
	obstacle := when.Interval{Start: events[0].Began()}
	if cleared, ok := p.ProgressAfter(newest.Last); ok {
		obstacle.End = when.FirstKnown(cleared, newest.Last)
		if obstacle.End.IsZero() {
			return nil
		}
	}
	if !a.heldUpBy(obstacle) {
		return nil
	}
	return newest
}
