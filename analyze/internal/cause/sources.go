package cause

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file has the rules for failures before anything is applied: the deployer cannot get the source, the values, or a
// connection to the target cluster.

// SourceNotReady is a unit that has nothing to apply.
var SourceNotReady = &Rule{
	Cause: Cause{
		Code: "source-not-ready", Family: "Flux", Stage: Preparing,
		Meaning: "The deployer has no chart or manifests to apply: the repository, chart or version cannot be fetched.",
		Next:    "check the source's URL and credentials, and that the chart's version is published",
	},
	find: func(a *Attempt) *Finding {
		if !a.failedIn(deploy.Fetching) {
			return nil
		}
		source, lead := a.Failure.Source, a.Unit.Tool.Name+" has nothing to apply, because "
		f := a.byFailure(lead + a.itself() + "'s source is not ready.")
		switch {
		case source.FetcherIsSilent:
			fetcher := a.Unit.Tool.Fetcher.Name
			f.Text, f.Shared, f.Next = lead+"its "+fetcher+" does not answer.", fetcher, "check the "+fetcher+"'s pod, its memory limit and its log"
			return f
		case source.CacheIsSilent:
			f.Text, f.Shared = lead+"it cannot reach its own Redis.", "Redis"
			f.Next = "check the pod and the Service of " + a.Unit.Tool.Name + "'s Redis, and the cluster's DNS"
			return f
		case source.URL != "":
			f.Text = lead + "it cannot get its manifests from " + a.ix.Quote(source.URL) + "."
			if source.IsShared {
				f.Shared = "repository " + a.ix.Quote(source.URL)
			}
			return f
		case source.Name != "":
			f.Culprit.Key, f.Text = source.Key, lead+source.Title()+" is not ready."
		}
		switch why := source.Error; {
		case why != nil:
			f.Text, f.Shared = lead+source.Title()+" fails.", source.Title()
			f.Evidence = slices.Insert(f.Evidence, 0, a.ix.Cite(why.Origin, source.Key, why.At, why.Text))
		case source.Ready || message.Reason(a.Failure.Err) != "SourceNotReady" && wording.ArtifactUnreachable.In(a.Failure.Err):
			a.blameFetcher(f)
		case !source.Captured && !a.Unit.Tool.OnlyRendersCharts && !wording.Absent.In(a.Failure.Err):
			f.Unsettled = "the source's own status would say why"
		case !source.Captured && source.Name != "" && strings.Contains(a.Failure.Err, `"`+source.Name+`" not found`):
			f.Text, f.Next = lead+source.Title()+" does not exist.", "create the source, or correct the reference to it"
		}
		return f
	},
}

// blameFetcher explains a source that is Ready, but whose artifact the deployer could not download.
func (a *Attempt) blameFetcher(f *Finding) {
	tool, err := a.Unit.Tool, a.Failure.Err
	if tool.Fetcher == nil || tool.OnlyRendersCharts {
		return
	}
	fetcher := tool.Fetcher.Name
	f.Text, f.Shared = tool.Name+" could not get the source's artifact from "+fetcher+".", fetcher
	f.Next = "check that " + fetcher + " runs, and that DNS and network policies let the other controllers reach it"
	switch {
	case message.Reason(err) == "SourceNotReady" || !wording.ArtifactUnreachable.In(err) && !wording.Unanswered.In(err):
		f.Text, f.Shared = "Its source is Ready now, but had no artifact when "+tool.Name+" last tried.", ""
		f.Next = "let the test wait longer, or reconcile it again"
	case wording.InResolver.In(err):
		f.Lacks = wantDNS{}
	}
}

var valuesMissing = &Rule{
	Cause: Cause{
		Code: "values-missing", Family: "Helm", Stage: Preparing,
		Meaning: "A Secret or ConfigMap in valuesFrom is absent, lacks the key, or cannot be read.",
		Next:    "create it with that key before the release, or mark the reference optional",
	},
	find: func(a *Attempt) *Finding {
		if !a.failedIn(deploy.Configuring) {
			return nil
		}
		f := a.byFailure(a.Unit.Tool.Name + " cannot put the release's values together.")
		if missing, ok := message.MissingConfig(a.Failure.Err); ok {
			missing.Namespace = cmp.Or(missing.Namespace, a.Unit.Namespace)
			key := a.ix.Resolve(bundle.Ref(missing))
			f.Culprit.Key, f.Lacks = key, wantObject{key}
			f.Text = a.Unit.Tool.Name + " cannot read the release's values from " + key.Title() + "."
		}
		return f
	},
}

var apiUnreachable = &Rule{
	Cause: Cause{
		Code: "api-unreachable", Family: "API", Stage: Preparing,
		Meaning: "The deployer cannot reach or log in to the cluster that it deploys to, or the API server was down when a test needed it.",
		Next:    "check that cluster's API server, and the address and credentials in its kubeconfig",
	},
	find: func(a *Attempt) *Finding {
		if a.Failure == nil || a.failedIn(deploy.Fetching) || a.failedIn(deploy.Rendering) {
			return nil
		}
		err := a.Failure.Err
		_, _, isOfAWebhook := message.Webhook(err)
		couldNotConnect := wording.Unanswered.In(err) || wording.NotLoggedIn.In(err)
		hasOtherReason := isOfAWebhook || a.Failure.TimedOut
		isOfTheOtherCluster := a.Unit.Remote && couldNotConnect && !hasOtherReason
		if !isOfTheOtherCluster && !a.failedIn(deploy.Connecting) && !wording.APIServerSilent.In(err) {
			return nil
		}
		f := a.byFailure(a.Unit.Tool.Name + " cannot reach the cluster that it deploys to, or cannot log in to it.")
		if a.Unit.Destination != "" {
			f.Shared = "cluster " + a.ix.Quote(a.Unit.Destination)
		}
		return f
	},
}
