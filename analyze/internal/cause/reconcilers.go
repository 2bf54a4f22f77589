package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file says what is wrong with the controller of one custom resource.

// ReconcileFailed is a controller's error about a resource.
var ReconcileFailed = &Cause{
	Code: "reconcile-failed", Family: "API", Stage: Running, Identity: ByLog,
	Meaning: "A controller logs that it cannot reconcile a custom resource, or cannot start, with an error that no more exact cause fits.",
	Next:    "fix the error that the controller logs",
}

// NotReconciled is a resource on which no controller has acted.
var NotReconciled = &Cause{
	Code: "not-reconciled", Family: "API", Stage: Held, Identity: ByCulprit,
	Meaning: "No controller has acted on the present spec of a custom resource that a test waited for. " +
		"The controller is absent, scaled to zero, not the leader, or silent.",
	Next: "check that its operator is installed, runs, and watches that namespace",
}

// findLoggedError returns the error that a controller still logs about a resource, or else the one that keeps it from starting.
func (a *Attempt) findLoggedError(resource *cluster.Object) *Finding {
	controllers := a.ix.ControllersOf(resource)
	for _, c := range controllers {
		if logged, found := a.ix.ErrorAbout(c.Program, resource); found {
			c.Guessed = false // its own log names the resource
			f := cmp.Or(a.explainLogged(c, logged, resource), a.reconcileFailed(c, logged, resource))
			return a.viaController(f, resource, c, "it logs an error about "+resource.Name)
		}
	}
	for _, c := range controllers {
		if f := a.findErrorOfStart(resource, c); f != nil {
			return f
		}
	}
	return nil
}

func (a *Attempt) reconcileFailed(c cluster.Controller, logged cluster.Logged, resource *cluster.Object) *Finding {
	return &Finding{
		Cause: ReconcileFailed, Text: c.Title() + " cannot reconcile " + resource.Kind + " " + resource.Name + ".",
		Culprit: a.blame(resource), Evidence: cited(a.ix.CiteLogged(logged)), Next: ReconcileFailed.Next + "; see " + logsCommand(logged.Container.Pod),
	}
}

// findUnplacedError returns an error that names no resource, and that a controller has logged since a resource began
// to wait for it. It counts only if it has an exact cause, or says that a reconcile failed.
func (a *Attempt) findUnplacedError(resource *cluster.Object, c cluster.Controller, errors []cluster.Logged) *Finding {
	for _, logged := range errors {
		f := a.explainLogged(c, logged, resource)
		if f == nil && strings.Contains(strings.ToLower(logged.Text()), "reconcil") {
			f = a.reconcileFailed(c, logged, resource)
		}
		if f != nil {
			f.Evidence = append(f.Evidence, a.ix.Infer(c.Key, "a guess: that error names no resource, but "+resource.Title()+" was waiting for that controller"))
			return a.viaController(f, resource, c, "it logs an error")
		}
	}
	return nil
}

// explainLogged gives a controller's error its exact cause, or returns nil if there is none.
func (a *Attempt) explainLogged(c cluster.Controller, logged cluster.Logged, resource *cluster.Object) *Finding {
	if last, isCall := a.callIn(logged); isCall && a.isOfTest {
		if f := a.findCallFault(last); f != nil {
			return f
		}
	}
	f := FromText(a.ix, Met{Who: c.Title(), Text: logged.Text(), Citation: a.ix.CiteLogged(logged), About: resource.Key})
	// FromText blames a Service for any failed call to it. Only findCallFault, above, can tell whether the Service is
	// at fault.
	if f == nil || !f.NamesFault() || f.Is(serviceUnavailable) {
		return nil
	}
	f.Gist = message.Shape(logged.Text())
	return f
}

// findErrorOfStart explains a controller that logs that it cannot start. It prefers an error with a specific cause:
// "caches did not sync" is logged last, but is only the result of a forbidden list request.
func (a *Attempt) findErrorOfStart(resource *cluster.Object, c cluster.Controller) *Finding {
	const state = "it cannot start its work"
	errors := a.ix.ErrorsOfStart(c.Program, resource)
	if len(errors) == 0 {
		return nil
	}
	for _, logged := range errors {
		if f := a.explainLogged(c, logged, resource); f != nil {
			if f.Culprit.Key == resource.Key {
				f.Culprit = Culprit{Key: c.Key}
			}
			f.Text = c.Title() + " cannot start to reconcile " + resource.Kind + " " + resource.Name + ". " + f.Text
			return a.viaController(f, resource, c, state)
		}
	}
	return a.viaController(&Finding{
		Cause: ReconcileFailed, Text: c.Title() + " cannot start to reconcile " + resource.Kind + " " + resource.Name + ".", Culprit: Culprit{Key: c.Key},
		Evidence: cited(a.ix.CiteLogged(errors[0])), Next: ReconcileFailed.Next + "; see " + logsCommand(errors[0].Container.Pod),
	}, resource, c, state)
}

