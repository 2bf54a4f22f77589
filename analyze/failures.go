package analyze

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// witness is where a failure was recorded. One failure can have a record from each.
type witness int

const (
	byEvent witness = iota
	byJournal
	byCondition
	byHelm
)

// failure is one record of a failed attempt, or of several identical ones from first to last.
type failure struct {
	reason string
	// message is the record's whole text, and err the error inside it.
	message, err string
	first, last  time.Time
	count        int
	witness      witness
	origin       bundle.Origin
	version      int
}

func newFailure(reason, text string, first, last time.Time, by witness, origin bundle.Origin) *failure {
	return &failure{reason: cmp.Or(reason, "Failed"), message: text, err: message.Error(text), first: first, last: last, count: 1, witness: by, origin: origin}
}

// isPrerequisite reports whether a failure came before any attempt. Those are routine early in an install.
func (f *failure) isPrerequisite() bool {
	switch f.reason {
	case "SourceNotReady", "HelmChartNotReady", "ArtifactFailed", "ValuesError", "InitFailed":
		return true
	}
	return false
}

// isAftermath reports whether a record only tells of what followed a failure.
func (f *failure) isAftermath() bool {
	return message.SaysNothing(message.Head(f.message)) || f.reason == "RollbackFailed" || f.reason == "UninstallFailed"
}

func isSuccess(reason string) bool {
	switch reason {
	case "InstallSucceeded", "UpgradeSucceeded", "TestSucceeded", "ReconciliationSucceeded":
		return true
	}
	return false
}

func eventReason(e *event) string {
	if e.Reason == "info" || e.Reason == "error" || e.Reason == "" {
		return cmp.Or(message.Reason(e.Message), e.Reason)
	}
	return e.Reason
}

func isFailureEvent(e *event) bool {
	reason := eventReason(e)
	return (e.Type == "Warning" || e.Reason == "error") && reason != meta.DependencyNotReadyReason && !strings.HasPrefix(reason, "Drift")
}

func isFailureCondition(condition metav1.Condition) bool {
	switch reason := conditionReason(condition); {
	case reason == meta.DependencyNotReadyReason, reason == meta.ProgressingReason:
		return false
	case condition.Type == "Stalled":
		return condition.Status == metav1.ConditionTrue
	}
	return condition.Status == metav1.ConditionFalse && (condition.Type == "Ready" || condition.Type == "Released" || condition.Type == "TestSuccess")
}

// gatherFailures collects a release's failures from every witness and splits them at its last success.
func (q *inquiry) gatherFailures(u *unit) {
	if !u.isRelease() {
		return
	}
	all := slices.Concat(eventFailures(u), journalFailures(u), revisionFailures(u))
	if u.state != stateReady {
		all = append(all, conditionFailures(u)...)
	}
	slices.SortStableFunc(all, func(a, b *failure) int {
		return cmp.Or(compareBools(a.first.IsZero(), b.first.IsZero()), a.first.Compare(b.first), cmp.Compare(a.witness, b.witness))
	})
	success, version := lastSuccess(u)
	for _, f := range all {
		before := f.witness != byCondition && (f.version != 0 && f.version < version || !f.last.IsZero() && f.last.Before(success))
		if u.state == stateReady || before {
			u.recovered = append(u.recovered, f)
		} else {
			u.failures = append(u.failures, f)
		}
	}
	// An uninstall or a Kustomization's retry wipes the failure from the status, but the unit has still failed.
	retrying := slices.ContainsFunc(u.failures, func(f *failure) bool { return !f.isPrerequisite() })
	if u.state == stateWorking && retrying && u.condition("Ready").Status != metav1.ConditionTrue {
		u.state = stateFailed
	}
}

func eventFailures(u *unit) (failures []*failure) {
	for _, e := range filter(u.events, isFailureEvent) {
		f := newFailure(eventReason(e), e.Message, e.first, e.last, byEvent, e.Origin)
		// Old controllers report each failure twice, the second time with this prefix.
		if f.count = e.count; strings.HasPrefix(e.Message, "reconciliation failed: ") {
			f.count = 0
		}
		failures = append(failures, f)
	}
	return failures
}

func journalFailures(u *unit) (failures []*failure) {
	for _, change := range u.changes {
		if c := change.Condition; isFailureCondition(c) {
			at := firstKnown(c.LastTransitionTime.Time, change.Origin.Seen)
			f := newFailure(conditionReason(c), c.Message, at, at, byJournal, change.Origin)
			if c.Type != "Ready" { // Ready repeats the others, and changes once per attempt
				f.count = 0
			}
			failures = append(failures, f)
		}
	}
	return failures
}

func conditionFailures(u *unit) (failures []*failure) {
	for _, kind := range []string{"Stalled", "Released", "TestSuccess", "Ready"} {
		if c := u.condition(kind); isFailureCondition(c) {
			f := newFailure(conditionReason(c), c.Message, c.LastTransitionTime.Time, c.LastTransitionTime.Time, byCondition, u.origin)
			f.count = 0
			failures = append(failures, f)
		}
	}
	return failures
}

func revisionFailures(u *unit) (failures []*failure) {
	for i, revision := range u.revisions {
		if !hasFailed(revision) {
			continue
		}
		reason := message.Reason(revision.Description)
		if reason == "" {
			reason = map[bool]string{true: "InstallFailed", false: "UpgradeFailed"}[revision.Version == 1]
		}
		at := u.revisionEnd(i)
		f := newFailure(reason, revision.Description, at, at, byHelm, revision.Origin)
		f.version = revision.Version
		failures = append(failures, f)
	}
	return failures
}

