package combine

import (
	"slices"

	"github.com/inquest/inquest/bundle"
)

// ReadCluster is the Read.What that says a cluster of the run could not be judged. Read.Name is the cluster's name.
const ReadCluster = "cluster"

// PerCluster returns the evidence of each cluster of the run, with what is known of the test added to it.
// Of a run with one cluster it returns the evidence itself.
func PerCluster(e *bundle.Evidence) []*bundle.Evidence {
	if len(e.Clusters) == 0 {
		return []*bundle.Evidence{e}
	}
	// A secret that one cluster reveals may be quoted in another.
	secrets := AllSecrets(e)
	var clusters []*bundle.Evidence
	for i, own := range e.Clusters {
		shared := *e
		shared.Clusters = nil
		shared.Waiters = slices.DeleteFunc(slices.Clone(e.Waiters), func(w bundle.Waiter) bool { return !mayBeIn(e, i, w.Target) })
		shared.WaitResults = slices.DeleteFunc(slices.Clone(e.WaitResults), func(w bundle.WaitResult) bool { return !mayBeIn(e, i, w.Target) })
		// A list that succeeded in an unknown cluster proves nothing about any of them.
		shared.Reads = slices.DeleteFunc(slices.Clone(e.Reads), func(read bundle.Read) bool { return read.Outcome == bundle.OK })

		cluster := &bundle.Evidence{}
		Merge(cluster, own)
		Merge(cluster, &shared)
		cluster.Label, cluster.Secrets = own.Label, secrets
		clusters = append(clusters, cluster)
	}
	return clusters
}

// AllSecrets returns the Secrets of the run and of each of its clusters.
func AllSecrets(e *bundle.Evidence) []string {
	secrets := slices.Clone(e.Secrets)
	for _, cluster := range e.Clusters {
		secrets = append(secrets, cluster.Secrets...)
	}
	return secrets
}

// mayBeIn reports whether a wait, which names no cluster, may belong to the i-th cluster.
// A wait for an object that no cluster has goes to the first, so that it is reported once.
func mayBeIn(e *bundle.Evidence, i int, target bundle.Ref) bool {
	hasTarget := func(cluster *bundle.Evidence) bool { return has(cluster, target) }
	return hasTarget(e.Clusters[i]) || i == 0 && !slices.ContainsFunc(e.Clusters, hasTarget)
}

// has reports whether any object fits a reference, in which an empty name or namespace fits all.
func has(e *bundle.Evidence, ref bundle.Ref) bool {
	fits := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	for object := range e.All() {
		if object.Kind == ref.Kind && fits(ref.Name, object.Name) && fits(ref.Namespace, object.Namespace) {
			return true
		}
	}
	return false
}
