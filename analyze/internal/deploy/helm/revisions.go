package helm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/order"
	"github.com/inquest/inquest/internal/kube/message"
)

// Revisions are those of one release, oldest first.
type Revisions []*bundle.Revision

// Stored returns the revisions of all releases, oldest first within each.
func Stored(ix *cluster.Index) Revisions {
	return slices.SortedFunc(slices.Values(ix.Evidence().Revisions), func(a, b *bundle.Revision) int {
		// Versions restart at 1 after an uninstall, so a deleted revision precedes every living one of its number.
		return cmp.Or(order.FalseFirst(b.Origin.Gone(), a.Origin.Gone()), a.Origin.Deleted.Compare(b.Origin.Deleted), a.Version-b.Version,
			a.Origin.Seen.Compare(b.Origin.Seen), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
}

// ReleaseOf returns the key of the release that a revision belongs to.
func ReleaseOf(revision *bundle.Revision) cluster.Key {
	return Release(cmp.Or(revision.Namespace, revision.StorageNamespace), revision.Name)
}

// Last returns the newest, or nil.
func (r Revisions) Last() *bundle.Revision {
	if len(r) == 0 {
		return nil
	}
	return r[len(r)-1]
}

// State returns the state of the release. There must be at least one revision.
func (r Revisions) State(ix *cluster.Index) deploy.State {
	switch last := r.Last(); {
	case last.Origin.Gone() && ix.TestPassed():
		return deploy.Unreported // the test uninstalled it on purpose, so its last status does not matter
	case last.Status == "failed":
		return deploy.Failed
	case last.Origin.Gone(), strings.HasPrefix(last.Status, "uninstall"):
		return deploy.Unreported
	case r.Pending() != nil:
		return deploy.Working
	case r.rolledBack() && !ix.TestPassed():
		return deploy.Failed
	}
	return deploy.Ready
}

// Pending returns the action that the newest revision says is running, or nil.
func (r Revisions) Pending() *deploy.Action {
	if len(r) == 0 {
		return nil
	}
	action, pending := strings.CutPrefix(r.Last().Status, "pending-")
	if !pending {
		return nil
	}
	return &deploy.Action{Name: action, Since: r.Last().Started}
}

// Describe gives a unit what only Helm's storage knows: its objects, hooks and version.
func (r Revisions) Describe(ix *cluster.Index, u *deploy.Unit) {
	last := r.Last()
	if last == nil {
		return
	}
	for _, revision := range r {
		u.Starts = append(u.Starts, revision.Started)
		for _, rendered := range revision.Objects {
			u.Inventory = append(u.Inventory, u.Locate(ix, rendered.Ref))
		}
		for _, hook := range revision.Hooks {
			unfinished := revision == last && (hook.Phase == "Failed" || hook.Phase == "Running")
			u.Hooks = append(u.Hooks, deploy.Hook{Key: u.Locate(ix, hook.Ref), Phases: strings.Join(hook.Events, ","), Unfinished: unfinished})
		}
	}
	u.Version = cmp.Or(u.Version, last.ChartVersion)
	u.Uninstalling = last.Status == "uninstalling" && !last.Origin.Gone()
	if u.Status.Text == "" {
		u.Status = deploy.Statement{Origin: last.Origin, At: last.Started, Text: last.Status + ": " + last.Description}
	}
	if u.Remediation == nil && r.rolledBack() && !u.State.Settled() {
		u.Remediation = &deploy.Statement{Origin: last.Origin, At: last.Started, Text: last.Description}
	}
}

// rolledBack reports whether the newest revision only rolls back a failed upgrade, as --atomic does.
func (r Revisions) rolledBack() bool {
	return len(r) > 1 && strings.HasPrefix(r.Last().Description, "Rollback to ") && hasFailed(r[len(r)-2])
}

// undoesFailure reports whether a revision is the rollback of a failed upgrade, finished or not.
// If the rollback's own wait fails, Helm describes it in the words of a failed install.
func (r Revisions) undoesFailure(i int) bool {
	if i < 1 || r[i].Version != r[i-1].Version+1 || !hasFailed(r[i-1]) {
		return false
	}
	says := func(revision *bundle.Revision, start string) bool {
		return strings.HasPrefix(revision.Description, start)
	}
	isFailedRollback := says(r[i], `Release "`) && says(r[i-1], `Upgrade "`)
	return r[i].Status == "pending-rollback" || says(r[i], "Rollback ") || isFailedRollback
}

// attempted returns the last revision that the user asked for, which skips an automatic rollback.
func (r Revisions) attempted() *bundle.Revision {
	if r.undoesFailure(len(r) - 1) {
		return r[len(r)-2]
	}
	return r.Last()
}

// hasFailed reports whether a revision failed. A later success relabels it as superseded, but leaves its description.
func hasFailed(revision *bundle.Revision) bool {
	return revision.Status == "failed" || !succeeded(revision) && strings.HasSuffix(message.Reason(revision.Description), "Failed")
}

// succeeded reports whether a revision was installed or upgraded. A rollback does not count.
func succeeded(revision *bundle.Revision) bool {
	completed := revision.Description == "Install complete" || revision.Description == "Upgrade complete"
	return completed || revision.Status == "deployed" && !strings.HasPrefix(revision.Description, "Rollback")
}

// end returns when a failed revision failed, or zero. The revision's modification time is unreliable. It is too late
// if the revision was later marked superseded, and too early for a Helm 3 upgrade, which inherits the time of the
// previous revision.
func (r Revisions) end(i int, timeout time.Duration) time.Time {
	revision := r[i]
	var end time.Time
	switch {
	case !revision.Modified.Before(revision.Started.Truncate(time.Second)):
		end = revision.Modified
	case !message.IsTimeout(message.Error(revision.Description)):
		end = revision.Started
	case timeout > 0:
		end = revision.Started.Add(timeout)
	}
	if i+1 < len(r) {
		return when.Earliest(end, r[i+1].Started)
	}
	return end
}
