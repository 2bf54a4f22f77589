package trace

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file links explicit waits, such as `kubectl wait` in a job log, to nodes and roots.

// otherGoal matches a wait for something other than readiness, such as --for=delete. Its timeout does not show that
// the object is unready.
var otherGoal = regexp.MustCompile(`(?i)--for[= ]['"]?(delete|create|condition=(failed|stalled|\w+=false))`)

// FoundUnready reports whether a wait in a job's log shows that one object was not ready.
func FoundUnready(w bundle.Waiter) bool {
	hasTarget := w.Target.Kind != "" && w.Target.Name != ""
	return w.TimedOut && hasTarget && !otherGoal.MatchString(w.Command)
}

// OwnsExit reports whether a wait's failure is known to have ended the job.
func OwnsExit(w bundle.Waiter) bool { return w.OwnsExit != nil && *w.OwnsExit }

// Awaited returns the target of a wait, and its node or its owner's node, which may be nil. If the command names no
// namespace, the target matches an object whose name is unique.
func (r *Result) Awaited(w bundle.Waiter) (cluster.Key, *Node) {
	target := r.Index.Resolve(w.Target)
	if target.Name == "" {
		return target, nil
	}
	if withSameName := r.withSameName(target); len(withSameName) == 1 {
		target = withSameName[0]
	}
	return target, cmp.Or(r.Node(target), r.NodeOf(r.Units.Find(target)), r.OwnerOf(r.Index.Object(target)))
}

// withSameName returns the objects in any namespace that a target without a namespace could mean.
func (r *Result) withSameName(target cluster.Key) []cluster.Key {
	if target.Namespace != "" {
		return nil
	}
	var keys []cluster.Key
	for _, o := range r.Index.Objects() {
		keys = append(keys, o.Key)
	}
	for _, n := range r.Nodes {
		keys = append(keys, n.Key)
	}
	return slices.Compact(list.Where(keys, func(key cluster.Key) bool { return key.InAnyNamespace() == target }))
}

// SeenBefore reports whether the record of a node is known to be older than the end of a wait.
func (n *Node) SeenBefore(w bundle.Waiter) bool {
	return n.Origin.Seen.After(bundle.Undated) && n.Origin.Seen.Before(w.Origin.Seen)
}

// addAwaitedRoots handles a job that ended because a wait timed out, when no other root was found. The object that it
// waited for becomes the root.
// A wait for many objects gives no root, because kubectl then also lists objects that were ready.
func (r *Result) addAwaitedRoots() {
	if !r.lacksRoots() {
		return
	}
	for _, w := range r.Index.Evidence().Waiters {
		if target, n := r.Awaited(w); OwnsExit(w) && FoundUnready(w) && r.mayHaveBeenUnready(target, n, w) {
			r.addAwaitedRoot(target, n, w)
		}
	}
}

func (r *Result) mayHaveBeenUnready(target cluster.Key, n *Node, w bundle.Waiter) bool {
	o := r.Index.Object(target)
	fallsShort := o != nil && o.Shortfall() != ""
	switch {
	case n == nil:
		return fallsShort || o == nil && !r.Index.Lists(target)
	case n.IsRoot || n.Key != target:
		return false
	}
	hasUnknownStatus := n.IsRelease() && n.Standing == deploy.Unreported
	return fallsShort || n.SeenBefore(w) || hasUnknownStatus
}

// addAwaitedRoot makes the target of a wait that timed out a root. n is the target's node, or nil if it has none yet.
func (r *Result) addAwaitedRoot(target cluster.Key, n *Node, w bundle.Waiter) {
	u := r.Units.StandIn(target, w.Origin, deploy.Unseen)
	if n != nil {
		u = n.In(deploy.Unseen)
	}
	f := cause.Diagnose(r.Index, r.Units, u)
	if !f.NamesFault() {
		f = cause.TimedOutOn(f, w)
	}
	if n == nil {
		n = r.add(u, f)
	}
	n.Finding, n.Standing, n.IsRoot = f, deploy.Unseen, true
}

// NodeFor returns an object's own node, or its owner's node if the owner's finding leads to the object. Otherwise it
// returns nil.
func (r *Result) NodeFor(key cluster.Key) *Node {
	if n := r.Node(key); n != nil {
		return n
	}
	owner := r.OwnerOf(r.Index.Object(key))
	if owner != nil && slices.ContainsFunc(owner.Finding.Steps(), func(step cause.Step) bool { return step.Key == key }) {
		return owner
	}
	return nil
}

// RootsBehind returns the roots that hold an object up.
func (r *Result) RootsBehind(key cluster.Key) []*Node {
	switch n := r.NodeFor(key); {
	case n == nil:
		return nil
	case n.IsRoot:
		return []*Node{n}
	default:
		return n.BlockedBy
	}
}

// nodesFor returns the nodes of the awaited objects. It skips releases, which are judged by their own status.
func (r *Result) nodesFor(awaited []cluster.Key) map[*Node]bool {
	nodes := map[*Node]bool{}
	for _, key := range awaited {
		if n := r.NodeFor(key); n != nil && !key.Row().Is(kinds.Release) {
			nodes[n] = true
		}
	}
	return nodes
}
