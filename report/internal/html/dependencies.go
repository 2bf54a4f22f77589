package html

import (
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
)

// dependencies holds the verdict's edges by the release that waits.
type dependencies struct {
	graph *cascade.Graph
	edges map[analyze.Ref][]analyze.Edge
}

func newDependencies(v *analyze.Verdict, whole *cascade.Graph) dependencies {
	d := dependencies{whole, map[analyze.Ref][]analyze.Edge{}}
	for _, e := range v.Edges {
		d.edges[e.From] = append(d.edges[e.From], e)
	}
	return d
}

// links lists a release's dependencies, starting with those that hold it up. The graph drops an edge that a longer path
// implies, but such an edge is listed if it holds the release up.
func (d dependencies) links(n *cascade.Node, index *pageIndex) []pageLink {
	edges := slices.Clone(n.WaitsOn)
	for _, e := range d.edges[n.Ref] {
		to := d.graph.ByRef[e.To]
		isListed := slices.ContainsFunc(n.WaitsOn, func(listed *cascade.Edge) bool { return listed.To == to })
		if to != nil && !isListed && holdsUp(to, n) {
			edges = append(edges, &cascade.Edge{From: n, To: to, Inferred: e.Inferred, Why: e.Why})
		}
	}
	var holding, others []pageLink
	for _, e := range edges {
		link := index.link(e, e.To)
		link.State, link.Holds = e.To.State, holdsUp(e.To, n)
		if link.Holds {
			holding = append(holding, link)
		} else {
			others = append(others, link)
		}
	}
	return append(holding, others...)
}

func holdsUp(dependency, n *cascade.Node) bool {
	isUnfinished := func(n *cascade.Node) bool { return n.State != analyze.StateReady && n.State != analyze.StateUnknown }
	return isUnfinished(dependency) && isUnfinished(n)
}
