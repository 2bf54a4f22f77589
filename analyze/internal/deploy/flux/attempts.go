package flux

import (
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file gathers the failed attempts of a HelmRelease or a Kustomization.

// isFailureEvent reports whether an event is about a failed attempt. A wait for a dependency, a cancelled health check
// and drift are not failures.
func isFailureEvent(e *cluster.Event) bool {
	if e.Type != corev1.EventTypeWarning && e.Reason != "error" {
		return false
	}
	reason := eventReason(e)
	return reason != fluxmeta.DependencyNotReadyReason && reason != fluxmeta.HealthCheckCanceledReason && !strings.HasPrefix(reason, "Drift")
}

// failureConditions are in rising order of precedence: if several report a failure, the last is the current one.
var failureConditions = []string{fluxmeta.StalledCondition, helmv2.ReleasedCondition, helmv2.TestSuccessCondition, fluxmeta.ReadyCondition}

// isFailureCondition reports whether a condition is about a failed attempt, as opposed to progress or a wait for a
// dependency.
func isFailureCondition(condition metav1.Condition) bool {
	bad := metav1.ConditionFalse
	if condition.Type == fluxmeta.StalledCondition {
		bad = metav1.ConditionTrue
	}
	if condition.Status != bad || !slices.Contains(failureConditions, condition.Type) {
		return false
	}
	reason := reasonOf(condition)
	return reason != fluxmeta.DependencyNotReadyReason && reason != fluxmeta.ProgressingReason
}

// attempts gathers what the events, the journal and the status say of an object's attempts.
func (rd *reader) attempts(r *record) helm.Attempts {
	a := helm.Attempts{Revisions: r.revisions, ReadyReason: reasonOf(r.ready())}
	read := map[[2]string]*deploy.Failure{} // a cache, since retries repeat the same message
	add := func(f deploy.Failure) {
		if r.wasInterrupted() && strings.Contains(f.Message, "context canceled") {
			return
		}
		said := [2]string{f.Reason, f.Message}
		if read[said] == nil {
			read[said] = rd.readFailure(r, f)
		}
		failure := *read[said]
		failure.First, failure.Last, failure.Count, failure.Record, failure.Origin = f.First, f.Last, f.Count, f.Record, f.Origin
		a.Failures = append(a.Failures, &failure)
	}
	for _, e := range r.events {
		if isSuccess(eventReason(e)) {
			a.Succeeded = when.Latest(a.Succeeded, e.Last)
		}
		if isFailureEvent(e) {
			add(eventFailure(e))
		}
	}
	for _, change := range r.changes {
		c := change.Condition
		if c.Status == metav1.ConditionTrue && isSuccess(c.Reason) {
			a.Succeeded = when.Latest(a.Succeeded, c.LastTransitionTime.Time)
		}
		if _, _, running := message.RunningAction(c.Message); running && c.Type == fluxmeta.ReadyCondition {
			r.Starts = append(r.Starts, c.LastTransitionTime.Time)
		}
		if isFailureCondition(c) {
			add(journalFailure(change))
		}
	}
	for _, kind := range failureConditions {
		if c := r.condition(kind); isFailureCondition(c) && r.State != deploy.Ready {
			at := c.LastTransitionTime.Time
			add(deploy.Failure{Reason: reasonOf(c), Message: c.Message, First: at, Last: at, Record: deploy.InStatus, Origin: r.Origin})
		}
	}
	if r.release != nil {
		status := r.release.Status
		a.Counters = map[string]int{helm.InstallFailed: int(status.InstallFailures), helm.UpgradeFailed: int(status.UpgradeFailures)}
		r.readSnapshots()
	}
	return a
}

// readFailure works out a failure's stage and the objects that it names, and for a failed fetch the source that is to
// blame.
func (rd *reader) readFailure(r *record, f deploy.Failure) *deploy.Failure {
	failure := helm.ReadFailure(rd.ix, r.Unit, f)
	if failure.Stage == deploy.Fetching {
		failure.Source = rd.sourceOf(r, failure.Err)
	}
	failure.Named = slices.Clip(failure.Named)
	return failure
}

func eventFailure(e *cluster.Event) deploy.Failure {
	f := deploy.Failure{Reason: eventReason(e), Message: e.Message, First: e.First, Last: e.Last, Count: e.Times, Record: deploy.InEvent, Origin: e.Origin}
	// Old controllers report each failure twice, the second time with this prefix.
	if strings.HasPrefix(e.Message, "reconciliation failed: ") {
		f.Count = 0
	}
	return f
}

func journalFailure(change bundle.ConditionChange) deploy.Failure {
	c := change.Condition
	at := when.FirstKnown(c.LastTransitionTime.Time, change.Origin.Seen)
	f := deploy.Failure{Reason: reasonOf(c), Message: c.Message, First: at, Last: at, Record: deploy.InJournal, Origin: change.Origin}
	// Count only Ready: it repeats the other conditions, and changes once for each attempt.
	if c.Type == fluxmeta.ReadyCondition {
		f.Count = 1
	}
	return f
}

// snapshots returns a HelmRelease's own history, newest first.
func (r *record) snapshots() []*helmv2.Snapshot {
	if r.release == nil {
		return nil
	}
	return list.Where(r.release.Status.History, func(snapshot *helmv2.Snapshot) bool { return snapshot != nil })
}

// readSnapshots takes the start of each attempt from a HelmRelease's history, and notes the newest revision that
// failed.
func (r *record) readSnapshots() {
	for _, snapshot := range r.snapshots() {
		r.Starts = append(r.Starts, snapshot.LastDeployed.Time)
		if snapshot.Status == "failed" && r.Forgotten == nil {
			r.Forgotten = &deploy.Statement{Origin: r.Origin, At: snapshot.LastDeployed.Time, Text: fmt.Sprintf("revision %d failed", snapshot.Version)}
		}
	}
}
