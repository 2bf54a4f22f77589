package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
)

// This file decides whether an obstacle, such as a missing Secret, came at the right time and lasted long enough to
// explain an attempt.

// stalledBy reports whether an obstacle explains the attempt: it was present when the attempt ended, or it lasted for
// half of the attempt. An obstacle with no end time is still present.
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

// persists reports whether a state that is normal for a short time, such as Pending, has lasted too long. It is always
// true once the attempt has failed, or a test has given up waiting.
func (a *Attempt) persists(since time.Time) bool {
	patience := when.Grace
	if a.Unit.Timeout > 0 {
		patience = min(patience, a.Unit.Timeout/2)
	}
	isOverdue := since.IsZero() || a.ix.Now().Sub(since) >= patience
	return a.Failure != nil || isOverdue || a.outlastedATest(since)
}

// getsNoMoreTime reports whether a recent fault should count although it might still clear. That is so if no deployer is
// working on the unit, and the test has failed or the input is pasted kubectl output.
func (a *Attempt) getsNoMoreTime(p *cluster.Pod) bool {
	if a.Unit.Tool.WaitsForEver && a.ix.TestFailed() {
		return true // the test's timeout is the only one there is
	}
	isPasted := !p.Whole() || !a.ix.Dated()
	return a.Unit.State.Settled() && (a.ix.TestFailed() || isPasted)
}

// keepsFailing reports whether a pod that gets no more time has not started, and an error that holds it back has repeated.
func (a *Attempt) keepsFailing(p *cluster.Pod, e *cluster.Event) bool {
	const repeated = 3
	isHeld := p.Living() && p.Status.Phase == corev1.PodPending && !slices.ContainsFunc(p.Containers, (*cluster.Container).HasRun)
	isHeldAgain := isHeld && e.Times >= repeated
	return a.isLatest && isHeldAgain && a.getsNoMoreTime(p)
}

// heldUpBy reports whether an obstacle both stalled the attempt and lasted too long to be normal.
func (a *Attempt) heldUpBy(obstacle when.Interval) bool {
	return a.stalledBy(obstacle) && a.persists(obstacle.Start)
}

// standsSince reports whether a current state, which began at since, explains the attempt. The attempt must be the
// latest, and the state must have lasted too long to be normal.
func (a *Attempt) standsSince(since time.Time) bool { return a.isLatest && a.persists(since) }

// podObstacle returns the newest of a pod's matching events, if the problem that they report kept the pod from
// starting in time.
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
