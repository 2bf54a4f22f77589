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

// newPageGraph returns nil if nothing waits on anything.
func newPageGraph(v *analyze.Verdict, g *cascade.Graph, index *pageIndex) *pageGraph {
	if !slices.ContainsFunc(g.Nodes, func(n *cascade.Node) bool { return len(n.WaitsOn) > 0 }) {
		return nil
	}
	drawing := &pageGraph{Title: "Blocking graph"}
	if len(v.Roots) == 0 {
		drawing.Title = "Dependencies"
	}
	for _, n := range g.Nodes {
		if n.Root == nil && n.State != cascade.Missing && !slices.Contains(drawing.States, n.State) {
			drawing.States = append(drawing.States, n.State)
		}
	}
	for _, top := range g.Forest() {
		isLinkedRoot := top.Root != nil && len(top.WaitsOn)+len(top.Blocks) > 0
		switch {
		case top.State == cascade.Missing:
		case len(top.Children) > 0 || isLinkedRoot:
			drawing.Trees = append(drawing.Trees, index.trunk(top))
		default:
			drawing.Alone = append(drawing.Alone, index.node(top))
		}
	}
	return drawing
}

func largestFirst(a, b *cascade.Limb) int {
	return cmp.Or(b.Size-a.Size, strings.Compare(a.Name, b.Name))
}

func (index *pageIndex) trunk(top *cascade.Limb) (trunk pageTrunk) {
	for l := top; l != nil; {
		step, branches := index.step(l), slices.SortedStableFunc(slices.Values(l.Children), largestFirst)
		// The largest branch continues the trunk. If there are several branches and all are leaves, the trunk ends
		// here.
		if l = nil; len(branches) == 1 || len(branches) > 1 && branches[0].Size > 1 {
			l, branches = branches[0], branches[1:]
		}
		for _, branch := range branches {
			if twig := index.twig(branch); twig != nil {
				step.Twigs = append(step.Twigs, twig)
			} else {
				step.Limbs = append(step.Limbs, index.trunk(branch))
			}
		}
		trunk = append(trunk, step)
	}
	return trunk
}

// twig returns a branch as a chain, or nil if it forks or is too long for a line.
func (index *pageIndex) twig(l *cascade.Limb) (chain []pageNode) {
	const longest = 6
	for ; l.Size <= longest && len(l.Children) <= 1; l = l.Children[0] {
		if chain = append(chain, index.node(l)); len(l.Children) == 0 {
			return chain
		}
	}
	return nil
}

func (index *pageIndex) step(l *cascade.Limb) pageStep {
	step := pageStep{Node: index.node(l)}
	if l.Root == nil {
		return step
	}
	for _, e := range l.WaitsOn {
		step.WaitsOn = append(step.WaitsOn, index.link(e, e.To))
	}
	isDrawn := map[*cascade.Edge]bool{}
	for _, child := range l.Children {
		isDrawn[child.Via] = true
	}
	for _, e := range l.Blocks {
		if !isDrawn[e] && e.From.Root == nil {
			step.AlsoBlocks = append(step.AlsoBlocks, index.link(e, e.From))
		}
	}
	return step
}

func (index *pageIndex) node(l *cascade.Limb) pageNode {
	id := func(n *cascade.Node) string { return "n" + strconv.Itoa(n.Index) }
	shown := pageNode{
		ID: id(l.Node), Target: cmp.Or(index.evidence[l.Ref], index.row[l.Ref]),
		Name: phrase.Name(l.Ref), Label: index.label(l.Ref), State: l.State, Critical: l.Critical,
	}
	var waitsOn []string
	if l.Via != nil {
		if waitsOn = append(waitsOn, id(l.Via.To)); l.Via.Inferred {
			shown.Remark = "inferred"
		}
	}
	for _, e := range l.WaitsOn {
		if e != l.Via && e.To.State != cascade.Missing {
			waitsOn = append(waitsOn, id(e.To))
			shown.More++
		}
	}
	if shown.WaitsOn = strings.Join(waitsOn, " "); l.Root != nil {
		shown.Remark, shown.More = string(l.Root.Cause), 0
	}
	return shown
}
