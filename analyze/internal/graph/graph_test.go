package graph

import (
	"fmt"
	"slices"
	"testing"
)

// of reads "ab" as: a waits on b.
func of(edges ...string) Graph[byte] {
	neighbours := func(from, to int) func(byte) []byte {
		return func(n byte) (found []byte) {
			for _, edge := range edges {
				if edge[from] == n {
					found = append(found, edge[to])
				}
			}
			return found
		}
	}
	return Graph[byte]{WaitsOn: neighbours(0, 1), AwaitedBy: neighbours(1, 0)}
}

func is(goal byte) func(byte) bool { return func(n byte) bool { return n == goal } }

func TestGraph(t *testing.T) {
	g := of("ab", "bc", "cd", "ad", "ef", "fe", "gg", "he")
	for _, test := range []struct{ name, got, want string }{
		{"the shortest path", string(g.Path('a', is('d'))), "ad"},
		{"no path", string(g.Path('d', is('a'))), ""},
		{"a loop", string(g.Path('e', is('e'))), "efe"},
		{"behind, nearest first", string(g.Behind('d')), "cab"},
		{"roots, through one that is no candidate", string(g.Roots([]byte("acx"), is(0))), "cx"},
		{"a root that stays", string(g.Roots([]byte("ac"), is('a'))), "ac"},
		{"cycles", fmt.Sprintf("%s", g.Cycles([]byte("abcdefgh"))), "[ef g]"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, test.got, test.want)
		}
	}
}

func TestGather(t *testing.T) {
	g := of("ab", "bc", "cb", "cd", "ed")
	gathered := Gather([]byte("abcde"), g.WaitsOn, func(n byte) []byte { return []byte{n} }, func(sets [][]byte) []byte {
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
	})
	for n, want := range map[byte]string{'a': "abcd", 'b': "bcd", 'c': "bcd", 'd': "d", 'e': "de"} {
		if got := string(gathered[n]); got != want {
			t.Errorf("%c: got %q, want %q", n, got, want)
		}
	}
}
