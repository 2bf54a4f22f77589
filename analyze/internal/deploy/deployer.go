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
	// Units reads its objects. earlier holds the units of the deployers before it.
	Units(ix *cluster.Index, earlier *Set) []*Unit
	// Owner returns the unit that an object's labels or annotations name, or the zero key.
	Owner(o *cluster.Object) cluster.Key
	// Needs returns the reads that are missing, and without which its units cannot be called healthy.
	Needs(ix *cluster.Index, units *Set) []Need
}

// Tool is what the rules may know of a deployer.
type Tool struct {
	// Kind is that of its units, or nil for the workloads that nothing deploys.
	Kind *kinds.Kind
	// Name is who acts on a unit, and Waiter who waits for its objects, for use in sentences.
	Name, Waiter string
	// Fetcher is the controller that gets its sources, if any.
	Fetcher *tools.Controller
	// WaitsForOthers is set if its wait can cover objects that it does not deploy.
	WaitsForOthers bool
	// NamesObjectsAfterUnit is set if a name or a namespace suggests which unit an object belongs to.
	NamesObjectsAfterUnit bool
	// RendersFromCluster is set if its templates can look objects up.
	RendersFromCluster bool
	// WaitsForEver is set if a unit has no timeout to raise.
	WaitsForEver bool
	// OnlyRendersCharts is set if it leaves nothing in Helm's storage.
	OnlyRendersCharts bool
	Advice
}

// Advice is a tool's own words for what the rules find. A command is followed by the unit's name and namespace.
type Advice struct {
	// Noun is what its users call a unit, if not "release".
	Noun string
	// Address names a unit in a command, if not as kubectl does.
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
	// NextSteps replace the usual ones, by the code of the cause.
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
