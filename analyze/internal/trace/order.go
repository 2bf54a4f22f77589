package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file merges roots that share a fault, and sorts the roots with the most likely first.

// fewestOnOneThing is how many workloads must fail for the same reason before they are reported as one root.
const fewestOnOneThing = 3

// foldRoots merges the failing pods of one workload into one root, and does the same for workloads that fail for the
// same reason. It never merges a release, or a node that a wait or another unit is waiting for.
func (r *Result) foldRoots(awaited map[*Node]bool) {
	mayFold := func(n *Node) bool { return !n.IsRelease() && !awaited[n] && n.CountBehind() == 0 }
	r.fold(2, func(n *Node) (key, title string) {
		o := r.Index.Object(n.Key)
		isPartOfWorkload := n.Is(kinds.Pod) || n.Is(kinds.ReplicaSet)
		if o == nil || !isPartOfWorkload || !mayFold(n) {
			return "", ""
		}
		return n.Namespace + "/" + o.WorkloadName(), ""
	})
	r.fold(fewestOnOneThing, func(n *Node) (key, title string) {
		if !mayFold(n) || n.StrongestTie() >= suite.Named {
			return "", ""
		}
		return n.Finding.Common()
	})
}

// fold groups the roots by their cause and the key that common returns. Of each group with at least fewest members,
// only the first stays a root. An empty key leaves a root ungrouped. An empty title means that the group is one
// workload.
func (r *Result) fold(fewest int, common func(*Node) (key, title string)) {
	groups := map[[2]string][]*Node{}
	for _, n := range r.Roots() {
		if key, _ := common(n); key != "" {
			id := [2]string{n.Finding.Cause.Code, key}
			groups[id] = append(groups[id], n)
		}
	}
	for _, group := range groups {
		if len(group) < fewest {
			continue
		}
		root := group[0]
		if _, title := common(root); title != "" {
			root.Alike, root.AlikeIn = group[1:], title
		} else {
			root.Workload = r.workloadOf(root)
		}
		for _, n := range group[1:] {
			n.IsRoot, n.FoldedInto = false, root
			ties := map[*suite.Test]suite.Tie{}
			maps.Copy(ties, n.Ties)
			maps.Copy(ties, root.Ties)
			root.Ties = ties
		}
	}
}

// workloadOf names the workload of a pod or a ReplicaSet whose owner is not in the evidence. Its kind is "Workload",
// unless the name shows that it is a Deployment.
func (r *Result) workloadOf(n *Node) bundle.Ref {
	workload := bundle.Ref{Kind: "Workload", Namespace: n.Namespace, Name: r.Index.Object(n.Key).WorkloadName()}
	if n.Is(kinds.ReplicaSet) || kube.IsNamedLikeAReplica(n.Name) {
		workload.Kind = kinds.Deployment.Name
	}
	return workload
}

// Roots returns the roots, the likeliest first: by their tie to a failed test, by whether they are new, by how much
// fails with them, and by how they fail.
func (r *Result) Roots() []*Node {
	reach := r.countBlocked()
	for _, n := range r.Nodes {
		reach[n] += len(n.Alike)
	}
	roots := list.Where(r.Nodes, func(n *Node) bool { return n.IsRoot })
	ranks := map[*Node]rank{}
	for _, n := range roots {
		ranks[n] = r.rankOf(n)
	}
	slices.SortStableFunc(roots, func(a, b *Node) int {
		byAge := order.FalseFirst(ranks[a] == chronic, ranks[b] == chronic)
		return cmp.Or(cmp.Compare(b.StrongestTie(), a.StrongestTie()), byAge, reach[b]-reach[a], cmp.Compare(ranks[a], ranks[b]))
	})
	return roots
}

// rank orders roots that are equal in their ties and their reach.
type rank int

const (
	// explained is a failed release, or a fault whose reason is in the evidence.
	explained rank = iota
	// unexplained is a fault that shows only by its state, as in a table's row.
	unexplained
	// symptomatic is a fault that often follows from another.
	symptomatic
	// chronic is a fault that the cluster has lived with for over a day.
	chronic
)

// rankOf says how well a root explains a failure, for the order of the roots.
func (r *Result) rankOf(n *Node) rank {
	switch f := n.Finding; {
	case n.IsRelease() && !n.State.Settled():
		return explained
	case r.isChronic(n):
		return chronic
	case f.MayBeASymptom():
		return symptomatic
	case f.Unsettled != "":
		return unexplained
	}
	return explained
}

// isChronic reports whether a node has been failing for over a day. A kubectl table shows only how old an object is.
func (r *Result) isChronic(n *Node) bool {
	return !n.Origin.Partial && when.Between(r.FailingSince(n), r.Index.Now()) > when.LongAgo
}
