package cause

import (
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/when"
)

// Attempt is what a rule looks at: one attempt of one unit, and the objects that it was waiting for.
type Attempt struct {
	ix    *cluster.Index
	units *deploy.Set

	Unit *deploy.Unit
	// Failure is nil while the attempt is running, and for a unit that reports none.
	Failure *deploy.Failure
	// Window is when the attempt ran. Either end is zero if it is not known.
	Window when.Interval
	// Waiting is false if the attempt failed before it could wait for anything.
	Waiting bool
	// Named are the objects that the failure says it was waiting for.
	Named   []cluster.Key
	Objects []*cluster.Object
	Pods    []*cluster.Pod

	// isLatest is set for the unit's most recent attempt. Only that one can be explained by the cluster's current
	// state.
	isLatest bool
	// isOfTest is set if the attempt stands for a failed test's use of an object. Only such an attempt may diagnose
	// other units, so that a walk cannot loop.
	isOfTest   bool
	containers []*cluster.Container
	pulls      []*cluster.Pull
	refusals   []refusal
	// viaClients holds the trail through pods that were skipped because they only wait for a failing server: each pod,
	// then the Service that it calls.
	viaClients []Step
}

// newAttempt builds the attempt that ended with a failure, or the present one if f is nil, and gathers what the rules
// will look at.
func newAttempt(ix *cluster.Index, units *deploy.Set, u *deploy.Unit, f *deploy.Failure, end time.Time, isLatest bool) *Attempt {
	a := &Attempt{ix: ix, units: units, Unit: u, Failure: f, isLatest: isLatest, Waiting: true, Window: when.Interval{End: end}}
	if f != nil {
		a.Window.Start, a.Named = attemptStart(u, f, end), f.Named
		// A release that fails on its own webhook was waiting for the pods behind it.
		a.Waiting = f.Waited || webhookOwner(ix, units, f.Err) == u
	} else if u.Running != nil {
		a.Window.Start, a.Named = u.Running.Since, u.Running.Awaits
	}
	if a.Waiting {
		a.selectSuspects()
	}
	a.prepare()
	return a
}

// prepare computes the containers, pulls and API errors once, since several rules use them.
func (a *Attempt) prepare() {
	for _, p := range a.Pods {
		a.containers = append(a.containers, p.Containers...)
	}
	a.findPulls()
	a.findRefusals()
}

// attemptStart returns when the attempt that failed at end began.
func attemptStart(u *deploy.Unit, f *deploy.Failure, end time.Time) (start time.Time) {
	if end.IsZero() {
		return end
	}
	// An attempt that timed out ran for most of its timeout, so a start shortly before the end belongs to the next
	// attempt.
	var shortest time.Duration
	if f.TimedOut {
		shortest = max(u.Timeout/2, time.Second)
	}
	for _, candidate := range u.Starts {
		if !candidate.After(end.Add(-shortest)) {
			start = when.Latest(start, candidate)
		}
	}
	// An attempt that took much longer than its timeout had hooks before it, with timeouts of their own.
	longestWait := u.Timeout*3/2 + when.SameMoment
	switch {
	case !f.TimedOut:
		return start
	case u.Timeout > 0 && (start.IsZero() || end.Sub(start) > longestWait):
		return end.Add(-u.Timeout)
	case !start.IsZero():
		return start
	case f.LogIsWhole:
		return f.LoggedSince
	}
	start = when.Earliest(f.LoggedSince, firstPodBefore(u, end))
	if start.IsZero() {
		return start
	}
	return when.Latest(start, failureBefore(u, end))
}

// failureBefore returns when the previous attempt failed, or zero. It uses events, since only they give a time for
// each attempt.
func failureBefore(u *deploy.Unit, end time.Time) (at time.Time) {
	for _, other := range u.Failures {
		if other.Record != deploy.InEvent || other.Count == 0 || other.FollowUp {
			continue
		}
		for _, moment := range []time.Time{other.First, other.Last} {
			if moment.Before(end.Add(-when.SameMoment)) {
				at = when.Latest(at, moment)
			}
		}
	}
	return at
}

func firstPodBefore(u *deploy.Unit, end time.Time) (first time.Time) {
	for _, p := range u.Pods {
		if born := p.Born(); born.Before(end) {
			first = when.Earliest(first, born)
		}
	}
	return first
}

// failedIn reports whether the attempt failed in a stage.
func (a *Attempt) failedIn(stage deploy.Stage) bool {
	return a.Failure != nil && a.Failure.Stage == stage
}

// failedHook returns the phase of the hook that the attempt failed in, or "".
func (a *Attempt) failedHook() string {
	if a.Failure == nil {
		return ""
	}
	return a.Failure.Hook
}

func (a *Attempt) citeFailure() cluster.Citation {
	return a.ix.Cite(a.Failure.Origin, a.Unit.Key, a.Window.End, a.Failure.Text(a.ix))
}

// citeUnit cites a field of the unit as it is now.
func (a *Attempt) citeUnit(text string) cluster.Citation {
	return a.ix.Cite(a.Unit.Origin, a.Unit.Key, a.ix.Now(), text)
}

// byFailure builds a finding whose evidence is the attempt's own error.
func (a *Attempt) byFailure(text string) *Finding {
	return &Finding{Text: text, Evidence: cited(a.citeFailure())}
}

// itself returns the noun for the unit in a sentence, such as "the release".
func (a *Attempt) itself() string { return "the " + a.Unit.Noun() }

// orRaiseTimeout returns the advice to raise the timeout, to append to a next step. It is empty for a deployer that
// has no timeout.
func (a *Attempt) orRaiseTimeout() string {
	if a.Unit.Tool.WaitsForEver {
		return ""
	}
	return ", or raise " + a.itself() + "'s timeout"
}

// TestPassed reports whether the test is known to have passed.
func (a *Attempt) TestPassed() bool { return a.ix.TestPassed() }
