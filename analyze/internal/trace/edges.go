package trace

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/tools"
)

func link(e Edge) {
	if !slices.ContainsFunc(e.From.WaitsOn, func(known *Edge) bool { return known.To == e.To }) {
		e.From.WaitsOn, e.To.AwaitedBy = append(e.From.WaitsOn, &e), append(e.To.AwaitedBy, &e)
	}
}

func (r *Result) addDeclaredEdges() {
	for _, n := range r.Nodes {
		for _, dependency := range n.DependsOn {
			link(Edge{From: n, To: r.NodeOf(dependency)})
		}
	}
}

// addNestedEdges makes a parent wait on the releases that it health-checks, such as a Kustomization on the
// HelmReleases that it applies.
func (r *Result) addNestedEdges() {
	for _, parent := range r.Nodes {
		attempt := parent.Finding.Attempt
		isWaitingForObjects := !parent.Settled() && attempt.Waiting && parent.State != deploy.Waiting
		if !isWaitingForObjects || parent.Remote {
			continue
		}
		for _, key := range slices.Concat(attempt.Named, parent.HealthChecks) {
			child := cmp.Or(r.NodeOf(r.Units.Find(key)), r.OwnerOf(r.Index.Object(key)))
			if child != nil && child != parent && child.IsRelease() {
				link(Edge{From: parent, To: child, Why: "its wait covers " + key.Title()})
			}
		}
		if len(attempt.Named) == 0 && parent.WaitsForObjects && !parent.Fails() {
			r.linkApplied(parent)
		}
	}
}

func (r *Result) linkApplied(parent *Node) {
	for _, o := range parent.Objects {
		child := r.Node(o.Key)
		isUnfinishedChild := child != nil && child != parent && !child.Settled()
		if isUnfinishedChild && !slices.Contains(child.DependsOn, parent.Unit) {
			link(Edge{From: parent, To: child, Inferred: true, Why: "it applies " + o.Title() + " and waits for what it applies"})
		}
	}
}

// addInferredEdges adds the dependencies that nobody declared: on the unit that provides something missing, on a
// Kubernetes node, or on a controller.
func (r *Result) addInferredEdges() {
	releases := r.Releases()
	r.infer(releases)
	// Workloads outside any release are linked only if no release has failed. Otherwise they are reported as notes.
	isAFailedReleaseOfTheRun := func(n *Node) bool {
		tests := r.Units.Suite.Failed
		return n.hasFault() && (len(tests) == 0 || slices.ContainsFunc(tests, func(t *suite.Test) bool { return !r.isAnothers(n, t) }))
	}
	if !r.Index.TestPassed() && !slices.ContainsFunc(releases, isAFailedReleaseOfTheRun) {
		r.infer(list.Where(r.Nodes, func(n *Node) bool { return !n.IsRelease() && (n.Settled() || n.foundBy != nil) }))
		return
	}
	// An operator's resource may wait for one release before it creates the next, so custom resources are still
	// linked.
	for _, n := range r.Nodes {
		if !n.IsRelease() && (r.Index.Object(n.Key).IsCustom() || n.foundBy != nil) {
			r.linkToProvider(n)
		}
	}
}

// infer adds the edges that no spec states: from a unit to whatever should provide what it lacks, to a node that is
// down, and to its controller.
func (r *Result) infer(nodes []*Node) {
	for _, n := range nodes {
		r.linkToProvider(n)
	}
	controllers := map[*tools.Controller][]instance{}
	for _, n := range nodes {
		if n.Finding.Is(cause.NodeNotReady) {
			r.linkToNode(n)
		} else if controller := awaitedController(n); controller != nil {
			if controllers[controller] == nil {
				controllers[controller] = r.instancesOf(controller)
			}
			r.linkToController(n, controller, controllers[controller])
		}
	}
}

// linkToProvider makes a node wait on the unit that should provide what it lacks, such as a CRD, a Secret or a
// Service.
func (r *Result) linkToProvider(n *Node) {
	want := n.Finding.Lacks
	if want == nil || n.Remote || n.IsOver() {
		return
	}
	provider := r.NodeOf(want.Provider(r.Index, r.Units))
	if provider == nil || provider == n {
		return
	}
	isFine := provider.Settled() && !provider.Fails()
	waitsOnIt := holding.Path(provider, func(next *Node) bool { return next == n }) != nil
	if isFine || waitsOnIt {
		return
	}
	edge := Edge{From: n, To: provider, Inferred: true, Why: "it needs " + want.String()}
	if want.String() != provider.Title() {
		edge.Why += ", which " + provider.Name + " should provide"
	}
	// A workload whose init container waits for a failing server has no fault of its own, but is still blocked.
	isHeldUp := n.Fails() || !n.IsRelease() && provider.Fails()
	edge.betweenFaults = n.Settled() && isHeldUp && !r.Index.TestPassed()
	link(edge)
	// The provider reports success but blocks an unfinished unit, so it counts as failed. It may in turn lack
	// something.
	if !n.Settled() && provider.Settled() {
		provider.Standing = deploy.Failed
		r.linkToProvider(provider)
	}
}

// linkToNode makes a unit wait on the Kubernetes node that is down, so that the node is the one root of all units with
// pods on it.
func (r *Result) linkToNode(n *Node) {
	awaitsTheNetwork := n.Finding.Lacks != nil && slices.ContainsFunc(n.WaitsOn, func(e *Edge) bool { return e.Inferred })
	if awaitsTheNetwork || n.hasOnlyAWeakSign() || n.Settled() && r.Index.TestPassed() {
		return
	}
	node := n.Finding.Culprit.Key
	link(Edge{From: n, To: r.deadNode(node), Inferred: true, Why: "its pods need node " + node.Name})
	n.readyButForNode, n.Standing = n.Settled(), deploy.Failed
}

func (r *Result) deadNode(key cluster.Key) *Node {
	if known := r.Node(key); known != nil {
		return known
	}
	u := r.Units.StandIn(key, r.Index.Object(key).Origin, deploy.Failed)
	return r.add(u, cause.OfNode(r.Index, r.Units, u))
}
