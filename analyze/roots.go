package analyze

import "slices"

// findRoots picks the roots from the first of three groups that has any: units with a fault,
// units that report none but whose workloads fail, and units that are merely not done.
func (q *inquiry) findRoots() {
	markCycles(q.units)
	for _, u := range q.units {
		if len(u.cycle) > 0 {
			q.diagnose(u)
		}
	}
	roots := unblocked(filter(q.units, (*unit).faulty))
	if len(roots) == 0 && !q.testPassed() {
		roots = q.failingThoughSettled()
	}
	if len(roots) == 0 && !q.testPassed() {
		roots = unblocked(filter(q.units, func(u *unit) bool { return !u.settled() }))
	}
	for _, root := range roots {
		root.isRoot = true
	}
	for _, root := range roots {
		walk([]*unit{root}, true, func(u, _ *unit) bool {
			if !u.isRoot {
				u.blockedBy = append(u.blockedBy, root)
			}
			return true
		})
	}
}

// faulty reports whether a unit has a fault of its own, so that waiting would not help it.
func (u *unit) faulty() bool {
	switch {
	case u.settled():
		return false
	case u.diagnosis.rule == suspended:
		return u.state == stateFailed || slices.ContainsFunc(u.awaitedBy, (*edge).unready)
	}
	return u.state == stateFailed || u.state == stateUnseen || u.diagnosis.deep() || u.diagnosis.rule != inProgress
}

// unblocked returns the candidates that wait on no other. No other root's mending would help
// a member of a cycle or a unit with a missing dependency, so those always stay.
func unblocked(candidates []*unit) []*unit {
	behind := map[*unit]bool{}
	walk(candidates, true, func(u, _ *unit) bool {
		behind[u] = true
		return true
	})
	return filter(candidates, func(u *unit) bool { return !behind[u] || len(u.cycle) > 0 || len(u.missing) > 0 })
}

// failingThoughSettled returns the releases whose workloads fail, or else such workloads that no release owns.
func (q *inquiry) failingThoughSettled() []*unit {
	failing := filter(q.units, func(u *unit) bool { return u.settled() && u.diagnosis.deep() && !q.failsWhenGreenToo(u) })
	if releases := filter(failing, (*unit).isRelease); len(releases) > 0 {
		return releases
	}
	return failing
}

func (q *inquiry) failsWhenGreenToo(u *unit) bool {
	return slices.ContainsFunc(q.baselines, func(green *inquiry) bool {
		return slices.ContainsFunc(green.units, func(other *unit) bool {
			return other.settled() && signature(other) == signature(u) && green.culpritWorkload(other) == q.culpritWorkload(u)
		})
	})
}

// culpritWorkload is the stable name of the workload that a unit's diagnosis blames.
func (q *inquiry) culpritWorkload(u *unit) Ref {
	if o := q.objects[u.diagnosis.culprit.Ref]; o != nil {
		return q.stableWorkload(o)
	}
	return stableRef(u.ref)
}

func (q *inquiry) blocked() []Blocked {
	var blocked []Blocked
	for _, u := range q.units {
		if len(u.blockedBy) > 0 {
			entry := Blocked{Ref: u.ref}
			for _, root := range u.blockedBy {
				entry.Roots = append(entry.Roots, root.ref)
			}
			blocked = append(blocked, entry)
		}
	}
	return blocked
}

// branches reduces a root's cascade to the units that wait on nothing but roots.
func (u *unit) branches() []Branch {
	var branches []Branch
	direct := filter(u.awaitedBy, func(e *edge) bool { return len(e.from.blockedBy) > 0 && e.unready() })
	first := filter(direct, func(e *edge) bool {
		return !slices.ContainsFunc(e.from.waitsOn, func(other *edge) bool { return slices.Contains(other.to.blockedBy, u) })
	})
	for _, e := range first {
		branch := Branch{Ref: e.from.ref, Inferred: e.inferred}
		walk([]*unit{e.from}, true, func(behind, _ *unit) bool {
			if !behind.isRoot {
				branch.Behind++
			}
			return true
		})
		branches = append(branches, branch)
	}
	slices.SortFunc(branches, func(a, b Branch) int {
		if a.Behind != b.Behind {
			return b.Behind - a.Behind
		}
		return compareRefs(a.Ref, b.Ref)
	})
	return branches
}
