package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file traces an object that a failed test waited for to the operator that should have acted on it.

// OfAwaited explains why an operator did not bring an object to the state that a failed test waited for. The object is
// a custom resource, or a child that one should create or update, and need not exist. It returns nil if no operator is at fault.
func OfAwaited(ix *cluster.Index, units *deploy.Set, key cluster.Key, during when.Interval) *Finding {
	if o := ix.Living(key); o.IsCustom() {
		a := attemptOn(ix, units, o, during)
		return a.finish(a.explainAwaited(o))
	}
	if key.Is(kinds.Namespace) {
		return ofAwaitedNamespace(ix, units, key, during)
	}
	if o := ix.Living(key); o != nil && diagnoseWorkload(ix, units, o.Top()) != nil {
		return nil // it has a fault of its own
	}
	for _, parent := range parentsOf(ix, key) {
		a := attemptOn(ix, units, parent.Object, during)
		if f := a.finish(a.explainChild(key, parent)); f != nil {
			return f
		}
	}
	return nil
}

// ofAwaitedNamespace explains the first custom resource whose finalizer blocks the deletion of a namespace.
func ofAwaitedNamespace(ix *cluster.Index, units *deploy.Set, namespace cluster.Key, during when.Interval) *Finding {
	for _, o := range ix.Objects() {
		if o.Namespace == namespace.Name && o.IsCustom() && len(o.Finalizers()) > 0 {
			return OfAwaited(ix, units, o.Key, during).reachedBy(Step{namespace, "Terminating"})
		}
	}
	return nil
}

// OfLoggedError explains a custom resource that belongs to a failed test, but that the test did not wait for. An idle
// controller is not a fault in that case. So it returns nil unless the controller still logs an error about the
// resource, or an error that keeps it from starting.
func OfLoggedError(ix *cluster.Index, units *deploy.Set, resource *cluster.Object, during when.Interval) *Finding {
	stillFails := func(c cluster.Controller) bool {
		if _, found := ix.ErrorAbout(c.Program, resource); found {
			return !ix.StoppedRetrying(c.Program, resource)
		}
		return !resource.IsDone() && len(ix.ErrorsOfStart(c.Program, resource)) > 0
	}
	if !resource.IsCustom() || !slices.ContainsFunc(ix.ControllersOf(resource), stillFails) {
		return nil
	}
	a := attemptOn(ix, units, resource, during)
	return a.finish(a.explainAwaited(resource))
}

// timeToReconcile is how long a controller may take to get to a resource that no test is known to wait for.
const timeToReconcile = 5 * time.Second

// OfNeglected explains a failed test's custom resource if no controller has acted on its current spec, and otherwise
// returns nil. mayBeAwaited is set if the test's error names the resource, or is a timeout that names nothing. If it is
// not set, a missing status counts only if the resource has a controller, since some kinds are plain data.
func OfNeglected(ix *cluster.Index, units *deploy.Set, resource *cluster.Object, during when.Interval, mayBeAwaited bool) *Finding {
	isDue := resource.Fields().AwaitsReport() || len(resource.Finalizers()) > 0
	if !isDue || ix.Now().Sub(resource.LastWritten()) < timeToReconcile {
		return nil
	}
	a := attemptOn(ix, units, resource, during)
	controllers := ix.ControllersOf(resource)
	ignoresIt := func(c cluster.Controller) bool { return !c.Watches(resource.Namespace) }
	switch {
	case mayBeAwaited, resource.HasStatus():
	case len(controllers) == 0:
		return nil
	case !ix.KindHasStatus(resource) && !slices.ContainsFunc(controllers, ignoresIt):
		return a.finish(cmp.Or(a.findControllerDown(resource), a.findLostElection(resource)))
	}
	return a.finish(a.explainAwaited(resource))
}

// attemptOn returns an Attempt that represents a failed test's use of one object. Its unit is the object itself, or the
// object's release if that is unfinished.
func attemptOn(ix *cluster.Index, units *deploy.Set, o *cluster.Object, during when.Interval) *Attempt {
	u := units.OwnerOf(o)
	if u == nil || u.Key != o.Key && u.State.Settled() {
		u = units.StandInFor(o, nil, deploy.Unreported)
	}
	return &Attempt{ix: ix, units: units, Unit: u, Window: during, isLatest: true, isOfTest: true}
}

// finish makes a the Attempt of a finding, unless the finding is nil or already has the Attempt of another unit.
func (a *Attempt) finish(f *Finding) *Finding {
	if f != nil && f.Attempt == nil {
		f.Attempt, f.symptom = a, f.Cause
	}
	return f
}

