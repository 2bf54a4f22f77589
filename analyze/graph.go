package analyze

import "slices"

// unready reports whether an edge holds its source back.
func (e *edge) unready() bool {
	// Flux holds nobody back for a release that is Ready and has lost a pod with its node.
	ranRegardless := e.to.readyButForNode && e.why == "" && e.from.state != stateWaiting
	return !e.from.settled() && !e.to.settled() && !ranRegardless
}

// walk visits the units reachable from the start over unready edges, forwards or backwards, nearest first.
// It does not go past a unit for which visit returns false.
func walk(start []*unit, backwards bool, visit func(u, via *unit) bool) {
	seen := map[*unit]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		edges := queue[0].waitsOn
		if backwards {
			edges = queue[0].awaitedBy
		}
		for _, e := range edges {
			next := e.to
			if backwards {
				next = e.from
			}
			if e.unready() && !seen[next] {
				if seen[next] = true; visit(next, queue[0]) {
					queue = append(queue, next)
				}
			}
		}
	}
}

func (u *unit) reaches(target *unit) (found bool) {
	walk([]*unit{u}, false, func(next, _ *unit) bool {
		found = found || next == target
		return !found
	})
	return found
}

// shortestLoop returns the units on the shortest way from a member of a cycle back to itself.
func (u *unit) shortestLoop() []*unit {
	via := map[*unit]*unit{}
	walk([]*unit{u}, false, func(next, from *unit) bool {
		via[next] = from
		return via[u] == nil
	})
	var loop []*unit
	for at := via[u]; at != nil && at != u; at = via[at] {
		loop = append(loop, at)
	}
	loop = append(loop, u)
	slices.Reverse(loop)
	return loop
}

// markCycles finds the strongly connected components of the unready graph, by Tarjan's algorithm.
func markCycles(units []*unit) {
	order, low, onStack := map[*unit]int{}, map[*unit]int{}, map[*unit]bool{}
	var stack []*unit
	var visit func(u *unit)
	visit = func(u *unit) {
		order[u] = len(order) + 1
		low[u], onStack[u] = order[u], true
		base := len(stack)
		stack = append(stack, u)
		waitsOnItself := false
		for _, e := range filter(u.waitsOn, (*edge).unready) {
			waitsOnItself = waitsOnItself || e.to == u
			if order[e.to] == 0 {
				visit(e.to)
			}
			if onStack[e.to] {
				low[u] = min(low[u], low[e.to])
			}
		}
		if low[u] != order[u] {
			return
		}
		component := slices.SortedFunc(slices.Values(stack[base:]), func(a, b *unit) int { return compareRefs(a.ref, b.ref) })
		stack = stack[:base]
		for _, member := range component {
			if onStack[member] = false; len(component) > 1 || waitsOnItself {
				member.cycle = component
			}
		}
	}
	for _, u := range units {
		if order[u] == 0 {
			visit(u)
		}
	}
}
