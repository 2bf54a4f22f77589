package moment

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
)

// This file distinguishes a test's cleanup from a deletion that is one of the test's own steps.

// longestPause is the longest gap between two deletions of the same cleanup. Some test frameworks check only every
// five seconds whether an object has gone.
const longestPause = 6 * time.Second

// cleanup is a series of deletions, in order, with no long pause and no creation between them.
type cleanup []bundle.Lifetime

func (c cleanup) start() time.Time { return c[0].Deleting }

// moment returns the last moment before the deletions began. A journal's times are in milliseconds.
func (c cleanup) moment() Moment {
	return Moment{Time: c.start().Add(-time.Millisecond), BeforeCleanup: true}
}

// moments returns the moment before the cleanup. It adds the test's end if a namespace was stuck terminating by then,
// since that may be why the test failed.
func (c cleanup) moments(end time.Time) []Moment {
	if slices.ContainsFunc(c, func(life bundle.Lifetime) bool { return isNamespace(life) && isStuck(life, end) }) {
		return []Moment{c.moment(), {Time: end}}
	}
	return []Moment{c.moment()}
}

func (c cleanup) hasNamespace() bool { return slices.ContainsFunc(c, isNamespace) }

// finish returns the last time, up to end, at which one of the deletions began or completed.
func (c cleanup) finish(end time.Time) (last time.Time) {
	for _, life := range c {
		last = when.Latest(last, lastStep(life, end))
	}
	return last
}

func lastStep(life bundle.Lifetime, end time.Time) time.Time {
	if life.Gone.After(end) {
		return life.Deleting
	}
	return when.Latest(life.Deleting, life.Gone)
}

func isStuck(life bundle.Lifetime, end time.Time) bool {
	remains := life.Gone.IsZero() || life.Gone.After(end)
	return remains && end.Sub(life.Deleting) > longestPause
}

// runsOfDeletions groups the deletions that began by end into series, each of which may be a cleanup.
func (o objects) runsOfDeletions(end time.Time) (runs []cleanup) {
	var latest, finish time.Time
	for _, life := range o.deleted {
		if life.Deleting.After(end) {
			break
		}
		isAtOnce := life.Deleting.Equal(latest)
		if !isAtOnce && (life.Deleting.Sub(finish) > longestPause || o.anyCreatedBetween(latest, life.Deleting)) {
			runs, finish = append(runs, nil), time.Time{}
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], life)
		latest, finish = life.Deleting, when.Latest(finish, lastStep(life, end))
	}
	return runs
}

func (o objects) anyCreatedBetween(from, until time.Time) bool {
	return slices.ContainsFunc(o.all, func(life bundle.Lifetime) bool { return life.Created.After(from) && life.Created.Before(until) })
}

func (o objects) awaitedCameAfter(run cleanup, end time.Time) bool {
	return slices.ContainsFunc(o.all, func(life bundle.Lifetime) bool {
		return o.test.awaited(life) && life.Created.After(run.start()) && life.Created.Before(end)
	})
}

// isCleanup reports whether the last run of deletions before a test's end was its cleanup.
func (o objects) isCleanup(run cleanup, end time.Time) bool {
	endedTheTest := end.Sub(run.finish(end)) <= longestPause
	// Reports round times to the second, so a namespace that is deleted in the test's first second may be the previous
	// test's.
	isOwnNamespace := run.hasNamespace() && run.start().Sub(o.test.Ran.Start) > rounding
	switch {
	case isOwnNamespace && endedTheTest:
		return true
	case o.anyCreatedBetween(run.start(), end):
		return false // the test went on
	case !run.hasNamespace() && slices.ContainsFunc(run, func(life bundle.Lifetime) bool { return isStuck(life, end) }):
		return false // the test gave up on this deletion, as `kubectl delete --timeout` does
	case endedTheTest && slices.ContainsFunc(run, o.test.awaited):
		return true
	}
	return len(run) > o.countLeftBy(run)
}

// isLastStep reports whether a test ended as soon as it had deleted something that it made, as after `kubectl run --rm`.
func (o objects) isLastStep(run cleanup, end time.Time) bool {
	wasMadeByTest := slices.ContainsFunc(run, func(life bundle.Lifetime) bool { return o.test.ranAt(life.Created) })
	return wasMadeByTest && end.Sub(run.finish(end)) <= longestPause && !o.anyCreatedBetween(run.start(), end)
}

// countLeftBy counts the test's objects that outlast a run of deletions.
func (o objects) countLeftBy(run cleanup) (left int) {
	last := run[len(run)-1].Deleting
	for _, life := range o.all {
		if life.Deleting.IsZero() || life.Deleting.After(last) {
			left++
		}
	}
	return left
}
