package report

import (
	"math/big"
	"slices"

	"github.com/inquest/inquest/analyze"
)

// graph is a verdict's releases with only the edges that a reader needs:
// an edge that a longer path implies is dropped, so who waits on whom stays the same.
type graph struct {
	nodes []*node
	byRef map[analyze.Ref]*node
}

type node struct {
	analyze.Ref
	// state is a Release's, or "missing" for a dependency that is not among the releases.
	state string
	// root is set if the node is one.
	root *analyze.Root
	// waitsOn and blocks are the reduced edges from and to the node, in the verdict's order.
	waitsOn, blocks []*edge
	// depth is the length of the longest chain that the node waits on, not counting edges that close a cycle.
	depth int
	index int
}

type edge struct {
	from, to *node
	inferred bool
	why      string
	// closesCycle marks the edges without which the graph has no cycle.
	closesCycle bool
}

// blockingGraph holds the roots, what they block and the dependencies that they lack. With no root it holds every release.
func blockingGraph(v *analyze.Verdict) *graph {
	if len(v.Roots) == 0 {
		return wholeGraph(v)
	}
	return newGraph(v, func(n *node) bool {
		return n.state == analyze.StateRoot || n.state == analyze.StateBlocked || n.state == "missing"
	})
}

func wholeGraph(v *analyze.Verdict) *graph {
	return newGraph(v, func(*node) bool { return true })
}

func newGraph(v *analyze.Verdict, keep func(*node) bool) *graph {
	g := &graph{byRef: map[analyze.Ref]*node{}}
	known := map[analyze.Ref]bool{}
	add := func(n *node) {
		if !known[n.Ref] && keep(n) {
			n.index, g.nodes, g.byRef[n.Ref] = len(g.nodes), append(g.nodes, n), n
		}
		known[n.Ref] = true
	}
	for i := range v.Roots {
		add(&node{Ref: v.Roots[i].Ref, state: analyze.StateRoot, root: &v.Roots[i]})
	}
	for _, blocked := range v.Blocked {
		add(&node{Ref: blocked.Ref, state: analyze.StateBlocked})
	}
	for _, release := range v.Releases {
		add(&node{Ref: release.Ref, state: release.State})
	}
	edges := slices.Clone(v.Edges)
	for _, root := range v.Roots {
		if root.Cause == "dependency-missing" && root.Culprit.Name != "" {
			edges = append(edges, analyze.Edge{From: root.Ref, To: root.Culprit.Ref})
		}
	}
	for _, e := range edges {
		from := g.byRef[e.From]
		if from == nil {
			continue
		}
		// Only the verdict may say that a dependency does not exist; otherwise it merely was not seen.
		if from.root != nil && from.root.Cause == "dependency-missing" {
			add(&node{Ref: e.To, state: "missing"})
		}
		if to := g.byRef[e.To]; to != nil {
			from.waitsOn = append(from.waitsOn, &edge{from: from, to: to, inferred: e.Inferred, why: e.Why})
		}
	}
	g.reduce()
	return g
}

func (g *graph) reduce() {
	// behind holds, as a bit set, all that a finished node waits on.
	behind := make([]*big.Int, len(g.nodes))
	entered := make([]bool, len(g.nodes))
	var visit func(n *node)
	visit = func(n *node) {
		entered[n.index] = true
		indirect := new(big.Int)
		for _, e := range n.waitsOn {
			if !entered[e.to.index] {
				visit(e.to)
			}
			if e.closesCycle = behind[e.to.index] == nil; !e.closesCycle {
				indirect.Or(indirect, behind[e.to.index])
				n.depth = max(n.depth, e.to.depth+1)
			}
		}
		n.waitsOn = slices.DeleteFunc(n.waitsOn, func(e *edge) bool {
			if e.closesCycle {
				return false
			}
			implied := indirect.Bit(e.to.index) == 1
			indirect.SetBit(indirect, e.to.index, 1)
			return implied
		})
		behind[n.index] = indirect
	}
	for _, n := range g.nodes {
		if !entered[n.index] {
			visit(n)
		}
	}
	for _, n := range g.nodes {
		for _, e := range n.waitsOn {
			e.to.blocks = append(e.to.blocks, e)
		}
	}
}
