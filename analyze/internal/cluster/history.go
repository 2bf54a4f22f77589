package cluster

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file tells a past failure from a current one, for objects such as Jobs that run once and then remain as a record
// of the result.

// series identifies the attempts at one task, such as the pods installer-4-node1 and installer-4-retry-1-node1.
type series struct {
	namespace, kind, stem, container string
	// isServer is set for the pods of a ReplicaSet, for which success is being Ready.
	isServer bool
}

func seriesOf(o *Object) series {
	return series{namespace: o.Namespace, kind: o.Kind, stem: kube.Stem(o.Name)}
}

func (p *Pod) series() series {
	s := seriesOf(p.Object)
	if len(p.Spec.Containers) > 0 {
		s.container = p.Spec.Containers[0].Name
	}
	s.isServer = p.Whole() && p.Ancestor(kinds.ReplicaSet) != nil
	return s
}

// indexSuccesses finds when the latest successful attempt of each series began.
func (ix *Index) indexSuccesses() {
	ix.successes = map[series]time.Time{}
	add := func(s series, began time.Time) { ix.successes[s] = when.Latest(ix.successes[s], began) }
	for _, p := range ix.pods {
		if !p.Living() || !p.Fine() {
			continue
		}
		if s := p.series(); s.isServer || p.Status.Phase == corev1.PodSucceeded {
			add(s, p.Born())
		}
	}
	for _, o := range ix.Objects() {
		isDoneJob := o.Is(kinds.Job) && o.Living() && o.JobSucceeded()
		if isDoneJob || o.runsOnce() && o.IsDone() {
			add(seriesOf(o), o.Meta.CreationTimestamp.Time)
		}
	}
}

// succeededSince reports whether a series has a successful attempt that began at or after since. If since is zero, as
// for a kubectl table row that is hours old, any success counts.
func (ix *Index) succeededSince(s series, since time.Time) bool {
	began, found := ix.successes[s]
	return found && !began.Before(since)
}

// IsPastPod reports whether a pod has failed for good, and a later attempt has succeeded or its owner is history.
func (ix *Index) IsPastPod(p *Pod) bool {
	if !p.Living() || p.Status.Phase != corev1.PodFailed {
		return false
	}
	if slices.ContainsFunc(slices.Collect(p.Owner.Lineage()), ix.IsHistory) {
		return true
	}
	if job := p.Ancestor(kinds.Job); job.Living() {
		return false // the Job says how it went
	}
	return ix.succeededSince(p.series(), p.EndedBy())
}

// oneShotKind matches the kinds that run once, such as Backup and TaskRun. recurringKind matches those that start such runs.
var (
	oneShotKind   = lazy.Regexp(`(Backup|Restore|Run|Build|Workflow|Job|Migration)$`)
	recurringKind = lazy.Regexp(`^(Scheduled|Cron|Scaled|Recurring)`)
)

func (o *Object) runsOnce() bool {
	if !o.IsCustom() {
		return false
	}
	return oneShotKind.MatchString(o.Kind) && !recurringKind.MatchString(o.Kind) || kinds.RunsOnce(o.Group, o.Kind)
}

// IsFailedRun reports whether a custom resource runs once, and has failed.
func (o *Object) IsFailedRun() bool {
	if !o.runsOnce() {
		return false
	}
	sign, _ := o.Trouble()
	return sign.Weight == kube.Failed
}

// IsHistory reports whether a Job or a custom resource is only the record of a past failure. That is so if a later
// attempt has succeeded. For a custom resource, it is also so if it failed long ago, or is a run that a healthy owner
// keeps, as a Rollout keeps its AnalysisRuns.
func (ix *Index) IsHistory(o *Object) bool {
	if o.Is(kinds.Job) && o.Living() {
		failure, failed := o.JobFailure()
		return failed && ix.succeededSince(seriesOf(o), when.Latest(o.Meta.CreationTimestamp.Time, failure.LastTransitionTime.Time))
	}
	if !o.IsFailedRun() {
		return false
	}
	ended := o.FailedAt()
	isKept := strings.HasSuffix(o.Kind, "Run") && o.Owner.IsCustom() && o.Owner.Fields().SaysItWorks()
	return isKept || when.Between(ended, ix.now) > when.LongAgo || ix.succeededSince(seriesOf(o), ended)
}

// FailedAt returns the latest time that a failed custom resource gives for its creation, its failure or its end.
func (o *Object) FailedAt() time.Time {
	sign, _ := o.Trouble()
	at := when.Latest(o.Meta.CreationTimestamp.Time, sign.Since)
	for _, field := range []string{"status.completionTime", "status.completionTimestamp", "status.finishedAt", "status.stoppedAt"} {
		for _, text := range o.Fields().Texts(field) {
			if ended, err := time.Parse(time.RFC3339, text); err == nil {
				at = when.Latest(at, ended)
			}
		}
	}
	return at
}
