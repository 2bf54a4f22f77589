// Package cascade arranges the releases of a verdict as a graph of what waits on what.
package cascade

import (
	"math/big"
	"slices"

	"github.com/inquest/inquest/analyze"
)

// Graph is a verdict's releases with only the edges that a reader needs:
// an edge that a longer path implies is dropped, so who waits on whom stays the same.
type Graph struct {
	Nodes []*Node
	ByRef map[analyze.Ref]*Node
}

// Missing is the state of a dependency that does not exist.
const Missing = "missing"

type Node struct {
	analyze.Ref
	// State is a Release's, or Missing for a dependency that is not among the releases.
	State string
	// Root is set if the node is a root cause.
	Root *analyze.Root
	// WaitsOn and Blocks are the reduced edges from and to the node, in the verdict's order.
	WaitsOn, Blocks []*Edge
	// Depth is the length of the longest chain that the node waits on, not counting edges that close a cycle.
	Depth int
	// Critical is set if the node is on the critical path.
	Critical bool
	Index    int
}

type Edge struct {
	From, To *Node
	Inferred bool
	Why      string
	// ClosesCycle marks the back edges. Removing them leaves the graph without cycles.
	ClosesCycle bool
}

// Blocking returns the graph of the roots, the releases that they block, and their missing dependencies. If there is no
// root, it has every release.
func Blocking(v *analyze.Verdict) *Graph {
	if len(v.Roots) == 0 {
		return Whole(v)
	}
	return newGraph(v, func(n *Node) bool {
		return n.State == analyze.StateRoot || n.State == analyze.StateBlocked || n.State == Missing
	})
}

func Whole(v *analyze.Verdict) *Graph {
	return newGraph(v, func(*Node) bool { return true })
}

// newGraph builds the graph of the roots and releases that pass keep. A missing dependency gets a node of its own.
func newGraph(v *analyze.Verdict, keep func(*Node) bool) *Graph {
	g := &Graph{ByRef: map[analyze.Ref]*Node{}}
	known := map[analyze.Ref]bool{}
	add := func(n *Node) {
		if !known[n.Ref] && keep(n) {
			n.Index, g.Nodes, g.ByRef[n.Ref] = len(g.Nodes), append(g.Nodes, n), n
		}
		known[n.Ref] = true
	}
	for i := range v.Roots {
		add(&Node{Ref: v.Roots[i].Ref, State: analyze.StateRoot, Root: &v.Roots[i]})
	}
	for _, blocked := range v.Blocked {
		add(&Node{Ref: blocked.Ref, State: analyze.StateBlocked})
	}
	for _, release := range v.Releases {
		add(&Node{Ref: release.Ref, State: release.State})
		if n := g.ByRef[release.Ref]; n != nil {
			n.Critical = release.Critical
		}
	}
	edges := slices.Clone(v.Edges)
	for _, root := range v.Roots {
		if root.Cause == analyze.CauseDependencyMissing && root.Culprit.Name != "" {
			edges = append(edges, analyze.Edge{From: root.Ref, To: root.Culprit.Ref})
		}
	}
	for _, e := range edges {
		from := g.ByRef[e.From]
		if from == nil {
			continue
		}
		// Show a dependency as missing only if the verdict says so. Otherwise it may just not have been collected.
		if from.Root != nil && from.Root.Cause == analyze.CauseDependencyMissing {
			add(&Node{Ref: e.To, State: Missing})
		}
		if to := g.ByRef[e.To]; to != nil {
			from.WaitsOn = append(from.WaitsOn, &Edge{From: from, To: to, Inferred: e.Inferred, Why: e.Why})
		}
	}
	g.reduce()
	return g
}

// reduce removes each edge that a longer path implies, marks the edges that close a cycle, and sets each node's depth.
func (g *Graph) reduce() {
	// behind holds, as a bit set, all that a finished node waits on.
	behind := make([]*big.Int, len(g.Nodes))
	entered := make([]bool, len(g.Nodes))
	var visit func(n *Node)
	visit = func(n *Node) {
		entered[n.Index] = true
		indirect := new(big.Int)
		for _, e := range n.WaitsOn {
			if !entered[e.To.Index] {
				visit(e.To)
			}
			if e.ClosesCycle = behind[e.To.Index] == nil; !e.ClosesCycle {
				indirect.Or(indirect, behind[e.To.Index])
				n.Depth = max(n.Depth, e.To.Depth+1)
			}
		}
		n.WaitsOn = slices.DeleteFunc(n.WaitsOn, func(e *Edge) bool {
			if e.ClosesCycle {
				return false
			}
			implied := indirect.Bit(e.To.Index) == 1
			indirect.SetBit(indirect, e.To.Index, 1)
			return implied
		})
		behind[n.Index] = indirect
	}
	for _, n := range g.Nodes {
		if !entered[n.Index] {
			visit(n)
		}
	}
	for _, n := range g.Nodes {
		for _, e := range n.WaitsOn {
			e.To.Blocks = append(e.To.Blocks, e)
		}
	}
}
