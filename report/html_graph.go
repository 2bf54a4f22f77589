package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
)

// pageGraph draws each release once, under the deepest release that it waits on. The largest branch runs
// straight down as a trunk and only smaller ones are indented. So no lines cross, the drawing wraps to any
// width, and n releases nest at most log2(n) deep, however long their chain.
type pageGraph struct {
	Title  string
	States []string
	Trees  []pageTrunk
	// Alone are the releases with no place in a tree.
	Alone []pageNode
}

type pageTrunk []pageStep

// pageStep is a release on a trunk, and the side branches that wait on it.
type pageStep struct {
	Node pageNode
	// Twigs are short chains, drawn in a line each; Limbs are all other branches.
	Twigs [][]pageNode
	Limbs []pageTrunk
	// WaitsOn and AlsoBlocks spell out those edges of a root that the tree leaves out.
	WaitsOn, AlsoBlocks []pageLink
}

type pageNode struct {
	ID, Target, Name, Label, State, Remark string
	Critical                               bool
	// WaitsOn has the IDs of the nodes that it waits on, first the one that it is drawn under. More counts the others.
	WaitsOn string
	More    int
}

// pageForest is a spanning forest of a graph. Its slices go by a node's index.
type pageForest struct {
	index  *pageIndex
	parent []*edge
	// children has the largest branch first.
	children [][]*node
	size     []int
}

// newPageGraph returns nil if nothing waits on anything.
func newPageGraph(v *analyze.Verdict, g *graph, index *pageIndex) *pageGraph {
	if !slices.ContainsFunc(g.nodes, func(n *node) bool { return len(n.waitsOn) > 0 }) {
		return nil
	}
	forest := newPageForest(g, index)
	drawing := &pageGraph{Title: "Blocking graph"}
	if len(v.Roots) == 0 {
		drawing.Title = "Dependencies"
	}
	for _, n := range g.nodes {
		if n.state == "missing" {
			continue
		}
		if !slices.Contains(drawing.States, n.state) && n.root == nil {
			drawing.States = append(drawing.States, n.state)
		}
		switch {
		case forest.parent[n.index] != nil:
		case len(forest.children[n.index]) > 0 || n.root != nil && len(n.waitsOn)+len(n.blocks) > 0:
			drawing.Trees = append(drawing.Trees, forest.trunk(n))
		default:
			drawing.Alone = append(drawing.Alone, forest.node(n))
		}
	}
	return drawing
}

func newPageForest(g *graph, index *pageIndex) *pageForest {
	f := &pageForest{index: index, parent: make([]*edge, len(g.nodes)), children: make([][]*node, len(g.nodes)), size: make([]int, len(g.nodes))}
	deepestFirst := slices.Clone(g.nodes)
	slices.SortStableFunc(deepestFirst, func(a, b *node) int { return b.depth - a.depth })
	for _, n := range deepestFirst {
		f.size[n.index]++
		slices.SortStableFunc(f.children[n.index], func(a, b *node) int {
			return cmp.Or(f.size[b.index]-f.size[a.index], strings.Compare(a.Name, b.Name))
		})
		if e := f.chooseParent(n); e != nil {
			f.parent[n.index] = e
			f.children[e.to.index] = append(f.children[e.to.index], n)
			f.size[e.to.index] += f.size[n.index]
		}
	}
	return f
}

// chooseParent returns nil for a root, which heads a tree even if it is part of a cycle.
func (f *pageForest) chooseParent(n *node) (parent *edge) {
	if n.root != nil {
		return nil
	}
	for _, e := range n.waitsOn {
		switch {
		case e.closesCycle || e.to.state == "missing":
		case parent == nil, e.to.depth > parent.to.depth, e.to.depth == parent.to.depth && f.index.critical[e.to.Ref]:
			parent = e
		}
	}
	return parent
}

func (f *pageForest) trunk(top *node) (trunk pageTrunk) {
	for n := top; n != nil; {
		step, branches := f.step(n), f.children[n.index]
		// Where only leaves are left, none of them is more the trunk than another.
		if n = nil; len(branches) == 1 || len(branches) > 1 && f.size[branches[0].index] > 1 {
			n, branches = branches[0], branches[1:]
		}
		for _, branch := range branches {
			if twig := f.twig(branch); twig != nil {
				step.Twigs = append(step.Twigs, twig)
			} else {
				step.Limbs = append(step.Limbs, f.trunk(branch))
			}
		}
		trunk = append(trunk, step)
	}
	return trunk
}

// twig returns a branch as a chain, or nil if it forks or is too long for a line.
func (f *pageForest) twig(n *node) (chain []pageNode) {
	const longest = 6
	for ; f.size[n.index] <= longest && len(f.children[n.index]) <= 1; n = f.children[n.index][0] {
		if chain = append(chain, f.node(n)); len(f.children[n.index]) == 0 {
			return chain
		}
	}
	return nil
}

func (f *pageForest) step(n *node) pageStep {
	step := pageStep{Node: f.node(n)}
	if n.root == nil {
		return step
	}
	for _, e := range n.waitsOn {
		step.WaitsOn = append(step.WaitsOn, f.index.link(e, e.to))
	}
	for _, e := range n.blocks {
		if f.parent[e.from.index] != e && e.from.root == nil {
			step.AlsoBlocks = append(step.AlsoBlocks, f.index.link(e, e.from))
		}
	}
	return step
}

func (f *pageForest) node(n *node) pageNode {
	id := func(n *node) string { return "n" + strconv.Itoa(n.index) }
	shown := pageNode{
		ID: id(n), Target: cmp.Or(f.index.evidence[n.Ref], f.index.row[n.Ref]),
		Name: name(n.Ref), Label: f.index.label(n.Ref), State: n.state, Critical: f.index.critical[n.Ref],
	}
	parent := f.parent[n.index]
	var waitsOn []string
	if parent != nil {
		if waitsOn = append(waitsOn, id(parent.to)); parent.inferred {
			shown.Remark = "inferred"
		}
	}
	for _, e := range n.waitsOn {
		if e != parent && e.to.state != "missing" {
			waitsOn = append(waitsOn, id(e.to))
			shown.More++
		}
	}
	if shown.WaitsOn = strings.Join(waitsOn, " "); n.root != nil {
		shown.Remark, shown.More = string(n.root.Cause), 0
	}
	return shown
}
