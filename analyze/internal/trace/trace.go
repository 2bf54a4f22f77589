// Package trace draws the edges between units, and follows them to the roots.
package trace

import (
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/graph"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Result is the graph of one run. Nothing changes it once Follow has returned.
type Result struct {
	Index *cluster.Index
	Units *deploy.Set
	// Nodes are in order of their keys.
	Nodes []*Node
	// Bystanders are the failing workloads that no node's finding tells of.
	Bystanders []Bystander

	byKey map[cluster.Key]*Node
}

// Node is a unit with its finding and its place in the graph. A dead node or controller joins as one too.
type Node struct {
	*deploy.Unit
	Finding *cause.Finding
	// Standing is the unit's own State, unless the graph shows that it is worse off than it says.
	Standing           deploy.State
	WaitsOn, AwaitedBy []*Edge
	IsRoot             bool
	BlockedBy          []*Node
	// OverSince is when its failure ended, if that is left from an earlier run.
	OverSince time.Time

	// readyButForNode marks a unit that reports success, and has lost pods with their node.
	readyButForNode bool
	inCycle         bool
}

// Edge says that one node waits on another.
type Edge struct {
	From, To *Node
	Inferred bool
	// Why is empty for a declared dependency.
	Why string

	// betweenFaults marks an edge from a unit that reports no failure, and fails all the same for want of the other.
	betweenFaults bool
}

// Follow builds the graph from the units' findings. What fails in the green runs too is no root by itself.
func Follow(ix *cluster.Index, units *deploy.Set, findings map[*deploy.Unit]*cause.Finding, green []*Result, awaited []cluster.Key) *Result {
	r := &Result{Index: ix, Units: units, byKey: map[cluster.Key]*Node{}}
	for _, u := range units.All() {
		r.add(u, findings[u])
	}
	r.addDeclaredEdges()
	r.addNestedEdges()
	r.addInferredEdges()
	r.markCycles()
	r.markRoots(r.findRoots(green, r.nodesFor(awaited)))
	r.addAwaitedRoots()
	r.addErrorRoots()
	r.addStuckRoots()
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

// NodeOf returns the node of a unit, which may be nil, or nil.
func (r *Result) NodeOf(u *deploy.Unit) *Node {
	if u == nil {
		return nil
	}
	return r.byKey[u.Key]
}

// OwnerOf returns the node that an object, which may be nil, belongs to, or nil.
func (r *Result) OwnerOf(o *cluster.Object) *Node { return r.NodeOf(r.Units.OwnerOf(o)) }

// Releases returns the nodes that a deployer has a record of.
func (r *Result) Releases() []*Node { return list.Where(r.Nodes, (*Node).IsRelease) }

// Members returns the nodes that a summary counts, and what to call one.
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

// Roots returns the roots, those that block most first.
func (r *Result) Roots() []*Node {
	blocks := map[*Node]int{}
	for _, n := range r.Nodes {
		for _, root := range n.BlockedBy {
			blocks[root]++
		}
	}
	roots := list.Where(r.Nodes, func(n *Node) bool { return n.IsRoot })
	slices.SortStableFunc(roots, func(a, b *Node) int { return blocks[b] - blocks[a] })
	return roots
}

// Settled reports whether nothing can be waiting on the node.
func (n *Node) Settled() bool { return n.Standing.Settled() }

// IsOver reports whether its failure is left from an earlier run.
func (n *Node) IsOver() bool { return !n.OverSince.IsZero() }

// Fails reports whether its finding names a fault that still stands.
func (n *Node) Fails() bool { return n.Finding.NamesFault() && !n.IsOver() }

// Holds reports whether an edge holds its source back.
func (e *Edge) Holds() bool {
	// A deployer holds nobody back for a release that is Ready and has lost a pod with its node.
	ranRegardless := e.To.readyButForNode && e.Why == "" && e.From.Standing != deploy.Waiting
	return e.betweenFaults || !e.From.Settled() && !e.To.Settled() && !ranRegardless
}

// holding is the graph of the edges that hold.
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

// CountBehind counts the nodes that wait on it, directly or not, and are no roots.
func (n *Node) CountBehind() int {
	return len(list.Where(holding.Behind(n), func(behind *Node) bool { return !behind.IsRoot }))
}
