package trace

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Signature identifies a root across runs, as in "v1:shop/db:crash-loop". It has only the node's stable name and its
// cause.
func (n *Node) Signature() string {
	stable := stableName(n.Namespace, kube.WithoutGeneratedSuffix(n.Row(), n.Name))
	if n.Is(kinds.Node) {
		stable.Name = "node" // few clusters keep their nodes' names from run to run
	}
	return strings.Join([]string{"v1", bundle.Ref{Namespace: stable.Namespace, Name: stable.Name}.String(), n.Finding.Cause.Code}, ":")
}

// StableName is an object's namespace and name without their generated parts, so it is the same in every run.
type StableName struct{ Namespace, Name string }

// Stable returns the stable name of a key. It drops the kind too, because some inputs do not show it.
func Stable(key cluster.Key) StableName { return stableName(key.Namespace, key.Name) }

func stableName(namespace, name string) StableName {
	return StableName{kube.StableNamespace(namespace), kube.WithoutRun(namespace)(name)}
}

// StableWorkload returns the stable name of an object's workload. For a static pod it drops the node's name:
// etcd-node1 becomes etcd.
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
