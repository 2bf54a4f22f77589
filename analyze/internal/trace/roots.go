package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/graph"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// markCycles gives each unit in a dependency cycle a finding that names the cycle.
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

// findRoots picks the roots from the first of these groups that has any. It does so for each failed test, among the
// nodes that are tied to it, and then for the releases that have no tie.
func (r *Result) findRoots(green []*Result, awaited map[*Node]bool) []*Node {
	failsSilently := func(n *Node) bool { return n.Settled() && n.Fails() && !r.failsWhenGreenToo(n, green) }
	anyUnfinished := slices.ContainsFunc(r.Nodes, func(n *Node) bool { return !n.Settled() })
	holdsUpAWait := func(n *Node) bool {
		return len(awaited) > 0 && failsSilently(n) && slices.ContainsFunc(append(holding.Behind(n), n), func(behind *Node) bool { return awaited[behind] })
	}
	// Never set aside a fault that blocks an awaited object. It matters to the test, even if only another cluster
	// shows the link.
	for _, n := range list.Where(r.Nodes, holdsUpAWait) {
		if n.Aside == Elsewhere || n.Aside == OfUnknownTest {
			n.Aside = NotAside
		}
	}
	groups := []func(*Node) bool{
		// Units with a fault of their own.
		func(n *Node) bool { return n.hasFault() || holdsUpAWait(n) },
		// Releases that report success but have failing pods, and failing workloads that a release needs.
		func(n *Node) bool {
			return failsSilently(n) && slices.ContainsFunc(append(holding.Behind(n), n), (*Node).IsRelease)
		},
		// Other failing workloads. One seen only in a kubectl table may belong to an unfinished release, which then
		// takes precedence.
		func(n *Node) bool { return failsSilently(n) && (!anyUnfinished || r.Index.Object(n.Key).Whole()) },
		// Units that have not finished.
		func(n *Node) bool { return !n.Settled() },
		// Workloads that report a failure with no visible cause.
		func(n *Node) bool { return n.Finding.GaveUp && !r.failsWhenGreenToo(n, green) },
	}
	if r.Index.TestPassed() {
		groups = groups[:1]
	}
	// A member of a cycle, or a unit with a missing dependency, stays a root: fixing another root would not help it.
	stays := func(n *Node) bool { return n.inCycle || len(n.Missing) > 0 }
	pick := func(groups []func(*Node) bool, isCandidate func(*Node) bool) []*Node {
		candidates := list.Where(r.Nodes, func(n *Node) bool { return n.Aside == NotAside && isCandidate(n) })
		for _, group := range groups {
			if roots := holding.Roots(list.Where(candidates, group), stays); len(roots) > 0 {
				return roots
			}
		}
		return nil
	}
	anyNode := func(*Node) bool { return true }
	var roots []*Node
	for _, t := range r.Units.Suite.Failed {
		roots = append(roots, pick(groups[:groupsOfFaults], func(n *Node) bool { return n.Ties[t] > suite.Untied })...)
		// An object that the test's own error names is a root even if a release has failed too, unless it fails
		// because it needs that release.
		roots = append(roots, list.Where(r.Nodes, func(n *Node) bool { return n.Ties[t] == suite.InError && failsSilently(n) && !r.lacksAFailingUnit(n) })...)
	}
	if len(roots) == 0 {
		roots = pick(groups, anyNode)
		if len(r.Units.Suite.Failed) > 0 || r.Index.TestFailed() || r.Index.TestPassed() {
			return roots
		}
		failing := list.Where(r.Nodes, func(n *Node) bool { return n.Aside == NotAside && failsSilently(n) })
		return holding.Roots(r.inOrder(slices.Concat(roots, r.overlookedBeside(roots, failing))), stays)
	}
	roots = append(roots, pick(groups[:1], anyNode)...)
	return holding.Roots(r.inOrder(roots), stays)
}

// overlookedBeside returns the failing workloads that are roots although others were picked first. That is so if no
// deployer reports a failure, and the others cannot explain them: those are old, or these pods cannot even start.
func (r *Result) overlookedBeside(roots, failing []*Node) []*Node {
	isReported := func(root *Node) bool { return root.IsRelease() && !root.State.Settled() }
	if len(roots) == 0 || slices.ContainsFunc(roots, isReported) {
		return nil
	}
	fresh := list.Where(roots, func(root *Node) bool { return !r.isChronic(root) })
	hasLostANode := slices.ContainsFunc(fresh, func(root *Node) bool { return root.Is(kinds.Node) })
	return list.Where(failing, func(n *Node) bool {
		// A table or an event does not show what its object belongs to.
		mayBePartOfARoot := !slices.ContainsFunc(n.Pods, (*cluster.Pod).Whole) && !slices.ContainsFunc(n.Objects, (*cluster.Object).Whole)
		if mayBePartOfARoot || r.isChronic(n) {
			return false
		}
		why := n.Finding.Cause
		cannotStart := why.Stage == cause.Starting || why == cause.NoAddress
		mayLackTheNode := why.OfCapacity && hasLostANode
		return len(fresh) == 0 || cannotStart && !mayLackTheNode
	})
}

