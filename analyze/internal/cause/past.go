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

// OverSince reports whether a failure is left over from an earlier run, and when it ended. No object of the unit may be
// failing now, and it must have ended long ago or be a stray run. A unit that a controller still reports as failed is
// never over.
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
		} else if o.IsFailedRun() {
			ended = when.Latest(ended, o.FailedAt())
		} else if o.Shortfall() != "" || a.ix.ReportsFailure(o) {
			return ended, false
		}
	}
	return ended, !ended.IsZero() && (when.Between(ended, a.ix.LatestKnown(ended)) > when.LongAgo || a.isStrayRun(ended))
}

// isStrayRun reports whether the unit is a Job, a pod or a run that failed over an hour ago, and that neither an
// install nor a test or a wait is known to have needed. An export that someone started this morning is one.
func (a *Attempt) isStrayRun(ended time.Time) bool {
	o := a.ix.Living(a.Unit.Key)
	if o == nil || !o.Whole() || a.Unit.IsRelease() || !a.mayBeHistory(o) {
		return false
	}
	runsOnce := o.Is(kinds.Job) || o.Is(kinds.Pod) || o.IsFailedRun()
	isOld := when.Between(ended, a.ix.Now()) > when.LongestAttempt
	return runsOnce && isOld && !a.isAnyFailureKnown() && a.ix.RanApart(o, ended)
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
