// Package deploy turns what was deployed into units: releases of any tool, and workloads that no tool owns.
// Each tool has a folder below this one, which reads its statuses. Package tools describes its kinds and marks.
package deploy

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/tools"
)

// Deployer reads one kind of unit. All are active at once.
type Deployer interface {
	// Tool describes the deployer to the rules.
	Tool() *Tool
	// Units returns the deployer's units. earlier holds the units of the deployers that come before it in the list.
	Units(ix *cluster.Index, earlier *Set) []*Unit
	// Owner returns the unit that an object's labels or annotations name, or the zero key.
	Owner(o *cluster.Object) cluster.Key
	// Needs returns the reads that are missing, and without which its units cannot be called healthy.
	Needs(ix *cluster.Index, units *Set) []Need
}

// Tool describes a deployer to the rules, which know nothing else about it.
type Tool struct {
	// Kind is the kind of the tool's units. It is nil for workloads that no tool deployed.
	Kind *kinds.Kind
	// Name and Waiter are used in sentences. Name is the tool that acts on a unit, and Waiter the one that waits for
	// its objects: for a HelmRelease, "Flux" and "Helm".
	Name, Waiter string
	// Fetcher is the controller that fetches the tool's sources, such as Flux's source-controller, or nil.
	Fetcher *tools.Controller
	// WaitsForOthers is set if its wait can cover objects that it does not deploy.
	WaitsForOthers bool
	// NamesObjectsAfterUnit is set if a name or a namespace suggests which unit an object belongs to.
	NamesObjectsAfterUnit bool
	// RendersFromCluster is set if the tool's templates can read objects from the cluster, as Helm's lookup does.
	RendersFromCluster bool
	// WaitsForEver is set if a unit has no timeout to raise.
	WaitsForEver bool
	// OnlyRendersCharts is set if the tool renders charts without creating Helm releases, as Argo CD does.
	OnlyRendersCharts bool
	Advice
}

// Advice holds the tool-specific wording of findings and next steps. The unit's name and namespace are appended to
// each command.
type Advice struct {
	// Noun is what its users call a unit, if not "release".
	Noun string
	// Address formats a unit's name for a command. It is nil if the tool takes names as kubectl does.
	Address func(bundle.Ref) string

	InspectCommand, ResumeCommand string
	// RenderFailed says that nothing could be built, and ReproduceRender how to see that locally.
	RenderFailed, ReproduceRender string
	CreateNamespace               string
	// ApplyLarge says how to apply an object that is too large for an annotation, and OrderAfter how to put a unit after something.
	ApplyLarge, OrderAfter string
	// OrderAcrossKinds says how to order two units that cannot depend on each other, being of different kinds.
	OrderAcrossKinds string
	// Suspension is the field that suspends a unit, if not spec.suspend.
	Suspension string
	// WhereErrorIs says which records would have an error that the evidence lacks.
	WhereErrorIs string
	// NextSteps override the default next steps. The key is the code of the cause.
	NextSteps map[string]string
}

// Need is a read that is missing.
type Need struct {
	Read string
	// Why explains the doubt, as in "the pods were not read", and Settle says what to collect.
	// If Why is empty, the missing read is reported but does not keep the verdict from being healthy.
	Why, Settle string
}

// NeedPods asks for the pods if they were not read and some unit can be Ready while its pods are not.
func NeedPods(ix *cluster.Index, units []*Unit) []Need {
	reliesOnPods := func(u *Unit) bool { return !u.WaitsForObjects }
	if ix.ShowsPods() || ix.TestPassed() || !slices.ContainsFunc(units, reliesOnPods) {
		return nil
	}
	return []Need{{Read: kinds.Pod.Plural, Why: "the pods were not read", Settle: "add the output of `kubectl get pods -A`"}}
}
