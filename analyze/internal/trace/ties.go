package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/graph"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file ties faults to failed tests, and sets aside those that have no tie.

// Aside says why a finding is reported as a note and not as a root.
type Aside int

// The reasons for setting a finding aside.
const (
	NotAside Aside = iota
	OlderThanRun
	MadeOnPurpose
	// Elsewhere means that it is not among the objects of any failed test, nor on a trail from them.
	Elsewhere
	// OfUnknownTest means that faults are in the namespaces of several tests, and nothing shows which namespace is the failed test's.
	OfUnknownTest
	// OutOfScope means that it is outside the namespaces that the user chose.
	OutOfScope
	// NotNeeded means that the sign is weaker than a fault, and that no failure leads to it.
	NotNeeded
)

// tieNodes ties each troubled node to the failed tests that lead to it, either directly or through a node that waits
// on it.
func (r *Result) tieNodes() {
	troubled := list.Where(r.Nodes, func(n *Node) bool {
		if !n.Settled() || n.Fails() {
			return true
		}
		return n.Finding.GaveUp || r.Units.Suite.GaveUpOn(n.Key)
	})
	chains := graph.Gather(troubled, holding.AwaitedBy, r.ownChain, mergeChains)
	for _, n := range troubled {
		n.Ties = maps.Clone(chains[n].ties)
		n.Aside = r.whyAside(n, chains[n])
	}
	r.untieGuesses()
	for _, t := range r.Units.Suite.Failed {
		r.untieRivals(t)
	}
}

// chain holds the combined ties and flags of a node and of every node that waits on it.
type chain struct {
	ties                           map[*suite.Test]suite.Tie
	isInScope, hasSomeTestsRelease bool
}

func (r *Result) ownChain(n *Node) chain {
	own := chain{ties: map[*suite.Test]suite.Tie{}, isInScope: r.isInScope(n)}
	for _, t := range r.Units.Suite.Failed {
		if tie := r.ownTie(n, t); tie > suite.Untied {
			own.ties[t] = tie
		}
		if n.IsRelease() && !n.Settled() && !own.hasSomeTestsRelease {
			own.hasSomeTestsRelease = !r.isAnothers(n, t)
		}
	}
	return own
}

func mergeChains(chains []chain) chain {
	all := chain{ties: map[*suite.Test]suite.Tie{}}
	for _, c := range chains {
		all.isInScope = all.isInScope || c.isInScope
		all.hasSomeTestsRelease = all.hasSomeTestsRelease || c.hasSomeTestsRelease
		for t, tie := range c.ties {
			all.ties[t] = max(all.ties[t], tie)
		}
	}
	return all
}

// untieGuesses sets aside the faults that only timing ties to a failed test, when most of them must belong to other
// tests. That is so if they span more generated namespaces than there are failed tests, or if unknown tests share the
// cluster. It does nothing for a command whose output was not kept, which may have run any number of tests.
func (r *Result) untieGuesses() {
	failed := r.Units.Suite.Failed
	if len(failed) == 0 || failed[0].IsWholeCommand() && r.Index.Evidence().Output == nil {
		return
	}
	var guesses []*Node
	stems := map[string]bool{}
	for _, n := range r.Nodes {
		if stem := suite.GeneratedStem(n.Namespace); stem != "" && n.Fails() && n.StrongestTie() == suite.ByTime {
			guesses, stems[stem] = append(guesses, n), true
		}
	}
	for _, n := range guesses {
		if len(stems) > len(failed) || !n.IsRelease() && r.Units.Suite.MayBeAStrangers(n.Key) {
			n.Ties, n.Aside = nil, OfUnknownTest
		}
	}
}

// untieRivals handles a test whose words fit the namespaces of several tests, and those have different faults. It keeps
// the faults of the namespace with the closest tie, and none if two are equally close.
func (r *Result) untieRivals(t *suite.Test) {
	faults := list.Where(r.Nodes, func(n *Node) bool {
		isInARival := slices.Contains(t.Rivals, n.Namespace) && suite.GeneratedStem(n.Namespace) != ""
		return isInARival && n.Ties[t] > suite.Untied && n.Fails() && !n.IsRelease()
	})
	contradicts := func(n *Node) bool {
		isAlike := n.Name == faults[0].Name && n.Finding.Cause == faults[0].Finding.Cause
		return !isAlike && suite.GeneratedStem(n.Namespace) != suite.GeneratedStem(faults[0].Namespace)
	}
	if !slices.ContainsFunc(faults, contradicts) {
		return
	}
	closest := slices.MaxFunc(faults, func(a, b *Node) int { return cmp.Compare(a.Ties[t], b.Ties[t]) })
	tie, stem := closest.Ties[t], suite.GeneratedStem(closest.Namespace)
	isElsewhere := func(n *Node) bool { return suite.GeneratedStem(n.Namespace) != stem }
	isUndecided := slices.ContainsFunc(faults, func(n *Node) bool { return isElsewhere(n) && n.Ties[t] == tie })
	for _, n := range faults {
		if !isUndecided && !isElsewhere(n) {
			continue
		}
		if delete(n.Ties, t); len(n.Ties) == 0 {
			n.Aside = OfUnknownTest
		}
	}
}

