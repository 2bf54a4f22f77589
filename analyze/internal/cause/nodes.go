package cause

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
)

// NodeNotReady is a unit whose pods need a node that is down.
var NodeNotReady = &Rule{
	Cause: Cause{
		Code: "node-not-ready", Family: "Capacity", Stage: Starting, OfCapacity: true,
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
		return nil
	},
}

// OfNode returns the finding for a node that is down, which u stands in for.
func OfNode(ix *cluster.Index, units *deploy.Set, u *deploy.Unit) *Finding {
	f := explainNode(ix, ix.Object(u.Key))
	f.Cause, f.Attempt = &NodeNotReady.Cause, &Attempt{ix: ix, units: units, Unit: u}
	return f
}

// lacksNetwork reports whether a node only waits for a CNI, as all do at the start of some installs.
func lacksNetwork(node *cluster.Object) bool {
	return noPodNetwork.MatchString(node.NodeReady().Message)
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
	if a.failsWhateverItsNode(p, node) {
		return nil
	}
	return node
}

func (a *Attempt) failsWhateverItsNode(p *cluster.Pod, node *cluster.Object) bool {
	ready, noNetwork := node.NodeReady(), lacksNetwork(node)
	if noNetwork && (p.Spec.HostNetwork || !a.persists(p.Born())) {
		return true
	}
	// A node is marked within a minute of its death, so this one outlived the attempt.
	diedLater := a.Failure != nil && when.Between(a.Window.End, ready.LastTransitionTime.Time) > when.Grace
	if diedLater && !noNetwork {
		return true
	}
	// A table does not say why a node is NotReady, and a pod that pulls or crashes there has a live kubelet.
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
	byTaint := strings.Contains(why, corev1.TaintNodeNotReady) || strings.Contains(why, corev1.TaintNodeUnreachable)
	byMore := strings.Contains(why, "Insufficient") || volumeHoldsScheduling.MatchString(why)
	if !allDown && (!byTaint || byMore) {
		return nil
	}
	placement := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *p.Spec})
	for _, node := range down {
		if fits, _ := placement.Match(&node.Node().Node); fits || node.Origin.Partial || allDown {
			return node
		}
	}
	return nil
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

var noPodNetwork = regexp.MustCompile(`(?i)network is not ready|NetworkPluginNotReady|cni plugin not initialized|failed to (setup|set up) network|no CNI configuration`)

var sandboxFailed = &Rule{
	Cause: Cause{
		Code: "sandbox-failed", Family: "Workload", Stage: Starting,
		Meaning: "The node could not create the pod's sandbox or give it a network.",
		Next:    "check the CNI and the container runtime on that node",
	},
	find: func(a *Attempt) *Finding {
		for _, p := range a.Pods {
			e := a.podObstacle(p, func(e *cluster.Event) bool {
				return e.Reason == "FailedCreatePodSandBox" || e.Reason == "NetworkNotReady"
			})
			if e == nil {
				continue
			}
			f := &Finding{Culprit: a.blamePod(p), Evidence: cited(a.ix.CiteEvent(e))}
			if noPodNetwork.MatchString(e.Message) {
				f.Text, f.Lacks = "The node could not give the pod a network, so no container started.", wantNetwork{}
				return f
			}
			f.Text = "The node could not create the pod's sandbox, so no container started."
			f.Next = "check the pod's runtimeClassName, sysctls and security context against the node's runtime"
			return f
		}
		return nil
	},
}

var evicted = &Rule{
	Cause: Cause{
		Code: "evicted", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "The kubelet evicted a pod, for pressure on the node or for the pod's own storage limit.",
		Next:    "free that resource on the node, or give the pod a request for it",
	},
	find: func(a *Attempt) *Finding {
		for _, p := range a.Pods {
			if !p.Evicted() || a.gotOverEviction(p) {
				continue
			}
			citation := a.ix.CiteAt(p.Object, p.FineSince(), strings.TrimSuffix("Evicted: "+p.Status.Message, ": "))
			if events := cluster.WithReason(p.Events, "Evicted"); len(events) > 0 {
				citation = a.ix.CiteEvent(events[0])
			}
			f := &Finding{Text: "The kubelet evicted the pod.", Culprit: a.blamePod(p), Evidence: cited(citation)}
			if strings.Contains(citation.Text, "limit") {
				f.Text, f.Next = "The kubelet evicted the pod for exceeding its own storage limit.", "raise the limit, or write less to local storage"
			}
			return f
		}
		return nil
	},
}

// gotOverEviction reports whether a later pod of the workload stands, to be judged for itself.
func (a *Attempt) gotOverEviction(victim *cluster.Pod) bool {
	siblings := list.Where(a.Unit.Pods, func(p *cluster.Pod) bool { return p.Top() == victim.Top() })
	onlyOnce := len(list.Where(siblings, (*cluster.Pod).Evicted)) == 1
	fails := func(c *cluster.Container) bool { return a.ix.Crashing(c) || a.findNeverReady(c) != nil }
	return slices.ContainsFunc(siblings, func(p *cluster.Pod) bool {
		if p.Evicted() || !p.Living() || p.Born().Before(victim.Born()) {
			return false
		}
		inTime := a.Failure == nil || onlyOnce && p.FineSince().Before(a.Window.End)
		return p.Fine() && inTime || onlyOnce && slices.ContainsFunc(p.Containers, fails)
	})
}
