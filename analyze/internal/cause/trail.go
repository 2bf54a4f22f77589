package cause

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Step is an object on the way from a unit to its culprit, and how it is doing.
type Step struct {
	cluster.Key
	Text string
}

// follow extends a rule's finding to a deeper cause if the evidence shows one: the error of a resource's controller,
// the creator of a missing object, or a Service that a container cannot reach.
func (a *Attempt) follow(f *Finding) *Finding {
	f = a.byWhatItReports(f)
	a.adviseByLastWords(f)
	awaitsController := f.Is(resourceNotReady) || f.Is(stuckDeleting)
	if culprit := a.ix.Object(f.Culprit.Key); culprit.IsCustom() && a.isLatest && awaitsController {
		f = a.withControllersError(f, culprit)
	}
	if want, isObject := f.Lacks.(wantObject); isObject && len(f.Trail) == 0 {
		return a.followMaker(f, want.key)
	}
	if f.Is(SourceNotReady) && f.Lacks == nil {
		return a.followMaker(f, f.Culprit.Key)
	}
	mayNeedAServer := f.Lacks == nil && f.Cause.Stage >= Running && !f.Is(oomKilled)
	if mayNeedAServer && !a.addEnd(f) {
		if deeper := a.followAddress(f); deeper != nil {
			return deeper
		}
		return a.followConnection(f)
	}
	return f
}

// Steps returns the whole trail: across the links that were followed, and down through owners to the culprit.
func (f *Finding) Steps() []Step {
	a := f.Attempt
	if len(f.Trail) == 0 {
		return a.stepsTo(f.Culprit.Key, cluster.Key{})
	}
	steps := append(a.stepsTo(f.Trail[0].Key, f.Trail[0].Key), f.Trail...)
	for _, step := range a.stepsTo(f.Culprit.Key, cluster.Key{}) {
		if steps[len(steps)-1].Key != f.Culprit.Key && !slices.ContainsFunc(steps, func(known Step) bool { return known.Key == step.Key }) {
			steps = append(steps, step)
		}
	}
	return steps
}

// stepsTo returns the steps from an object's outermost owner down to the object. It skips except, ReplicaSets and the
// unit itself.
func (a *Attempt) stepsTo(key, except cluster.Key) (steps []Step) {
	for o := range a.ix.Object(key).Lineage() {
		isUnit := o.Key == a.Unit.Key && !o.IsCustom()
		if o.Key != except && !isUnit && !o.Is(kinds.ReplicaSet) {
			steps = append(steps, Step{o.Key, a.stateOf(o)})
		}
	}
	slices.Reverse(steps)
	return steps
}

// stateOf says in a few words what is wrong with an object on a trail, or returns "".
func (a *Attempt) stateOf(o *cluster.Object) string {
	if o.IsTroubled() {
		return a.citeResource(o).Text
	}
	if p := a.pod(o.Key); p != nil && p.Unready() {
		for _, c := range p.Containers {
			if reason := c.Waiting().Reason; reason != "" {
				return a.ix.Quote(reason)
			}
		}
		return "not ready"
	}
	if o.IsPendingClaim() {
		return "Pending"
	}
	return o.Shortfall()
}

// pod returns one of the attempt's pods, or nil.
func (a *Attempt) pod(key cluster.Key) *cluster.Pod {
	if i := slices.IndexFunc(a.Pods, func(p *cluster.Pod) bool { return p.Key == key }); i >= 0 {
		return a.Pods[i]
	}
	return nil
}
