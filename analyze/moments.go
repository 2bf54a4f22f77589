package analyze

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/moment"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/combine"
)

// This file judges each failed test on the cluster as it was when the test failed. moments_merge.go merges those
// verdicts into the verdict on the final state.

// AsOf dates a root that was judged when its test failed, and not at the end of the run.
type AsOf struct {
	Time metav1.Time `json:"time"`
	// Test is the test that failed then.
	Test string `json:"test"`
	// Deleted is set if the root's objects were deleted afterwards.
	Deleted bool `json:"deleted"`
}

const (
	// sameState is how close to the end of the run a test must fail to be judged on the final state, unless it cleaned up.
	sameState = 2 * time.Second
	// sharedWithin is how close two moments must be for one verdict to serve both.
	sharedWithin = 250 * time.Millisecond
	// Replaying a moment costs as much as a whole verdict. The number of replays is therefore objectsToReplay divided
	// by the number of objects and events, kept between fewestReplays and mostReplays.
	fewestReplays, mostReplays, objectsToReplay = 3, 24, 100_000
)

// judge reaches a verdict on the final state, and then looks back at each failed test if the run was recorded.
func judge(evidence *bundle.Evidence, green []*trace.Result, awaited ...cluster.Key) judged {
	final := judgeState(evidence, green, awaited...)
	failed := final.Units.Suite.Failed
	if evidence.Recording == nil || len(failed) == 0 {
		return final
	}
	r := newReplayer(final, evidence, func(then *bundle.Evidence) judged { return judgeState(then, green, awaited...) })
	for _, test := range failed {
		r.lookBack(test)
	}
	r.merge()
	r.final.addAPIOutages()
	if evidence.Output == nil && len(final.verdict.Roots) > 0 {
		final.verdict.dropWholeCommand()
	}
	return r.final
}

// withAllTies lists the whole command as the test of each root that is tied to it, even if the verdict does not list
// the command as a test.
func (j judged) withAllTies() judged {
	for _, test := range list.Where(j.Units.Suite.Failed, (*suite.Test).IsWholeCommand) {
		for i, n := range j.Roots() {
			if n.Ties[test] > suite.Untied {
				j.verdict.Roots[i].Tests = []string{suite.WholeCommand}
			}
		}
	}
	return j
}

// dropWholeCommand removes the placeholder test for a command whose output was not kept, since the roots already say
// all that is known. It keeps the test if that ran into an API server outage.
func (v *Verdict) dropWholeCommand() {
	hasOutage := func(test Test) bool { return len(test.Meanwhile) > 0 && test.Meanwhile[0].Code == apiOutage }
	if slices.ContainsFunc(v.Tests, hasOutage) {
		return
	}
	v.Tests = list.Where(v.Tests, func(test Test) bool { return test.Name != suite.WholeCommand })
	for i, root := range v.Roots {
		v.Roots[i].Tests = list.Where(root.Tests, func(test string) bool { return test != suite.WholeCommand })
	}
}

// replayer judges the earlier states of one cluster.
type replayer struct {
	final     judged
	evidence  *bundle.Evidence
	judge     func(*bundle.Evidence) judged
	lifetimes []bundle.Lifetime
	// from and until bound the recording.
	from, until time.Time
	limit       int
	states      []*earlierState
	// passedOver names the tests that were not replayed because the limit was reached.
	passedOver []string
}

// earlierState is the verdict on one moment.
type earlierState struct {
	judged
	moment.Moment
	// tests names the tests for which this verdict counts.
	tests []string
}

func newReplayer(final judged, evidence *bundle.Evidence, judge func(*bundle.Evidence) judged) *replayer {
	r := &replayer{final: final.withAllTies(), evidence: evidence, judge: judge, lifetimes: evidence.Recording.Lifetimes()}
	r.from, r.until = evidence.Recording.Span()
	size := len(final.Index.Objects()) + len(evidence.Events)
	r.limit = min(max(objectsToReplay/(size+1), fewestReplays), mostReplays)
	return r
}

