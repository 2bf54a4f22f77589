package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file explains a failed test's own errors, and the objects that it waited for. In each finding, Attempt.Unit is
// the unit that the finding is about.

// OfTestError explains an error of a failed test by the table of wordings, or returns nil. A failed connection is left
// out, since the fault lies with its server. So is a routine error, for which the cluster has better evidence.
func OfTestError(ix *cluster.Index, units *deploy.Set, t *suite.Test, e suite.Error) *Finding {
	m, isKnown := wording.Classify(e.Text)
	if !isKnown || m.Symptom || m.Routine || m.Cause == apiUnreachable.Code {
		return nil
	}
	behind := behindRefusal(ix, t, e, m)
	about := cmp.Or(refusedObject(ix, e, m), behind, cluster.Key{Ref: bundle.Ref{Kind: "Test", Name: t.Name}})
	citation := ix.Cite(e.Origin, about, e.Time, e.Text)
	f := FromText(ix, Met{Who: "the test", Text: e.Text, Citation: citation, About: cmp.Or(behind, about)})
	if !f.NamesFault() {
		return nil
	}
	service := ix.Living(about)
	isService := service != nil && service.Service() != nil
	if m.Wording == wording.WebhookFailed && isService && !ix.IsServed(service) {
		f.Lacks = wantService{about}
	}
	if about.Kind == "Test" && ix.Living(f.Culprit.Key) != nil {
		about = f.Culprit.Key // such as the budget behind a refused eviction
	}
	f.Attempt = &Attempt{ix: ix, units: units, Unit: units.StandIn(about, e.Origin, deploy.Failed), Window: t.Span, isLatest: true}
	f.symptom = f.Cause
	return f
}

// IsRefusal reports whether the finding says that the API server refused a request.
func (f *Finding) IsRefusal() bool {
	return f.Cause.Family == "API" || f.Is(quotaExceeded) || f.Is(manifestInvalid)
}

// refusedObject returns the object that an error is about, or zero. For a webhook that could not be called, that is its Service.
func refusedObject(ix *cluster.Index, e suite.Error, m wording.Match) cluster.Key {
	if _, service, isWebhook := message.Webhook(e.Text); isWebhook && m.Wording == wording.WebhookFailed && service.Name != "" {
		return ix.Resolve(bundle.Ref(service))
	}
	// Most refusals end in "in the namespace shop", which is only where the request went.
	i := slices.IndexFunc(e.About, func(key cluster.Key) bool {
		return !key.Is(kinds.Namespace) || !strings.Contains(e.Text, "in the namespace")
	})
	if i < 0 || e.IsGuessed {
		return cluster.Key{}
	}
	return e.About[i]
}

// behindRefusal returns the object that refused a request, or that lacks the permission. It is zero if the error names none.
func behindRefusal(ix *cluster.Index, t *suite.Test, e suite.Error, m wording.Match) cluster.Key {
	namespace := cmp.Or(message.NamespaceIn(e.Text), t.MainNamespace())
	switch {
	case m.Captured["quota"] != "":
		return quotaNamed(ix, m.Captured["quota"], namespace)
	case m.Captured["webhook"] != "":
		return configurationOf(ix, m.Captured["webhook"])
	case m.Captured["policy"] != "":
		return cluster.Key{Group: "admissionregistration.k8s.io", Ref: bundle.Ref{Kind: "ValidatingAdmissionPolicy", Name: m.Captured["policy"]}}
	case m.Wording == wording.PodSecurityDenied && namespace != "":
		return cluster.KeyOf(kinds.Namespace, "", namespace)
	case m.Captured["kind"] != "" && m.Wording == wording.KindNotServed:
		return cluster.Key{Ref: bundle.Ref{Kind: "Kind", Name: m.Captured["kind"]}}
	case m.Wording == wording.SomeKindNotServed && resourceType.MatchString(e.Text):
		return cluster.Key{Ref: bundle.Ref{Kind: "Kind", Name: resourceType.FindStringSubmatch(e.Text)[1]}}
	}
	for _, name := range record.Names(record.Record{Message: e.Text}) {
		if name.Role == record.Caller {
			return ix.Resolve(bundle.Ref{Kind: name.Kind, Namespace: name.Namespace, Name: name.Name})
		}
	}
	if user := m.Captured["user"]; user != "" {
		return cluster.Key{Ref: bundle.Ref{Kind: "User", Name: user}}
	}
	return cluster.Key{}
}