// inOrder returns the nodes in the order of the graph, each once.
func (r *Result) inOrder(nodes []*Node) []*Node {
	isListed := map[*Node]bool{}
	for _, n := range nodes {
		isListed[n] = true
	}
	return list.Where(r.Nodes, func(n *Node) bool { return isListed[n] })
}

// groupsOfFaults is how many of the groups in findRoots, counted from the first, hold nodes that have a fault.
const groupsOfFaults = 3

func (r *Result) lacksAFailingUnit(n *Node) bool {
	if n.Finding.Lacks == nil {
		return false
	}
	provider := r.NodeOf(n.Finding.Lacks.Provider(r.Index, r.Units))
	if provider == nil || provider == n {
		return false
	}
	return provider.Fails() || !provider.Settled()
}

// markRoots marks the roots, and records for every other node which of them block it.
func (r *Result) markRoots(roots []*Node) {
	for _, root := range roots {
		root.IsRoot = true
	}
	order := map[*Node]int{}
	for i, root := range roots {
		order[root] = i
	}
	own := func(n *Node) []*Node {
		if n.IsRoot {
			return []*Node{n}
		}
		return nil
	}
	for n, blockers := range graph.Gather(r.Nodes, holding.WaitsOn, own, func(sets [][]*Node) []*Node { return union(sets, order) }) {
		if !n.IsRoot {
			n.BlockedBy = blockers
		}
	}
}

// union merges sorted sets of roots. Where one holds all the others it is returned itself, so that the many releases
// behind one shared release share one list.
func union(sets [][]*Node, order map[*Node]int) []*Node {
	byOrder := func(a, b *Node) int { return order[a] - order[b] }
	largest := slices.MaxFunc(sets, func(a, b []*Node) int { return len(a) - len(b) })
	var more []*Node
	for _, set := range sets {
		if len(set) == 0 || &set[0] == &largest[0] {
			continue
		}
		for _, root := range set {
			if _, found := slices.BinarySearchFunc(largest, root, byOrder); !found {
				more = append(more, root)
			}
		}
	}
	if len(more) == 0 {
		return largest
	}
	more = append(more, largest...)
	slices.SortFunc(more, byOrder)
	return slices.Clip(slices.Compact(more))
}

// countBlocked returns how many nodes each root blocks. It reads a list that several nodes share only once.
func (r *Result) countBlocked() map[*Node]int {
	lists, sharers := map[**Node][]*Node{}, map[**Node]int{}
	for _, n := range r.Nodes {
		if len(n.BlockedBy) > 0 {
			lists[&n.BlockedBy[0]] = n.BlockedBy
			sharers[&n.BlockedBy[0]]++
		}
	}
	blocks := map[*Node]int{}
	for first, roots := range lists {
		for _, root := range roots {
			blocks[root] += sharers[first]
		}
	}
	return blocks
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

// findBystanders diagnoses the unready pods that no unit accounts for, once for each workload.
func (r *Result) findBystanders() (bystanders []Bystander) {
	byWorkload := map[cluster.Key][]*cluster.Pod{}
	for _, p := range r.Index.Pods() {
		wasReplaced := p.Successor != nil && p.Successor.Fine()
		isNeeded := !p.StandsBy() && !wasReplaced
		isTroubled := p.Unready() && r.Index.Present(p) && isNeeded
		if isTroubled && !r.isCoveredByOwner(p) {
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

// blamesKnownNode reports whether a finding only blames a Kubernetes node that is down and is already in the graph.
func (r *Result) blamesKnownNode(f *cause.Finding) bool {
	return f.Is(cause.NodeNotReady) && r.Node(f.Culprit.Key) != nil
}

// IsCollateral reports whether a workload outside any release fails only because a Kubernetes node, already in the
// graph, is down.
func (r *Result) IsCollateral(n *Node) bool {
	return !n.IsRelease() && n.Settled() && r.blamesKnownNode(n.Finding)
}

// isCoveredByOwner reports whether the finding of a pod's owner already covers the pod. A finding that blames one workload
// does not cover the owner's other workloads.
func (r *Result) isCoveredByOwner(p *cluster.Pod) bool {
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
		isInferredBlock := e.Inferred && e.Holds()
		if isService && isNew && isInferredBlock {
			return slices.Insert(steps, 0, cause.Step{Key: service, Text: e.From.Name + " cannot reach it"})
		}
	}
	return steps
}

// FailsWithRoot reports whether a finding is about something missing, such as a Secret, that a root should provide.
func (r *Result) FailsWithRoot(f *cause.Finding) bool {
	if f.Lacks == nil {
		return false
	}
	provider := r.NodeOf(f.Lacks.Provider(r.Index, r.Units))
	return provider != nil && provider.IsRoot
}
