package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/deployers"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/internal/base/texts"
)

// This file follows a release into the cluster that it deploys to, as with Flux's kubeConfig or an Argo CD destination.

// remoteRelease is a release of one cluster whose objects are in another. home and target are indexes of the run's clusters.
type remoteRelease struct {
	unit         *deploy.Unit
	home, target int
	objects      []cluster.Key
	tie          tie
}

// tie is the strength of the evidence that a cluster is a release's destination. Higher is stronger, and zero means no
// evidence.
type tie int

const (
	// byNames means that the cluster has objects, or a Helm release, of the names that the release lists.
	byNames tie = iota + 1
	// byMarks means that objects in the cluster name the release in a label or an annotation.
	byMarks
	// byDestination means that the release names the cluster, or the Secret with its kubeconfig.
	byDestination
)

// findRemoteReleases finds the destination of each release that deploys to another cluster. It leaves out a release
// that fits two clusters equally well.
func findRemoteReleases(clusters []judged) (remotes []remoteRelease) {
	for home, c := range clusters {
		for _, n := range list.Where(c.Releases(), func(n *trace.Node) bool { return n.Remote }) {
			if best, isClear := bestDestination(clusters, home, n); isClear {
				remotes = append(remotes, best)
			}
		}
	}
	return remotes
}

// bestDestination returns the cluster that a release of clusters[home] most likely deploys to. isClear is false if no
// cluster fits better than all others.
func bestDestination(clusters []judged, home int, n *trace.Node) (best remoteRelease, isClear bool) {
	for target, other := range clusters {
		if other.Index.Living(n.Key) != nil || target == home {
			continue // a cluster with a release of the same name deploys that one itself
		}
		objects, tie := other.objectsOf(n.Unit)
		if tie >= best.tie {
			isClear = tie > best.tie
			best = remoteRelease{unit: n.Unit, home: home, target: target, objects: objects, tie: tie}
		}
	}
	return best, isClear
}

// objectsOf returns the objects in this cluster that belong to another cluster's release, and the strongest evidence
// that the release deploys here.
func (j judged) objectsOf(u *deploy.Unit) (objects []cluster.Key, strongest tie) {
	add := func(key cluster.Key, by tie) { objects, strongest = append(objects, key), max(strongest, by) }
	isMarked := func(o *cluster.Object) bool {
		return o.Meta != nil && slices.ContainsFunc(deployers.All, func(d deploy.Deployer) bool {
			owner := d.Owner(o)
			return owner == u.Key || owner == u.InAnyNamespace()
		})
	}
	for _, o := range j.Index.Objects() {
		if isMarked(o) {
			add(o.Key, byMarks)
		}
	}
	for _, key := range u.Inventory {
		// Namespaces and other cluster-wide objects have the same names in many clusters.
		if key.Namespace != "" && j.Index.Living(key) != nil {
			add(key, byNames)
		}
	}
	for _, key := range []cluster.Key{u.Key, u.Installs} {
		if j.Node(key) != nil {
			add(key, byNames)
		}
	}
	if u.Destination != "" && u.Destination == j.verdict.Label || j.isReachedBy(u.Namespace, u.KubeconfigSecret) {
		strongest = byDestination
	}
	return objects, strongest
}

// awaitedIn returns the objects of one cluster that unready releases of the others deploy.
func (run judgedRun) awaitedIn(target int) (awaited []cluster.Key) {
	for _, remote := range run.remotes {
		if remote.target == target && !remote.unit.State.Settled() {
			awaited = append(awaited, remote.objects...)
		}
	}
	return awaited
}

// follow joins the verdicts on a release's two clusters. If the release only waits for a root in the other, it becomes blocked.
func (run judgedRun) follow(remote remoteRelease) {
	home, target := run.clusters[remote.home], run.clusters[remote.target]
	release := remote.unit.Ref
	home.verdict.Gaps = slices.DeleteFunc(home.verdict.Gaps, func(gap Gap) bool {
		return gap.What == "workloads in "+home.Index.Quote(remote.unit.Destination)
	})
	target.forgetStandIn(release)

	i := slices.IndexFunc(home.verdict.Roots, func(root Root) bool { return root.Ref == release })
	if i < 0 {
		return
	}
	var roots []*Root
	for j, root := range target.verdict.Roots {
		holdsUp := func(key cluster.Key) bool { return slices.Contains(refs(target.RootsBehind(key)), root.Ref) }
		if slices.ContainsFunc(remote.objects, holdsUp) {
			roots = append(roots, &target.verdict.Roots[j])
		}
	}
	own := &home.verdict.Roots[i]
	if len(roots) == 0 || !onlyWaits(home.Node(remote.unit.Key), roots) {
		if own.Unsettled != "" {
			own.Unsettled = "it deploys to " + target.verdict.Label + ", where nothing that explains it was found"
		}
		return
	}
	home.verdict.blockBehind(i, roots, crossing{why: "it deploys to ", citation: "deploys it", isGuess: remote.tie == byNames})
}