// lookBack chooses the earlier state on which a test is judged, and adds the test to that state.
func (r *replayer) lookBack(test *suite.Test) {
	if state, _ := r.momentOf(test); state != nil {
		state.tests = append(state.tests, r.final.nameOf(test))
	}
}

// momentOf returns the first of a test's candidate moments at which it has a root, or else the first candidate. The
// state is nil if the final state is used for that moment.
func (r *replayer) momentOf(test *suite.Test) (chosen *earlierState, at time.Time) {
	name := r.final.nameOf(test)
	for i, m := range moment.Of(r.describe(test), r.lifetimes) {
		state, isWithinLimit := r.stateAt(m)
		if !isWithinLimit {
			if i == 0 {
				r.passedOver = append(r.passedOver, name)
			}
			break
		}
		then := r.final
		if state != nil {
			then = state.judged
		}
		explains := then.explains(name)
		// This moment may belong to a passing test that broke something on purpose. So if the failed test printed an
		// error, accept the moment only if that error leads to the fault.
		if m.MayBeAnothers && len(test.Errors) > 0 {
			explains = explains && then.hasRootInAnError()
		}
		if i == 0 || explains {
			chosen, at = state, m.Time
		}
		if explains {
			break
		}
	}
	return chosen, at
}

// nameOf returns a test's name as the verdict has it.
func (j judged) nameOf(test *suite.Test) string { return j.Index.Quote(test.Name) }

func (j judged) hasRootInAnError() bool {
	return slices.ContainsFunc(j.Roots(), func(n *trace.Node) bool { return n.StrongestTie() == suite.InError })
}

// explains reports whether a test has a root that names a fault.
func (j judged) explains(test string) bool {
	return slices.ContainsFunc(j.verdict.Roots, func(root Root) bool { return slices.Contains(root.Tests, test) && root.Cause != CauseInProgress })
}

// describe gives package moment what it needs to know of a test, in order to find when the test failed.
func (r *replayer) describe(test *suite.Test) moment.Test {
	described := moment.Test{
		Ran:      test.Span,
		Mentions: func(name string) bool { return test.Mentions(name) || slices.Contains(test.Namespaces, name) },
	}
	if test.FailedAt.Before(test.Span.End) {
		described.ErrorAt = test.FailedAt
	}
	endsInOwnError := false
	for _, e := range test.Errors {
		endsInOwnError = endsInOwnError || e.IsSpecific()
		for _, key := range e.About {
			if e.Waited {
				described.Awaited = append(described.Awaited, key.Ref)
			}
		}
	}
	described.MayBeSeveral = test.IsWholeCommand() && !endsInOwnError
	return described
}

// isFinal reports whether the final state is the best that is known of a moment.
func (r *replayer) isFinal(m moment.Moment) bool {
	now := r.final.Index.Now()
	isUnrecorded := m.Time.Before(r.from) || m.Time.After(r.until) && !now.Before(r.until)
	return isUnrecorded || !m.BeforeCleanup && m.Time.Sub(now).Abs() <= sameState
}

// stateAt returns the verdict on a moment, or nil if that is the final one.
func (r *replayer) stateAt(m moment.Moment) (_ *earlierState, isWithinLimit bool) {
	if r.isFinal(m) {
		return nil, true
	}
	m.Time = when.Earliest(m.Time, r.until)
	for _, state := range r.states {
		// Reuse only a state from at or just before the moment. In a later one, the test may have begun to clean up.
		if age := m.Time.Sub(state.Time); age >= 0 && age <= sharedWithin && state.BeforeCleanup == m.BeforeCleanup {
			return state, true
		}
	}
	if len(r.states) == r.limit {
		return nil, false
	}
	state := &earlierState{judged: r.judge(combine.At(r.evidence, m.Time)).withAllTies(), Moment: m}
	r.states = append(r.states, state)
	return state, true
}
