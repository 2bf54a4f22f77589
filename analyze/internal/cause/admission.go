package cause

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

var quotaExceeded = &Rule{
	Cause: Cause{
		Code: "quota-exceeded", Family: "Capacity", Stage: Starting, OfCapacity: true,
		Meaning: "A ResourceQuota refused a pod or another object.",
		Next:    "raise the quota, lower the requests, or remove what holds the quota",
	},
	find: func(a *Attempt) *Finding {
		r, match := a.refusedWith(message.OverQuota)
		if match == nil {
			return nil
		}
		if match[1] == "" {
			return r.finding("No quota covers "+r.subject()+", and the cluster demands one.",
				"add a ResourceQuota for that scope to the namespace, or drop the priority class")
		}
		f := r.finding("The quota "+match[1]+" refused "+r.subject()+".", "")
		if strings.Contains(r.text, "must specify") {
			f.Next = "set the requests and limits that the quota demands, or add a LimitRange with defaults"
		} else if strings.HasPrefix(match[0], "status unknown") {
			f.Next = "the quota's use has not been counted yet; check that kube-controller-manager runs and can list all that the quota covers"
		} else if r.ofPods {
			quota := a.Unit.Locate(a.ix, bundle.Ref{Kind: kinds.Quota.Name, Namespace: r.about.Namespace, Name: match[1]})
			f.Next = "raise the quota or lower the requests; see what holds it with " + quota.Describe()
		}
		return f
	},
}

var deniedByPolicy = lazy.Regexp(`admission webhook \\?"([^"\\]+)\\?" (?:denied|does not support dry run)|(ValidatingAdmissionPolicy '[^']+')|violates (PodSecurity)|` +
	`(security context constraint|pod security policy|PodSecurityPolicy: unable to)|(?:maximum|minimum) \S+ usage per|limit to request ratio per|` +
	`forbidden sysctl|no PriorityClass with name|RuntimeClass "[^"]+" not found`)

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
		r, match := a.refusedWith(deniedByPolicy)
		if match == nil {
			return a.findEnd(message.RejectedByPolicy)
		}
		webhook, policy, podSecurity, refused := match[1], match[2], match[3], " refused "+r.subject()+"."
		switch {
		case strings.HasSuffix(match[0], "dry run"):
			return r.finding("The webhook "+webhook+refused, "declare sideEffects: None or NoneOnDryRun on that webhook")
		case webhook != "":
			return r.finding("The webhook "+webhook+refused, "")
		case podSecurity != "":
			return r.finding(podSecurity+refused, "fix the pod's security context, or relax the namespace's pod-security.kubernetes.io/enforce label")
		}
		return r.finding(cmp.Or(policy, "Admission control")+refused, "")
	},
}

func (a *Attempt) explainProject() *Finding {
	f := a.byFailure("Its project does not allow what it deploys, from where, or to where.")
	f.Next = "widen the project's sourceRepos, destinations or allowed kinds, or use another project"
	if strings.Contains(a.Failure.Err, "does not exist") || strings.Contains(a.Failure.Err, "not found") {
		f.Text, f.Next = "Its project does not exist, so it may deploy nothing.", "create the project first, or correct spec.project"
	}
	return f
}

var deniedByRBAC = lazy.Regexp(`User \\?"([^"\\]+)\\?" cannot (\w+) resource \\?"([^"\\]+)|attempting to grant RBAC permissions not currently held`)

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
			if message.GateDisabled.MatchString(a.Failure.Err) {
				f.Next = enableTheGate
			}
			return f
		}
		r, match := a.refusedWith(deniedByRBAC)
		switch {
		case match == nil:
			return nil
		case match[1] == "":
			return r.finding("It grants permissions that the installing account does not hold.", "")
		}
		return r.finding("The account "+match[1]+" may not "+match[2]+" "+match[3]+".", "")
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
			if strings.Contains(r.text, "x509: ") {
				f.Next = checkCABundle
			}
			return f
		}
		return nil
	},
}

func webhookTrouble(service bundle.Ref, text string, lacksPods bool) string {
	switch {
	case strings.Contains(text, "x509: "):
		return ": its certificate is not trusted"
	case service.Name == "":
		return ""
	case strings.Contains(text, `service "`+service.Name+`" not found`):
		return ": its Service " + service.String() + " does not exist"
	case strings.Contains(text, "no endpoints available"), lacksPods:
		return ": its Service " + service.String() + " has no ready pod"
	}
	return " at Service " + service.String()
}
