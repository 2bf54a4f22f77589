package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file turns the text of an error into a finding, using the table in internal/kube/wording.

// DisruptionBlocked is an eviction that a PodDisruptionBudget refused.
var DisruptionBlocked = &Cause{
	Code: "disruption-blocked", Family: "API", Stage: Running,
	Meaning: "A PodDisruptionBudget refuses an eviction.",
	Next:    "add a ready replica, or relax the budget; see `kubectl get poddisruptionbudgets -A`",
}

// WithCode returns the cause that has a code, or nil.
func WithCode(code string) *Cause {
	causes := All()
	if i := slices.IndexFunc(causes, func(c *Cause) bool { return c.Code == code }); i >= 0 {
		return causes[i]
	}
	return nil
}

// Met is an error that a deployer, an operator or the test itself ran into.
type Met struct {
	// Who names the one that got the error, as in "the test" or "Deployment shop/widget-operator".
	Who string
	// Text is the error, scrubbed.
	Text     string
	Citation cluster.Citation
	// About is the object that was being worked on. It is the culprit unless the error names a better one, and it may
	// be zero.
	About cluster.Key
}

// FromText explains an error by the table of wordings, or returns nil if the table does not know it.
// The finding has no Attempt. Its cause is unknown if the error is a failed call to a server that is no Service of the cluster.
func FromText(ix *cluster.Index, met Met) *Finding {
	m, isKnown := wording.Classify(met.Text)
	if !isKnown {
		return nil
	}
	f := &Finding{Cause: WithCode(m.Cause), Culprit: Culprit{Key: met.About}, Evidence: cited(met.Citation)}
	values := m.Captured
	values["who"], values["image"] = met.Who, strings.TrimSpace("the image "+message.Image(met.Text))
	values["host"] = cmp.Or(values["host"], "a server")
	f.Text, f.Next = explanations[m.Wording].fill(values)
	if f.Cause.OfImage {
		f.Culprit.Image, f.OfNode = message.Image(met.Text), m.Wording == wording.PullDiskFull
	}
	f.addWhatIsNamed(ix, met, m)
	return f
}

// byWhatItReports replaces resource-not-ready by the exact cause that the resource's own error shows, such as
// quota-exceeded. It returns any other finding as it is.
func (a *Attempt) byWhatItReports(f *Finding) *Finding {
	o := a.ix.Living(f.Culprit.Key)
	if !f.Is(resourceNotReady) || o == nil {
		return f
	}
	said := a.citeResource(o)
	exact := FromText(a.ix, Met{Who: "the controller of " + o.Kind + " " + o.Name, Text: said.Text, Citation: said, About: o.Key})
	if exact == nil || !isExact(exact.Cause) {
		return f
	}
	exact.Text, exact.Trail, exact.Culprit.Guessed = o.Kind+" "+o.Name+" is not ready. "+exact.Text, f.Trail, f.Culprit.Guessed
	exact.Lacks, exact.Mendable = cmp.Or(exact.Lacks, f.Lacks), true
	return exact
}

// adviseByLastWords sets the next step for a crashed container from the error that it logged, if that is a known error,
// such as a request that RBAC forbids.
func (a *Attempt) adviseByLastWords(f *Finding) {
	if f.Next != "" || f.Cause.Identity != ByLog || len(f.Evidence) == 0 {
		return
	}
	said, isLog := strings.CutPrefix(f.Evidence[0].Text, "log: ")
	if known := FromText(a.ix, Met{Text: said, About: f.Culprit.Key}); isLog && known != nil && isExact(known.Cause) {
		f.Next = known.NextStep()
	}
}

// isExact reports whether a cause is specific enough to replace a general one. Causes that only say that something else
// is absent or failing are not, since the original error says as much.
func isExact(c *Cause) bool {
	return c == &operationInProgress.Cause || c.Stage <= Starting && c != &configMissing.Cause
}

// addWhatIsNamed follows an error to the object that is missing or in the way.
func (f *Finding) addWhatIsNamed(ix *cluster.Index, met Met, m wording.Match) {
	switch m.Wording {
	case wording.Forbidden:
		// kubectl would read pods/log as the pod named log.
		resource, subresource, _ := strings.Cut(m.Captured["resource"], "/")
		f.Next += "; check with kubectl auth can-i " + words.ShellWord(m.Captured["verb"]) + " " + words.ShellWord(resource)
		if subresource != "" {
			f.Next += " --subresource " + words.ShellWord(subresource)
		}
		f.Next += " --as " + words.ShellWord(m.Captured["user"])
		if namespace := message.NamespaceIn(met.Text); namespace != "" {
			f.Next += " -n " + namespace
		}
	case wording.WebhookFailed:
		name, service, _ := message.Webhook(met.Text)
		trouble := webhookTrouble(bundle.Ref(service), met.Text, ix.LacksEndpoints(ix.Resolve(bundle.Ref(service))))
		f.Text, f.Lacks = strings.TrimSuffix(f.Text, ".")+trouble+".", wantWebhook{name, met.Text}
		f.Next = cmp.Or(webhookAdvice(ix, bundle.Ref(service), met.Text), f.Next)
	case wording.KindNotServed:
		if kind, group := m.Captured["kind"], m.Captured["group"]; builtInGroup.MatchString(group) {
			f.Next = moveToServedVersion
		} else {
			f.Lacks = wantCRD{kind, group}
		}
	case wording.ConfigAbsent, wording.KeyAbsent:
		if missing, ok := message.MissingConfig(met.Text); ok {
			missing.Namespace = cmp.Or(missing.Namespace, met.About.Namespace)
			f.Lacks = wantObject{ix.Resolve(bundle.Ref(missing))}
		}
	case wording.DisruptionBlocked:
		f.blameBudget(ix, met.Text, met.About.Namespace)
	case wording.NamespaceTerminating:
		if name := m.Captured["namespace"]; name != "" {
			f.Culprit.Key = cluster.KeyOf(kinds.Namespace, "", name)
			f.Next = "wait until it is gone, or find what holds it with " + f.Culprit.Describe()
		}
	case wording.NoSuchHost, wording.NoConnection:
		service, isService := ix.ServiceCalled(m.Captured["host"], met.Text, met.About.Namespace)
		if !isService {
			f.Cause = &unknown.Cause
			return
		}
		f.Culprit.Key, f.Lacks, f.Next = service, wantService{service}, "check the pods behind it with "+service.Describe()
		f.Text = words.Capitalized(met.Who) + " could not reach " + service.Title() + "."
	}
}
