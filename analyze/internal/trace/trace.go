// Package trace builds the graph of which units wait on which, and follows it to the root causes.
package trace

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/graph"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Result is the graph of one run. Nothing changes it once Follow has returned.
type Result struct {
	Index *cluster.Index
	Units *deploy.Set
	// Nodes are in order of their keys.
	Nodes []*Node
	// Bystanders are the failing workloads that no node's finding mentions.
	Bystanders []Bystander

	byKey map[cluster.Key]*Node
	// checks holds what the checks found on single objects.
	checks []*cause.Checked
}

// Node is a vertex of the graph: a unit with its finding and its edges. A Kubernetes node or a controller that is down
// also becomes one.
type Node struct {
	*deploy.Unit
	Finding *cause.Finding
	// Standing is the unit's State, corrected if the graph shows that the unit is failing although it reports success.
	Standing           deploy.State
	WaitsOn, AwaitedBy []*Edge
	IsRoot             bool
	BlockedBy          []*Node
	// OverSince is set if the unit's failure is left over from an earlier run. It is the time when that failure ended.
	OverSince time.Time
	// Ties holds the failed tests that lead to it. Aside says why it is not a root, although it may be failing.
	Ties  map[*suite.Test]suite.Tie
	Aside Aside
	// Alike are the other workloads that fail on the same thing as this root, and AlikeIn names that thing.
	Alike   []*Node
	AlikeIn string
	// Workload is what this root stands for, if it is one of several pods or ReplicaSets that fail alike. Otherwise it is zero.
	Workload bundle.Ref
	// FoldedInto is the root that stands for this node's fault too, or nil.
	FoldedInto *Node

	// foundBy holds the failed tests from which a search found the fault.
	foundBy map[*suite.Test]suite.Tie
	// readyButForNode is set if the unit reports success, but has lost pods because their Kubernetes node is down.
	readyButForNode bool
	inCycle         bool
}

// Edge says that one node waits on another.
type Edge struct {
	From, To *Node
	Inferred bool
	// Why is empty for a declared dependency.
	Why string

	// betweenFaults is set if From reports no failure, but is failing because it needs To.
	betweenFaults bool
}

// Follow builds the graph from the units' findings, and marks its roots. A workload that fails in a green run too does
// not become a root on that ground alone.
func Follow(ix *cluster.Index, units *deploy.Set, findings map[*deploy.Unit]*cause.Finding, green []*Result, awaited []cluster.Key) *Result {
	r := &Result{Index: ix, Units: units, byKey: map[cluster.Key]*Node{}}
	for _, u := range units.All() {
		r.add(u, findings[u])
	}
	r.addCheckedFaults()
	r.addFaultsOfTests()
	r.addDeclaredEdges()
	r.addNestedEdges()
	r.addInferredEdges()
	r.markCycles()
	r.tieNodes()
	awaitedNodes := r.nodesFor(awaited)
	r.setAsideWeakSigns(awaitedNodes)
	r.markRoots(r.findRoots(green, awaitedNodes))
	r.addAwaitedRoots()
	r.addLoggedCallRoots()
	r.addErrorRoots()
	r.addUnfinishedResourceRoots()
	r.addStuckRoots()
	r.addDeadNodeRoots()
	r.addPickedRoots()
	r.addUnrecognisedErrorRoots()
	r.narrowToQuestion()
	r.foldRoots(awaitedNodes)
	r.Bystanders = r.findBystanders()
	return r
}

func (r *Result) add(u *deploy.Unit, finding *cause.Finding) *Node {
	n := &Node{Unit: u, Finding: finding, Standing: u.State}
	if ended, over := finding.OverSince(); over && (finding.NamesFault() || u.State == deploy.Failed) {
		n.OverSince, n.Standing = ended, deploy.Unreported
	}
	at, _ := slices.BinarySearchFunc(r.Nodes, u.Key, func(n *Node, key cluster.Key) int { return n.Compare(key) })
	r.Nodes, r.byKey[u.Key] = slices.Insert(r.Nodes, at, n), n
	return n
}

// Node returns the node of a key, or nil.
func (r *Result) Node(key cluster.Key) *Node { return r.byKey[key] }

// NodeOf returns the node of a unit. It returns nil if the unit is nil or has no node.
func (r *Result) NodeOf(u *deploy.Unit) *Node {
	if u == nil {
		return nil
	}
	return r.byKey[u.Key]
}

// OwnerOf returns the node that an object belongs to. It returns nil if the object is nil or has no owner.
func (r *Result) OwnerOf(o *cluster.Object) *Node { return r.NodeOf(r.Units.OwnerOf(o)) }

// Releases returns the nodes that a deployer has a record of.
func (r *Result) Releases() []*Node { return list.Where(r.Nodes, (*Node).IsRelease) }

// Members returns what a summary counts, and the noun for it: the releases, or the workloads if there is no release.
func (r *Result) Members() ([]*Node, string) {
	if releases := r.Releases(); len(releases) > 0 {
		noun := releases[0].Noun()
		if slices.ContainsFunc(releases, func(n *Node) bool { return n.Noun() != noun }) {
			noun = "release"
		}
		return releases, noun
	}
	return list.Where(r.Nodes, func(n *Node) bool { return !n.Is(kinds.Node) }), "workload"
}

// Settled reports whether the node has finished, so that it blocks no other node.
func (n *Node) Settled() bool { return n.Standing.Settled() }

// IsOver reports whether its failure is left from an earlier run.
func (n *Node) IsOver() bool { return !n.OverSince.IsZero() }

// Fails reports whether the node's finding names a fault that is still present.
func (n *Node) Fails() bool { return n.Finding.NamesFault() && !n.IsOver() }

// Holds reports whether From is currently blocked by To.
func (e *Edge) Holds() bool {
	// A deployer sees only that To is Ready, so it starts From even though To has lost pods with a Kubernetes node.
	ranRegardless := e.To.readyButForNode && e.Why == "" && e.From.Standing != deploy.Waiting
	bothUnfinished := !e.From.Settled() && !e.To.Settled()
	return e.betweenFaults || bothUnfinished && !ranRegardless
}

// holding is the graph of only those edges that currently block.
var holding = graph.Graph[*Node]{
	WaitsOn:   func(n *Node) []*Node { return ends(n.WaitsOn, func(e *Edge) *Node { return e.To }) },
	AwaitedBy: func(n *Node) []*Node { return ends(n.AwaitedBy, func(e *Edge) *Node { return e.From }) },
}

func ends(edges []*Edge, end func(*Edge) *Node) (nodes []*Node) {
	for _, e := range edges {
		if e.Holds() {
			nodes = append(nodes, end(e))
		}
	}
	return nodes
}

// PathToRoot returns the shortest way from a node to a root, both included, or nil.
func (n *Node) PathToRoot() []*Node {
	if n.IsRoot {
		return []*Node{n}
	}
	return holding.Path(n, func(next *Node) bool { return next.IsRoot })
}

// CountBehind counts the nodes that wait on it, directly or not, and are not roots.
func (n *Node) CountBehind() int {
	return len(list.Where(holding.Behind(n), func(behind *Node) bool { return !behind.IsRoot }))
}
