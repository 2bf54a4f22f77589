package trace

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Signature is made of the node and its cause alone, so nothing that varies between runs is in it.
func (n *Node) Signature() string {
	stable := stableName(n.Namespace, kube.WithoutGeneratedSuffix(n.Row(), n.Name))
	if n.Is(kinds.Node) {
		stable.Name = "node" // few clusters keep their nodes' names from run to run
	}
	return strings.Join([]string{"v1", bundle.Ref{Namespace: stable.Namespace, Name: stable.Name}.String(), n.Finding.Cause.Code}, ":")
}

// StableName is what an object is called in any run.
type StableName struct{ Namespace, Name string }

// Stable drops the kind, which some inputs do not show, and what marks one run in the namespace and the name.
func Stable(key cluster.Key) StableName { return stableName(key.Namespace, key.Name) }

func stableName(namespace, name string) StableName {
	return StableName{kube.StableNamespace(namespace), kube.WithoutRun(namespace)(name)}
}

// StableWorkload names an object by its workload, whatever its pods are called and whichever node they are on.
func (r *Result) StableWorkload(o *cluster.Object) StableName {
	top := o.Top()
	stable := StableName{top.Namespace, top.Name}
	if top.Is(kinds.Pod) {
		for _, node := range r.Index.Nodes() {
			if name, isStatic := strings.CutSuffix(top.Name, "-"+node.Name); isStatic && len(name) < len(stable.Name) {
				stable.Name = name
			}
		}
	}
	if stable.Name == top.Name {
		stable.Name = kube.WithoutGeneratedSuffix(top.Row(), top.Name)
	}
	return stableName(stable.Namespace, stable.Name)
}

// BlamedWorkload is the stable name of the workload that a node's finding blames.
func (r *Result) BlamedWorkload(n *Node) StableName {
	if o := r.Index.Object(n.Finding.Culprit.Key); o != nil {
		return r.StableWorkload(o)
	}
	return Stable(n.Key)
}
