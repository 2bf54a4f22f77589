package html

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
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

// pageForest is a spanning forest of a graph. Its slices are indexed by Node.Index.
type pageForest struct {
	index  *pageIndex
	parent []*cascade.Edge
	// children has the largest branch first.
	children [][]*cascade.Node
	size     []int
}

// newPageGraph returns nil if nothing waits on anything.
func newPageGraph(v *analyze.Verdict, g *cascade.Graph, index *pageIndex) *pageGraph {
	if !slices.ContainsFunc(g.Nodes, func(n *cascade.Node) bool { return len(n.WaitsOn) > 0 }) {
		return nil
	}
	forest := newPageForest(g, index)
	drawing := &pageGraph{Title: "Blocking graph"}
	if len(v.Roots) == 0 {
		drawing.Title = "Dependencies"
	}
	for _, n := range g.Nodes {
		if n.State == "missing" {
			continue
		}
		if !slices.Contains(drawing.States, n.State) && n.Root == nil {
			drawing.States = append(drawing.States, n.State)
		}
		switch {
		case forest.parent[n.Index] != nil:
		case len(forest.children[n.Index]) > 0 || n.Root != nil && len(n.WaitsOn)+len(n.Blocks) > 0:
			drawing.Trees = append(drawing.Trees, forest.trunk(n))
		default:
			drawing.Alone = append(drawing.Alone, forest.node(n))
		}
	}
	return drawing
}

func newPageForest(g *cascade.Graph, index *pageIndex) *pageForest {
	f := &pageForest{index: index, parent: make([]*cascade.Edge, len(g.Nodes)), children: make([][]*cascade.Node, len(g.Nodes)), size: make([]int, len(g.Nodes))}
	deepestFirst := slices.Clone(g.Nodes)
	slices.SortStableFunc(deepestFirst, func(a, b *cascade.Node) int { return b.Depth - a.Depth })
	for _, n := range deepestFirst {
		f.size[n.Index]++
		slices.SortStableFunc(f.children[n.Index], func(a, b *cascade.Node) int {
			return cmp.Or(f.size[b.Index]-f.size[a.Index], strings.Compare(a.Name, b.Name))
		})
		if e := f.chooseParent(n); e != nil {
			f.parent[n.Index] = e
			f.children[e.To.Index] = append(f.children[e.To.Index], n)
			f.size[e.To.Index] += f.size[n.Index]
		}
	}
	return f
}

// chooseParent returns nil for a root, which heads a tree even if it is part of a cycle.
func (f *pageForest) chooseParent(n *cascade.Node) (parent *cascade.Edge) {
	if n.Root != nil {
		return nil
	}
	for _, e := range n.WaitsOn {
		switch {
		case e.ClosesCycle || e.To.State == "missing":
		case parent == nil, e.To.Depth > parent.To.Depth, e.To.Depth == parent.To.Depth && f.index.critical[e.To.Ref]:
			parent = e
		}
	}
	return parent
}

func (f *pageForest) trunk(top *cascade.Node) (trunk pageTrunk) {
	for n := top; n != nil; {
		step, branches := f.step(n), f.children[n.Index]
		// The largest branch continues the trunk. If there are several branches and all are leaves, the trunk ends
		// here.
		if n = nil; len(branches) == 1 || len(branches) > 1 && f.size[branches[0].Index] > 1 {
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
func (f *pageForest) twig(n *cascade.Node) (chain []pageNode) {
	const longest = 6
	for ; f.size[n.Index] <= longest && len(f.children[n.Index]) <= 1; n = f.children[n.Index][0] {
		if chain = append(chain, f.node(n)); len(f.children[n.Index]) == 0 {
			return chain
		}
	}
	return nil
}

func (f *pageForest) step(n *cascade.Node) pageStep {
	step := pageStep{Node: f.node(n)}
	if n.Root == nil {
		return step
	}
	for _, e := range n.WaitsOn {
		step.WaitsOn = append(step.WaitsOn, f.index.link(e, e.To))
	}
	for _, e := range n.Blocks {
		if f.parent[e.From.Index] != e && e.From.Root == nil {
			step.AlsoBlocks = append(step.AlsoBlocks, f.index.link(e, e.From))
		}
	}
	return step
}

func (f *pageForest) node(n *cascade.Node) pageNode {
	id := func(n *cascade.Node) string { return "n" + strconv.Itoa(n.Index) }
	shown := pageNode{
		ID: id(n), Target: cmp.Or(f.index.evidence[n.Ref], f.index.row[n.Ref]),
		Name: phrase.Name(n.Ref), Label: f.index.label(n.Ref), State: n.State, Critical: f.index.critical[n.Ref],
	}
	parent := f.parent[n.Index]
	var waitsOn []string
	if parent != nil {
		if waitsOn = append(waitsOn, id(parent.To)); parent.Inferred {
			shown.Remark = "inferred"
		}
	}
	for _, e := range n.WaitsOn {
		if e != parent && e.To.State != "missing" {
			waitsOn = append(waitsOn, id(e.To))
			shown.More++
		}
	}
	if shown.WaitsOn = strings.Join(waitsOn, " "); n.Root != nil {
		shown.Remark, shown.More = string(n.Root.Cause), 0
	}
	return shown
}
