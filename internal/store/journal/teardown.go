package journal

import (
	"slices"
	"time"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file recognises the clean-up at the end of a test, such as `helm uninstall` or `kubectl delete namespace`
// in a trap. A snapshot taken after it shows an empty cluster, so the moment before it is judged instead.

const (
	// teardownPause is the longest time between two deletions that belong to the same teardown.
	teardownPause = time.Minute
	// teardownAge applies when some releases were left installed. If the recording goes on for longer than this
	// after the last deletion, the deletions were a step of the test.
	teardownAge = 2 * time.Minute
	// preludePause is how long before the first release a workload, such as Flux's controller, may be deleted
	// and still count as the start of the teardown.
	preludePause = 10 * time.Second
)

// teardown returns the entry at which the test began its clean-up, or nil if there was none.
//
// A clean-up in which an uninstall failed is not a teardown, because that failure is what the verdict must show.
// The exception is a run in which a release was in trouble already: the earlier failure is the one to explain.
func (r *recorded) teardown() *entry {
	start := r.finalRemovals()
	if start != nil && len(r.failedUninstalls(start)) > 0 && !r.hadFailureBefore(start) {
		return nil
	}
	return start
}

// finalRemovals returns the first of the deletions that removed most of what the test had installed, or nil. It looks
// at releases, or at bare workloads if the test installed no release.
func (r *recorded) finalRemovals() *entry {
	end := r.lastContact()
	releases, workloads := r.members()
	start := teardownOf(releases, end)
	if start == nil && !slices.ContainsFunc(releases, func(m *member) bool { return m.own }) {
		start = teardownOf(workloads, end)
	}
	if start == nil {
		return nil
	}
	// If the clean-up deletes Flux first, start there. Otherwise the verdict would blame a missing controller.
	for _, m := range removedLatestFirst(workloads) {
		if m.removal.line < start.line && start.Time.Sub(m.removal.Time) < preludePause {
			start = m.removal
		}
	}
	return start
}

func removedLatestFirst(members []*member) []*member {
	removed := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.removal == nil })
	slices.SortStableFunc(removed, func(a, b *member) int { return b.removal.line - a.removal.line })
	return removed
}

// teardownOf finds the first deletion of the teardown, by walking back from the last deletion.
//
// The walk ends where something was created, since the test was still installing then. It also ends at a long pause
// or other activity, provided that most deletions come after that and are a teardown by themselves. For example, in
// "delete c, wait five minutes, delete a, delete b" the teardown starts with a.
func teardownOf(members []*member, end *entry) *entry {
	removed := removedLatestFirst(members)
	if len(removed) == 0 {
		return nil
	}
	last, finished := removed[0].removal, time.Time{}
	for _, m := range removed {
		if m.gone.After(finished) {
			finished = m.gone
		}
	}
	survivors := len(removed) < len(members)
	if survivors && (end.Time.Sub(finished) > teardownAge || workBetween(members, last, end)) {
		return nil
	}
	for i, m := range removed {
		start := m.removal
		if i+1 == len(removed) || createdBetween(members, removed[i+1].removal, start) {
			if isMass(members, start) {
				return start
			}
			break
		}
		earlier := removed[i+1]
		interrupted := start.Time.Sub(earlier.gone) > teardownPause || workBetween(members, earlier.removal, start)
		if interrupted && 2*(i+1) > len(removed) && isMass(members, start) {
			return start
		}
	}
	return nil
}

func createdBetween(members []*member, from, to *entry) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return m.created.line > from.line && m.created.line < to.line })
}

// workBetween reports whether, between two positions, a member was created, was changed, or failed for the first time.
func workBetween(members []*member, from, to *entry) bool {
	return createdBetween(members, from, to) || slices.ContainsFunc(members, func(m *member) bool {
		return slices.ContainsFunc(m.work, func(e *entry) bool { return e.line > from.line && e.line < to.line })
	})
}

// isMass reports whether the deletions from start on are enough to be a teardown. They are if they include
// a namespace with members in it, more than half of all members, or more than half of those that the test created.
func isMass(members []*member, start *entry) bool {
	var all, own struct{ stood, went int }
	for _, m := range members {
		if m.removal != nil && m.removal.line < start.line {
			continue
		}
		if m.removal != nil && m.removal.What == kinds.Namespace.Plural {
			return true
		}
		went := 0
		if m.removal != nil {
			went = 1
		}
		all.stood, all.went = all.stood+1, all.went+went
		if m.own {
			own.stood, own.went = own.stood+1, own.went+went
		}
	}
	return 2*all.went > all.stood || 2*own.went > own.stood
}
