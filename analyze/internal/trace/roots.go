package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
)

func (r *Result) markCycles() {
	for _, members := range holding.Cycles(r.Nodes) {
		first := slices.MinFunc(members, func(a, b *Node) int { return a.Compare(b.Key) })
		for _, n := range members {
			n.inCycle = true
			if n.Finding.Is(cause.Suspended) {
				continue // resuming it comes first
			}
			var loop []string
			for _, step := range holding.Path(n, func(next *Node) bool { return next == n }) {
				loop = append(loop, step.Name)
			}
			n.Finding = cause.InCycle(n.Finding, loop, first.Key)
		}
	}
}

// findRoots picks the roots from the first of these groups that has any.
func (r *Result) findRoots(green []*Result, awaited map[*Node]bool) []*Node {
	failsUnreported := func(n *Node) bool { return n.Settled() && n.Fails() && !r.failsWhenGreenToo(n, green) }
	anyAtWork := slices.ContainsFunc(r.Nodes, func(n *Node) bool { return !n.Settled() })
	holdsUpAWait := func(n *Node) bool {
		return len(awaited) > 0 && failsUnreported(n) && slices.ContainsFunc(append(holding.Behind(n), n), func(behind *Node) bool { return awaited[behind] })
	}
	groups := []func(*Node) bool{
		func(n *Node) bool { return n.hasFault() || holdsUpAWait(n) },
		func(n *Node) bool {
			return failsUnreported(n) && slices.ContainsFunc(append(holding.Behind(n), n), (*Node).IsRelease)
		},
		// A row does not show that no release owns it, so a release that is still at work comes before it.
		func(n *Node) bool { return failsUnreported(n) && (!anyAtWork || r.Index.Object(n.Key).Whole()) },
		func(n *Node) bool { return !n.Settled() },
		func(n *Node) bool { return n.Finding.GaveUp && !r.failsWhenGreenToo(n, green) },
	}
	if r.Index.TestPassed() {
		groups = groups[:1]
	}
	// No other root's mending would help a member of a cycle, or a unit with a missing dependency.
	stays := func(n *Node) bool { return n.inCycle || len(n.Missing) > 0 }
	for _, group := range groups {
		if roots := holding.Roots(list.Where(r.Nodes, group), stays); len(roots) > 0 {
			return roots
		}
	}
	return nil
}

func (r *Result) markRoots(roots []*Node) {
	for _, root := range roots {
		root.IsRoot = true
	}
	for _, root := range roots {
		for _, n := range holding.Behind(root) {
			if !n.IsRoot {
				n.BlockedBy = append(n.BlockedBy, root)
			}
		}
	}
}

// hasFault reports whether a node has a fault of its own, so that waiting would not help it.
func (n *Node) hasFault() bool {
	switch {
	case n.Settled(), n.Finding.Is(cause.NotSynced) && n.Finding.Attempt.TestPassed():
		return false
	case n.Standing == deploy.Failed:
		return true
	case n.Finding.Is(cause.Suspended):
		return slices.ContainsFunc(n.AwaitedBy, (*Edge).Holds)
	}
	return !n.Finding.Is(cause.InProgress)
}

func (r *Result) failsWhenGreenToo(n *Node, green []*Result) bool {
	return slices.ContainsFunc(green, func(run *Result) bool {
		return slices.ContainsFunc(run.Nodes, func(other *Node) bool {
			sameFault := other.Settled() && other.Finding.Cause == n.Finding.Cause
			return sameFault && other.Signature() == n.Signature() && run.BlamedWorkload(other) == r.BlamedWorkload(n)
		})
	})
}

// Bystander is a failing workload, with one of its pods.
type Bystander struct {
	Pod     *cluster.Pod
	Finding *cause.Finding
}

func (r *Result) findBystanders() (bystanders []Bystander) {
	byWorkload := map[cluster.Key][]*cluster.Pod{}
	for _, p := range r.Index.Pods() {
		wasReplaced := p.Successor != nil && p.Successor.Fine()
		isTroubled := p.Unready() && r.Index.Present(p) && !p.StandsBy() && !wasReplaced
		if isTroubled && !r.isToldOf(p) {
			byWorkload[p.Top().Key] = append(byWorkload[p.Top().Key], p)
		}
	}
	for _, key := range cluster.SortedKeys(byWorkload) {
		f := cause.DiagnosePods(r.Index, r.Units, byWorkload[key])
		if f != nil && f.NamesFault() && !r.blamesKnownNode(f) {
			bystanders = append(bystanders, Bystander{f.Attempt.Pods[0], f})
		}
	}
	return bystanders
}

// blamesKnownNode reports whether a finding only says that a node is down which is in the graph.
func (r *Result) blamesKnownNode(f *cause.Finding) bool {
	return f.Is(cause.NodeNotReady) && r.Node(f.Culprit.Key) != nil
}

// IsCollateral reports whether a workload that nothing deploys fails only because of a node that is in the graph.
func (r *Result) IsCollateral(n *Node) bool {
	return !n.IsRelease() && n.Settled() && r.blamesKnownNode(n.Finding)
}

// isToldOf reports whether a node was judged by a pod. A finding that blames one workload leaves the others to be told.
func (r *Result) isToldOf(p *cluster.Pod) bool {
	n := r.OwnerOf(p.Object)
	if n == nil {
		return false
	}
	if n.IsRoot && r.Units.HookPhases(p.Object) != "" {
		return true
	}
	blamed := r.Index.Object(n.Finding.Culprit.Key)
	blamesAPod := n.Finding.NamesFault() && blamed != nil && blamed.Is(kinds.Pod)
	blamesAnother := blamesAPod && blamed.Top() != p.Top() && p.Whole()
	return slices.Contains(n.Finding.Attempt.Pods, p) && !blamesAnother
}

// Trail returns the steps from a root to its culprit. It begins at the Service through which others wait for the root, if any does.
func (n *Node) Trail() []cause.Step {
	steps := n.Finding.Steps()
	for _, e := range n.AwaitedBy {
		service, isService := cause.ServiceOf(e.From.Finding.Lacks)
		isNew := !slices.ContainsFunc(steps, func(step cause.Step) bool { return step.Key == service })
		if isService && isNew && e.Inferred && e.Holds() {
			return slices.Insert(steps, 0, cause.Step{Key: service, Text: e.From.Name + " cannot reach it"})
		}
	}
	return steps
}

// FailsWithRoot reports whether a finding lacks what a root should provide.
func (r *Result) FailsWithRoot(f *cause.Finding) bool {
	if f.Lacks == nil {
		return false
	}
	provider := r.NodeOf(f.Lacks.Provider(r.Index, r.Units))
	return provider != nil && provider.IsRoot
}
