// Package graph finds the roots, cycles and paths among things that wait on each other. It knows no Kubernetes.
package graph

import "slices"

// Graph is defined by two functions that return a node's neighbours. Their order decides between equally short paths.
type Graph[N comparable] struct {
	WaitsOn, AwaitedBy func(N) []N
}

// search does a breadth-first search. It returns the nodes reached, nearest first, and the predecessor of each. A
// start node is included only if an edge leads back to it.
func search[N comparable](start []N, neighbours func(N) []N) (reached []N, via map[N]N) {
	via = map[N]N{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours(queue[0]) {
			if _, seen := via[next]; !seen {
				via[next], reached, queue = queue[0], append(reached, next), append(queue, next)
			}
		}
	}
	return reached, via
}

// Behind returns the nodes that wait, directly or not, on any of the given ones.
func (g Graph[N]) Behind(nodes ...N) []N {
	behind, _ := search(nodes, g.AwaitedBy)
	return behind
}

// Path returns the shortest path of at least one step from a node to a goal, including both ends. It is nil if there
// is none.
func (g Graph[N]) Path(from N, isGoal func(N) bool) []N {
	reached, via := search([]N{from}, g.WaitsOn)
	i := slices.IndexFunc(reached, isGoal)
	if i < 0 {
		return nil
	}
	path := []N{reached[i]}
	for at := via[reached[i]]; at != from; at = via[at] {
		path = append(path, at)
	}
	path = append(path, from)
	slices.Reverse(path)
	return path
}

// Roots returns the candidates that do not wait on another candidate, directly or not. A candidate for which stays is
// true is always kept.
func (g Graph[N]) Roots(candidates []N, stays func(N) bool) []N {
	_, behind := search(candidates, g.AwaitedBy)
	return slices.DeleteFunc(slices.Clone(candidates), func(n N) bool {
		_, isBehind := behind[n]
		return isBehind && !stays(n)
	})
}

// Cycles returns the groups of nodes that all wait on each other.
func (g Graph[N]) Cycles(nodes []N) [][]N {
	return slices.DeleteFunc(components(nodes, g.WaitsOn), func(group []N) bool {
		return len(group) == 1 && !slices.Contains(g.WaitsOn(group[0]), group[0])
	})
}

// Gather returns, for each node, the merge of its own value and those of all nodes that are reachable through next. It
// visits each edge once, whereas a search from each node would take quadratic time. merge may be given the same value
// twice.
func Gather[N comparable, V any](nodes []N, next func(N) []N, own func(N) V, merge func([]V) V) map[N]V {
	gathered := map[N]V{}
	for _, group := range components(nodes, next) {
		var values []V
		for _, n := range group {
			values = append(values, own(n))
			for _, target := range next(n) {
				if value, isDone := gathered[target]; isDone {
					values = append(values, value)
				}
			}
		}
		merged := merge(values)
		for _, n := range group {
			gathered[n] = merged
		}
	}
	return gathered
}

// components returns the groups of nodes that all lead to each other, by Tarjan's algorithm.
// A group comes after every other that it leads to.
func components[N comparable](nodes []N, next func(N) []N) (groups [][]N) {
	order, low, onStack := map[N]int{}, map[N]int{}, map[N]bool{}
	var stack []N
	var visit func(N)
	visit = func(n N) {
		order[n] = len(order) + 1
		low[n], onStack[n] = order[n], true
		base, targets := len(stack), next(n)
		stack = append(stack, n)
		for _, target := range targets {
			if order[target] == 0 {
				visit(target)
			}
			if onStack[target] {
				low[n] = min(low[n], low[target])
			}
		}
		if low[n] != order[n] {
			return
		}
		component := stack[base:]
		stack = stack[:base]
		for _, member := range component {
			onStack[member] = false
		}
		groups = append(groups, slices.Clone(component))
	}
	for _, n := range nodes {
		if order[n] == 0 {
			visit(n)
		}
	}
	return groups
}
