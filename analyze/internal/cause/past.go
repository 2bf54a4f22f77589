package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// OverSince reports whether a failure is left over from an earlier run, and when it ended. It must have ended long ago,
// and no object of the unit may be failing now. A unit that a controller still reports as failed is never over.
func (f *Finding) OverSince() (ended time.Time, over bool) {
	a, u := f.Attempt, f.Attempt.Unit
	if !u.State.Settled() && (u.Controller() != nil || u.State != deploy.Failed) {
		return ended, false
	}
	if a.Failure != nil {
		ended = when.Latest(append(slices.Clone(u.Starts), a.Failure.Last)...)
	}
	for _, p := range list.Where(u.Pods, (*cluster.Pod).Unready) {
		if p.Living() && p.Status.Phase != corev1.PodFailed {
			return ended, false
		}
		ended = when.Latest(ended, p.LastHeard())
		if p.Living() {
			ended = when.Latest(ended, p.EndedBy())
		}
	}
	for _, o := range u.Objects {
		if failure, failed := o.JobFailure(); failed && o.Is(kinds.Job) {
			ended = when.Latest(ended, failure.LastTransitionTime.Time, o.Meta.CreationTimestamp.Time)
		} else if o.Shortfall() != "" || a.ix.ReportsFailure(o) {
			return ended, false
		}
	}
	return ended, !ended.IsZero() && when.Between(ended, a.ix.LatestKnown(ended)) > when.LongAgo
}

// DiagnosePods finds the fault in some pods of one workload, whichever unit they belong to. It returns nil if all of
// them are leftovers.
func DiagnosePods(ix *cluster.Index, units *deploy.Set, pods []*cluster.Pod) *Finding {
	u := units.StandInFor(pods[0].Top(), pods, deploy.Unreported)
	a := &Attempt{ix: ix, units: units, Unit: u, Window: when.Interval{End: ix.Now()}, isLatest: true, Waiting: true}
	a.Pods = list.Where(pods, func(p *cluster.Pod) bool { return !a.isLeftover(p) })
	if len(a.Pods) == 0 {
		return nil
	}
	a.Objects = list.Where(u.Objects, func(o *cluster.Object) bool { return o.Is(kinds.Job) })
	a.prepare()
	return a.judge()
}
