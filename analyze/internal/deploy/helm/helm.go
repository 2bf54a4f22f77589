// Package helm reads plain Helm releases, and what Flux has in common with them: revisions and the wording of failures.
package helm

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
	"github.com/inquest/inquest/internal/model/readname"
)

// Deployer reads plain Helm releases: those that do not belong to an earlier deployer's unit, such as a HelmRelease.
type Deployer struct{}

// Advice is shared by the tools that install Helm charts.
var Advice = deploy.Advice{
	RenderFailed:    "The chart does not render with these values, so nothing was installed.",
	ReproduceRender: "reproduce it with `helm template` and the same values",
	CreateNamespace: "create the namespace first, or set createNamespace",
}

var tool = func() *deploy.Tool {
	tool := &deploy.Tool{
		Kind: kinds.PlainRelease, Name: "Helm", Waiter: "Helm",
		NamesObjectsAfterUnit: true, RendersFromCluster: true, Advice: Advice,
	}
	tool.InspectCommand = "helm history"
	return tool
}()

// Tool implements deploy.Deployer.
func (Deployer) Tool() *deploy.Tool { return tool }

// Owner implements deploy.Deployer.
func (Deployer) Owner(o *cluster.Object) cluster.Key { return Mark(o) }

// Mark returns the release that Helm's annotations on an object name. The key's name is empty if the object has none.
func Mark(o *cluster.Object) cluster.Key {
	return Release(o.Annotation(tools.HelmNamespaceAnnotation), o.Annotation(tools.HelmNameAnnotation))
}

// Release names a Helm release.
func Release(namespace, name string) cluster.Key {
	return cluster.KeyOf(kinds.PlainRelease, namespace, name)
}

// Units returns the stored releases, and those known only from the marks on their objects.
func (Deployer) Units(ix *cluster.Index, earlier *deploy.Set) (units []*deploy.Unit) {
	stored := map[cluster.Key]Revisions{}
	for _, revision := range Stored(ix) {
		if key := ReleaseOf(revision); earlier.Get(key) == nil {
			stored[key] = append(stored[key], revision)
		}
	}
	for key, revisions := range stored {
		units = append(units, storedUnit(ix, key, revisions))
	}
	marked := map[cluster.Key]bool{}
	for _, o := range ix.Objects() {
		key := Mark(o)
		if subject := ix.Resolve(o.Origin.Subject); subject.Is(kinds.PlainRelease) {
			key = subject
		}
		isNew := key.Name != "" && !marked[key] && stored[key] == nil
		isAnotherTools := earlier.Get(key) != nil || earlier.Marks(o)
		// A ReplicaSet has a copy of its Deployment's annotations, and keeps it after the release is gone.
		isCopy := o.Is(kinds.ReplicaSet) && o.Owner != nil && key == Mark(o)
		if isNew && o.Living() && !isAnotherTools && !isCopy {
			marked[key] = true
			units = append(units, &deploy.Unit{Key: key, Tool: tool, Installs: key, Origin: o.Origin, State: deploy.Unreported, Given: deploy.Given{TakesValues: true}})
		}
	}
	return units
}

func storedUnit(ix *cluster.Index, key cluster.Key, revisions Revisions) *deploy.Unit {
	u := &deploy.Unit{Key: key, Tool: tool, Installs: key, Origin: revisions[0].Origin, State: revisions.State(ix), Running: revisions.Pending()}
	u.ShowsReady, u.Times.Created = u.State == deploy.Ready, revisions[0].Started
	if u.Running != nil && !revisions.undoesFailure(len(revisions)-1) {
		u.Running.Lock = fmt.Sprintf("Revision %d", revisions.Last().Version)
	}
	u.Given = deploy.Given{TakesValues: true, Values: revisions.attempted().Values}
	revisions.Describe(ix, u)
	Attempts{Revisions: revisions}.Describe(ix, u)
	Timeline{Revisions: revisions}.Describe(u)
	return u
}

// Needs asks for Helm's storage if it was not read and could hold a failed release that nothing else shows.
func (Deployer) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	needs := deploy.NeedPods(ix, units.Of(tool))
	if ix.TestPassed() || !storageMatters(ix, units) {
		return needs
	}
	return append(needs, deploy.Need{
		Read: readname.HelmStorage, Why: "Helm's own record of the releases was not read",
		Settle: "add the output of `helm list -A --all`, or collect with the role inquest-helm-storage",
	})
}

// storageMatters reports whether the verdict needs Helm's storage: a release is known but its revisions are not, or the
// run may have plain Helm releases that only the storage would show.
func storageMatters(ix *cluster.Index, units *deploy.Set) bool {
	stored := map[cluster.Key]bool{}
	for _, revision := range ix.Evidence().Revisions {
		stored[ReleaseOf(revision)] = true
	}
	if slices.ContainsFunc(units.Of(tool), func(u *deploy.Unit) bool { return !stored[u.Key] }) {
		return true
	}
	// Where a controller installs the releases, its own objects show their state.
	if slices.ContainsFunc(units.All(), func(u *deploy.Unit) bool { return u.Controller() != nil }) {
		return false
	}
	refused := func(read bundle.Read) bool { return read.What == readname.HelmStorage && ix.FellShort(read) }
	// Helm annotates a workload but not its pods. If only the pods were read, the workload may belong to an unseen
	// release.
	marksUnseen := func(u *deploy.Unit) bool { return u.MakesPods() && ix.Object(u.Key).Meta == nil }
	isUnread := len(stored) == 0 && !ix.Collected(readname.HelmStorage)
	return slices.ContainsFunc(ix.Evidence().Reads, refused) || isUnread && slices.ContainsFunc(units.All(), marksUnseen)
}
