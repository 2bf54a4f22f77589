package trace

import (
	"strings"

	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// linkRowToItsPods makes a custom resource that only a table's row shows wait on the failing pods whose names extend its own,
// as db-0 extends db. A row of pods does not show their owner, and says more than "READY False".
func (r *Result) linkRowToItsPods(n *Node) {
	o := r.Index.Object(n.Key)
	if o == nil || !n.Fails() {
		return
	}
	if row, isResource := o.Value.(*bundle.Resource); !isResource || !row.RowOnly {
		return
	}
	for _, other := range r.Nodes {
		isNear := other.Namespace == n.Namespace || other.Namespace == "" || n.Namespace == ""
		isItsOwn := isNear && strings.HasPrefix(other.Name, n.Name+"-") && kinds.Named(other.Kind).Is(kinds.Workload)
		if !isItsOwn || !other.Fails() || len(other.WaitsOn) > 0 {
			continue
		}
		link(Edge{From: n, To: other, Inferred: true, Why: "the name of " + other.Title() + " extends its own", betweenFaults: true})
		if !n.Settled() {
			other.Standing = deploy.Failed
		}
	}
}
