package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// HelmReleases is the Deployer for Flux HelmReleases.
type HelmReleases struct{}

var helmReleaseTool = func() *deploy.Tool {
	tool := &deploy.Tool{
		Kind: kinds.HelmRelease, Name: "Flux", Waiter: "Helm", Fetcher: tools.SourceController,
		NamesObjectsAfterUnit: true, RendersFromCluster: true, Advice: helm.Advice,
	}
	tool.ResumeCommand = "flux resume helmrelease"
	tool.OrderAcrossKinds, tool.WhereErrorIs = orderAcrossKinds, whereErrorIs
	return tool
}()

// Tool implements deploy.Deployer.
func (HelmReleases) Tool() *deploy.Tool { return helmReleaseTool }

// Owner implements deploy.Deployer.
func (HelmReleases) Owner(o *cluster.Object) cluster.Key {
	return labelled(o, kinds.HelmRelease, tools.HelmReleaseNamespaceLabel, tools.HelmReleaseNameLabel)
}

// Units implements deploy.Deployer.
func (d HelmReleases) Units(ix *cluster.Index, _ *deploy.Set) []*deploy.Unit {
	rd := newReader(ix, helmReleaseTool)
	for _, o := range ix.OfKind(kinds.HelmRelease) {
		if release, ok := o.Value.(*bundle.HelmRelease); ok {
			rd.addHelmRelease(o, release)
		}
	}
	for _, r := range rd.addFromEvents() {
		r.Installs = helm.Release(r.Namespace, r.Name)
	}
	for _, o := range ix.Objects() {
		if owner := d.Owner(o); owner.Name != "" {
			rd.addFromLabel(owner, o)
		}
	}
	rd.readStates()
	rd.takeRevisions()
	return rd.units()
}

func (rd *reader) addHelmRelease(o *cluster.Object, hr *bundle.HelmRelease) {
	r := rd.addCaptured(o, hr.Status.ObservedGeneration)
	r.release, r.Suspended, r.Remote = hr, hr.Spec.Suspend, hr.Spec.KubeConfig != nil
	if r.Remote && hr.Spec.KubeConfig.SecretRef != nil {
		r.KubeconfigSecret = hr.Spec.KubeConfig.SecretRef.Name
	}
	r.Installs = helm.Release(hr.GetReleaseNamespace(), shortReleaseName(hr.GetReleaseName()))
	r.Inventory, r.Sources, r.Version = rd.inventory(hr.Status.Inventory), rd.sourceChain(rd.chartSource(hr)), hr.Status.LastAttemptedRevision
	for _, dependency := range hr.Spec.DependsOn {
		r.Given.DependsOn = append(r.Given.DependsOn, cluster.KeyOf(kinds.HelmRelease, cmp.Or(dependency.Namespace, hr.Namespace), dependency.Name))
	}
	r.Given.TakesValues, r.Given.Values = true, hr.Values
	for _, from := range hr.Spec.ValuesFrom {
		r.Given.ValuesFrom = append(r.Given.ValuesFrom, cluster.Key{Ref: bundle.Ref{Kind: from.Kind, Namespace: hr.Namespace, Name: from.Name}})
	}
	r.WaitsForObjects = !hr.GetInstall().DisableWait
	if hr.Origin.Partial && hr.Spec.Timeout == nil {
		return // a table row does not show whether the default timeout applies
	}
	r.Timeout = hr.GetInstall().GetTimeout(hr.GetTimeout()).Duration
	if hr.Status.LastAttemptedReleaseAction == helmv2.ReleaseActionUpgrade {
		r.Timeout, r.WaitsForObjects = hr.GetUpgrade().GetTimeout(hr.GetTimeout()).Duration, !hr.GetUpgrade().DisableWait
	}
}

// addFromLabel adds a HelmRelease that was not captured, but whose label is on an object.
func (rd *reader) addFromLabel(owner cluster.Key, o *cluster.Object) {
	if rd.isUncaptured(owner) {
		rd.add(owner, bundle.Origin{Source: o.Origin.Source, Partial: true}, deploy.Unreported).Installs = helm.Mark(o)
		return
	}
	r := rd.records[owner]
	if r == nil || r.captured || !r.saysItWaits() {
		return
	}
	if waitingSince := r.ready().LastTransitionTime; !o.Meta.CreationTimestamp.Before(&waitingSince) {
		r.conditions = nil // it got past its dependencies, and the event that said so was dropped
	}
}

// Helm limits a release name to 53 characters. helm-controller shortens a longer name to its first 40, followed by a
// hash.
const longestReleaseName, keptOfReleaseName = 53, 40

