package analyze

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/internal/message"
)

const findFinalizers = "find the release's objects that are still terminating, and who should remove their finalizers"

var _ = register(rule{
	CauseInfo: CauseInfo{
		Code: "helm-timeout", Family: "No deeper cause",
		Meaning: "The wait ran out and nothing that it waited for is visibly broken. The verdict says what that was.",
		Next:    "find what it waits for, or raise the release's timeout",
	},
	rank: rankNoCause,
	find: func(s *scene) *diagnosis {
		if s.failure == nil || !message.IsTimeout(s.failure.err) {
			return nil
		}
		if s.failure.reason == "UninstallFailed" {
			d := s.refusals()[0].diagnosis("Helm's wait for the uninstall ran out.")
			d.next = findFinalizers
			return d
		}
		d := s.whatHoldsUp()
		text := s.unit.waiter() + "'s wait ran out"
		if s.unit.timeout > 0 {
			text = s.unit.waiter() + "'s " + span(s.unit.timeout) + " timeout ran out"
		}
		if d.text == "" && len(s.named) > 0 {
			d.text, d.culprit.Ref = "it was waiting for "+listed(shortTitles(s.named), 3), s.named[0]
		}
		if d.text != "" {
			text += ": " + d.text
		}
		d.text = text + "."
		d.evidence = append(d.evidence, s.citeFailure(s.failure, s.window.end))
		if d.unsettled = s.missingWitnesses(); d.unsettled != "" {
			d.next = "get that evidence before you raise the timeout"
		}
		return d
	},
})

// whatHoldsUp says in a clause what the attempt is or was waiting for, when no rule finds a fault in it.
func (s *scene) whatHoldsUp() *diagnosis {
	for _, o := range s.objects {
		if o.service != nil && o.service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(o.service.Status.LoadBalancer.Ingress) == 0 &&
			!slices.ContainsFunc(s.pods, func(p *pod) bool { return !p.fine() }) {
			return &diagnosis{
				text: "the load balancer Service " + o.ref.Name + " has no address", culprit: Culprit{Ref: o.ref},
				evidence: []Citation{s.cite(o.origin, o.ref, s.now, "status.loadBalancer is empty")},
				next:     "install a load balancer implementation first, or use another Service type",
			}
		}
	}
	for _, p := range s.pods {
		if d := s.podHoldsUp(p); d != nil && !p.fine() {
			return d
		}
	}
	for _, p := range s.pods {
		if late := (interval{s.window.end, p.fineSince()}).length(); s.failure != nil && p.fine() && late > 0 {
			d := &diagnosis{
				text: "the pod became Ready " + span(late) + " too late", culprit: p.culprit(),
				evidence: []Citation{s.cite(p.origin, p.ref, p.fineSince(), "the pod became Ready")},
				next:     "raise the release's timeout, or shorten the pod's start-up",
			}
			for _, c := range p.containers {
				if exit := c.lastExit(); c.init && exit != nil {
					if took := (interval{exit.StartedAt.Time, exit.FinishedAt.Time}).length(); s.isHalf(took) {
						d.text, d.culprit = fmt.Sprintf("%s, after %s in %s", d.text, span(took), c.title()), c.culprit()
					}
				}
			}
			return d
		}
	}
	for _, o := range s.objects {
		if shortfall := o.shortfall(); shortfall != "" {
			return &diagnosis{
				text: o.ref.Kind + " " + o.ref.Name + " is not ready (" + shortfall + ")", culprit: Culprit{Ref: o.ref, Guessed: o.guessed},
				evidence: []Citation{s.cite(o.origin, o.ref, s.now, shortfall)},
			}
		}
		if condition, bad := unreadyCondition(s.resources[o.ref]); bad {
			return &diagnosis{
				text: o.ref.Kind + " " + o.ref.Name + " is not ready", culprit: Culprit{Ref: o.ref},
				evidence: []Citation{s.cite(o.origin, o.ref, condition.LastTransitionTime.Time, condition.Message)},
			}
		}
	}
	return &diagnosis{}
}

func (s *scene) podHoldsUp(p *pod) *diagnosis {
	for _, c := range p.containers {
		d := &diagnosis{culprit: c.culprit()}
		if pulling := pullOf(c); pulling != nil && pulling.unfinished() && pulling.began != nil {
			d.text, d.evidence = "the pod is pulling "+c.image, []Citation{s.citeEvent(pulling.began)}
			if pulling.failing != nil {
				d.text = "the pod got to its image " + c.image + " only afterwards, and cannot pull it"
				d.evidence = append(d.evidence, s.cite(p.origin, p.ref, pulling.errorAt, message.PullDetail(pulling.errorMsg)))
			}
			return d
		}
		if c.status.State.Running == nil || c.status.Ready && (!c.init || c.spec.RestartPolicy != nil) {
			continue
		}
		if d.text = c.title() + " runs but is not ready yet"; c.init || p.ancestor("Job") != nil {
			d.text, d.next = c.title()+" is still running", "find what "+c.title()+" waits for, or raise the release's timeout"
		}
		d.evidence = append(s.citeLog(c, false, 1), s.cite(p.origin, p.ref, c.runningSince(), c.title()+" started"))
		return d
	}
	if !p.living() {
		return nil
	}
	state := string(p.status.Phase)
	if i := slices.IndexFunc(p.containers, func(c *container) bool { return c.waiting().Reason != "" }); i >= 0 {
		state = p.containers[i].waiting().Reason
	}
	return &diagnosis{
		text: "the pod has not started (" + state + ")", culprit: p.culprit(), next: describeCommand(p.ref),
		evidence: []Citation{s.cite(p.origin, p.ref, s.now, "the pod is "+state)},
	}
}

// missingWitnesses names the evidence whose absence may hide a deeper cause.
func (s *scene) missingWitnesses() string {
	namespace := s.unit.locate(Ref{}).Namespace
	switch {
	case s.unit.remote:
		return "the release deploys to another cluster; collect there to see its pods"
	case len(s.pods) == 0 && !s.complete("pods", namespace):
		return "the release's pods and events would show what held it up"
	case !s.complete("events", namespace) && !s.pullsMeasurable():
		return "the pods' events would show whether an image pull, a mount or a probe held them up"
	case len(s.pods) == 0 && len(s.named) == 0:
		return "no pod of the release survives; record the run with `inquest run` to keep them"
	}
	return ""
}
