package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/message"
)

// Attempts holds all the evidence about a release's install and upgrade attempts. For a plain Helm release, only
// Revisions is set.
type Attempts struct {
	Revisions Revisions
	// Failures are those that a controller recorded, and Succeeded is when it last recorded a success.
	Failures  []*deploy.Failure
	Succeeded time.Time
	// ReadyReason is the reason of the controller's Ready condition.
	ReadyReason string
	// Counters are the controller's own counts of failures by reason, or nil if it keeps none.
	Counters map[string]int

	// versions maps each stored failure to its revision's number. succeededAs is the number of the last that succeeded.
	versions    map[*deploy.Failure]int
	succeededAs int
}

// Describe fills in a unit's failures. Its state and timeout must be set.
func (a Attempts) Describe(ix *cluster.Index, u *deploy.Unit) {
	a.readRevisions(ix, u)
	slices.SortStableFunc(a.Failures, func(f, g *deploy.Failure) int {
		return cmp.Or(order.FalseFirst(f.First.IsZero(), g.First.IsZero()), f.First.Compare(g.First), cmp.Compare(f.Record, g.Record))
	})
	for _, f := range a.Failures {
		if u.State == deploy.Ready || a.precedesSuccess(f) {
			u.Recovered = append(u.Recovered, f)
		} else {
			u.Failures = append(u.Failures, f)
		}
	}
	// An uninstall or a retry wipes the failure from the status, but the unit has still failed.
	retrying := slices.ContainsFunc(u.Failures, func(f *deploy.Failure) bool { return !f.BeforeAttempt() })
	if u.State == deploy.Working && retrying && !u.ShowsReady {
		u.State = deploy.Failed
	}
	u.Counted = deploy.Total(a.Counters)
	u.Latest = a.latest(u)
	if u.Latest != nil {
		u.First = first(u)
		a.countRetries(u)
	}
}

// readRevisions adds a failure for each failed revision, and notes the last one that succeeded.
func (a *Attempts) readRevisions(ix *cluster.Index, u *deploy.Unit) {
	a.versions = map[*deploy.Failure]int{}
	for i, revision := range a.Revisions {
		if succeeded(revision) {
			a.Succeeded, a.succeededAs = when.Latest(a.Succeeded, revision.Started), revision.Version
		}
		if !hasFailed(revision) {
			continue
		}
		reason := message.Reason(revision.Description)
		switch {
		case a.Revisions.undoesFailure(i):
			reason = rollbackFailed
		case revision.Version == 1:
			reason = cmp.Or(reason, InstallFailed)
		}
		at := a.Revisions.end(i, u.Timeout)
		f := ReadFailure(ix, u, deploy.Failure{
			Reason: cmp.Or(reason, UpgradeFailed), Message: revision.Description,
			First: at, Last: at, Count: 1, Record: deploy.InStorage, Origin: revision.Origin,
		})
		a.Failures, a.versions[f] = append(a.Failures, f), revision.Version
	}
}

func (a *Attempts) precedesSuccess(f *deploy.Failure) bool {
	if f.Record == deploy.InStatus {
		return false
	}
	isOlderRevision := a.versions[f] != 0 && a.versions[f] < a.succeededAs
	return isOlderRevision || !f.Last.IsZero() && f.Last.Before(a.Succeeded)
}

// latest returns the current failure. That is the one in the status conditions if they give a cause, and otherwise the
// last one on record.
func (a *Attempts) latest(u *deploy.Unit) *deploy.Failure {
	var standing, newest *deploy.Failure
	for _, f := range u.Failures {
		switch {
		case f.FollowUp:
		case f.Record == deploy.InStatus:
			if standing == nil || f.Reason == a.ReadyReason || standing.Reason != a.ReadyReason {
				standing = f
			}
		case !f.BeforeAttempt() && (newest == nil || !f.Last.Before(newest.Last)):
			newest = f
		}
	}
	switch {
	case standing != nil:
		return withRepeats(standing, u.Failures)
	case newest == nil && u.State == deploy.Failed && len(u.Failures) > 0:
		return u.Failures[len(u.Failures)-1]
	}
	return newest
}

