package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

var serviceUnavailable = &Rule{
	Cause: Cause{
		Code: "service-unavailable", Family: "Workload", Stage: Running,
		Meaning: "A Service that a client needs does not exist; or one selects no pod, or targets a port that its pods do not serve.",
		Next:    "make the Service's selector match the labels of the pods that it is for",
	},
	find: func(a *Attempt) *Finding {
		// Deployers do not wait for a Service's endpoints, so missing endpoints never explain a failed install.
		if !a.Unit.State.Settled() {
			return nil
		}
		var surest *Finding
		for _, o := range a.Objects {
			if !a.ix.ServesNothing(o) || !a.persists(o.Meta.CreationTimestamp.Time) {
				continue
			}
			f, grade := a.explainService(o, o.Service().Spec.Ports), a.gradeService(o)
			if f != nil && (surest == nil || grade > surest.Grade()) {
				surest, f.grade = f, &grade
			}
		}
		return surest
	},
}

// findServiceFault returns what is wrong with the Service that a client could not reach. It returns nil if the Service
// is correct, and the fault lies with its pods.
func (a *Attempt) findServiceFault(last call) *Finding {
	service := a.ix.Living(last.service)
	if service == nil {
		if last.Outcome != message.NoSuchHost || !a.ix.Lists(last.service) {
			return nil
		}
		return a.explainAbsentService(last)
	}
	// Ports play no part if the name did not resolve, or if a headless Service sends its clients straight to the pods.
	if last.Outcome == message.NoSuchHost || service.Service().Spec.ClusterIP == corev1.ClusterIPNone {
		return a.explainService(service, nil)
	}
	ports := service.Service().Spec.Ports
	asked := list.Where(ports, func(port corev1.ServicePort) bool { return last.Port == 0 || port.Port == last.Port })
	if len(asked) == 0 && len(ports) > 0 {
		return &Finding{
			Text: fmt.Sprintf("%s calls port %d of Service %s, which has only port %d.",
				words.Capitalized(last.client.Title()), last.Port, service.Name, ports[0].Port),
			Culprit: a.blame(service), Next: "make the client and the Service agree on the port",
		}
	}
	return a.explainService(service, asked)
}

// explainAbsentService explains a call to a Service that does not exist, and names one with a similar name if there is
// one.
func (a *Attempt) explainAbsentService(last call) *Finding {
	f := &Finding{
		Text:    words.Capitalized(last.client.Title()) + " needs " + a.ix.Quote(last.service.Title()) + ", which does not exist.",
		Culprit: a.blameContainer(last.client), Next: "correct the name that the client uses, or create the Service",
	}
	for _, o := range a.ix.OfKind(kinds.Service) {
		isAlike := strings.HasPrefix(last.service.Name, o.Name) || strings.HasPrefix(o.Name, last.service.Name)
		if o.Name == last.service.Name || isAlike && o.Namespace == last.service.Namespace {
			f.Text += " There is " + o.Title() + "."
			return f
		}
	}
	if near := a.misspeltService(last.service); near != nil {
		f.Gist, f.Text = f.Text, f.Text+" There is "+near.Title()+"."
		return f
	}
	a.addQuota(f, last.service)
	return f
}

// alikeNames is the Jaro-Winkler similarity above which one name counts as a misspelling of another, such as "paymnets"
// for "payments".
const alikeNames = 0.88

// misspeltService returns the Service of the same namespace whose name is most like that of a missing one, or nil.
func (a *Attempt) misspeltService(missing cluster.Key) (nearest *cluster.Object) {
	best := alikeNames
	for _, o := range a.ix.OfKind(kinds.Service) {
		if alike := similarity(missing.Name, o.Name); o.Namespace == missing.Namespace && alike > best {
			nearest, best = o, alike
		}
	}
	return nearest
}

func (a *Attempt) explainScaledToZero(service, workload *cluster.Object) *Finding {
	return &Finding{
		Text: "Service " + service.Name + " has no pod, because " + workload.Kind + " " + workload.Name + " is scaled to zero.", Culprit: a.blame(workload),
		Evidence: cited(a.ix.CiteNow(workload, "spec.replicas is 0")), Next: "scale it up", Trail: []Step{{service.Key, "it has no pod"}},
	}
}

