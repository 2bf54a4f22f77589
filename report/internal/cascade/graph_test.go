package cascade_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/reporttest"

	"github.com/inquest/inquest/analyze"
)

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
		v := reporttest.RandomVerdict(seed)
		var kept []analyze.Edge
		for _, n := range cascade.Whole(v).Nodes {
			for _, e := range n.WaitsOn {
				kept = append(kept, analyze.Edge{From: n.Ref, To: e.To.Ref})
				if !slices.Contains(e.To.Blocks, e) || !e.ClosesCycle && n.Depth <= e.To.Depth {
					t.Fatalf("seed %d: the edge from %s to %s is one-sided or does not lead up", seed, n.Name, e.To.Name)
				}
				if e.ClosesCycle && seed%2 == 0 {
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
