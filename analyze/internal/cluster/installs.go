package cluster

import (
	"time"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file tells a Job of an install, such as a migration, from one that somebody ran in a cluster that works.

// acrossNamespaces is how close in time a workload of another namespace must be created to count as the same install.
const acrossNamespaces = 5 * time.Minute

// RanApart reports whether a Job, a pod or another object that runs once had nothing to do with an install. The cluster
// must have been serving before it, and nothing else may have been deployed around that time. Every other workload of
// its namespace must be ready, since an unready one may be waiting for the result.
func (ix *Index) RanApart(o *Object, ended time.Time) bool {
	began, wasServing := o.Meta.CreationTimestamp.Time, false
	for _, p := range ix.pods {
		if !p.Living() || p.Finished() || p.Ancestor(kinds.Job) != nil {
			continue
		}
		reach := acrossNamespaces
		if p.Namespace == o.Namespace {
			reach = when.LongestAttempt
		}
		deployed := p.deployedAt()
		cameWithIt := deployed.After(began.Add(-reach)) && deployed.Before(ended.Add(reach))
		if cameWithIt || p.Namespace == o.Namespace && p.Unready() {
			return false
		}
		wasServing = wasServing || p.Ready() && !deployed.IsZero() && deployed.Before(began)
	}
	for _, other := range ix.Objects() {
		if other.Namespace == o.Namespace && !other.Is(kinds.Job) && other.Shortfall() != "" {
			return false
		}
	}
	return wasServing
}

// deployedAt returns when a pod's version was first deployed. A ReplicaSet gives that time, even if the pod has been
// replaced since.
func (p *Pod) deployedAt() time.Time {
	if set := p.Ancestor(kinds.ReplicaSet); set.Living() && !set.Meta.CreationTimestamp.IsZero() {
		return set.Meta.CreationTimestamp.Time
	}
	return p.Born()
}