func logsCommand(p *cluster.Pod) string { return words.Command("kubectl logs", p.Ref) }

// viaController puts the resource and its controller at the start of a finding's trail, and says how the controller is known.
func (a *Attempt) viaController(f *Finding, resource *cluster.Object, c cluster.Controller, state string) *Finding {
	steps := []Step{a.stepAt(resource), {c.Key, state}}
	if f.Attempt != nil {
		f.reachedBy(steps...)
	} else {
		f.Trail = append(steps, f.Trail...)
	}
	if c.Guessed {
		f.Evidence = append(f.Evidence, a.ix.Infer(c.Key, "a guess: only its name suggests that "+c.Title()+" is the controller of "+resource.Title()))
	}
	return f
}

// findControllerDown returns why a resource's controller does not run. If several programs may be the controller, each
// is judged by itself. One that is scaled to zero counts only if no other runs, since it may have been replaced.
func (a *Attempt) findControllerDown(resource *cluster.Object) *Finding {
	controllers := a.ix.ControllersOf(resource)
	down := list.Where(controllers, func(c cluster.Controller) bool { return !a.ix.IsUp(c.Program) })
	for _, c := range down {
		if c.IsScaledToZero() {
			continue
		}
		if f := a.findErrorOfStart(resource, c); f != nil && f.Cause != ReconcileFailed {
			return f
		}
		if f := diagnoseWorkload(a.ix, a.units, c.Object); f != nil {
			f.Gist = f.FingerprintText()
			f.Text = "The controller of " + resource.Kind + " " + resource.Name + ", " + c.Title() + ", is down. " + f.Text
			return a.viaController(f, resource, c, "no pod is ready")
		}
	}
	if len(down) == 0 || len(down) < len(controllers) {
		return nil
	}
	c := down[0]
	if slices.ContainsFunc(c.Pods, func(p *cluster.Pod) bool { return slices.ContainsFunc(p.Containers, (*cluster.Container).Running) }) && !c.IsScaledToZero() {
		return nil // it may work without being Ready, as when it waits for a Lease
	}
	state, next := "has no running pod", "find why with "+c.Describe()
	if c.IsScaledToZero() {
		state, next = "is scaled to zero", "scale it up"
	}
	f := a.notReconciled(resource, "Its controller, "+c.Title()+", "+state+".")
	f.Culprit, f.Next = Culprit{Key: c.Key}, next
	if _, wanted := c.Replicas(); c.Workload() != nil {
		f.Evidence = slices.Insert(f.Evidence, 0, a.ix.CiteNow(c.Object, fmt.Sprintf("spec.replicas is %d", wanted)))
	}
	return a.viaController(f, resource, c, "it "+state)
}

// findLostElection explains a controller that runs but is not the leader. It returns nil if any other may be working.
func (a *Attempt) findLostElection(resource *cluster.Object) (f *Finding) {
	for _, c := range slices.Backward(a.ix.ControllersOf(resource)) {
		if len(c.Pods) == 0 {
			continue
		}
		election, lost := a.ix.LostElection(c.Program)
		if !lost {
			return nil
		}
		f = a.viaController(a.explainElection(resource, c, election), resource, c, "it is not the leader")
	}
	return f
}

// explainElection explains a resource whose controller runs but is not the leader, and says who holds the Lease.
func (a *Attempt) explainElection(resource *cluster.Object, c cluster.Controller, e cluster.Election) *Finding {
	holder := a.ix.Quote(e.Holder)
	why, next := "is held by "+holder, "give each operator a Lease of its own, or stop the one that holds it"
	switch {
	case e.Holder == "":
		why, next = "has not been granted to it", "find who holds it with "+e.Lease.Describe()
	case e.HolderPod != nil:
		why = "is held by another pod, " + e.HolderPod.String()
	case a.ix.Complete(kinds.Pod.Plural, e.Lease.Namespace),
		a.ix.Complete(kinds.ControllersRead, e.Lease.Namespace) && strings.HasPrefix(e.Holder, c.WorkloadName()):
		why += ", and no such pod exists"
		next = "wait until the Lease expires or delete it; an operator can release it when it stops (LeaderElectionReleaseOnCancel)"
	}
	f := a.notReconciled(resource, "Its controller, "+c.Title()+", is not the leader: the Lease "+a.ix.Quote(e.Lease.Name)+" "+why+".")
	f.Culprit, f.Next = Culprit{Key: c.Key}, next
	if e.Asked.Log != nil {
		f.Evidence = slices.Insert(f.Evidence, 0, a.ix.CiteLogged(e.Asked))
	}
	if lease := a.ix.Living(e.Lease); lease != nil {
		terms := "holderIdentity is " + strings.Join(lease.Fields().Texts("spec.holderIdentity"), "")
		for _, seconds := range lease.Fields().Texts("spec.leaseDurationSeconds") {
			terms += ", and leaseDurationSeconds is " + seconds
		}
		f.Evidence = slices.Insert(f.Evidence, 0, a.ix.CiteNow(lease, terms))
	}
	return f
}

