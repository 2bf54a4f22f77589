// Package notes finds what is worth knowing about a run but is not its root cause, such as a restart or an unrelated
// failing pod.
package notes

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// The codes that are used in more than one place. docs/reports.md lists all codes.
const (
	UnhealthyPod = "unhealthy-pod"
	alsoFailing  = "also-failing"
)

const nobodyWaits = "No release waits for this. "

// OfFailures returns notes on the releases and workloads that are failing or unfinished, but are not roots.
func OfFailures(r *trace.Result) []cause.Note {
	var ofReleases, ofWorkloads []cause.Note
	for _, n := range r.Nodes {
		note, hasNote := ofNode(r, n)
		switch {
		case !hasNote:
		case n.IsRelease():
			ofReleases = append(ofReleases, note)
		default:
			ofWorkloads = append(ofWorkloads, note)
		}
	}
	for _, b := range r.Bystanders {
		code, lead := UnhealthyPod, whoWaitsFor(r, b.Pod.Object)
		if owner := r.OwnerOf(b.Pod.Object); owner != nil && slices.Contains(owner.Finding.Attempt.Pods, b.Pod) {
			code, lead = alsoFailing, "Also failing in "+owner.Name+". "
		}
		if r.FailsWithRoot(b.Finding) {
			code, lead = alsoFailing, needsTheRoot(b.Finding)
		}
		ofWorkloads = append(ofWorkloads, b.Finding.Note(b.Pod.Top().Key, code, lead))
	}
	slices.SortStableFunc(ofWorkloads, func(a, b cause.Note) int { return a.Compare(b.Key) })
	return append(ofReleases, ofWorkloads...)
}

func needsTheRoot(f *cause.Finding) string {
	return "It needs " + f.Lacks.String() + ", and so fails with the root. "
}

// whoWaitsFor returns the sentence which says that no release waits for an object. The sentence is less certain for a
// kubectl table row, which shows no labels, and for an object that an operator created. It is empty if there is no release.
func whoWaitsFor(r *trace.Result, o *cluster.Object) string {
	if !slices.ContainsFunc(r.Nodes, (*trace.Node).IsRelease) {
		return ""
	}
	if !o.Whole() || o.Top().Owner != nil {
		return "No release is known to wait for this. "
	}
	return nobodyWaits
}

// ofNode returns the note on a node of the graph, and false if it needs none.
func ofNode(r *trace.Result, n *trace.Node) (cause.Note, bool) {
	f, ix := n.Finding, r.Index
	switch {
	case n.IsRoot, r.IsCollateral(n):
	case n.IsOver():
		ago := words.Age(when.Between(n.OverSince, ix.LatestKnown(n.OverSince)))
		return f.Note(n.Key, "old-failure", "It failed "+ago+" ago, and nothing of it is failing now. "), true
	case n.FoldedInto != nil:
		return f.Note(n.Key, alsoFailing, "It fails in the same way as "+n.FoldedInto.Name+". "), true
	case n.Aside == trace.NotNeeded:
		return f.Note(n.Key, f.Cause.Code, "Nothing is known to need it. "), n.IsIdle() || len(r.Roots()) > 0 || ix.TestPassed()
	case n.Aside != trace.NotAside && n.Fails():
		code := UnhealthyPod
		if !n.Settled() {
			code = f.Cause.Code
		}
		return f.Note(n.Key, code, whySetAside(r, n)), true
	case n.Settled() && len(n.BlockedBy) > 0:
	case n.Settled() && n.Fails() && r.FailsWithRoot(f):
		return f.Note(n.Key, alsoFailing, needsTheRoot(f)), true
	case n.Settled() && n.Fails():
		return f.Note(n.Key, UnhealthyPod, whoMayNeed(r, n)), true
	case len(n.BlockedBy) > 0 && n.Fails() && !blockedByInference(n):
		return f.Note(n.Key, alsoFailing, "Blocked, and also failing by itself. "), true
	case !n.Settled() && len(n.BlockedBy) == 0:
		note := f.Note(n.Key, f.Cause.Code, "")
		if i := slices.IndexFunc(n.WaitsOn, (*trace.Edge).Holds); i >= 0 {
			note.Text = "It waits on " + n.WaitsOn[i].To.String() + ", which has not failed."
		}
		return note, true
	case n.Suspended:
		return note(n.Key, cause.Suspended.Code, "It is suspended, so its status is frozen.", n.CiteSuspension(ix)), true
	}
	return cause.Note{}, false
}

// whySetAside says why a fault is not a root.
func whySetAside(r *trace.Result, n *trace.Node) string {
	switch n.Aside {
	case trace.OlderThanRun:
		return "It was failing before the run began. "
	case trace.MadeOnPurpose:
		return "It began to fail in a test that passed, " + r.Index.Quote(r.Units.Suite.MadeOnPurpose(n.Key, r.FailingSince(n)).Name) + ". "
	case trace.OfUnknownTest:
		return "Nothing shows whether its namespace is a failed test's. "
	case trace.OutOfScope:
		return "It is outside the chosen namespaces. "
	}
	return "No failed test leads to this. "
}

