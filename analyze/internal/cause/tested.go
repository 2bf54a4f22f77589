package cause

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
)

// This file has what rules ask about the failed tests.

// gaveUpOn reports whether a failed test gave up waiting for an object, or for its owner.
func (a *Attempt) gaveUpOn(o *cluster.Object) bool { return a.units.Suite.GaveUpOn(o.Key) }

// tiedPatience replaces the usual minute for an object of a failed test, which will not be looked at again.
const tiedPatience = 10 * time.Second

// outlastedATest reports whether a state that began at a time has lasted too long for a failed test: the test gave up
// waiting for the unit, or the unit is the test's and the state is not brand new.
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
