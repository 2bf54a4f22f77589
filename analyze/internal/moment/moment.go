// Package moment finds when a test failed. A report gives only the time at which the test ended, and by then most
// tests have deleted their objects, so the moment is worked out from when those deletions began.
package moment

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Test is what is known of a failed test.
type Test struct {
	Ran when.Interval
	// ErrorAt is when it printed its error, or zero. A runner that buffers the output prints it after the cleanup.
	ErrorAt time.Time
	// Mentions reports whether a name appears in the test's output.
	Mentions func(name string) bool
	// Awaited are the objects that it gave up waiting for. Their namespace may be empty.
	Awaited []bundle.Ref
	// MayBeSeveral is set if it stands for a command that may have run other tests after the one that failed.
	MayBeSeveral bool
}

// Moment is a time at which to judge a test.
type Moment struct {
	Time time.Time
	// BeforeCleanup is set if the test went on to delete its objects.
	BeforeCleanup bool
	// MayBeAnothers is set if the cleanup may be that of another test, which passed.
	MayBeAnothers bool
}

// rounding is how much later than its report says a test may have ended.
const rounding = time.Second

// Of returns the moments at which a test may have failed, the most likely first.
func Of(test Test, lifetimes []bundle.Lifetime) []Moment {
	own := objectsOf(test, lifetimes)
	end := test.Ran.End
	if !test.ErrorAt.IsZero() && own.anyDeletedBetween(test.ErrorAt, end.Add(rounding)) {
		// The error came before the cleanup, so it was printed as it happened. Anything later may be the cleanup's doing.
		moments := own.momentsBy(test.ErrorAt, 0)
		if next := own.justBeforeNextDeletion(test.ErrorAt); !moments[0].BeforeCleanup {
			moments = []Moment{{Time: test.ErrorAt, BeforeCleanup: true}, next}
		}
		return moments
	}
	moments := own.momentsBy(end, rounding)
	if !test.ErrorAt.IsZero() && test.ErrorAt.Before(moments[0].Time) {
		moments = slices.Insert(moments, 0, Moment{Time: test.ErrorAt})
	}
	if test.MayBeSeveral {
		moments = append(moments, own.earlierCleanups(moments[0].Time)...)
	}
	return moments
}

// objects are those that a test created or deleted.
type objects struct {
	test Test
	all  []bundle.Lifetime
	// deleted are in the order in which their deletions began.
	deleted []bundle.Lifetime
}

// objectsOf returns the objects that were created or deleted while a test ran. If the test names the namespace of any
// of them, those in other namespaces are left out.
func objectsOf(test Test, lifetimes []bundle.Lifetime) objects {
	cameOrWent := list.Where(lifetimes, func(life bundle.Lifetime) bool { return test.ranAt(life.Created) || test.ranAt(life.Deleting) })
	own := objects{test: test, all: cameOrWent}
	if slices.ContainsFunc(cameOrWent, test.namesNamespaceOf) {
		own.all = list.Where(cameOrWent, func(life bundle.Lifetime) bool {
			return test.namesNamespaceOf(life) || life.Namespace == "" && test.Mentions(life.Name)
		})
	}
	own.deleted = list.Where(own.all, func(life bundle.Lifetime) bool { return test.ranAt(life.Deleting) })
	slices.SortStableFunc(own.deleted, func(a, b bundle.Lifetime) int { return a.Deleting.Compare(b.Deleting) })
	return own
}

func (t Test) ranAt(at time.Time) bool {
	return at.After(t.Ran.Start) && !at.After(t.Ran.End.Add(rounding))
}

func (t Test) namesNamespaceOf(life bundle.Lifetime) bool {
	if isNamespace(life) {
		return t.Mentions(life.Name)
	}
	return life.Namespace != "" && t.Mentions(life.Namespace)
}

func (t Test) awaited(life bundle.Lifetime) bool {
	return slices.ContainsFunc(t.Awaited, func(ref bundle.Ref) bool {
		fitsNamespace := ref.Namespace == "" || ref.Namespace == life.Namespace
		return ref.Kind == life.Kind && ref.Name == life.Name && fitsNamespace
	})
}

func isNamespace(life bundle.Lifetime) bool { return life.Kind == kinds.Namespace.Name }

func (o objects) anyDeletedBetween(from, until time.Time) bool {
	return slices.ContainsFunc(o.deleted, func(life bundle.Lifetime) bool { return life.Deleting.After(from) && !life.Deleting.After(until) })
}

// justBeforeNextDeletion returns the last moment before the test deleted anything more.
// A container's death, for example, shows in its pod's status a second or two after the test has noticed it.
func (o objects) justBeforeNextDeletion(after time.Time) Moment {
	i := slices.IndexFunc(o.deleted, func(life bundle.Lifetime) bool { return life.Deleting.After(after) })
	return cleanup(o.deleted[i:]).moment()
}

// momentsBy returns the moments at which a test may have failed, given that it had failed by end. Deletions that began
// up to slack after end are considered too.
func (o objects) momentsBy(end time.Time, slack time.Duration) []Moment {
	runs := o.runsOfDeletions(end.Add(slack))
	for _, run := range slices.Backward(runs) {
		// The output may cover several tests. The one that failed is the one whose namespace held the awaited object.
		if run.hasNamespace() && slices.ContainsFunc(run, o.test.awaited) && !o.awaitedCameAfter(run, end) {
			return run.moments(end)
		}
	}
	if len(runs) == 0 {
		return []Moment{{Time: end}}
	}
	switch last := runs[len(runs)-1]; {
	case o.isCleanup(last, end):
		return last.moments(end)
	case o.isLastStep(last, end):
		return []Moment{{Time: end}, last.moment()}
	}
	return []Moment{{Time: end}}
}

// earlierCleanups returns the moments before each deletion of a namespace, the latest first.
func (o objects) earlierCleanups(before time.Time) (moments []Moment) {
	for _, run := range slices.Backward(o.runsOfDeletions(before)) {
		if run.hasNamespace() {
			m := run.moment()
			m.MayBeAnothers = true
			moments = append(moments, m)
		}
	}
	return moments
}
