// Package argocd reads Argo CD's Applications and ApplicationSets.
package argocd

import (
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Applications is the Deployer for Argo CD Applications.
type Applications struct{}

var advice = deploy.Advice{
	Noun: "Application", Address: address,
	InspectCommand:  "argocd app get --show-operation",
	RenderFailed:    "Its source renders no manifests, so Argo CD has nothing to sync, whatever health it shows.",
	ReproduceRender: "fix the manifests, or the path to them; `argocd app manifests --local` renders a checkout",
	CreateNamespace: "create the namespace first, or add the sync option CreateNamespace=true",
	ApplyLarge:      "add the sync option ServerSideApply=true",
	OrderAfter:      "sync the Application after",
	Suspension:      "argocd.argoproj.io/skip-reconcile is true",
	WhereErrorIs:    "its conditions, its operation and its pods would say why",
	NextSteps: map[string]string{
		"suspended":           "remove its annotation argocd.argoproj.io/skip-reconcile",
		"source-not-ready":    "check the source's repoURL, targetRevision and path, and the credentials in `argocd repo list`",
		"api-unreachable":     "check that cluster's API server, and its address and credentials in `argocd cluster list`",
		"config-missing":      "create it in an earlier sync wave",
		"crd-missing":         "install the CRD in an earlier wave, with SkipDryRunOnMissingResource=true on its objects, and sync again",
		"webhook-unavailable": "sync the webhook's server in an earlier wave, or remove its configuration if it is gone; then sync again",
		"rbac-denied":         "grant that permission to the account with which Argo CD syncs",
		"ownership-conflict":  "take the object, or the field, out of one of the two that declare it",
		"manifest-invalid":    "correct that field in the Application's source",
		"image-invalid-name":  "correct the reference in the Application's source; an empty value or a capital letter is the usual slip",
		"helm-timeout":        "find what it waits for, or raise controller.sync.timeout.seconds",
		"in-progress":         "let the test wait longer, or find what it waits for: a sync has no timeout of its own",
	},
}

var applicationTool = &deploy.Tool{
	Kind: kinds.Application, Name: "Argo CD", Waiter: "Argo CD", Fetcher: tools.RepoServer,
	NamesObjectsAfterUnit: true, OnlyRendersCharts: true, WaitsForEver: true, Advice: advice,
}

// Tool implements deploy.Deployer.
func (Applications) Tool() *deploy.Tool { return applicationTool }

// Owner reads Argo CD's tracking annotation, or else its instance label.
// The default label, app.kubernetes.io/instance, counts only as a guess, because charts set it too.
func (Applications) Owner(o *cluster.Object) cluster.Key {
	instance, tracked, _ := strings.Cut(o.Annotation(tools.ArgoTrackingAnnotation), ":")
	// Controllers copy annotations to the objects that they create, so the annotation must name this very object.
	if strings.Contains(tracked, "/"+o.Kind+":") && strings.HasSuffix(tracked, "/"+o.Name) {
		return instanceKey(instance)
	}
	return instanceKey(o.Label(tools.ArgoInstanceLabel))
}

// instanceKey parses an instance name: NAME, or NAMESPACE_NAME for an Application outside the controller's namespace.
func instanceKey(instance string) cluster.Key {
	if namespace, name, qualified := strings.Cut(instance, "_"); qualified {
		return cluster.KeyOf(kinds.Application, namespace, name)
	}
	return cluster.KeyOf(kinds.Application, "", instance)
}

// Units implements deploy.Deployer.
func (d Applications) Units(ix *cluster.Index, _ *deploy.Set) (units []*deploy.Unit) {
	apps := readApplications(ix)
	if len(apps) == 0 {
		return nil
	}
	marked := map[cluster.Key]bool{}
	for _, o := range ix.Objects() {
		marked[d.Owner(o)] = true
	}
	addNews(ix, apps)
	for _, a := range apps {
		a.describe(marked)
	}
	orderRollingSyncs(ix, apps)
	for _, key := range cluster.SortedKeys(apps) {
		units = append(units, apps[key].Unit)
	}
	units = append(units, pendingChildren(apps)...)
	addWaves(apps, units)
	return units
}

// readApplications returns the Applications that were captured, and those that are known only from their events.
func readApplications(ix *cluster.Index) map[cluster.Key]*app {
	apps := map[cluster.Key]*app{}
	for _, o := range ix.OfKind(kinds.Application) {
		apps[o.Key] = newApp(ix, o)
	}
	for _, key := range ix.WithEvents() {
		isKnown := apps[key] != nil || apps[key.InAnyNamespace()] != nil
		isUncaptured := key.Is(kinds.Application) && !isKnown && !ix.Lists(key)
		if isUncaptured && slices.ContainsFunc(ix.AllEvents(key), isNews) {
			apps[key] = newApp(ix, &cluster.Object{Key: key, Origin: bundle.Origin{Source: ix.AllEvents(key)[0].Origin.Source, Partial: true}})
		}
	}
	return apps
}

// pendingChildren returns units for the child Applications that an app of apps has not created yet. Each depends on
// its parent.
func pendingChildren(apps map[cluster.Key]*app) []*deploy.Unit {
	children := map[cluster.Key]*deploy.Unit{}
	for _, parentKey := range cluster.SortedKeys(apps) {
		parent := apps[parentKey]
		if parent.State.Settled() || parent.Remote {
			continue
		}
		for _, entry := range parent.status.Resources {
			key := parent.keyOf(entry.resource)
			isAbsentChild := key.Is(kinds.Application) && apps[key] == nil
			isToBeCreated := entry.Status == outOfSync && !entry.RequiresPruning
			if isAbsentChild && isToBeCreated && !slices.Contains(parent.awaited(), key) {
				children[key] = &deploy.Unit{
					Key: key, Tool: applicationTool, Origin: parent.Origin, State: deploy.Waiting, DependsOn: []*deploy.Unit{parent.Unit},
					Idle: deploy.Idle{Text: "Its parent " + parent.Name + " has not created it yet", Queued: true},
				}
			}
		}
	}
	return slices.Collect(maps.Values(children))
}

// Needs asks for the Applications if Argo CD seems to be in use and they were not read. If they were, it asks for the
// pods.
func (d Applications) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	own, plural := units.Of(applicationTool), kinds.Application.Plural
	isManaged := func(o *cluster.Object) bool { return o.Living() && d.Owner(o).Name != "" }
	runsController := func(p *cluster.Pod) bool { return p.Whole() && p.Runs(tools.ApplicationController) }
	if len(own) > 0 || ix.Complete(plural, "") || ix.Collected(plural) {
		return deploy.NeedPods(ix, own)
	}
	if !slices.ContainsFunc(ix.Objects(), isManaged) && !slices.ContainsFunc(ix.Pods(), runsController) {
		return nil
	}
	if ix.TestPassed() {
		return []deploy.Need{{Read: plural}}
	}
	return []deploy.Need{needApplications}
}

var needApplications = deploy.Need{
	Read: kinds.Application.Plural, Why: "Argo CD's Applications were not read", Settle: "add the output of `kubectl get applications.argoproj.io -A -o yaml`",
}

// address formats an Application's name as an argument of the argocd command.
func address(ref bundle.Ref) string {
	if words.IsNamed(ref.Name) && words.IsNamed(ref.Namespace) {
		return words.ShellWord(ref.String())
	}
	return words.Argument(ref.Name)
}
