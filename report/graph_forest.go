package report

import (
	"cmp"
	"slices"
)

const arrowLegend = "Arrows lead from a release to what waits on it."

// A limb is a node in a forest that holds each node of a graph once.
type limb struct {
	*node
	// via is the edge to the parent, or nil at the top.
	via *edge
	// children have the smallest cascade first, which keeps leaves next to their parent.
	children []*limb
	// size counts the limb and all below it.
	size int
}

// forest puts the roots at the top, and every other node below the dependency that ends its longest chain.
func (g *graph) forest() (tops []*limb) {
	limbs := make([]*limb, len(g.nodes))
	for i, n := range g.nodes {
		limbs[i] = &limb{node: n, size: 1}
	}
	for _, l := range limbs {
		for _, e := range l.waitsOn {
			if l.root == nil && !e.closesCycle && (l.via == nil || e.to.depth > l.via.to.depth) {
				l.via = e
			}
		}
		if l.via == nil {
			tops = append(tops, l)
		} else {
			parent := limbs[l.via.to.index]
			parent.children = append(parent.children, l)
		}
	}
	for _, top := range tops {
		top.weigh()
	}
	return tops
}

func (l *limb) weigh() {
	for _, child := range l.children {
		child.weigh()
		l.size += child.size
	}
	slices.SortStableFunc(l.children, func(a, b *limb) int { return cmp.Compare(a.size, b.size) })
}

// status is a root's cause, or else the node's state.
func (n *node) status() string {
	if n.root != nil {
		return string(n.root.Cause)
	}
	return n.state
}

// remark is "cycle", "inferred", both or neither.
func (e *edge) remark() string {
	from, to := e.from.root, e.to.root
	cycle := e.closesCycle || from != nil && to != nil && from.Cause == "dependency-cycle" && to.Cause == from.Cause && to.Shared == from.Shared
	switch {
	case cycle && e.inferred:
		return "cycle, inferred"
	case cycle:
		return "cycle"
	case e.inferred:
		return "inferred"
	}
	return ""
}
