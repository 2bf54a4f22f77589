package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/suite"
)

// This file keeps weak signs, such as a Service without pods, from becoming roots unless a failure leads to them.

// setAsideWeakSigns sets aside each node that is only suspicious or idle, unless a failed test, a failing unit or a
// wait leads to it.
func (r *Result) setAsideWeakSigns(awaited map[*Node]bool) {
	for _, n := range r.Nodes {
		isNeeded := awaited[n] || n.StrongestTie() > suite.Untied || slices.ContainsFunc(n.AwaitedBy, (*Edge).Holds)
		if n.Finding.Grade() < cause.Fault && n.Settled() && !isNeeded {
			n.Aside = NotNeeded
		}
	}
}

// IsIdle reports whether a node shows only a state that is often intended, and nothing is known to suffer from it.
func (n *Node) IsIdle() bool { return n.Aside == NotNeeded && n.Finding.Grade() <= cause.Idle }

// addLoggedCallRoots makes roots of the Services that Ready pods fail to call. A failed test has searches of its own.
func (r *Result) addLoggedCallRoots() {
	if !r.lacksRoots() || len(r.Units.Suite.Failed) > 0 {
		return
	}
	r.addRoots(cause.OfLoggedCalls(r.Index, r.Units))
}

// addUnfinishedResourceRoots makes roots of what holds up a custom resource that has long been at work. Such a resource
// takes the place of a test that gave up waiting.
func (r *Result) addUnfinishedResourceRoots() {
	if r.lacksRoots() && len(r.Units.Suite.Failed) == 0 {
		r.addRoots(r.distinct(cause.OfUnfinishedResources(r.Index, r.Units)))
	}
}

func (r *Result) addRoots(findings []*cause.Finding) {
	for _, f := range findings {
		n := r.Node(f.Attempt.Unit.Key)
		if n == nil {
			n = r.add(f.Attempt.Unit, f)
		}
		if !n.IsRoot && r.isInScope(n) {
			n.Finding, n.Standing, n.Aside, n.IsRoot = f, deploy.Failed, NotAside, true
		}
	}
}

// addDeadNodeRoots makes roots of the Kubernetes nodes that are down, if no release or workload was read.
// Otherwise a node is a root only if a pod needs it.
func (r *Result) addDeadNodeRoots() {
	if !r.lacksRoots() || len(r.Nodes) > 0 {
		return
	}
	for _, node := range r.Index.Nodes() {
		if node.Living() && node.IsDown() {
			r.deadNode(node.Key).IsRoot = true
		}
	}
}

// addPickedRoots makes a root of a Job whose pasted log has errors, even if there are other roots. Someone who pastes
// the log of one running Job is asking about that Job, and not about the other pods in a table.
func (r *Result) addPickedRoots() {
	if len(r.Roots()) == 0 || len(r.Releases()) > 0 {
		return
	}
	for _, n := range r.Nodes {
		if f := cause.LogsErrors(n.Finding); f != nil && len(n.BlockedBy) == 0 && n.Aside == NotAside {
			n.Finding, n.IsRoot = f, true
		}
	}
}