// explainAwaited explains why a custom resource is not ready. If its status is of an older spec, it looks at the
// controller first. Otherwise it looks first at the objects that the resource owns, and then at what the resource
// reports.
func (a *Attempt) explainAwaited(resource *cluster.Object) *Finding {
	if len(resource.Finalizers()) > 0 {
		return a.explainKept(resource)
	}
	isStale := resource.Fields().AwaitsReport()
	if isStale {
		// Until the controller has seen the current spec, the state of the resource's children is irrelevant.
		if f := cmp.Or(a.findControllerDown(resource), a.findLoggedError(resource)); f != nil {
			return a.orBrokenChild(resource, f)
		}
	}
	if f := a.findBrokenChild(resource); f != nil {
		return f
	}
	if a.ix.ReportsFailure(resource) && !isStale {
		return a.explainReported(resource)
	}
	if f := cmp.Or(a.findControllerDown(resource), a.findLoggedError(resource), a.findLostElection(resource)); f != nil {
		return f
	}
	if isStale {
		return a.explainSilence(resource)
	}
	return nil
}

// explainKept says why the controller of a resource that is being deleted does not remove its finalizer.
func (a *Attempt) explainKept(resource *cluster.Object) *Finding {
	f := a.explainFinalizers(resource)
	f.Cause = &stuckDeleting.Cause
	idle := a.findControllerDown(resource)
	if idle == nil && a.findLoggedError(resource) != nil {
		return a.withControllersError(f, resource)
	}
	if idle = cmp.Or(idle, a.findLostElection(resource)); idle != nil {
		f.Next, f.Lacks = a.finish(idle).NextStep(), nil
	} else {
		idle = a.finish(a.explainSilence(resource))
	}
	f.Gist, f.Text = f.Text, f.Text+" "+idle.Text
	f.Evidence, f.Trail = slices.Concat(idle.Evidence, f.Evidence), idle.Steps()
	return f
}

// orBrokenChild replaces a finding about an unrecognised controller error with the fault of a child workload, if there
// is one. Such an error often only says that the child is not ready.
func (a *Attempt) orBrokenChild(resource *cluster.Object, f *Finding) *Finding {
	if f.Cause != ReconcileFailed {
		return f
	}
	return cmp.Or(a.findBrokenChild(resource), f)
}

// explainReported explains a resource whose status says that it has failed. The status is taken as the cause, unless
// the controller has stopped since it wrote it, or the controller's log has a more specific cause that the status
// leaves out.
func (a *Attempt) explainReported(resource *cluster.Object) *Finding {
	if f := cmp.Or(a.findControllerDown(resource), a.findLostElection(resource)); f != nil {
		return f
	}
	reported := a.explainResource(resource)
	reported.Cause = cmp.Or(reported.Cause, &resourceNotReady.Cause)
	logged := a.findLoggedError(resource)
	if logged == nil || reported.Culprit.Key != resource.Key {
		return reported
	}
	sign, _ := resource.Trouble()
	if statusHasIt := FromText(a.ix, Met{Text: a.ix.Scrub(sign.Message)}) != nil; statusHasIt || logged.Cause == ReconcileFailed {
		reported.Evidence = append(reported.Evidence, logged.Evidence...)
		return reported
	}
	return logged
}

// findBrokenChild returns the fault of a workload that a resource owns, directly or through other resources.
func (a *Attempt) findBrokenChild(resource *cluster.Object) *Finding {
	for _, o := range a.ix.Objects() {
		isWorkload := o.Living() && o.Row().Is(kinds.Workload) && o.Top() == o
		if !isWorkload || !slices.Contains(slices.Collect(o.Lineage()), resource) {
			continue
		}
		if f := diagnoseWorkload(a.ix, a.units, o); f != nil {
			return f.reachedBy(a.stepAt(resource))
		}
	}
	return nil
}

// diagnoseWorkload returns the fault of one workload, or nil. If the finding for the workload's unit blames this
// workload, that finding is returned.
func diagnoseWorkload(ix *cluster.Index, units *deploy.Set, workload *cluster.Object) *Finding {
	if !workload.Row().Is(kinds.Workload) {
		return nil
	}
	isPart := func(o *cluster.Object) bool { return o.Top() == workload }
	if u := units.OwnerOf(workload); u != nil {
		f := Diagnose(ix, units, u)
		culprit := ix.Object(f.Culprit.Key)
		blamesWorkload := u.Key == workload.Key || culprit != nil && isPart(culprit)
		if f.NamesFault() && blamesWorkload {
			return f
		}
	}
	u := &deploy.Unit{
		Key: workload.Key, Tool: units.StandIn(workload.Key, workload.Origin, deploy.Unreported).Tool, Origin: workload.Origin, State: deploy.Unreported,
		Objects: list.Where(ix.Objects(), isPart), Pods: list.Where(ix.Pods(), func(p *cluster.Pod) bool { return isPart(p.Object) }),
	}
	if f := Diagnose(ix, units, u); f.NamesFault() {
		return f
	}
	return nil
}

