package trace

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file makes a controller that is down, such as Flux's helm-controller, the root of the units that wait for it.

// instance is a pod or a workload of a controller.
type instance struct {
	workload *cluster.Object
	up       bool
	// watches selects the objects that this instance reconciles, if the controller is sharded.
	watches labels.Selector
}

// instancesOf returns the controller's workloads, by name, and then its pods. It is never nil.
func (r *Result) instancesOf(controller *tools.Controller) []instance {
	instances := []instance{}
	for _, o := range slices.Concat(r.Index.OfKind(kinds.Deployment), r.Index.OfKind(kinds.StatefulSet)) {
		if spec := &o.Workload().Spec.Template.Spec; cluster.Runs(spec, controller) {
			ready, _ := o.Replicas()
			instances = append(instances, instance{o, ready > 0, shardOf(spec)})
		}
	}
	// Some distributions run several controllers in one pod, so the controller's own container is checked too.
	isReady := func(c *cluster.Container) bool { return c.Name == controller.Name && c.Status.Ready }
	for _, p := range r.Index.Pods() {
		if p.Living() && p.Runs(controller) {
			up := p.Ready() || slices.ContainsFunc(p.Containers, isReady) && !r.Index.Node(p.NodeName()).IsDown()
			instances = append(instances, instance{p.Top(), up, shardOf(p.Spec)})
		}
	}
	return instances
}

// shardOf returns the selector of the objects that a sharded Flux controller reconciles. It matches everything if the
// controller is not sharded.
func shardOf(spec *corev1.PodSpec) labels.Selector {
	for _, c := range spec.Containers {
		for _, arg := range c.Args {
			text, isShard := strings.CutPrefix(arg, "--watch-label-selector=")
			if !isShard {
				continue
			}
			if selector, err := labels.Parse(text); err == nil {
				return selector
			}
		}
	}
	return labels.Everything()
}

// awaitedController returns the controller that must act next for a unit to make progress. It returns nil if the unit
// has finished, or has a fault of its own.
func awaitedController(n *Node) *tools.Controller {
	switch {
	case n.Settled():
		return nil
	case n.Finding.Is(cause.SourceNotReady) && n.Finding.Attempt.Failure.Source.Error == nil && n.Finding.Attempt.Failure.Source.URL == "":
		return n.Tool.Fetcher
	case n.Finding.Is(cause.InProgress):
		return n.Controller()
	}
	return nil
}

// linkToController makes a unit wait on its controller, if no instance of that controller is ready.
func (r *Result) linkToController(n *Node, controller *tools.Controller, instances []instance) {
	if o := r.Index.Object(n.Key); o != nil && o.Whole() {
		instances = list.Where(instances, func(i instance) bool { return i.watches.Matches(labels.Set(o.Meta.Labels)) })
	}
	if len(instances) == 0 || slices.ContainsFunc(instances, func(i instance) bool { return i.up }) {
		return
	}
	workload := instances[0].workload
	owner := r.OwnerOf(workload)
	if owner == n {
		return
	}
	dead := r.deadController(workload, controller)
	if dead == nil {
		return
	}
	link(Edge{From: n, To: dead, Inferred: true, Why: "only " + controller.Name + " can move it on"})
	if owner != nil && owner.IsRelease() && owner.Standing == deploy.Failed {
		link(Edge{From: owner, To: dead, Inferred: true, Why: "it deploys " + controller.Name})
	}
}

// deadController returns the node that stands for a controller with no ready pod, or nil if it is only starting.
func (r *Result) deadController(workload *cluster.Object, controller *tools.Controller) *Node {
	known := r.Node(workload.Key)
	if known != nil && known.Finding.Cause == cause.ControllerDown {
		return known
	}
	pods := list.Where(r.Index.Pods(), func(p *cluster.Pod) bool { return p.Top() == workload })
	u := r.Units.StandInFor(workload, pods, deploy.Failed)
	own := cause.Diagnose(r.Index, r.Units, u)
	if own.Is(cause.NodeNotReady) {
		return r.deadNode(own.Culprit.Key)
	}
	finding := cause.OfController(own, workload, controller)
	if finding == nil {
		return nil
	}
	if known == nil {
		known = r.add(u, finding)
	}
	known.Finding, known.Standing, known.OverSince = finding, deploy.Failed, time.Time{}
	return known
}

// ScaledToZero returns the Deployment of a controller that is not running because no pod is wanted, or nil.
func (r *Result) ScaledToZero(controller *tools.Controller) *cluster.Object {
	instances := r.instancesOf(controller)
	if len(instances) == 0 || slices.ContainsFunc(instances, func(i instance) bool { return i.up }) {
		return nil
	}
	if o := instances[0].workload; o.Workload() != nil && o.Shortfall() == "" {
		return o
	}
	return nil
}