var resourceType = lazy.Regexp(`resource type \\*"([-\w.]+)`)

// quotaNamed prefers the quota in a namespace, and otherwise takes the only one with that name.
func quotaNamed(ix *cluster.Index, name, namespace string) cluster.Key {
	key := cluster.KeyOf(kinds.Quota, namespace, name)
	namesakes := list.Where(ix.OfKind(kinds.Quota), func(o *cluster.Object) bool { return o.Name == name })
	if ix.Living(key) == nil && len(namesakes) == 1 {
		return namesakes[0].Key
	}
	return key
}

// configurationOf returns the webhook configuration that contains a webhook, or a key for the webhook itself if none
// was captured.
func configurationOf(ix *cluster.Index, name string) cluster.Key {
	var found []cluster.Key
	for _, configuration := range ix.Evidence().Webhooks {
		for _, webhook := range configuration.Webhooks {
			if webhook.Name == name {
				found = append(found, ix.Resolve(bundle.Ref{Kind: configuration.Kind, Name: configuration.Name}))
			}
		}
	}
	if len(found) == 0 {
		return cluster.Key{Ref: bundle.Ref{Kind: "Webhook", Name: name}}
	}
	return slices.MinFunc(found, cluster.Key.Compare)
}

// OfTestWait applies the rules to an object that a test gave up waiting for, or to a pod's workload. The finding may name no fault.
func OfTestWait(ix *cluster.Index, units *deploy.Set, o *cluster.Object, e suite.Error) *Finding {
	f := Diagnose(ix, units, units.StandInForWait(ix, o.Top(), e))
	if f.NamesFault() {
		return f
	}
	held := f.Attempt.whatHoldsUp()
	f.Cause, f.Unsettled, f.Next = &unknown.Cause, held.Unsettled, o.Describe()
	f.Text, f.WaitingFor = sentence("The test gave up waiting for it", held.Text), held.Text
	f.Culprit, f.Evidence = cmp.Or(held.Culprit, f.Culprit), append(held.Evidence, f.Attempt.citeFailure())
	return f
}

// OfTestObject applies the rules to one object of a failed test, of any kind. It returns nil if they find no fault.
func OfTestObject(ix *cluster.Index, units *deploy.Set, o *cluster.Object) *Finding {
	if f := Diagnose(ix, units, units.StandInFor(o, nil, deploy.Unreported)); f.NamesFault() {
		return f
	}
	return nil
}

// OfService explains a Service that leads to no pod, and otherwise returns nil. e is the error of a test that called it, or nil.
func OfService(ix *cluster.Index, units *deploy.Set, service *cluster.Object, e *suite.Error) *Finding {
	a := &Attempt{ix: ix, units: units, Unit: units.StandInFor(service, nil, deploy.Unreported), isLatest: true}
	f := a.explainCalled(service, e)
	if f == nil {
		return nil
	}
	if e != nil {
		f.Evidence = append(f.Evidence, ix.Cite(e.Origin, service.Key, e.Time, e.Text))
	}
	if f.Attempt != nil {
		return f.reachedBy(Step{service.Key, "it has no ready pod"})
	}
	f.Cause = cmp.Or(f.Cause, &serviceUnavailable.Cause)
	return a.finish(f)
}

// explainCalled explains why a test could not call a Service: it used a port that the Service lacks, or the Service
// leads to no ready pod. e is the test's error, and may be nil.
func (a *Attempt) explainCalled(service *cluster.Object, e *suite.Error) *Finding {
	spec := service.Service().Spec
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	connection, _ := message.FailedConnection(cmp.Or(e, &suite.Error{}).Text)
	isAsked := func(port corev1.ServicePort) bool {
		return connection.Port == 0 || port.Port == connection.Port || port.NodePort == connection.Port
	}
	asked := list.Where(spec.Ports, isAsked)
	if len(asked) == 0 && len(spec.Ports) > 0 && spec.ClusterIP != corev1.ClusterIPNone {
		return &Finding{
			Text:    fmt.Sprintf("The test calls port %d of Service %s, which has only port %d.", connection.Port, service.Name, spec.Ports[0].Port),
			Culprit: a.blame(service), Next: "make the test and the Service agree on the port",
		}
	}
	if f := a.explainService(service, asked); f != nil || a.ix.IsServed(service) {
		return f
	}
	return a.explainUnserved(service)
}