// explainService finds why the given ports of a Service lead nowhere: no replicas, a wrong selector or a wrong
// targetPort. It returns nil if none applies.
func (a *Attempt) explainService(service *cluster.Object, ports []corev1.ServicePort) *Finding {
	if workload := a.ix.ScaledToZero(service); workload != nil {
		return a.explainScaledToZero(service, workload)
	}
	if a.ix.SelectsNothing(service) {
		return a.explainSelector(service)
	}
	declared := a.ix.DeclaredPorts(service)
	reaches := func(port corev1.ServicePort) bool { return cluster.Reaches(port, declared) }
	podsAreUp := cluster.AnyReady(a.ix.Backends(service)) || a.ix.MissesItsPods(service) && a.Unit.State.Settled()
	portsAreKnown := len(ports) > 0 && len(declared) > 0
	if !portsAreKnown || !podsAreUp || slices.ContainsFunc(ports, reaches) {
		return nil
	}
	var theirs []string
	for _, port := range declared {
		theirs = append(theirs, fmt.Sprintf("%d/%s", port.ContainerPort, port.Protocol))
	}
	target := a.ix.Quote(ports[0].TargetPort.String()) + "/" + string(cmp.Or(ports[0].Protocol, corev1.ProtocolTCP))
	return &Finding{
		Text: fmt.Sprintf("Service %s sends port %d to %s, but its pods declare %s.",
			service.Name, ports[0].Port, target, words.Listed(slices.Compact(theirs), 3)),
		Culprit: a.blame(service), Evidence: cited(a.ix.CiteNow(service, "targetPort "+target)),
		Next: "make the Service's targetPort and protocol match the container's",
	}
}

// explainSelector explains a Service that selects no pod, and names the pod whose labels come closest.
func (a *Attempt) explainSelector(service *cluster.Object) *Finding {
	selector := labels.Set(service.Service().Spec.Selector)
	if len(selector) == 0 {
		return &Finding{
			Text: "Service " + service.Name + " has no endpoints, though every pod beside it is ready.", Culprit: a.blame(service),
			Evidence: cited(a.ix.CiteNow(service, "ENDPOINTS is <none>")), Unsettled: "its selector and the pods' labels would say why",
		}
	}
	if f := a.explainDeletedBackend(service, selector); f != nil {
		return f
	}
	f := &Finding{
		Text: "Service " + service.Name + " selects " + selector.String() + ", which no pod has.", Culprit: a.blame(service),
		Evidence: cited(a.ix.CiteNow(service, "selector "+selector.String())),
	}
	if p, has := a.nearestLabels(service, selector); p != nil {
		f.Text += " The pod " + p.Name + " has " + has.String() + "."
		f.Evidence = append(f.Evidence, a.ix.CiteNow(p.Object, "labels "+has.String()))
	}
	return f
}

// nearestLabels returns the pod whose labels come closest to a selector, and its values for the selector's keys. A pod
// scores for each key that it has, each value that matches, and belonging to the release. In a tie, the pod whose
// workload is named most like the Service wins.
func (a *Attempt) nearestLabels(service *cluster.Object, selector labels.Set) (nearest *cluster.Pod, has labels.Set) {
	best := 0
	for _, p := range a.ix.Pods() {
		if p.Namespace != service.Namespace || !p.Living() {
			continue
		}
		theirs, score := labels.Set{}, 0
		for key, wanted := range selector {
			if value := p.Label(key); value != "" {
				theirs[key], score = value, score+1
			}
			if p.Label(key) == wanted {
				score++
			}
		}
		if a.Unit.IsRelease() && a.units.OwnerOf(p.Object) == a.Unit && score > 0 {
			score++
		}
		isBetterNamed := nearest != nil && likeness(p.WorkloadName(), service.Name) > likeness(nearest.WorkloadName(), service.Name)
		if score > best || score == best && isBetterNamed {
			nearest, has, best = p, theirs, score
		}
	}
	return nearest, has
}

// likeness is highest for equal names, and next for those of which one contains the other, such as mq-broker and mq.
func likeness(a, b string) int {
	switch {
	case a == b:
		return 2
	case strings.Contains(a, b) || strings.Contains(b, a):
		return 1
	}
	return 0
}
