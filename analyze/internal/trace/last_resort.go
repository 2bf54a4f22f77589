package trace

import (
	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
)

// This file finds roots when no object reports a failure. These signs are used last, because each may be only a
// symptom of another root.

func (r *Result) lacksRoots() bool { return !r.Index.TestPassed() && len(r.Roots()) == 0 }

// addErrorRoots makes roots of the objects that a client's errors are about.
func (r *Result) addErrorRoots() {
	if !r.lacksRoots() {
		return
	}
	for _, err := range r.Index.Evidence().ClientErrors {
		key := r.Index.Resolve(err.About)
		if r.hasRecovered(key, err) {
			continue
		}
		u := r.Units.StandInForError(key, err)
		f, n := cause.Diagnose(r.Index, r.Units, u), r.Node(key)
		if n == nil {
			n = r.add(u, f)
		}
		n.Unit, n.Finding, n.Standing, n.IsRoot = u, f, deploy.Failed, true
	}
}

// hasRecovered reports whether the input shows, after a client's error, that the object became healthy.
func (r *Result) hasRecovered(key cluster.Key, err bundle.ClientError) bool {
	if _, met := r.Index.MetAfter(key, err.Origin); met {
		return true
	}
	o := r.Index.Object(key)
	if o == nil || o.Service() != nil || err.Deleting {
		return false
	}
	isShownLater := o.Origin.Source != err.Origin.Source || o.Origin.Line > err.Origin.Line
	return isShownLater && o.Shortfall() == "" && !o.IsTroubled()
}

// addStuckRoots makes roots of the pods that a table shows as not started long after they were made.
func (r *Result) addStuckRoots() {
	if !r.lacksRoots() {
		return
	}
	for _, n := range r.Nodes {
		if f := cause.NeverStarted(n.Finding); f != nil {
			n.Finding, n.Standing, n.IsRoot = f, deploy.Unseen, true
		}
	}
}
