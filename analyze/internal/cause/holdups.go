package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file describes what an install is waiting for when nothing is visibly broken.

// whatHoldsUp describes what the attempt is or was waiting for, when no rule finds a fault. The finding's text is a
// clause, which the caller puts into a sentence.
func (a *Attempt) whatHoldsUp() *Finding {
	if i := slices.IndexFunc(a.refusals, func(r refusal) bool { return r.ofPods }); i >= 0 {
		f := a.refusals[i].finding(a.refusals[i].subject()+" cannot be created", "fix the error that the API server reports")
		f.GaveUp = true
		return f
	}
	f := a.whatIsUnready()
	if i := slices.IndexFunc(a.Objects, (*cluster.Object).PastProgressDeadline); i >= 0 && a.Failure == nil && a.Objects[i].Shortfall() != "" {
		c := a.Objects[i].Condition("Progressing")
		f.GaveUp, f.Evidence = true, append(f.Evidence, a.ix.CiteAt(a.Objects[i], c.LastTransitionTime.Time, cmp.Or(c.Message, c.Reason)))
	}
	return f
}

// whatIsUnready describes the first thing that is not ready: a load balancer, a pod, a pod that became Ready too late,
// or any other object. The finding is empty if there is none.
func (a *Attempt) whatIsUnready() *Finding {
	unready := list.Where(a.Pods, (*cluster.Pod).Unready)
	if i := slices.IndexFunc(a.Objects, lacksAddress); i >= 0 && len(unready) == 0 && a.Unit.IsRelease() {
		service := a.Objects[i]
		return &Finding{
			Text: "the load balancer Service " + service.Name + " has no address", Culprit: Culprit{Key: service.Key},
			Evidence: cited(a.ix.CiteNow(service, "status.loadBalancer is empty")),
			Next:     "install a load balancer implementation first, or use another Service type",
		}
	}
	for _, p := range unready {
		if f := a.podHoldsUp(p); f != nil {
			return f
		}
	}
	for _, p := range a.Pods {
		if late := when.Between(a.Window.End, p.FineSince()); a.Failure != nil && p.Fine() && late > 0 {
			return a.explainLatePod(p, late)
		}
	}
	for _, o := range a.Objects {
		if unfinished := o.Unfinished(); unfinished != "" {
			return &Finding{Text: o.Kind + " " + o.Name + " is not ready (" + unfinished + ")", Culprit: a.blame(o), Evidence: cited(a.ix.CiteNow(o, unfinished))}
		}
		if sign, troubled := o.Trouble(); troubled {
			return &Finding{
				Text: o.Kind + " " + o.Name + " is not ready", Culprit: Culprit{Key: o.Key},
				Evidence: cited(a.ix.CiteAt(o, sign.Since, cmp.Or(sign.Message, sign.Field))),
			}
		}
	}
	return &Finding{}
}

func lacksAddress(o *cluster.Object) bool {
	service := o.Service()
	return service != nil && service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0
}

// explainLatePod describes a pod that became Ready only after the attempt had ended. It names an init container that
// took up much of the attempt.
func (a *Attempt) explainLatePod(p *cluster.Pod, late time.Duration) *Finding {
	f := &Finding{
		Text: "the pod became Ready " + words.Span(late) + " too late", Culprit: a.blamePod(p),
		Evidence: cited(a.ix.CiteAt(p.Object, p.FineSince(), "the pod became Ready")),
		Next:     "raise the release's timeout, or shorten the pod's start-up",
	}
	for _, c := range p.Containers {
		exit := c.LastExit()
		if !c.Init || exit == nil {
			continue
		}
		if took := when.Between(exit.StartedAt.Time, exit.FinishedAt.Time); a.IsHalf(took) {
			f.Text, f.Culprit = fmt.Sprintf("%s, after %s in %s", f.Text, words.Span(took), c.Title()), a.blameContainer(c)
		}
	}
	if a.Unit.Tool.WaitsForEver {
		f.Next = "shorten the pod's start-up"
	}
	return f
}

