package trace

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kinds"
	"github.com/inquest/inquest/internal/kube"
)

// generatedTail matches the end of a namespace made for one run: by Kubernetes, from a hash or a number, or by Chainsaw or KUTTL.
var generatedTail = regexp.MustCompile(`-(?:[bcdfghjklmnpqrstvwxz0-9]{5,}|[0-9a-f]{6,}|\d{4})$|^(chainsaw|kuttl-test)-[a-z]+-[a-z]+$|\b(pr|mr|run|build)-\d+$`)

// Signature is made of the node and its cause alone, so nothing that varies between runs is in it.
func (n *Node) Signature() string {
	ref := n.Ref
	ref.Name = kube.WithoutGeneratedSuffix(n.Row(), ref.Name)
	if n.Is(kinds.Node) {
		ref.Name = "node" // few clusters keep their nodes' names from run to run
	}
	ref.Namespace = generatedTail.ReplaceAllString(ref.Namespace, "$1$2-*")
	return strings.Join([]string{"v1", ref.String(), n.Finding.Cause.Code}, ":")
}

// StableName is what an object is called in any run.
type StableName struct{ Namespace, Name string }

// Stable drops the kind, which some inputs do not show, and the suffix of a namespace made for one run.
func Stable(key cluster.Key) StableName {
	return StableName{generatedTail.ReplaceAllString(key.Namespace, "$1$2"), key.Name}
}

// StableWorkload names an object by its workload, whatever its pods are called and whichever node they are on.
func (r *Result) StableWorkload(o *cluster.Object) StableName {
	top := o.Top()
	stable := Stable(top.Key)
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
	return stable
}

// BlamedWorkload is the stable name of the workload that a node's finding blames.
func (r *Result) BlamedWorkload(n *Node) StableName {
	if o := r.Index.Object(n.Finding.Culprit.Key); o != nil {
		return r.StableWorkload(o)
	}
	return Stable(n.Key)
}