// onlyWaits reports whether a release has no fault of its own, or only repeats that of a root in its destination.
func onlyWaits(release *trace.Node, roots []*Root) bool {
	f := release.Finding
	repeats := func(root *Root) bool {
		isOnTheTrail := slices.ContainsFunc(root.Trail, func(step Step) bool { return step.Ref == f.Culprit.Ref })
		sharesCulprit := f.Culprit.Key != release.Key && (isOnTheTrail || root.Ref == f.Culprit.Ref)
		return string(root.Cause) == f.Cause.Code || sharesCulprit
	}
	return !f.NamesFault() || slices.ContainsFunc(roots, repeats)
}

// forgetStandIn drops the entry and the doubt for a release that this cluster knows only from labels. The cluster that
// holds the release reports its status.
func (j judged) forgetStandIn(release Ref) {
	v := j.verdict
	v.Releases = slices.DeleteFunc(v.Releases, func(r Release) bool { return r.Ref == release && r.State == StateUnknown })
	v.dropDoubt(func(doubt Finding) bool { return doubt.Ref == release && doubt.Code == health.StatusUnknown })
}

// crossing has the wording for an edge from one cluster to another.
type crossing struct {
	// why comes before the other cluster's name, and citation after the object that waits.
	why, citation string
	isGuess       bool
}

// blockBehind turns the i-th root into one that is blocked behind roots of another cluster.
func (v *Verdict) blockBehind(i int, roots []*Root, step crossing) {
	release := v.Roots[i]
	v.Roots = slices.Delete(v.Roots, i, i+1)
	behind := 0
	v.Blocked = append(v.Blocked, Blocked{Ref: release.Ref, Cluster: v.Label})
	for j := range v.Blocked {
		b := &v.Blocked[j]
		waitedForIt := b.dropRoot(release.Ref)
		if waitedForIt {
			behind++
		} else if b.Ref != release.Ref {
			continue
		}
		for _, root := range roots {
			b.Roots, b.RootClusters = append(b.Roots, root.Ref), append(b.RootClusters, root.Cluster)
		}
	}
	for j := range v.Releases {
		if v.Releases[j].Ref == release.Ref {
			v.Releases[j].State = StateBlocked
		}
	}
	for _, root := range roots {
		why := step.why + root.Cluster
		v.Edges = append(v.Edges, Edge{From: release.Ref, To: root.Ref, Cluster: v.Label, ToCluster: root.Cluster, Inferred: step.isGuess, Why: why})
		root.Blocks = append(root.Blocks, Branch{Ref: release.Ref, Cluster: v.Label, Behind: behind, Inferred: step.isGuess})
		root.Evidence = append(root.Evidence, Citation{Text: release.Kind + " " + release.String() + " in " + v.Label + " " + step.citation, Inferred: true})
		if root.FirstFailure == nil && release.FirstFailure != nil {
			root.FirstFailure, root.Retries = new(*release.FirstFailure), release.Retries
			root.FirstFailure.Cause = root.Cause // the release saw only its timeout
		}
	}
	v.Summary = "blocked behind a root in " + roots[0].Cluster
	if len(v.Roots) > 0 {
		v.Summary = texts.Counted(len(v.Roots), "root cause") + ", and " + v.Summary
	}
}

// dropRoot removes a root in b's own cluster from b.Roots, and reports whether it was there.
func (b *Blocked) dropRoot(root Ref) bool {
	for i := range b.Roots {
		if b.Roots[i] == root && b.RootClusters[i] == b.Cluster {
			b.Roots, b.RootClusters = slices.Delete(b.Roots, i, i+1), slices.Delete(b.RootClusters, i, i+1)
			return true
		}
	}
	return false
}