func shortReleaseName(name string) string {
	if len(name) <= longestReleaseName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:keptOfReleaseName], sha256.Sum256([]byte(name)))[:longestReleaseName]
}

func (rd *reader) chartSource(hr *bundle.HelmRelease) cluster.Key {
	if ref := hr.Spec.ChartRef; ref != nil {
		return rd.ix.Resolve(bundle.Ref{Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, hr.Namespace), Name: ref.Name})
	}
	if chart := hr.Spec.Chart; chart != nil {
		return cluster.KeyOf(kinds.HelmChart, cmp.Or(chart.Spec.SourceRef.Namespace, hr.Namespace), hr.GetHelmChartName())
	}
	return cluster.Key{}
}

// takeRevisions assigns each stored Helm revision to the HelmRelease that created it.
func (rd *reader) takeRevisions() {
	byRelease, byName := map[cluster.Key]*record{}, map[string][]*record{}
	for _, r := range rd.sorted() {
		byName[r.Name] = append(byName[r.Name], r)
		if r.Installs.Name != "" && !r.Remote {
			byRelease[r.Installs], r.StandsFor = r, []cluster.Key{r.Installs}
		}
	}
	for _, revision := range helm.Stored(rd.ix) {
		release := helm.ReleaseOf(revision)
		r := byRelease[release]
		if r == nil {
			r = cmp.Or(rd.storedBy(release, revision.StorageNamespace), onlyNamesake(release, byName[release.Name]))
		}
		if r == nil {
			continue
		}
		r.revisions = append(r.revisions, revision)
		if !slices.Contains(r.StandsFor, release) {
			r.StandsFor = append(r.StandsFor, release)
		}
	}
	for _, r := range rd.records {
		if r.State == deploy.Unreported && len(r.revisions) > 0 {
			r.State = r.revisions.State(rd.ix)
		}
	}
}

// storedBy finds the HelmRelease of a Helm release by its storage namespace, because a table row does not show
// targetNamespace.
func (rd *reader) storedBy(release cluster.Key, storageNamespace string) *record {
	for _, name := range []string{release.Name, strings.TrimPrefix(release.Name, release.Namespace+"-")} {
		r := rd.records[cluster.KeyOf(kinds.HelmRelease, storageNamespace, name)]
		if r == nil || r.Remote {
			continue
		}
		if r.Origin.Partial || release.Namespace == storageNamespace && r.Installs.Name == release.Name {
			return r
		}
	}
	return nil
}

// onlyNamesake matches by name alone, for pasted text that leaves namespaces out.
func onlyNamesake(release cluster.Key, namesakes []*record) *record {
	if len(namesakes) == 1 && (release.Namespace == "" || namesakes[0].Namespace == "") {
		return namesakes[0]
	}
	return nil
}

// Needs asks for the HelmReleases if Flux seems to be in use and they were not read. It also asks for the pods if some
// release does not wait for its objects.
func (HelmReleases) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	needs, plural := deploy.NeedPods(ix, units.Of(helmReleaseTool)), kinds.HelmRelease.Plural
	switch {
	case len(ix.Evidence().HelmReleases) > 0, ix.Collected(plural) && ix.Complete(plural, ""):
		return needs
	case ix.Complete(plural, ""):
		return append(needs, deploy.Need{Read: plural}) // the kind is not served, which may itself be the problem
	case !isInstalled(ix, units):
		return needs
	}
	need := deploy.Need{Read: plural}
	// If the only releases are Kustomizations, the missing read is reported but does not keep the verdict from being
	// healthy.
	if kustomizations := len(units.Of(kustomizationTool)); kustomizations == 0 || kustomizations < len(units.Releases()) {
		need.Why, need.Settle = "Flux's objects were not all read", "add the output of `kubectl get helmreleases -A`"
	}
	return append(needs, need)
}

// isInstalled reports whether anything in the evidence shows that Flux manages the cluster.
func isInstalled(ix *cluster.Index, units *deploy.Set) bool {
	if len(units.Of(helmReleaseTool))+len(units.Of(kustomizationTool)) > 0 {
		return true
	}
	return slices.ContainsFunc(ix.Objects(), func(o *cluster.Object) bool {
		switch value := o.Value.(type) {
		case *bundle.Pod:
			return cluster.Runs(&value.Spec, tools.HelmController)
		case *bundle.Workload:
			return cluster.Runs(&value.Spec.Template.Spec, tools.HelmController)
		}
		return o.Living() && (o.Is(kinds.HelmChart) || o.Is(kinds.HelmRepository))
	})
}
