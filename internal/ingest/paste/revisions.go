package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// mergeRevisions leaves one record of each attempt, which Helm's error, helm list and helm history may all tell of.
func (f *findings) mergeRevisions() {
	byRelease := map[bundle.Ref][]*bundle.Revision{}
	for _, revision := range f.Revisions {
		byRelease[releaseRef(revision)] = append(byRelease[releaseRef(revision)], revision)
	}
	repeated := map[*bundle.Revision]bool{}
	for _, revisions := range byRelease {
		markRepeatedRows(revisions, repeated)
		markRepeatedErrors(revisions, repeated)
	}
	f.Revisions = slices.DeleteFunc(f.Revisions, func(revision *bundle.Revision) bool { return repeated[revision] })
}

// markRepeatedRows keeps the last of the rows that give a revision the same status, with what the others add to it.
func markRepeatedRows(revisions []*bundle.Revision, repeated map[*bundle.Revision]bool) {
	byVersion := map[int]*bundle.Revision{}
	for _, row := range revisions {
		if row.Version == failedLast || !row.Origin.Partial {
			continue
		}
		if earlier := byVersion[row.Version]; earlier != nil && earlier.Status == row.Status {
			row.Description, row.Started, repeated[earlier] = cmp.Or(row.Description, earlier.Description), cmp.Or(row.Started, earlier.Started), true
		}
		byVersion[row.Version] = row
	}
}

// markRepeatedErrors pairs each of Helm's errors with the newest failed row that follows it in the text and agrees with it.
func markRepeatedErrors(revisions []*bundle.Revision, repeated map[*bundle.Revision]bool) {
	const mostCompared = 300
	revisions = revisions[max(0, len(revisions)-mostCompared):]
	paired := map[*bundle.Revision]bool{}
	for i, failure := range slices.Backward(revisions) {
		if failure.Version != failedLast {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(revisions[i+1:]), func(row *bundle.Revision) bool { return row.Version == failedLast })
		slices.SortStableFunc(rows, func(a, b *bundle.Revision) int { return b.Version - a.Version })
		at := slices.IndexFunc(rows, func(row *bundle.Revision) bool {
			return row.Origin.Partial && !repeated[row] && !paired[row] && tellsOf(row, failure.Description)
		})
		if at < 0 {
			continue
		}
		row := rows[at]
		// The error sorts last, which keeps a rollback from passing for success but would hide a newer attempt.
		if slices.ContainsFunc(rows[:at], func(newer *bundle.Revision) bool {
			return newer.Version > row.Version && !strings.HasPrefix(newer.Description, "Rollback")
		}) {
			repeated[failure], paired[row] = true, true
		} else {
			repeated[row], failure.Chart, failure.ChartVersion = true, row.Chart, row.ChartVersion
		}
	}
}

// tellsOf reports whether a row can be the record of an error. helm list gives no description to compare.
func tellsOf(row *bundle.Revision, failure string) bool {
	_, cause, failed := strings.Cut(row.Description, " failed: ")
	if !failed {
		return row.Status == "failed" && row.Description == ""
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return strings.Contains(squeezed(failure), strings.TrimSuffix(squeezed(cause), "..."))
}

func releaseRef(revision *bundle.Revision) bundle.Ref {
	return bundle.Ref{Kind: kinds.PlainRelease.Name, Namespace: revision.Namespace, Name: revision.Name}
}

// nameHelmErrors gives Helm's errors to the only release that the text later shows as failed, or else installs.
func (f *findings) nameHelmErrors() {
	owners := map[bundle.Ref]bool{}
	for _, revision := range f.Revisions {
		if revision.Name != bundle.Unnamed && isUnsuccessful(revision) {
			owners[releaseRef(revision)] = true
		}
	}
	if len(owners) == 0 && !slices.ContainsFunc(f.Revisions, func(r *bundle.Revision) bool { return r.Name != bundle.Unnamed }) {
		owners = f.helmTargets
	}
	if len(owners) != 1 {
		return
	}
	for owner := range owners {
		for _, revision := range f.Revisions {
			if revision.Name == bundle.Unnamed {
				revision.Name, revision.Namespace, revision.StorageNamespace = owner.Name, owner.Namespace, owner.Namespace
			}
		}
	}
}

// dropRepeatedErrors drops the errors of no known release that the text also shows of one, as a report's title does.
func (f *findings) dropRepeatedErrors() {
	const mostCompared = 300
	var named []string
	for _, revision := range f.Revisions {
		if revision.Name != bundle.Unnamed {
			named = append(named, revision.Description)
		}
	}
	for _, release := range f.releases.all {
		for _, condition := range release.Status.Conditions {
			named = append(named, condition.Message)
		}
	}
	for _, event := range f.Events {
		if event.InvolvedObject.Kind == kinds.HelmRelease.Name {
			named = append(named, event.Message)
		}
	}
	named = named[max(0, len(named)-mostCompared):]
	f.Revisions = slices.DeleteFunc(f.Revisions, func(revision *bundle.Revision) bool {
		isSame := func(text string) bool { return message.SameError(text, revision.Description) }
		return revision.Name == bundle.Unnamed && slices.ContainsFunc(named, isSame)
	})
}