// explainSilence says what is known of a resource on which no controller has acted, and about which none logs an error.
func (a *Attempt) explainSilence(resource *cluster.Object) *Finding {
	controllers := a.ix.ControllersOf(resource)
	if len(controllers) == 0 {
		f := a.notReconciled(resource, "No controller of that kind was found.")
		if !a.ix.Complete(kinds.Pod.Plural, "") || !a.ix.Collected(kinds.ClusterRole.Plural) {
			f.Unsettled = "the pods and roles of the whole cluster would show whether it has a controller"
		}
		return f
	}
	c := controllers[max(0, slices.IndexFunc(controllers, func(c cluster.Controller) bool { return a.ix.IsUp(c.Program) }))]
	lead := "Its controller, " + c.Title() + ", "
	var f *Finding
	switch {
	case !c.Watches(resource.Namespace):
		watched, setting := c.WatchedNamespaces()
		only := a.ix.Quote(words.Listed(watched, 3))
		f = a.notReconciled(resource, lead+"watches only "+only+".")
		f.Evidence = slices.Insert(f.Evidence, 0, a.ix.CiteNow(c.Object, setting+" is "+only))
		f.Next = "add " + resource.Namespace + " to its " + a.ix.Quote(setting) + ", or create the resource where it watches"
	case !slices.ContainsFunc(c.Pods, func(p *cluster.Pod) bool { return len(a.ix.Logs(p)) > 0 }):
		f = a.notReconciled(resource, lead+"is running.")
		f.Unsettled = "the log of " + c.Title() + " would show whether it fails"
	default:
		// Some controllers, such as Crossplane's providers, log their errors at the debug or info level.
		about := a.ix.LoggedAbout(c.Program, resource)
		if n := len(about); n > 0 && about[n-1].Error != "" && !message.WriteConflict.MatchString(about[n-1].Error) {
			failed := cmp.Or(a.explainLogged(c, about[n-1], resource), a.reconcileFailed(c, about[n-1], resource))
			return a.viaController(failed, resource, c, "it logs an error about "+resource.Name)
		}
		unplaced := a.ix.UnplacedErrors(c.Program, resource)
		if failed := a.findUnplacedError(resource, c, unplaced); failed != nil {
			return failed
		}
		f = a.notReconciled(resource, lead+"is running, and its log has no error about it.")
		f.Next = "check that the controller watches that namespace, that no filter hides the change from it, and that no other reconcile blocks it"
		// The controller's last line about the resource may say why it skips it, or in which step it hangs.
		if len(about) > 0 {
			f.Evidence = append(f.Evidence, a.ix.CiteLogged(about[len(about)-1]))
		} else if len(unplaced) > 0 {
			f.Evidence = append(f.Evidence, a.ix.CiteLogged(unplaced[0]))
		}
	}
	if !c.Guessed {
		f.Evidence = append(f.Evidence, a.ix.Infer(c.Key, c.Title()+" is the controller: "+c.Why))
	}
	return a.viaController(f, resource, c, "it has not acted")
}

// notReconciled says what a resource's status shows, and then what is known of its controller.
func (a *Attempt) notReconciled(resource *cluster.Object, ofController string) *Finding {
	if resource.Deleting() {
		return &Finding{Cause: NotReconciled, Text: ofController, Culprit: a.blame(resource)} // its status is beside the point
	}
	state := "has not changed its status"
	switch observed, isStale := resource.StaleGeneration(); {
	case !resource.HasStatus():
		state = "has no status"
	case isStale:
		state = fmt.Sprintf("is at generation %d, but its status is of generation %d", resource.Meta.Generation, observed)
	}
	return &Finding{
		Cause: NotReconciled, Text: resource.Kind + " " + resource.Name + " " + state + ". " + ofController,
		Culprit: a.blame(resource), Evidence: cited(a.ix.CiteNow(resource, "it "+state)),
	}
}

// withControllersError adds to a rule's finding about a resource the error that its controller logs. That error
// replaces the finding if the resource's own status says nothing.
func (a *Attempt) withControllersError(f *Finding, resource *cluster.Object) *Finding {
	logged := a.findLoggedError(resource)
	switch {
	case logged == nil:
	case f.Is(stuckDeleting):
		f.Gist, f.Text = f.FingerprintText(), f.Text+" Its controller logs an error."
		f.Evidence, f.Next = slices.Concat(logged.Evidence, f.Evidence), cmp.Or(logged.Next, logged.Cause.Next)
	case resource.Fields().IsUnseen():
		logged.Trail = slices.Concat(list.Where(f.Trail, func(step Step) bool { return step.Key != resource.Key }), logged.Trail)
		return logged
	default:
		f.Evidence = append(f.Evidence, logged.Evidence[0])
	}
	return f
}
