package analyze

import "strconv"

// narrowToSuspects sets aside the pods that another failing pod makes unlikely to have held the attempt up.
func (s *scene) narrowToSuspects() {
	troubled := filter(s.pods, func(p *pod) bool { return !p.fine() })
	_, _, retrying := s.unit.running()
	inTime := func(p *pod) bool { return s.window.end.IsZero() || !p.born().After(s.window.end) }
	awaited, newest := map[*object]bool{}, map[*object]*object{}
	anyKnown := false
	for _, p := range filter(troubled, inTime) {
		anyKnown = anyKnown || !p.guessed && p.living()
		if p.living() {
			awaited[p.top()] = true
		}
		if set := p.ancestor("ReplicaSet"); set != nil && (newest[p.top()] == nil || supersedes(set, newest[p.top()])) {
			newest[p.top()] = set
		}
	}
	s.pods = filter(s.pods, func(p *pod) bool {
		switch {
		case s.failure != nil && anyKnown && p.guessed:
			return false
		case s.failure != nil && !retrying && len(awaited) > 0 && !inTime(p) && !awaited[p.top()]:
			return false
		}
		// A Deployment keeps the broken pod of the last revision until one of the next is ready.
		return !supersedes(newest[p.top()], p.ancestor("ReplicaSet"))
	})
}

// supersedes compares two ReplicaSets of a Deployment. A rollback gives an older one the higher number, and then neither does.
func supersedes(a, b *object) bool {
	if a == nil || b == nil || !a.whole() || !b.whole() {
		return false
	}
	revision := func(o *object) int {
		number, _ := strconv.Atoi(o.annotation("deployment.kubernetes.io/revision"))
		return number
	}
	return revision(a) > revision(b) && b.meta.CreationTimestamp.Before(&a.meta.CreationTimestamp)
}
