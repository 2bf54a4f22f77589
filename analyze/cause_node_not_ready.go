package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/inquest/inquest/bundle"
)

var nodeNotReady = register(rule{
	CauseInfo: CauseInfo{
		Code: "node-not-ready", Family: "Capacity",
		Meaning: "A node is down or not ready. It is one root, and the releases with pods on it are blocked.",
		Next:    "check the machine, its kubelet and its container runtime",
	},
	rank: rankStart,
	find: func(s *scene) *diagnosis {
		if !s.untilNow {
			return nil
		}
		for _, p := range s.pods {
			if node := s.nodeHolding(p); node != nil {
				d := s.explainNode(node)
				if lacksNetwork(node) {
					d.owed = &debt{network: true}
				}
				return d
			}
		}
		return nil
	},
})

func nodeReady(node *bundle.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{}
}

func isDown(node *bundle.Node) bool {
	return node != nil && nodeReady(node).Status != "" && nodeReady(node).Status != corev1.ConditionTrue
}

// lacksNetwork reports whether a node only waits for a CNI, as all do at the start of some installs.
func lacksNetwork(node *bundle.Node) bool { return noPodNetwork.MatchString(nodeReady(node).Message) }

// nodeHolding returns the unready node that keeps a pod from running, or nil.
func (s *scene) nodeHolding(p *pod) *bundle.Node {
	if p.fine() || !s.present(p) || !p.living() && p.node() != "" {
		return nil
	}
	if node := s.nodes[p.node()]; isDown(node) {
		// A node is marked within a minute of its death, so this one outlived the attempt.
		if died := nodeReady(node).LastTransitionTime.Time; s.failure != nil && !s.window.end.IsZero() && died.After(s.window.end.Add(grace)) && !lacksNetwork(node) {
			return nil
		}
		// A table does not say why a node is NotReady, and a pod that pulls or crashes there has a live kubelet.
		kubeletWorks := nodeReady(node).Status == corev1.ConditionFalse && slices.ContainsFunc(p.containers, func(c *container) bool {
			return pullOf(c) != nil && (lacksNetwork(node) || nodeReady(node).Message == "") || s.crashing(c)
		})
		if kubeletWorks || lacksNetwork(node) && (p.spec.HostNetwork || !s.persists(p.born())) {
			return nil
		}
		return node
	}
	why, _, unscheduled := s.unscheduled(p)
	names := slices.Sorted(maps.Keys(s.nodes))
	down := filter(names, func(name string) bool { return isDown(s.nodes[name]) })
	byTaint := strings.Contains(why, "node.kubernetes.io/not-ready") || strings.Contains(why, "node.kubernetes.io/unreachable")
	if !unscheduled || len(down) < len(names) && (!byTaint || strings.Contains(why, "Insufficient") || volumeHoldsScheduling.MatchString(why)) {
		return nil
	}
	placement := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *p.spec})
	for _, name := range down {
		node := s.nodes[name]
		if fits, _ := placement.Match(&node.Node); fits || node.Origin.Partial || len(down) == len(names) {
			return node
		}
	}
	return nil
}

func (q *inquiry) explainNode(node *bundle.Node) *diagnosis {
	ready, ref := nodeReady(node), refOf("Node", &node.ObjectMeta)
	d := &diagnosis{
		text:     "Node " + node.Name + " is not ready, so its pods cannot run.",
		culprit:  Culprit{Ref: ref, Node: node.Name},
		evidence: []Citation{q.cite(node.Origin, ref, ready.LastTransitionTime.Time, "Ready is "+string(ready.Status)+": "+cmp.Or(ready.Message, "no reason shown"))},
	}
	switch {
	case lacksNetwork(node):
		d.text, d.next = "Node "+node.Name+" has no pod network.", "install the CNI, or find why its pods do not run"
	case ready.Status == corev1.ConditionUnknown:
		d.text = "Node " + node.Name + " has stopped reporting, so its pods cannot run."
	}
	return d
}