// podHoldsUp describes what an unready pod is doing. It returns nil if the pod is gone and its containers show nothing.
func (a *Attempt) podHoldsUp(p *cluster.Pod) *Finding {
	for _, c := range p.Containers {
		if f := a.containerHoldsUp(c); f != nil {
			return f
		}
	}
	if !p.Living() {
		return nil
	}
	state := string(p.Status.Phase)
	if i := slices.IndexFunc(p.Containers, func(c *cluster.Container) bool { return c.Waiting().Reason != "" }); i >= 0 {
		state = p.Containers[i].Waiting().Reason
	}
	text := strings.TrimSuffix("the pod has not started ("+state+")", " ()")
	if slices.ContainsFunc(p.Containers, (*cluster.Container).HasRun) && state == string(p.Status.Phase) {
		text = "the pod is not ready (" + state + ")"
	}
	return &Finding{
		Text: text, Culprit: a.blamePod(p), Next: p.Describe(),
		Evidence: cited(a.ix.CiteNow(p.Object, "the pod is "+state)),
	}
}

// containerHoldsUp describes a container that is pulling its image, or that runs and has yet to finish or become ready.
// It returns nil for any other.
func (a *Attempt) containerHoldsUp(c *cluster.Container) *Finding {
	f := &Finding{Culprit: a.blameContainer(c)}
	if pull := c.Pull(); isPulling(c) {
		f.Text, f.Evidence = "the pod is pulling "+c.Image, cited(a.ix.CiteEvent(pull.Began))
		if pull.Failing != nil {
			f.Text = "the pod got to its image " + c.Image + " only afterwards, and cannot pull it"
			f.Evidence = append(f.Evidence, a.ix.CiteAt(c.Pod.Object, pull.ErrorAt, message.PullDetail(pull.Error)))
		}
		return f
	}
	mustExit := c.Init && !c.IsSidecar()
	if !c.Running() || c.Status.Ready && !mustExit {
		return nil
	}
	f.Text = c.Title() + " runs but is not ready yet"
	if c.Init || c.Pod.Ancestor(kinds.Job) != nil {
		f.Text, f.Next = c.Title()+" is still running", "find what "+c.Title()+" waits for"+a.orRaiseTimeout()
	}
	f.Evidence = append(a.ix.CiteLog(c, false, 1), a.ix.CiteAt(c.Pod.Object, c.RunningSince(), c.Title()+" started"))
	return f
}

// longestStart is how long a pod may take to start before that is a failure by itself.
const longestStart = 15 * time.Minute

// NeverStarted builds the finding that replaces f if one of the unit's pods has been Pending for longer than
// longestStart. Otherwise it returns nil. A Job's init container may be at work for that long, and so may a pull.
func NeverStarted(f *Finding) *Finding {
	a := f.Attempt
	if !f.Is(InProgress) || a.Unit.IsRelease() {
		return nil
	}
	for _, p := range a.Pods {
		age, held := when.Between(p.Born(), a.ix.Now()), a.podHoldsUp(p)
		mayRunOnce := p.Ancestor(kinds.Job) != nil || p.Owner == nil
		mayBeAtWork := p.Whole() && (mayRunOnce || slices.ContainsFunc(p.Containers, isPulling))
		isOverdue := p.Status.Phase == corev1.PodPending && age >= longestStart && !mayBeAtWork
		if !isOverdue || held == nil || a.isTolerated(p) {
			continue
		}
		held.Cause, held.Attempt = &unknown.Cause, a
		if !p.Whole() || len(p.Events) == 0 && !slices.ContainsFunc(p.Containers, (*cluster.Container).Running) {
			held.Unsettled = "the pod's events would say why"
		}
		held.Text = "After " + words.Age(age) + ", " + held.Text + "."
		return held
	}
	return nil
}

func isPulling(c *cluster.Container) bool {
	pull := c.Pull()
	return pull != nil && pull.Unfinished() && pull.Began != nil
}
