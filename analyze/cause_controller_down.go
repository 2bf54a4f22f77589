package analyze

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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

// downController returns the workload or pod of a controller of which no instance is up, or nil.
func (q *inquiry) downController(controller string) *object {
	var down *object
	for _, p := range q.pods {
		if p.living() && (runsController(p.spec, controller) || p.origin.Partial && strings.HasPrefix(p.ref.Name, controller+"-")) {
			if p.ready() || slices.ContainsFunc(p.containers, func(c *container) bool { return c.name == controller && c.status.Ready && !isDown(q.nodes[p.node()]) }) {
				return nil
			}
			if down == nil {
				down = p.top()
			}
		}
	}
	for _, ref := range sortedRefs(q.objects) {
		if o := q.objects[ref]; ref.Kind == "Deployment" && o.workload != nil && !o.origin.Gone() && runsController(&o.workload.Spec.Template.Spec, controller) {
			if ready, _ := o.replicas(); ready > 0 {
				return nil
			}
			down = o
		}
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