// OwnFirst orders the notes of a run with failed tests. Notes about the failed tests' own objects come first, and
// those in other tests' namespaces last. In other tests' namespaces it keeps only faults, and drops notes such as a
// restart or a pending address.
func OwnFirst(r *trace.Result, notes []cause.Note) []cause.Note {
	tests := r.Units.Suite
	isForeign := func(note cause.Note) bool { return tests.IsAnothers(note.Namespace) }
	isElsewhere := func(note cause.Note) bool { return tests.TieTo(note.Key) < suite.InNamespace }
	sorted := list.Where(notes, func(note cause.Note) bool {
		n := r.Node(note.Key)
		isFault := note.Code == UnhealthyPod || n != nil && n.Fails()
		return isFault || !isForeign(note)
	})
	slices.SortStableFunc(sorted, func(a, b cause.Note) int {
		return cmp.Or(order.FalseFirst(isElsewhere(a), isElsewhere(b)), order.FalseFirst(isForeign(a), isForeign(b)))
	})
	return sorted
}

func whoMayNeed(r *trace.Result, n *trace.Node) string {
	if i := slices.IndexFunc(n.AwaitedBy, func(e *trace.Edge) bool { return e.From.IsRoot }); i >= 0 {
		return "It reports success, but " + n.AwaitedBy[i].From.Name + " depends on it and may fail for this reason. "
	}
	if n.IsRelease() {
		return nobodyWaits
	}
	return whoWaitsFor(r, r.Index.Object(n.Key))
}

func blockedByInference(n *trace.Node) bool {
	return slices.ContainsFunc(n.WaitsOn, func(e *trace.Edge) bool { return e.Inferred && e.Holds() })
}

func note(about cluster.Key, code, text string, evidence ...cluster.Citation) cause.Note {
	return cause.Note{Key: about, Code: code, Text: text, Evidence: evidence}
}

// OfCluster returns notes on the unready nodes, controllers and custom resources that no root already mentions.
// shortage says which resource the nodes were short of, and may be empty.
func OfCluster(r *trace.Result, shortage string) (notes []cause.Note) {
	ix, reported := r.Index, map[cluster.Key]bool{}
	for _, root := range r.Roots() {
		reported[root.Key], reported[root.Finding.Culprit.Key] = true, true
		for _, step := range root.Finding.Steps() {
			reported[step.Key] = true
		}
		if len(root.Sources) > 0 {
			reported[root.Sources[0]] = true
		}
		if root.Finding.Cause.OfCapacity {
			shortage = ""
		}
	}
	for _, node := range ix.Nodes() {
		if node.IsDown() && !reported[node.Key] {
			f := cause.OfNode(ix, r.Units, r.Units.StandIn(node.Key, node.Origin, deploy.Failed))
			notes = append(notes, f.Note(node.Key, f.Cause.Code, ""))
		}
	}
	notes = slices.Concat(notes, ofClocks(ix), ofChecks(r))
	for _, controller := range tools.Controllers() {
		if o := r.ScaledToZero(controller); o != nil && !reported[o.Key] {
			text := controller.Tool + "'s " + controller.Name + " is scaled to zero, so the status of its objects may be stale."
			notes = append(notes, note(o.Key, cause.ControllerDown.Code, text, ix.CiteNow(o, "no pod is wanted")))
		}
	}
	if shortage != "" {
		about := cluster.Whole("resources")
		notes = append(notes, note(about, "resources-short", "Resources ran short: "+shortage+".", ix.Infer(about, "from the nodes, their usage and the pods' states")))
	}
	for _, o := range ix.Objects() {
		if reported[o.Key] || o.Row().Is(kinds.Release) || isCoveredByOwner(r, o, reported) {
			continue
		}
		// Tests delete their namespaces all the time, and that takes a while.
		isOnItsWayOut := o.Is(kinds.Namespace) && o.Deleting() && !ix.IsStuckDeleting(o)
		if o.IsTroubled() && !isOnItsWayOut {
			notes = append(notes, ofResource(ix, o))
		}
	}
	return notes
}

func ofResource(ix *cluster.Index, o *cluster.Object) cause.Note {
	sign, _ := o.Trouble()
	code, text := "not-ready", ix.Quote(sign.Sentence())
	if ix.IsHistory(o) {
		code, text = "old-failure", "It is a past run, from "+words.Age(when.Between(o.FailedAt(), ix.Now()))+" ago. "+text
	}
	return note(o.Key, code, text, ix.CiteAt(o, sign.Since, cmp.Or(sign.Message, sign.Field)))
}

// isCoveredByOwner reports whether the verdict already covers a custom resource through its owner.
func isCoveredByOwner(r *trace.Result, o *cluster.Object, reported map[cluster.Key]bool) bool {
	if !o.IsCustom() {
		return false
	}
	owner := r.OwnerOf(o)
	if o.Owner.IsCustom() && reported[o.Owner.Key] {
		return true
	}
	if owner == nil {
		return false
	}
	hasOwnNote := !owner.IsRelease() && owner.Finding.NamesFault()
	return len(owner.BlockedBy) > 0 || hasOwnNote
}
