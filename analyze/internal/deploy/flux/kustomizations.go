package flux

import (
	"cmp"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Kustomizations is the Deployer for Flux Kustomizations.
type Kustomizations struct{}

// Advice that holds for both of Flux's kinds.
const (
	orderAcrossKinds = "order the two through their Kustomizations"
	whereErrorIs     = "its Released condition and its events would have the error"
)

var kustomizationTool = &deploy.Tool{
	Kind: kinds.Kustomization, Name: "Flux", Waiter: "Flux", Fetcher: tools.SourceController, WaitsForOthers: true,
	Advice: deploy.Advice{
		ResumeCommand:    "flux resume kustomization",
		RenderFailed:     "The Kustomization does not build.",
		ReproduceRender:  "reproduce it with `flux build kustomization` on the same revision",
		OrderAcrossKinds: orderAcrossKinds,
		WhereErrorIs:     whereErrorIs,
		CreateNamespace:  "create the namespace first",
	},
}

// Tool implements deploy.Deployer.
func (Kustomizations) Tool() *deploy.Tool { return kustomizationTool }

// Owner implements deploy.Deployer.
func (Kustomizations) Owner(o *cluster.Object) cluster.Key {
	return labelled(o, kinds.Kustomization, tools.KustomizationNamespaceLabel, tools.KustomizationNameLabel)
}

// Needs implements deploy.Deployer. A Kustomization is judged by its status alone, so it needs no other read.
func (Kustomizations) Needs(*cluster.Index, *deploy.Set) []deploy.Need { return nil }

// Units implements deploy.Deployer.
func (Kustomizations) Units(ix *cluster.Index, _ *deploy.Set) []*deploy.Unit {
	rd := newReader(ix, kustomizationTool)
	for _, o := range ix.OfKind(kinds.Kustomization) {
		if ks, ok := o.Value.(*bundle.Resource); ok {
			rd.addKustomization(o, ks)
		}
	}
	rd.addFromEvents()
	rd.readStates()
	return rd.units()
}

func (rd *reader) addKustomization(o *cluster.Object, ks *bundle.Resource) {
	r := rd.addCaptured(o, ks.Status.ObservedGeneration)
	r.Suspended, r.Remote, r.WaitsForObjects = ks.Spec.Suspend, ks.Spec.KubeConfig != nil, ks.Spec.Wait
	if r.Remote {
		r.KubeconfigSecret = ks.Spec.KubeConfig.SecretRef.Name
	}
	r.Inventory, r.Sources = rd.inventory(ks.Status.Inventory), rd.sourceChain(r.Locate(rd.ix, ks.Spec.SourceRef))
	if ks.Spec.Timeout != nil {
		r.Timeout = ks.Spec.Timeout.Duration
	}
	for _, dependency := range ks.Spec.DependsOn {
		r.Given.DependsOn = append(r.Given.DependsOn, cluster.KeyOf(kinds.Kustomization, cmp.Or(dependency.Namespace, ks.Namespace), dependency.Name))
	}
	for _, check := range ks.Spec.HealthChecks {
		r.HealthChecks = append(r.HealthChecks, r.Locate(rd.ix, check))
	}
}