// MayBeANeighbours reports whether only timing ties a node to failed tests, all of which shared the cluster with others.
func (n *Node) MayBeANeighbours() bool {
	for t := range n.Ties {
		if !t.IsInACrowd() {
			return false
		}
	}
	return n.StrongestTie() == suite.ByTime && suite.GeneratedStem(n.Namespace) != ""
}

// StrongestTie is the node's strongest tie to any failed test.
func (n *Node) StrongestTie() (strongest suite.Tie) {
	for _, tie := range n.Ties {
		strongest = max(strongest, tie)
	}
	return strongest
}

// ownTie returns the strongest tie of a test to a node, its culprit or any step between them.
func (r *Result) ownTie(n *Node, t *suite.Test) suite.Tie {
	since := r.FailingSince(n)
	tie := max(n.foundBy[t], t.TieToFault(n.Key, since))
	// A Kubernetes node or another object with no namespace says nothing about whose fault it is.
	for _, step := range n.Finding.Steps() {
		if step.Namespace != "" {
			tie = max(tie, t.TieToFault(step.Key, since))
		}
	}
	return tie
}

// whyAside says why a troubled node is not a root of the failed tests, or returns NotAside if it may be one.
func (r *Result) whyAside(n *Node, behind chain) Aside {
	tests := r.Units.Suite
	switch {
	case n.StrongestTie() < suite.InError && !behind.isInScope:
		return OutOfScope
	case len(tests.Failed) == 0 || n.StrongestTie() > suite.Untied:
		return NotAside
	}
	switch since := r.FailingSince(n); {
	case behind.hasSomeTestsRelease:
		return NotAside
	case tests.IsOlderThanRun(since):
		return OlderThanRun
	case tests.MadeOnPurpose(n.Key, since) != nil && !tests.IsAnothers(n.Namespace):
		return MadeOnPurpose
	}
	return Elsewhere
}

// isAnothers reports whether a release belongs to another test: it is in that test's namespace, or that test installed
// it and passed. The latter proves nothing if this test timed out, since one test often installs what the next waits for.
func (r *Result) isAnothers(release *Node, t *suite.Test) bool {
	if r.ownTie(release, t) >= suite.Named {
		return false
	}
	if t.IsAnothers(release.TargetNamespace()) && t.IsAnothers(release.Namespace) {
		return true
	}
	since := r.FailingSince(release)
	wasLeftAlone := !t.Ran(since) && !t.TimedOut() && len(release.AwaitedBy) == 0
	return wasLeftAlone && r.Units.Suite.MadeOnPurpose(release.Key, since) != nil
}

// isInScope reports whether a node is in the namespaces that the user chose with -n. A collector still reads what has
// no namespace, and the controllers that run elsewhere. Those are roots only if something in scope leads to them.
func (r *Result) isInScope(n *Node) bool {
	chosen := suite.ChosenNamespaces(r.Index)
	isNarrowed := len(chosen) > 0 && n.Origin.AllowListed
	if !isNarrowed || n.Is(kinds.Node) || len(n.foundBy) > 0 {
		return true
	}
	namespace := n.Namespace
	if n.Is(kinds.Namespace) {
		namespace = n.Name
	}
	return slices.Contains(chosen, namespace)
}

// FailingSince returns when a node's fault began, or zero if that is not known. For a failed release that is when it was installed.
func (r *Result) FailingSince(n *Node) time.Time {
	if n.IsRelease() && !n.State.Settled() {
		return when.FirstKnown(n.Finding.Attempt.Window.Start, n.Times.Started, n.Times.Created)
	}
	return r.troubledSince(cmp.Or(r.Index.Object(n.Finding.Culprit.Key), r.Index.Object(n.Key)))
}

// troubledSince estimates when an object's trouble began, from its latest change. It returns zero if the object is not
// in the evidence.
func (r *Result) troubledSince(o *cluster.Object) time.Time {
	if o == nil || o.Meta == nil {
		return time.Time{}
	}
	if i, isPod := slices.BinarySearchFunc(r.Index.Pods(), o.Key, func(p *cluster.Pod, key cluster.Key) int { return p.Compare(key) }); isPod {
		return r.Index.Pods()[i].TroubledSince()
	}
	if o.Is(kinds.Node) {
		return o.NodeReady().LastTransitionTime.Time
	}
	since := o.Meta.CreationTimestamp.Time
	if o.Deleting() {
		return o.Meta.DeletionTimestamp.Time
	}
	if sign, troubled := o.Trouble(); troubled {
		since = when.Latest(since, sign.Since)
	}
	// A workload may have been scaled down or changed long after it was made.
	for _, condition := range o.Conditions() {
		since = when.Latest(since, condition.LastTransitionTime.Time)
	}
	for _, e := range r.Index.AllEvents(o.Key) {
		if e.Reason == "ScalingReplicaSet" {
			since = when.Latest(since, e.Last)
		}
	}
	return since
}
