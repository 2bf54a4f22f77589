package cause

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rules for requests that the API server refused: by a quota, an admission policy, RBAC, or a webhook
// that could not be called.

var quotaExceeded = &Rule{
	Cause: Cause{
		Code: "quota-exceeded", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "A ResourceQuota refused a pod or another object.",
		Next:    "raise the quota, lower the requests, or remove what holds the quota",
	},
	find: func(a *Attempt) *Finding {
		r, m := a.refusedBy(wording.QuotaNeedsLimits, wording.QuotaUncounted, wording.OverQuota, wording.NoCoveringQuota)
		if m.Wording == nil {
			return nil
		}
		name, next := m.Captured["quota"], explanations[m.Wording].next
		if m.Wording == wording.NoCoveringQuota {
			return r.finding("No quota covers "+r.subject()+", and the cluster demands one.", next)
		}
		f := r.finding("The quota "+name+" refused "+r.subject()+".", next)
		if m.Wording == wording.OverQuota && r.ofPods {
			quota := a.Unit.Locate(a.ix, bundle.Ref{Kind: kinds.Quota.Name, Namespace: r.about.Namespace, Name: name})
			f.Next = "raise the quota or lower the requests; see what holds it with " + quota.Describe()
			f.Shared = "quota " + quota.String()
		}
		return f
	},
}

var admissionDenied = &Rule{
	Cause: Cause{
		Code: "admission-denied", Family: "API", Stage: Starting,
		Meaning: "A webhook, a policy, PodSecurity, a LimitRange, the kubelet or an Argo CD project refused an object or a workload's pods.",
		Next:    "make the object satisfy the policy, or exempt it",
	},
	find: func(a *Attempt) *Finding {
		if a.failedIn(deploy.Authorizing) {
			return a.explainProject()
		}
		r, m := a.refusedBy(wording.WebhookNoDryRun, wording.WebhookDenied, wording.PolicyDenied, wording.PodSecurityDenied, wording.PluginDenied)
		refuser := "Admission control"
		switch m.Wording {
		case nil:
			return a.findEnd(message.RejectedByPolicy)
		case wording.WebhookNoDryRun, wording.WebhookDenied:
			refuser = "The webhook " + m.Captured["webhook"]
		case wording.PolicyDenied:
			refuser = m.Said
		case wording.PodSecurityDenied:
			refuser = "PodSecurity"
		}
		return r.finding(refuser+" refused "+r.subject()+".", explanations[m.Wording].next)
	},
}

// explainProject explains an Application that its Argo CD project does not allow.
func (a *Attempt) explainProject() *Finding {
	f := a.byFailure("Its project does not allow what it deploys, from where, or to where.")
	f.Next = "widen the project's sourceRepos, destinations or allowed kinds, or use another project"
	if wording.Absent.In(a.Failure.Err) {
		f.Text, f.Next = "Its project does not exist, so it may deploy nothing.", "create the project first, or correct spec.project"
	}
	return f
}

const enableTheGate = "enable that feature gate in the controller, or do without the feature"

var rbacDenied = &Rule{
	Cause: Cause{
		Code: "rbac-denied", Family: "API", Stage: Starting,
		Meaning: "The account that installs the release lacks a permission, or Flux blocks its reference to a source.",
		Next:    "grant the account that permission, or install as another one",
	},
	find: func(a *Attempt) *Finding {
		if a.failedIn(deploy.Referring) {
			f := a.byFailure(a.Unit.Tool.Name + " does not allow it to use that source.")
			f.Next, f.Final = "put the source in the same namespace, or allow cross-namespace references in the controller", true
			if wording.GateDisabled.In(a.Failure.Err) {
				f.Next = enableTheGate
			}
			return f
		}
		r, m := a.refusedBy(wording.Escalation, wording.Forbidden)
		switch m.Wording {
		case nil:
			return nil
		case wording.Escalation:
			return r.finding("It grants permissions that the installing account does not hold.", "")
		}
		return r.finding("The account "+m.Captured["user"]+" may not "+m.Captured["verb"]+" "+m.Captured["resource"]+".", "")
	},
}

var webhookUnavailable = &Rule{
	Cause: Cause{
		Code: "webhook-unavailable", Family: "API", Stage: Starting,
		Meaning: "The API server could not call an admission or conversion webhook.",
		Next:    "make the release depend on the webhook's, or remove the webhook's configuration if its server is gone",
	},
	find: func(a *Attempt) *Finding {
		for _, r := range a.refusals {
			name, service, ok := message.Webhook(r.text)
			if !ok {
				continue
			}
			lacksPods := a.isLatest && a.ix.LacksEndpoints(a.ix.Resolve(bundle.Ref(service)))
			f := r.finding("The API server could not call the webhook "+name+webhookTrouble(bundle.Ref(service), r.text, lacksPods)+".", "")
			f.Lacks = wantWebhook{name, r.text}
			if wording.Untrusted.In(r.text) {
				f.Next = webhookAdvice(a.ix, bundle.Ref(service), r.text)
			}
			return f
		}
		return nil
	},
}

// webhookTrouble returns the end of a sentence about a failed call to a webhook, such as ": its certificate is not
// trusted". lacksPods is set if the evidence shows that the webhook's Service has no ready pod.
func webhookTrouble(service bundle.Ref, text string, lacksPods bool) string {
	switch {
	case wording.Untrusted.In(text):
		return ": its certificate is not trusted"
	case service.Name == "":
		return ""
	case strings.Contains(text, `service "`+service.Name+`" not found`):
		return ": its Service " + service.String() + " does not exist"
	case wording.NoEndpoints.In(text), lacksPods:
		return ": its Service " + service.String() + " has no ready pod"
	}
	return " at Service " + service.String()
}
