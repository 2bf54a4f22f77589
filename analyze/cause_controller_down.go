package analyze

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The rule has no finder: a controller is judged once for the whole cluster, and not for each release.
var controllerDown = register(rule{
	CauseInfo: CauseInfo{
		Code: "controller-down", Family: "Flux",
		Meaning: "A Flux controller has no ready pod. It is one root, and the releases that it has not finished are blocked.",
		Next:    "get the controller running; until then the status of its objects is stale",
	},
	rank: rankGraph + 30,
	find: func(*scene) *diagnosis { return nil },
})

// runsController recognises a controller by container name or image, since distributions rename the Deployment.
func runsController(spec *corev1.PodSpec, controller string) bool {
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
		repository, _, _ := strings.Cut(path.Base(strings.Split(c.Image, "@")[0]), ":")
		return c.Name == controller || repository == controller
	})
}

var fluxControllers = []string{"helm-controller", "kustomize-controller", "source-controller"}

func (p *pod) runs(controller string) bool {
	return runsController(p.spec, controller) || p.origin.Partial && strings.HasPrefix(p.ref.Name, controller+"-")
}

// instance is a pod or a Deployment of a controller.
type instance struct {
	workload *object
	up       bool
	// watches picks the objects of its shard.
	watches labels.Selector
}

// instancesOf returns the controller's Deployments, by name, and then its pods.
func (q *inquiry) instancesOf(controller string) (instances []instance) {
	for ref, o := range q.objects {
		if ref.Kind == "Deployment" && o.workload != nil && !o.origin.Gone() && runsController(&o.workload.Spec.Template.Spec, controller) {
			ready, _ := o.replicas()
			instances = append(instances, instance{o, ready > 0, shardOf(&o.workload.Spec.Template.Spec)})
		}
	}
	slices.SortFunc(instances, func(a, b instance) int { return compareRefs(a.workload.ref, b.workload.ref) })
	for _, p := range q.pods {
		if p.living() && p.runs(controller) {
			up := p.ready() || slices.ContainsFunc(p.containers, func(c *container) bool { return c.name == controller && c.status.Ready && !isDown(q.nodes[p.node()]) })
			instances = append(instances, instance{p.top(), up, shardOf(p.spec)})
		}
	}
	return instances
}

func shardOf(spec *corev1.PodSpec) labels.Selector {
	for _, c := range spec.Containers {
		for _, arg := range c.Args {
			if text, ok := strings.CutPrefix(arg, "--watch-label-selector="); ok {
				if selector, err := labels.Parse(text); err == nil {
					return selector
				}
			}
		}
	}
	return labels.Everything()
}

// downFor returns the workload or pod of a controller of which no instance that could serve a unit is up, or nil.
func (q *inquiry) downFor(u *unit, instances []instance) (down *object) {
	o := q.objects[u.ref]
	for _, i := range instances {
		if o != nil && o.whole() && !i.watches.Matches(labels.Set(o.meta.Labels)) {
			continue
		}
		if i.up {
			return nil
		}
		down = cmp.Or(down, i.workload)
	}
	return down
}

// controllerUnit returns the unit that stands for a dead controller, or nil if it is only starting.
func (q *inquiry) controllerUnit(o *object, controller string) *unit {
	if known := q.unitByRef[o.ref]; known != nil {
		return known
	}
	u := &unit{ref: o.ref, origin: o.origin, state: stateFailed, objects: []*object{o}}
	u.pods = filter(q.pods, func(p *pod) bool { return p.top() == o })
	u.scene = q.newScene(u, nil, q.now, true)
	inner := u.scene.judge()
	d := &diagnosis{rule: controllerDown, text: "Flux's " + controller + " is not running.", culprit: inner.culprit, evidence: inner.evidence}
	_, wanted := o.replicas()
	switch {
	case inner.rule == nodeNotReady:
		return q.nodeUnit(inner.culprit.Name)
	case inner.deep():
		d.text += " " + inner.text
		d.next = inner.nextStep()
	case o.workload != nil && wanted == 0:
		d.text = "Flux's " + controller + " is scaled to zero."
		d.evidence, d.next = []Citation{q.cite(o.origin, o.ref, q.now, "spec.replicas is 0")}, "scale it up again"
	case len(u.pods) > 0 && !u.scene.persists(u.pods[0].born()):
		return nil
	default:
		d.evidence = []Citation{q.cite(o.origin, o.ref, q.now, "no pod is ready")}
	}
	u.diagnosis = d
	return q.addUnit(u)
}
