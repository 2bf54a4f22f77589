package helm

import (
	"cmp"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
)

// Moment is a time, and the name of the record that gives it.
type Moment struct {
	At   time.Time
	From string
}

// Timeline holds the candidate times at which a release started and became ready. For a plain Helm release, only
// Revisions is set.
type Timeline struct {
	Revisions Revisions
	// Started and Ready are preferred to the times in Helm's storage. StartedAtWorst and ReadyAtWorst are used if that has none.
	Started, Ready               []Moment
	StartedAtWorst, ReadyAtWorst []Moment
}

// Describe fills in a unit's times. Its failures and its time of creation must be set.
func (t Timeline) Describe(u *deploy.Unit) {
	for _, revision := range t.Revisions {
		t.Started = append(t.Started, Moment{when.Earliest(revision.FirstDeployed, revision.Started), "helm"})
	}
	if last := t.Revisions.Last(); last != nil && u.State == deploy.Ready {
		t.Ready = append(t.Ready, Moment{last.Modified, "helm"})
	}
	if u.Running != nil {
		t.StartedAtWorst = append(t.StartedAtWorst, Moment{u.Running.Since, "conditions"})
	}
	started, ready := firstKnown(t.Started, t.StartedAtWorst), firstKnown(t.Ready, t.ReadyAtWorst)
	times := deploy.Times{Created: u.Times.Created, Started: started.At, Ready: ready.At, From: cmp.Or(started.From, ready.From)}
	if ready.From == "journal" {
		times.From = ready.From
	}
	attempts := list.Where(slices.Concat(u.Recovered, u.Failures), func(f *deploy.Failure) bool { return !f.BeforeAttempt() })
	if len(attempts) > 0 {
		times.Started = when.Earliest(times.Started, attempts[0].First, attempts[0].LoggedSince)
	}
	if resumed := resumedAt(times, u.Starts); !resumed.IsZero() {
		times.Created, times.Started = resumed, resumed
	}
	times.Created = when.Earliest(times.Created, times.Started, times.Ready)
	u.Times = times
}

func firstKnown(moments ...[]Moment) Moment {
	for _, moment := range slices.Concat(moments...) {
		if !moment.At.IsZero() {
			return moment
		}
	}
	return Moment{}
}

// resumedAt returns the start of the last action that followed a long pause, or zero.
// An upgrade that runs days after the install is timed by itself.
func resumedAt(times deploy.Times, starts []time.Time) (resumed time.Time) {
	previous := times.Started
	for _, start := range slices.SortedFunc(slices.Values(starts), time.Time.Compare) {
		rested := when.Between(previous, start) > when.LongestAttempt
		beforeReady := times.Ready.IsZero() || !start.After(times.Ready.Add(when.SameMoment))
		if rested && beforeReady {
			resumed = start
		}
		previous = when.Latest(previous, start)
	}
	return resumed
}
