package report

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

// randomVerdict has repeated edges and, for odd seeds, cycles and releases that wait on themselves.
func randomVerdict(seed uint64) *analyze.Verdict {
	random := rand.New(rand.NewPCG(seed, 0))
	v, size := &analyze.Verdict{}, 1+random.IntN(30)
	for _, i := range random.Perm(size) {
		v.Releases = append(v.Releases, analyze.Release{Ref: analyze.Ref{Name: fmt.Sprint(i)}, State: "ready"})
	}
	for range random.IntN(4 * size) {
		if from, to := random.IntN(size), random.IntN(size); seed%2 == 1 || from > to {
			v.Edges = append(v.Edges, analyze.Edge{From: analyze.Ref{Name: fmt.Sprint(from)}, To: analyze.Ref{Name: fmt.Sprint(to)}})
		}
	}
	return v
}

func reachable(edges []analyze.Edge) map[[2]string]bool {
	next, pairs := map[string][]string{}, map[[2]string]bool{}
	for _, e := range edges {
		next[e.From.Name] = append(next[e.From.Name], e.To.Name)
	}
	for start := range next {
		for queue := slices.Clone(next[start]); len(queue) > 0; queue = queue[1:] {
			if pair := [2]string{start, queue[0]}; !pairs[pair] {
				pairs[pair], queue = true, append(queue, next[queue[0]]...)
			}
		}
	}
	return pairs
}

func TestReductionKeepsReachability(t *testing.T) {
	for seed := range uint64(200) {
		v := randomVerdict(seed)
		var kept []analyze.Edge
		for _, n := range wholeGraph(v).nodes {
			for _, e := range n.waitsOn {
				kept = append(kept, analyze.Edge{From: n.Ref, To: e.to.Ref})
				if !slices.Contains(e.to.blocks, e) || !e.closesCycle && n.depth <= e.to.depth {
					t.Fatalf("seed %d: the edge from %s to %s is one-sided or does not lead up", seed, n.Name, e.to.Name)
				}
				if e.closesCycle && seed%2 == 0 {
					t.Fatalf("seed %d: a cycle in a graph that has none", seed)
				}
			}
		}
		want := reachable(v.Edges)
		if !reflect.DeepEqual(reachable(kept), want) {
			t.Fatalf("seed %d: %v does not reach what %v does", seed, kept, v.Edges)
		}
		for i := 0; i < len(kept) && seed%2 == 0 && seed < 60; i++ {
			if len(reachable(slices.Delete(slices.Clone(kept), i, i+1))) == len(want) {
				t.Fatalf("seed %d: %v is implied by the other edges", seed, kept[i])
			}
		}
	}
}

func TestForestAndDiagramAccountForEveryNode(t *testing.T) {
	for seed := range uint64(200) {
		g := wholeGraph(randomVerdict(seed))
		inForest, inDiagram := 0, 0
		for _, top := range g.forest() {
			inForest += top.size
		}
		for line := range strings.Lines(mermaidBlock(g)) {
			if _, label, isBox := strings.Cut(line, `["`); isBox {
				count := 1
				if strings.Contains(label, " more") {
					if _, err := fmt.Sscan(label, &count); err != nil {
						t.Fatal(err)
					}
				}
				inDiagram += count
			}
		}
		if inForest != len(g.nodes) || inDiagram != len(g.nodes) {
			t.Fatalf("seed %d: of %d nodes the forest has %d and the diagram %d", seed, len(g.nodes), inForest, inDiagram)
		}
	}
}