// withRepeats merges a condition's failure with the records that repeat it. A condition's time does not change while
// its message stays the same, and only the event includes the end of Helm's log.
func withRepeats(standing *deploy.Failure, failures []*deploy.Failure) *deploy.Failure {
	merged, last := *standing, standing.Last
	for _, f := range failures {
		if f.Reason != standing.Reason || f.FollowUp || f.Last.Before(standing.Last.Add(-when.SameMoment)) {
			continue
		}
		last = when.Latest(last, f.Last)
		if f.Record == deploy.InEvent && strings.HasPrefix(f.Err, strings.TrimSuffix(standing.Err, "...")) {
			merged = *f
		}
	}
	merged.First, merged.Last, merged.Record, merged.Origin = standing.First, last, standing.Record, standing.Origin
	return &merged
}

// first returns the earliest failure on record that is of the same kind as the current one.
func first(u *deploy.Unit) *deploy.Failure {
	candidates := list.Where(u.Failures, (*deploy.Failure).IsAttempt)
	if len(candidates) == 0 {
		candidates = list.Where(u.Failures, func(f *deploy.Failure) bool { return f.Err == u.Latest.Err })
	}
	if len(candidates) == 0 {
		return u.Latest
	}
	first := candidates[0]
	for _, f := range candidates {
		if isUndatedInstall(f, first) || repeatsRevision(f, first, u.Timeout) {
			first = f
		}
	}
	return first
}

// isUndatedInstall reports whether f sorts after an upgrade only for lack of a time. An install precedes every upgrade.
func isUndatedInstall(f, upgrade *deploy.Failure) bool {
	isOrderUnknown := f.First.IsZero() || f.First.Equal(upgrade.First)
	return f.Reason == InstallFailed && upgrade.Reason == UpgradeFailed && isOrderUnknown
}

// reportingDelay is how long a controller may take to report a failure that Helm has stored.
const reportingDelay = 10 * time.Second

// repeatsRevision reports whether f is the controller's record of a failure that Helm stored too. The controller's has more detail.
func repeatsRevision(f, stored *deploy.Failure, timeout time.Duration) bool {
	if stored.Record != deploy.InStorage || f.Record == deploy.InStorage {
		return false
	}
	beforeNextTimeout := timeout * 9 / 10
	return f.Reason == stored.Reason && f.Err == stored.Err && f.First.Sub(stored.First) < max(reportingDelay, beforeNextTimeout)
}

// countRetries counts the failures after the first one, by reason. If the controller's counters show more failures than
// the evidence does, the first one may be lost.
func (a *Attempts) countRetries(u *deploy.Unit) {
	surviving := deploy.CountByReason(u.Failures)
	counts := maps.Clone(surviving)
	for reason, counted := range a.Counters {
		// A failed Helm test raises the counters too, so they are not used if a test failed.
		if surviving[testFailed] == 0 && counted > counts[reason] {
			counts[reason] = counted
		}
	}
	u.Retried = deploy.Total(counts) > 1
	u.FirstLost = a.lostInstall(u.First, counts) || counts[u.First.Reason] > surviving[u.First.Reason] && a.mayFollowAnother(u.First)
	switch {
	case u.FirstLost && counts[InstallFailed] > 0:
		counts[InstallFailed]--
	case !u.FirstLost || a.Counters != nil:
		counts[u.First.Reason]--
	}
	for _, f := range list.Where(u.Failures, (*deploy.Failure).BeforeAttempt) {
		delete(counts, f.Reason)
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count <= 0 })
	u.Retries = counts
}

// lostInstall reports whether the earliest failure on record is an upgrade that followed a failed install, whose own
// record is gone.
func (a *Attempts) lostInstall(first *deploy.Failure, counts map[string]int) bool {
	if first.Reason != UpgradeFailed || !a.Succeeded.IsZero() || a.succeededAs != 0 {
		return false
	}
	pruned := len(a.Revisions) > 0 && a.Revisions[0].Version > 1 && !a.Revisions[0].Origin.Partial
	// Helm never prunes the deployed revision. So if none is deployed, the install must have failed too.
	everDeployed := slices.ContainsFunc(a.Revisions, func(r *bundle.Revision) bool { return r.Status == "deployed" })
	return counts[InstallFailed] > 0 || pruned && !everDeployed
}

// mayFollowAnother reports whether failures that left no record can have come before this one.
func (a *Attempts) mayFollowAnother(first *deploy.Failure) bool {
	// When events are rate-limited, the later ones are dropped and the first is kept. The journal misses nothing once
	// it has started.
	if first.Record == deploy.InEvent || first.Record == deploy.InJournal {
		return false
	}
	return first.Reason != UpgradeFailed || a.versions[first] != a.succeededAs+1
}
