package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/wording"
)

// NodeNotReady is a unit whose pods need a node that is down.
var NodeNotReady = &Rule{
	Cause: Cause{
		Code: "node-not-ready", Family: "Capacity", Stage: Starting, OfCapacity: true, Identity: ByCulprit,
		Meaning: "A node is down or not ready. It is one root, and the releases with pods on it are blocked.",
		Next:    "check the machine, its kubelet and its container runtime",
	},
	find: func(a *Attempt) *Finding {
		if !a.isLatest {
			return nil
		}
		for _, p := range a.Pods {
			if node := a.nodeHolding(p); node != nil {
				return explainNode(a.ix, node)
			}
		}
		// A kubectl table shows the readiness that the kubelet last reported, so a pod on a dead node can still look
		// ready.
		for _, p := range a.Unit.Pods {
			isReadyRow := p.Origin.Partial && p.Living() && p.Ready()
			isStale := isReadyRow && p.Top().Shortfall() != ""
			if node := a.ix.Node(p.NodeName()); isStale && node.IsDown() {
				return explainNode(a.ix, node)
			}
		}
		return nil
	},
}

// OfNode returns the finding for a node that is down. u is the placeholder unit for that node.
func OfNode(ix *cluster.Index, units *deploy.Set, u *deploy.Unit) *Finding {
	f := explainNode(ix, ix.Object(u.Key))
	f.Cause, f.Attempt = &NodeNotReady.Cause, &Attempt{ix: ix, units: units, Unit: u}
	return f
}

// lacksNetwork reports whether a node only waits for a CNI, as all do at the start of some installs.
func lacksNetwork(node *cluster.Object) bool {
	return wording.NoPodNetwork.In(node.NodeReady().Message)
}

// nodeHolding returns the unready node that keeps a pod from running, or nil.
func (a *Attempt) nodeHolding(p *cluster.Pod) *cluster.Object {
	knownByEvents := !p.Living() && p.NodeName() != ""
	if p.Fine() || !a.ix.Present(p) || knownByEvents {
		return nil
	}
	node := a.ix.Node(p.NodeName())
	if !node.IsDown() {
		return a.nodeAwaitedBy(p)
	}
	if a.failsForOtherReason(p, node) {
		return nil
	}
	return node
}

// failsForOtherReason reports whether a pod on an unready node is failing for a reason other than that node.
func (a *Attempt) failsForOtherReason(p *cluster.Pod, node *cluster.Object) bool {
	ready, noNetwork := node.NodeReady(), lacksNetwork(node)
	if noNetwork && (p.Spec.HostNetwork || !a.persists(p.Born())) {
		return true
	}
	// A node is marked NotReady within a minute of failing. One that was marked later than that was still up during
	// the attempt.
	diedLater := a.Failure != nil && when.Between(a.Window.End, ready.LastTransitionTime.Time) > when.Grace
	if diedLater && !noNetwork {
		return true
	}
	// A kubectl table does not say why a node is NotReady. If a pod pulls an image or crashes there, the kubelet is
	// alive.
	mayLackNetwork := noNetwork || ready.Message == ""
	return ready.Status == corev1.ConditionFalse && slices.ContainsFunc(p.Containers, func(c *cluster.Container) bool {
		return mayLackNetwork && c.Pull() != nil || a.ix.Crashing(c)
	})
}

// nodeAwaitedBy returns the unready node that an unscheduled pod would go to, or nil.
func (a *Attempt) nodeAwaitedBy(p *cluster.Pod) *cluster.Object {
	why, _, unscheduled := a.unscheduled(p)
	if !unscheduled {
		return nil
	}
	down := list.Where(a.ix.Nodes(), (*cluster.Object).IsDown)
	allDown := len(down) == len(a.ix.Nodes())
	// kubectl get and describe do not show all of a pod's tolerations and selectors, so a selector mismatch cannot be
	// ruled out there.
	byAnyTaint := wording.UnnamedTaint.In(why) && (p.Whole() || !wording.NotSelected.In(why))
	hasOtherObstacle := wording.NoRoom.In(why) || volumeObstacleIn(why) != nil
	byNodeTaint := byAnyTaint || wording.UnreadyTaint.In(why)
	if !allDown && (hasOtherObstacle || !byNodeTaint) {
		return nil
	}
	if i := slices.IndexFunc(down, func(node *cluster.Object) bool { return allDown || wouldFitIfUp(p, node) }); i >= 0 {
		return down[i]
	}
	return nil
}

func wouldFitIfUp(p *cluster.Pod, node *cluster.Object) bool {
	if node.Origin.Partial {
		return true
	}
	isLasting := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, node.Node().Spec.Taints, p.Spec.Tolerations, isLasting, false)
	fits, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *p.Spec}).Match(&node.Node().Node)
	return fits && (!repelled || !p.Whole())
}

func explainNode(ix *cluster.Index, node *cluster.Object) *Finding {
	ready := node.NodeReady()
	f := &Finding{
		Text:     "Node " + node.Name + " is not ready, so its pods cannot run.",
		Culprit:  Culprit{Key: node.Key, Node: node.Name},
		Evidence: cited(ix.CiteAt(node, ready.LastTransitionTime.Time, "Ready is "+string(ready.Status)+": "+cmp.Or(ready.Message, "no reason shown"))),
	}
	switch {
	case lacksNetwork(node):
		f.Text, f.Next, f.Lacks = "Node "+node.Name+" has no pod network.", "install the CNI, or find why its pods do not run", wantNetwork{}
	case ready.Status == corev1.ConditionUnknown:
		f.Text = "Node " + node.Name + " has stopped reporting, so its pods cannot run."
	}
	return f
}
