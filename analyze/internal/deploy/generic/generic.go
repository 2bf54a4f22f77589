// Package generic makes units of the workloads and bare pods that no deployer owns.
package generic

import (
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
)

// Deployer stands for kubectl, an operator, or any tool that has no folder of its own.
type Deployer struct{}

var tool = &deploy.Tool{Name: "Kubernetes", Waiter: "the test", Advice: deploy.Advice{CreateNamespace: "create the namespace first"}}

// Tool implements deploy.Deployer.
func (Deployer) Tool() *deploy.Tool { return tool }

// Owner implements deploy.Deployer. Only owner references tie objects to these units.
func (Deployer) Owner(*cluster.Object) cluster.Key { return cluster.Key{} }

// Units returns one for each outermost workload, and for each Service that can serve nothing.
func (Deployer) Units(ix *cluster.Index, earlier *deploy.Set) (units []*deploy.Unit) {
	adopted := map[*cluster.Object]bool{}
	adopt := func(o *cluster.Object) {
		top := o.Top()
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
		if o.Workload() != nil && o.Living() || ix.SelectsNothing(o) {
			adopt(o)
		}
	}
	return units
}

// Needs asks for the pods, unless releases speak for the cluster.
func (Deployer) Needs(ix *cluster.Index, units *deploy.Set) []deploy.Need {
	if len(units.Releases()) > 0 {
		return nil
	}
	return deploy.NeedPods(ix, units.All())
}