// revisionEnd returns when a failed revision failed, or zero. Its modification time can be too late,
// if it was relabelled, or too early: a Helm 3 upgrade inherits its predecessor's.
func (u *unit) revisionEnd(i int) time.Time {
	revision := u.revisions[i]
	end := revision.Modified
	if end.Before(revision.Started.Truncate(time.Second)) {
		end = revision.Started
		if message.IsTimeout(message.Error(revision.Description)) {
			if end = (time.Time{}); u.timeout > 0 {
				end = revision.Started.Add(u.timeout)
			}
		}
	}
	if i+1 < len(u.revisions) {
		return earliest(end, u.revisions[i+1].Started)
	}
	return end
}

// lastSuccess returns when a release last installed or upgraded, and as which revision. A rollback is no success.
func lastSuccess(u *unit) (at time.Time, version int) {
	for _, e := range u.events {
		if isSuccess(eventReason(e)) {
			at = latest(at, e.last)
		}
	}
	for _, change := range u.changes {
		if change.Condition.Status == metav1.ConditionTrue && isSuccess(change.Condition.Reason) {
			at = latest(at, change.Condition.LastTransitionTime.Time)
		}
	}
	for _, revision := range u.revisions {
		if succeeded(revision) {
			at, version = latest(at, revision.Started), revision.Version
		}
	}
	return at, version
}

func succeeded(revision *bundle.Revision) bool {
	return revision.Description == "Install complete" || revision.Description == "Upgrade complete" ||
		revision.Status == "deployed" && !strings.HasPrefix(revision.Description, "Rollback")
}

// latestFailure returns the failure that stands now: by the conditions if they give a cause, else the last on record.
func (u *unit) latestFailure() *failure {
	var standing, newest *failure
	for _, f := range u.failures {
		switch {
		case f.isAftermath():
		case f.witness == byCondition && (standing == nil || conditionReason(u.condition("Ready")) == f.reason || standing.reason != conditionReason(u.condition("Ready"))):
			standing = f
		case f.witness != byCondition && !f.isPrerequisite() && (newest == nil || !f.last.Before(newest.last)):
			newest = f
		}
	}
	if standing == nil {
		if newest == nil && u.state == stateFailed && len(u.failures) > 0 {
			return u.failures[len(u.failures)-1]
		}
		return newest
	}
	// A condition's time stands still while its message repeats, and only the event has Helm's log tail.
	merged := *standing
	for _, f := range u.failures {
		if f.reason == merged.reason && !f.isAftermath() && !f.last.Before(standing.last.Add(-sameMoment)) {
			merged.last = latest(merged.last, f.last)
			if f.witness == byEvent && (f.err == standing.err || strings.HasPrefix(f.err, strings.TrimSuffix(standing.err, "..."))) {
				merged.message, merged.err = f.message, f.err
			}
		}
	}
	return &merged
}

// sameMoment is how far apart two witnesses may date one failure.
const sameMoment = 2 * time.Second

// firstFailure returns the earliest surviving failure of the kind that still stands.
func (u *unit) firstFailure() *failure {
	standing := u.latestFailure()
	if standing == nil {
		return nil
	}
	candidates := filter(u.failures, func(f *failure) bool { return !f.isAftermath() && !f.isPrerequisite() })
	if len(candidates) == 0 {
		candidates = filter(u.failures, func(f *failure) bool { return f.err == standing.err })
	}
	if len(candidates) == 0 {
		return standing
	}
	first := candidates[0]
	for _, f := range candidates {
		// An undated install precedes every upgrade, and Flux's record of a failure says more than Helm's.
		if f.reason == "InstallFailed" && first.reason == "UpgradeFailed" && (f.first.IsZero() || f.first.Equal(first.first)) ||
			first.witness == byHelm && f.witness != byHelm && f.reason == first.reason && f.err == first.err && f.first.Sub(first.first) < max(5*sameMoment, u.timeout*9/10) {
			first = f
		}
	}
	return first
}

// countFailures returns how often each reason occurred, by the witness that saw the most.
func countFailures(failures []*failure) map[string]int {
	type tally struct {
		reason string
		by     witness
	}
	seen, counts := map[tally]int{}, map[string]int{}
	for _, f := range failures {
		if !f.isAftermath() {
			seen[tally{f.reason, f.witness}] += f.count
			counts[f.reason] = max(counts[f.reason], seen[tally{f.reason, f.witness}], 1)
		}
	}
	return counts
}

// attempts returns the failures by reason, raised to the HelmRelease's own counters.
func (u *unit) attempts() map[string]int {
	counts := countFailures(u.failures)
	if hr := u.helmRelease; hr != nil && counts["TestFailed"] == 0 {
		for reason, counted := range map[string]int64{"InstallFailed": hr.Status.InstallFailures, "UpgradeFailed": hr.Status.UpgradeFailures} {
			if int(counted) > counts[reason] {
				counts[reason] = int(counted)
			}
		}
	}
	return counts
}

// lostFirst reports whether a failure before the first surviving one is known to have happened.
func (u *unit) lostFirst(first *failure) bool {
	attempts, surviving := u.attempts(), countFailures(u.failures)
	success, version := lastSuccess(u)
	if first.reason == "UpgradeFailed" && success.IsZero() && version == 0 {
		oldestKept := len(u.revisions) > 0 && u.revisions[0].Version > 1 && !u.revisions[0].Origin.Partial
		// Helm spares the deployed revision when it prunes, so if there is none the install failed too.
		if attempts["InstallFailed"] > 0 || oldestKept && !slices.ContainsFunc(u.revisions, func(r *bundle.Revision) bool { return r.Status == "deployed" }) {
			return true
		}
	}
	// Events are dropped newest first, and the journal misses nothing after it starts.
	return attempts[first.reason] > surviving[first.reason] && first.witness != byEvent && first.witness != byJournal &&
		(first.reason != "UpgradeFailed" || first.version != version+1)
}
