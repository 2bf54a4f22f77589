package cause

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file has the helpers with which rules relate a fault to the failed tests.

// gaveUpOn reports whether a failed test gave up waiting for an object, or for its owner.
func (a *Attempt) gaveUpOn(o *cluster.Object) bool { return a.units.Suite.GaveUpOn(o.Key) }

// tiedPatience is the grace period for an object that belongs to a failed test. It is shorter than the usual minute,
// because the object will not be looked at again.
const tiedPatience = 10 * time.Second

// outlastedATest reports whether a state that began at since has lasted too long for a failed test. Either the test
// gave up waiting for the unit, or the unit belongs to the test and the state is at least tiedPatience old.
func (a *Attempt) outlastedATest(since time.Time) bool {
	tests := a.units.Suite
	if len(tests.Failed) == 0 || !a.Unit.State.Settled() {
		return false
	}
	if tests.GaveUpOn(a.Unit.Key) || slices.ContainsFunc(a.Objects, a.gaveUpOn) {
		return true
	}
	return tests.IsTied(a.Unit.Key) && a.ix.Now().Sub(since) >= tiedPatience
}

// failsAsAWaitRanOut reports whether a test created or named an object and then timed out, perhaps while it waited for
// another object. The object must not be brand new. Its age counts rather than the failure's, because a controller may
// be slow to report a failure.
func (a *Attempt) failsAsAWaitRanOut(o *cluster.Object) bool {
	isNew := o.Meta != nil && a.ix.Now().Sub(o.Meta.CreationTimestamp.Time) < tiedPatience
	return !isNew && slices.ContainsFunc(a.units.Suite.Failed, func(t *suite.Test) bool { return t.TimedOut() && t.TieTo(o.Key) >= suite.Named })
}

// endedUnderATest reports whether a container's exit explains a failed test that it belongs to, even if the container
// has recovered since. It must have been killed while the test ran, or have crashed after the test saw it come up or
// just as a call failed. An exit during start-up, after which the test carried on, does not count.
func (a *Attempt) endedUnderATest(c *cluster.Container) bool {
	exit := c.LastCrash()
	isMeantToEnd := c.Init && !c.IsSidecar() || c.Pod.Ancestor(kinds.Job) != nil
	if hasRestarted := exit != nil && c.Restarts() > 0; !hasRestarted || isMeantToEnd || !a.Unit.State.Settled() {
		return false
	}
	ended := exit.FinishedAt.Time
	wasKilled := c.OOMKilled() || len(c.EventsLike("Killing", "liveness probe")) > 0
	return slices.ContainsFunc(a.units.Suite.Failed, func(t *suite.Test) bool {
		tie := t.TieToFault(c.Pod.Key, ended)
		isOwn := tie > suite.ByTime || tie == suite.ByTime && !c.Pod.IsInfrastructure()
		isBeforeFailure := !t.SpanIsAssumed && t.Ran(ended) && !ended.After(t.FailedAt.Add(when.SameMoment))
		if !isOwn || !isBeforeFailure {
			return false
		}
		wasNeeded := t.FailedOnACallAt(ended) || t.RanOnInto(exit.StartedAt.Time, ended)
		return wasKilled || exit.ExitCode != 0 && wasNeeded
	})
}
