package cascade

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze"
)

const ArrowLegend = "Arrows lead from a release to what waits on it."

// A Limb is a node in one of the trees that Forest builds.
type Limb struct {
	*Node
	// Via is the edge to the parent, or nil at the top.
	Via *Edge
	// Children have the smallest cascade first, which keeps leaves next to their parent.
	Children []*Limb
	// Size counts the limb and all below it.
	Size int
}

// Forest puts the roots at the top, and every other node below the dependency that ends its longest chain.
func (g *Graph) Forest() (tops []*Limb) {
	limbs := make([]*Limb, len(g.Nodes))
	for i, n := range g.Nodes {
		limbs[i] = &Limb{Node: n, Size: 1}
	}
	for _, l := range limbs {
		if l.Via = l.deepestEdge(); l.Via == nil {
			tops = append(tops, l)
		} else {
			parent := limbs[l.Via.To.Index]
			parent.Children = append(parent.Children, l)
		}
	}
	for _, top := range tops {
		top.weigh()
	}
	return tops
}

// deepestEdge leads to the dependency that ends a node's longest chain, and prefers one on the critical path.
// It is nil for a root, which heads a tree even if it is part of a cycle.
func (n *Node) deepestEdge() (deepest *Edge) {
	if n.Root != nil {
		return nil
	}
	for _, e := range n.WaitsOn {
		switch {
		case e.ClosesCycle || e.To.State == Missing:
		case deepest == nil, e.To.Depth > deepest.To.Depth, e.To.Depth == deepest.To.Depth && e.To.Critical:
			deepest = e
		}
	}
	return deepest
}

// weigh sets the Size of a limb and of all below it, and sorts their children by it.
func (l *Limb) weigh() {
	for _, child := range l.Children {
		child.weigh()
		l.Size += child.Size
	}
	slices.SortStableFunc(l.Children, func(a, b *Limb) int { return cmp.Compare(a.Size, b.Size) })
}

// Status is a root's cause, or else the node's state.
func (n *Node) Status() string {
	if n.Root != nil {
		return string(n.Root.Cause)
	}
	return n.State
}

// inSameCycle reports whether two roots, of which either may be nil, are part of one dependency cycle.
func inSameCycle(a, b *analyze.Root) bool {
	if a == nil || b == nil {
		return false
	}
	return a.Cause == analyze.CauseDependencyCycle && b.Cause == a.Cause && b.Shared == a.Shared
}

// Remark returns the edge's label: "cycle", "inferred", both, or "".
func (e *Edge) Remark() string {
	from, to := e.From.Root, e.To.Root
	cycle := e.ClosesCycle || inSameCycle(from, to)
	switch {
	case cycle && e.Inferred:
		return "cycle, inferred"
	case cycle:
		return "cycle"
	case e.Inferred:
		return "inferred"
	}
	return ""
}
