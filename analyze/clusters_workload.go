package analyze

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file follows an object of a management cluster, such as Cluster API's Cluster or Machine, into the workload cluster
// that it stands for.

func (j judged) kubeconfigSecrets() []bundle.Read {
	return list.Where(j.Index.Evidence().Reads, func(read bundle.Read) bool { return read.What == readname.KubeconfigSecret })
}

// isReachedBy reports whether a Secret of another cluster holds this cluster's kubeconfig.
func (j judged) isReachedBy(namespace, secret string) bool {
	return j.isCalled(namespace, kube.ClusterOfSecret(secret, nil))
}

// isCalled reports whether this is the workload cluster that its management cluster knows by this namespace and name. A
// recording lists the cluster's kubeconfig Secrets. A dump can be matched only by its folder name or label.
func (j judged) isCalled(namespace, name string) bool {
	secrets := j.kubeconfigSecrets()
	if len(secrets) == 0 {
		return name != "" && j.verdict.Label == name
	}
	return slices.ContainsFunc(secrets, func(secret bundle.Read) bool {
		return secret.Namespace == namespace && kube.ClusterOfSecret(secret.Name, nil) == name
	})
}

// awaitedAsAWhole returns the failing units that may keep a workload cluster from being ready. It does so only if a
// root in another cluster represents that cluster, or a failed test's error names it. The test need not mention any
// object inside it.
func (run judgedRun) awaitedAsAWhole(target int) (awaited []cluster.Key) {
	c := run.clusters[target]
	standsForIt := func(home judged) bool {
		return slices.ContainsFunc(home.Roots(), func(n *trace.Node) bool { return run.reportedOnBy(home, n) == c.verdict })
	}
	if len(run.clusters) == 1 || !slices.ContainsFunc(run.clusters, standsForIt) && !c.isNamedInAnError() {
		return nil
	}
	failing := list.Where(c.Nodes, (*trace.Node).Fails)
	system := list.Where(failing, func(n *trace.Node) bool { return isOfTheSystem(n.Ref, n.Finding.Culprit.Kind) })
	if len(system) == 0 && len(c.verdict.Roots) == 0 {
		system = failing
	}
	for _, n := range system {
		awaited = append(awaited, n.Key)
	}
	return awaited
}

func (j judged) isNamedInAnError() bool {
	namesIt := func(e suite.Error) bool {
		return slices.Contains(strings.FieldsFunc(e.Text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`/:,;.()[]=", r) }), j.verdict.Label)
	}
	return len(j.kubeconfigSecrets()) > 0 && slices.ContainsFunc(j.Units.Suite.Failed, func(t *suite.Test) bool { return slices.ContainsFunc(t.Errors, namesIt) })
}

// reportedOnBy returns the verdict on a workload cluster if the root merely reflects that cluster's state, as an
// unready Cluster API Machine may. Otherwise it returns nil.
func (run judgedRun) reportedOnBy(home judged, root *trace.Node) *Verdict {
	manager := home.Index.Living(root.Finding.Culprit.Key)
	if manager == nil || !onlyReportsOnItsCluster(root.Finding, manager) {
		return nil
	}
	targets := list.Where(run.clusters, func(other judged) bool {
		return other.verdict != home.verdict && other.isCalled(manager.Namespace, workloadClusterOf(manager))
	})
	if len(targets) == 0 {
		return nil
	}
	// If the cluster was created twice, the object represents the later one.
	return slices.MaxFunc(targets, func(a, b judged) int { return a.lastSeen().Compare(b.lastSeen()) }).verdict
}

// followManagers turns each root that merely reflects a workload cluster's state into an object blocked behind that
// cluster's roots.
func (run judgedRun) followManagers() {
	for _, home := range run.clusters {
		for _, n := range home.Roots() {
			i := slices.IndexFunc(home.verdict.Roots, func(root Root) bool { return root.Ref == n.Ref })
			if target := run.reportedOnBy(home, n); i >= 0 && target != nil && len(target.Roots) > 0 {
				home.verdict.blockBehind(i, target.rootsThatHoldUpACluster(), crossing{why: "it reports on ", citation: "waits for this cluster", isGuess: true})
			}
		}
	}
}

func workloadClusterOf(o *cluster.Object) string {
	return kube.WorkloadClusterOf(o.Group, o.Kind, o.Name, o.Meta.Labels)
}

// onlyReportsOnItsCluster reports whether a finding merely reflects the state of a workload cluster. It is false if the
// fault is in the management cluster, as when a machine cannot be provisioned. What fails in the workload cluster is
// then a consequence.
func onlyReportsOnItsCluster(f *cause.Finding, manager *cluster.Object) bool {
	if workloadClusterOf(manager) == "" || f.NamesFault() && f.Cause.Code != string(CauseResourceNotReady) {
		return false
	}
	sign, _ := manager.Trouble()
	return !kube.BlamesInfrastructure(sign.String())
}

// rootsThatHoldUpACluster returns the roots among the nodes and add-ons or, if there is none, all roots.
func (v *Verdict) rootsThatHoldUpACluster() (roots []*Root) {
	for i := range v.Roots {
		roots = append(roots, &v.Roots[i])
	}
	if system := list.Where(roots, func(root *Root) bool { return isOfTheSystem(root.Ref, root.Culprit.Kind) }); len(system) > 0 {
		return system
	}
	return roots
}

// isOfTheSystem reports whether a fault is in what a cluster needs in order to be ready, such as a node or its network plugin.
func isOfTheSystem(unit bundle.Ref, culpritKind string) bool {
	return culpritKind == kinds.Node.Name || unit.Kind == kinds.DaemonSet.Name || strings.HasPrefix(unit.Namespace, "kube-")
}
