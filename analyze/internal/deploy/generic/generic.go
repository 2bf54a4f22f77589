// Package generic makes units of the workloads, bare pods and failing objects that no deployer owns.
package generic

import (
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Deployer covers whatever was deployed by kubectl, an operator or a tool that inquest does not know.
type Deployer struct{}

var tool = &deploy.Tool{Name: "Kubernetes", Waiter: "the test", Advice: deploy.Advice{CreateNamespace: "create the namespace first"}}

// Tool implements deploy.Deployer.
func (Deployer) Tool() *deploy.Tool { return tool }

// Owner implements deploy.Deployer. Only owner references tie objects to these units.
func (Deployer) Owner(*cluster.Object) cluster.Key { return cluster.Key{} }

// Units returns a unit for each top-level workload that no deployer owns, and for each other unowned object that is at
// fault, such as one that reports a failure or is stuck in deletion.
func (Deployer) Units(ix *cluster.Index, earlier *deploy.Set) (units []*deploy.Unit) {
	adopted := map[*cluster.Object]bool{}
	adopt := func(o *cluster.Object) {
		top := o.Top()
		for owner := range o.Lineage() {
			if ix.ReportsFailure(owner) {
				top = owner
			}
		}
		if adopted[top] || earlier.OwnerOf(o) != nil {
			return
		}
		adopted[top] = true
		units = append(units, &deploy.Unit{Key: top.Key, Tool: tool, Origin: o.Origin, State: deploy.Unreported})
	}
	for _, p := range ix.Pods() {
		if ix.Present(p) {
			adopt(p.Object)
		}
	}
	for _, o := range ix.Objects() {
		// An object that is stuck in a deleted namespace is reported with that namespace, and a release is a unit already.
		isStuck := ix.IsStuckDeleting(o) && earlier.Get(o.Key) == nil && !isInDeletedNamespace(ix, o)
		isAtFault := ix.ServesNothing(o) || ix.ReportsFailure(o) || isStuck
		if o.Workload() != nil && o.Living() || isAtFault {
			adopt(o)
		}
	}
	return units
}

func isInDeletedNamespace(ix *cluster.Index, o *cluster.Object) bool {
	namespace := ix.Living(cluster.KeyOf(kinds.Namespace, "", o.Namespace))
	return namespace != nil && namespace.Deleting()
}

// Needs asks for the pods if there are no releases by which to judge the cluster.
func (Deployer) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	if len(units.Releases()) > 0 {
		return nil
	}
	return deploy.NeedPods(ix, units.All())
}
