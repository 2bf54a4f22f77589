package bundle

import (
	"cmp"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/kinds"
)

const (
	// teardownPause is the longest silence between two steps of one teardown.
	teardownPause = time.Minute
	// teardownAge is how long before the end a teardown that left something standing may have finished.
	teardownAge = 2 * time.Minute
	// preludePause is the longest silence between the removal of a controller and the teardown that it opens.
	preludePause = 10 * time.Second
)

// teardown returns the entry with which the final removal of what the test installed began, or nil.
func (r *recorded) teardown() *entry {
	end := cmp.Or(r.lost, r.after(time.Time{}))
	releases, workloads := r.members()
	start := teardownOf(releases, end)
	if start == nil && !slices.ContainsFunc(releases, func(m *member) bool { return m.own }) {
		start = teardownOf(workloads, end)
	}
	if start == nil {
		return nil
	}
	// Removing Flux first must not read as a controller that was down.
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

// teardownOf walks back through the removals. It stops at the last creation, and at a sign that the test
// was still at work if what was removed after that sign is the greater part, and a teardown by itself.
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

func workBetween(members []*member, from, to *entry) bool {
	return createdBetween(members, from, to) || slices.ContainsFunc(members, func(m *member) bool {
		return slices.ContainsFunc(m.work, func(e *entry) bool { return e.line > from.line && e.line < to.line })
	})
}

// isMass reports whether the removals from start on took a namespace with members in it, or most of
// the members that stood then: of all, or of those that were created during the recording.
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