// reachedBy puts steps at the start of a finding's trail. The finding's Attempt must be set.
func (f *Finding) reachedBy(steps ...Step) *Finding {
	isNew := func(step Step) bool {
		return !slices.ContainsFunc(steps, func(known Step) bool { return known.Key == step.Key })
	}
	f.Trail = slices.Concat(steps, list.Where(f.Steps(), isNew))
	return f
}

func (a *Attempt) stepAt(resource *cluster.Object) Step {
	if !resource.HasStatus() {
		return Step{resource.Key, "it has no status"}
	}
	return Step{resource.Key, a.stateOf(resource)}
}

// tie is the evidence that a custom resource is the one that should create an object, from strongest to weakest.
type tie int

const (
	byOwner tie = iota
	byName
	byNamespace
)

type parent struct {
	*cluster.Object
	tie tie
}

// parentsOf returns the custom resources that should have created or updated an object, the likeliest first.
func parentsOf(ix *cluster.Index, key cluster.Key) (parents []parent) {
	for owner := range ix.Object(key).Lineage() {
		if owner.IsCustom() {
			parents = append(parents, parent{owner, byOwner})
		}
	}
	if maker := ix.Maker(key); maker != nil {
		parents = append(parents, parent{maker, byOwner})
	}
	if len(parents) > 0 {
		return parents
	}
	for _, o := range ix.Objects() {
		switch {
		case o.Namespace != key.Namespace || !o.IsCustom():
		case strings.Contains("-"+key.Name+"-", "-"+o.Name+"-"):
			parents = append(parents, parent{o, byName})
		case ix.Living(key) == nil:
			parents = append(parents, parent{o, byNamespace})
		}
	}
	// Of "orders" and "orders-eu", the longer name fits "orders-eu-server" better.
	slices.SortStableFunc(parents, func(p, q parent) int { return cmp.Or(cmp.Compare(p.tie, q.tie), len(q.Name)-len(p.Name)) })
	return parents
}

// explainChild explains why a resource's controller has not created or updated one of its objects.
func (a *Attempt) explainChild(child cluster.Key, from parent) *Finding {
	resource, exists := from.Object, a.ix.Living(child) != nil
	isStale := resource.Fields().AwaitsReport()
	if !isStale && from.tie == byNamespace {
		return a.findErrorNaming(resource, child)
	}
	f := cmp.Or(a.findControllerDown(resource), a.findLoggedError(resource), a.findLostElection(resource))
	// Some kinds never get a status. So a missing status means little if the child exists, or if it shares only a
	// namespace with the resource.
	silenceTells := from.tie != byNamespace && (resource.HasStatus() || !exists)
	wasDeleted := !exists && from.tie == byOwner && a.ix.Object(child) != nil
	switch {
	case f != nil:
	case a.ix.ReportsFailure(resource) && !isStale && !exists:
		f = a.explainReported(resource)
	case isStale && silenceTells:
		f = a.explainSilence(resource)
	case wasDeleted:
		f = a.explainSilence(resource)
		f.Text = child.Kind + " " + child.Name + " was deleted, and has not been created again. " + f.Text
	default:
		return nil
	}
	state := "it does not exist"
	if exists {
		state = "the test waited for it"
	}
	if from.tie != byOwner && !slices.ContainsFunc(f.Evidence, func(c cluster.Citation) bool { return strings.Contains(c.Text, `"`+child.Name+`"`) }) {
		f.Evidence = append(f.Evidence, a.ix.Infer(child, "a guess: only its name or namespace ties "+child.Title()+" to "+resource.Title()))
	}
	if slices.Contains(slices.Collect(a.ix.Object(child).Lineage()), resource) {
		return a.finish(f) // a trail through the child would name its owner twice
	}
	return a.finish(f).reachedBy(Step{child, state})
}

// findErrorNaming returns the controller's error about a resource, if that error names a certain object.
func (a *Attempt) findErrorNaming(resource *cluster.Object, child cluster.Key) *Finding {
	f := a.findLoggedError(resource)
	if f == nil || !strings.Contains(f.Evidence[0].Text, child.Name) {
		return nil
	}
	return a.finish(f).reachedBy(Step{child, "it does not exist"})
}
