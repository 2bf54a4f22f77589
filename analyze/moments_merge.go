package analyze

import (
	"reflect"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/notes"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file merges the verdicts on each failed test's moment into the verdict on the final state.

// failedLater is the code of the note on a fault of a test's objects that began after the test had failed.
const failedLater = "failed-later"

// merge brings the verdicts of the earlier states into the final one. Each failed test then has the roots that the
// cluster had when that test failed.
func (r *replayer) merge() {
	v := r.final.verdict
	if len(r.passedOver) > 0 {
		r.admitLimit()
	}
	states := list.Where(r.states, func(state *earlierState) bool { return len(state.tests) > 0 })
	if len(states) == 0 {
		return
	}
	r.replaceTeardown(states)
	finalRoots := len(v.Roots)
	for _, state := range states {
		r.untie(state)
	}
	keptRoots := len(v.Roots)
	for _, state := range states {
		r.takeRoots(state)
		v.takeTests(state)
		r.final.earlier = append(r.final.earlier, state)
	}
	v.Notes = findings(notes.OwnFirst(r.final.Result, r.final.Notes))
	v.orderRootsByTest()
	hasChanged := keptRoots != finalRoots || slices.ContainsFunc(v.Roots, func(root Root) bool { return root.AsOf != nil })
	if hasChanged || len(v.Roots) == 0 && states[0].BeforeCleanup {
		r.redecide(states[0])
	}
	r.final.Healthy = v.Outcome == Healthy
}

// admitLimit reports the tests that the replay limit left to be judged on the final state, in which their objects may
// be gone.
func (r *replayer) admitLimit() {
	v := r.final.verdict
	detail := "the final state stands in for the moment of " + texts.Counted(len(r.passedOver), "failed test") + ", since only " +
		texts.Counted(r.limit, "moment") + " are replayed"
	v.Gaps = slices.Insert(v.Gaps, 0, Gap{What: "earlier-states", Why: string(bundle.CutOff), Detail: detail})
	for i, test := range v.Tests {
		if slices.Contains(r.passedOver, test.Name) && !r.final.explains(test.Name) {
			v.Tests[i].Remark = "Too many tests failed to replay the cluster for each. This one was judged on the final state only."
		}
	}
}

// replaceTeardown handles a run whose final state was taken from just before a teardown. If every failed test has a
// moment of its own, that state is irrelevant, so the verdict takes its time and its notes from the first of those
// moments.
func (r *replayer) replaceTeardown(states []*earlierState) {
	v, first, replayed := r.final.verdict, states[0], 0
	for _, state := range states {
		replayed += len(state.tests)
	}
	i := slices.IndexFunc(v.Gaps, func(gap Gap) bool { return gap.What == readname.AfterTeardown })
	if i < 0 || replayed < len(r.final.Units.Suite.Failed) || first.Time.Sub(r.final.Index.Now()).Abs() <= sameState {
		return
	}
	v.Time, v.Resources, r.final.Notes = first.verdict.Time, first.verdict.Resources, slices.Clone(first.Notes)
	v.Gaps[i].Detail = "this is the recorded state at " + first.Time.UTC().Format(time.TimeOnly) + ", when a test failed: objects were deleted afterwards"
}

// untie removes a state's tests from the final roots that do not explain them. A root with no test left is dropped or
// becomes a note, unless it is a failed release.
func (r *replayer) untie(state *earlierState) {
	v := r.final.verdict
	var kept []Root
	for _, root := range v.Roots {
		wasTied := len(root.Tests) > 0
		root.Tests = list.Where(root.Tests, func(test string) bool { return !slices.Contains(state.tests, test) || r.confirms(state, root, test) })
		repeatsIt := func(then Root) bool { return root.isSameFault(then) && state.hasTestOf(then) }
		isSuperseded := r.endsBefore(state) && slices.ContainsFunc(state.verdict.Roots, repeatsIt)
		lostItsTests := wasTied && len(root.Tests) == 0
		if !lostItsTests || r.isFailedRelease(root) && !isSuperseded {
			kept = append(kept, root)
			continue
		}
		v.forgetBlockedBy(root.Ref)
		if (!state.BeforeCleanup || r.isFailedUninstall(root)) && !r.endsBefore(state) {
			r.noteAsLater(root)
		}
	}
	v.Roots = kept
}

// noteAsLater turns a root of the final state into a note that its fault began after the test had failed.
func (r *replayer) noteAsLater(root Root) {
	i := slices.IndexFunc(r.final.RootNotes, func(note cause.Note) bool { return note.Ref == root.Ref })
	note := r.final.RootNotes[i]
	note.Code, note.Text = failedLater, "After the test had failed: "+note.Text
	r.final.Notes = append(r.final.Notes, note)
}

// confirms reports whether a root of the final state explains a test that failed at this earlier one.
// The final state often shows more of the same fault, such as the log of a crash.
func (r *replayer) confirms(state *earlierState, final Root, test string) bool {
	// A final state from before the test failed can say nothing about it.
	if r.endsBefore(state) {
		return false
	}
	if state.BeforeCleanup {
		// The final faults may be the cleanup's doing. Only a failed uninstall counts, and only if nothing else explains the test.
		return r.isFailedUninstall(final) && !state.explains(test) && !r.hadOwnError(test, final)
	}
	if state.explains(test) {
		return slices.ContainsFunc(state.verdict.Roots, final.isSameFault)
	}
	// The earlier state explains nothing. The root counts if its object existed then, and was not known to be working.
	then := nodeOf(state.Result, final.Ref)
	if then == nil {
		return state.Index.Living(state.Index.Resolve(final.Ref)) != nil
	}
	return len(then.Pods) == 0 || slices.ContainsFunc(then.Pods, (*cluster.Pod).Unready)
}

// endsBefore reports whether the final state is older than a test's moment. That happens when the journal mistook
// another test's deletions for the end of the run.
func (r *replayer) endsBefore(state *earlierState) bool {
	return r.final.Index.Now().Before(state.Time)
}

// hasTestOf reports whether one of a root's tests failed at this state.
func (state *earlierState) hasTestOf(root Root) bool {
	return slices.ContainsFunc(root.Tests, func(test string) bool { return slices.Contains(state.tests, test) })
}

func (root Root) isSameFault(other Root) bool {
	return root.Ref == other.Ref && root.Cause == other.Cause
}

func nodeOf(r *trace.Result, ref Ref) *trace.Node { return r.Node(r.Index.Resolve(ref)) }

func (r *replayer) isFailedRelease(root Root) bool {
	n := nodeOf(r.final.Result, root.Ref)
	return isFailingRelease(n) && !n.Deleting
}

// isFailedUninstall reports whether a root is a release that could not be removed. What looked like a cleanup may then be the step that failed.
func (r *replayer) isFailedUninstall(root Root) bool {
	n := nodeOf(r.final.Result, root.Ref)
	return isFailingRelease(n) && n.Deleting && n.Finding.NamesFault()
}

func isFailingRelease(n *trace.Node) bool { return n != nil && n.IsRelease() && n.Fails() }

// hadOwnError reports whether a test ended in an error, such as a failed assertion, that does not lead to a root.
func (r *replayer) hadOwnError(name string, root Root) bool {
	return slices.ContainsFunc(r.final.Units.Suite.Failed, func(test *suite.Test) bool {
		leadsToRoot := nodeOf(r.final.Result, root.Ref).Ties[test] == suite.InError
		return r.final.nameOf(test) == name && !leadsToRoot && slices.ContainsFunc(test.Errors, suite.Error.IsSpecific)
	})
}

// forgetBlockedBy removes a root from the blocked releases, and drops those that no other root blocks.
func (v *Verdict) forgetBlockedBy(root Ref) {
	for i, b := range v.Blocked {
		v.Blocked[i].Roots = list.Where(b.Roots, func(other Ref) bool { return other != root })
	}
	v.Blocked = list.Where(v.Blocked, func(b Blocked) bool { return len(b.Roots)+b.MoreRoots > 0 })
}

// takeRoots adds to the verdict the roots that an earlier state found for its tests.
func (r *replayer) takeRoots(state *earlierState) {
	v := r.final.verdict
	for _, root := range state.verdict.Roots {
		root.Tests = list.Where(root.Tests, func(test string) bool { return slices.Contains(state.tests, test) && !v.hasBetterRoot(test, root) })
		if len(root.Tests) == 0 {
			continue
		}
		if i := slices.IndexFunc(v.Roots, root.isSameFault); i >= 0 {
			known := &v.Roots[i]
			known.Tests = append(known.Tests, list.Where(root.Tests, func(test string) bool { return !slices.Contains(known.Tests, test) })...)
			continue
		}
		root.AsOf = &AsOf{Time: cluster.Stamp(state.Time), Test: root.Tests[0], Deleted: r.wasDeletedAfter(state.Time, root)}
		tidy(state.Index.Scrub, reflect.ValueOf(&root))
		v.Roots = append(v.Roots, root)
		r.final.Notes = list.Where(r.final.Notes, func(note cause.Note) bool { return note.Ref != root.Ref })
		v.takeCascade(state.verdict, root.Ref)
	}
}

// hasBetterRoot reports whether a root says only that something was still in progress, and the test already has
// another root.
func (v *Verdict) hasBetterRoot(test string, root Root) bool {
	return root.Cause == CauseInProgress && slices.ContainsFunc(v.Roots, func(other Root) bool { return slices.Contains(other.Tests, test) })
}

// wasDeletedAfter reports whether a root's object, or its namespace, was deleted after a time.
func (r *replayer) wasDeletedAfter(at time.Time, root Root) bool {
	return slices.ContainsFunc(r.lifetimes, func(life bundle.Lifetime) bool {
		fitsKind := life.Kind == root.Kind || life.Kind == ""
		isItself := fitsKind && life.Namespace == root.Namespace && life.Name == root.Name
		isItsNamespace := life.Namespace == "" && life.Name == root.Namespace
		return (isItself || isItsNamespace) && life.Deleting.After(at)
	})
}

// takeCascade copies the releases that a root blocks from an earlier verdict, with the edges and release entries that
// reports need to draw them.
func (v *Verdict) takeCascade(from *Verdict, root Ref) {
	members := []Ref{root}
	for _, b := range list.Where(from.Blocked, func(b Blocked) bool { return slices.Contains(b.Roots, root) }) {
		members = append(members, b.Ref)
		if i := slices.IndexFunc(v.Blocked, func(other Blocked) bool { return other.Ref == b.Ref }); i < 0 {
			v.Blocked = append(v.Blocked, Blocked{Ref: b.Ref, Roots: []Ref{root}})
		} else if !slices.Contains(v.Blocked[i].Roots, root) {
			v.Blocked[i].Roots = append(v.Blocked[i].Roots, root)
		}
	}
	for _, edge := range from.Edges {
		if slices.Contains(members, edge.To) && !slices.Contains(v.Edges, edge) {
			v.Edges = append(v.Edges, edge)
		}
	}
	for _, release := range list.Where(from.Releases, func(release Release) bool { return slices.Contains(members, release.Ref) }) {
		if i := slices.IndexFunc(v.Releases, func(other Release) bool { return other.Ref == release.Ref }); i >= 0 {
			v.Releases[i] = release
		} else {
			v.Releases = append(v.Releases, release)
		}
	}
}

// takeTests copies an earlier state's tests into the verdict, with the leads that they had at that moment.
func (v *Verdict) takeTests(state *earlierState) {
	for _, then := range list.Where(state.verdict.Tests, func(test Test) bool { return slices.Contains(state.tests, test.Name) }) {
		i := slices.IndexFunc(v.Tests, func(test Test) bool { return test.Name == then.Name })
		isFinalRoot := func(root Root) bool { return root.AsOf == nil && slices.Contains(root.Tests, then.Name) }
		if i < 0 {
			v.Tests = append(v.Tests, then)
		} else if !slices.ContainsFunc(v.Roots, isFinalRoot) {
			then.End = v.Tests[i].End
			v.Tests[i] = then
		}
	}
}

// orderRootsByTest puts the roots in the order of their first tests, and those of no test last.
func (v *Verdict) orderRootsByTest() {
	place := func(root Root) int {
		if i := slices.IndexFunc(v.Tests, func(test Test) bool { return slices.Contains(root.Tests, test.Name) }); i >= 0 {
			return i
		}
		return len(v.Tests)
	}
	slices.SortStableFunc(v.Roots, func(a, b Root) int { return place(a) - place(b) })
}

// redecide sets the outcome and the summary after the roots have changed. state is that of the first failed test.
func (r *replayer) redecide(state *earlierState) {
	v, then := r.final.verdict, state.verdict
	hasSameRoots := slices.EqualFunc(v.Roots, then.Roots, Root.isSameFault)
	isStale := health.Staleness(r.final.Index) != ""
	switch {
	case hasSameRoots && (len(v.Roots) > 0 || !isStale):
		v.Outcome, v.Summary, v.Doubts = then.Outcome, then.Summary, then.Doubts
	case len(v.Roots) > 0:
		r.final.failWithItsRoots()
	case v.Outcome == Failed:
		v.Outcome, v.Summary = Inconclusive, "the test failed before any fault showed in the cluster"
		v.Doubts = []Finding{{Code: health.TestFailed, Text: words.Capitalized(v.Summary) + "."}}
	}
}

// failWithItsRoots sets the outcome to failed, and the summary to the number of roots. It is for roots that did not
// come from the final graph.
func (j judged) failWithItsRoots() {
	v := j.verdict
	v.Outcome, v.Summary, v.Doubts = Failed, texts.Counted(len(v.Roots), "root cause"), nil
}

// rootsBesideTheGraph returns, as findings for a diff, the roots that the final state does not show.
func (j judged) rootsBesideTheGraph() (found []Finding) {
	isInGraph := map[Ref]bool{}
	for _, n := range j.Roots() {
		isInGraph[n.Ref] = true
	}
	for _, root := range j.verdict.Roots {
		if !isInGraph[root.Ref] {
			found = append(found, Finding{Ref: root.Ref, Code: string(root.Cause), Text: root.Text, Evidence: slices.Clone(root.Evidence)})
		}
	}
	return found
}
