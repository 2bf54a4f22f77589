package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// mostCompared limits how many records each error is compared with, since a log can have thousands.
const mostCompared = 300

// joinHelmErrors merges the records of each Helm attempt into one. The same attempt can appear as an error message, in
// `helm list` and in `helm history`.
func (t *text) joinHelmErrors() {
	t.replaceFixedErrors()
	t.nameHelmErrors()
	t.dropRepeatedErrors()
	byRelease := map[bundle.Ref][]*bundle.Revision{}
	for _, revision := range t.revisions {
		byRelease[revision.Release()] = append(byRelease[revision.Release()], revision)
	}
	repeated := map[*bundle.Revision]bool{}
	for _, revisions := range byRelease {
		markRepeatedRows(revisions, repeated)
		markRepeatedErrors(revisions, repeated)
	}
	t.revisions = slices.DeleteFunc(t.revisions, func(revision *bundle.Revision) bool { return repeated[revision] })
}

func isError(revision *bundle.Revision) bool { return revision.Version == bundle.UnnumberedAttempt }
func isNamed(revision *bundle.Revision) bool { return revision.Name != bundle.Unnamed }

// replaceFixedErrors drops the errors of a release that Helm deployed further down, and records that success in their place.
// The success has no revision number, so any numbered row of the release outranks it.
func (t *text) replaceFixedErrors() {
	deployed := map[string]bundle.Origin{}
	for _, mention := range t.mentions {
		if mention.Deployed {
			deployed[mention.Ref.Name] = mention.Origin
		}
	}
	for i, revision := range t.revisions {
		if success := deployed[revision.Name]; isError(revision) && revision.Origin.Line < success.Line {
			t.revisions[i] = &bundle.Revision{
				Name: revision.Name, Namespace: revision.Namespace, StorageNamespace: revision.StorageNamespace, Status: "deployed", Origin: success,
			}
		}
	}
}

// lastHelmRelease returns the release that the last helm command names, or else the first that the text shows, or the zero Ref.
func (t *text) lastHelmRelease() bundle.Ref {
	for _, mention := range slices.Backward(t.mentions) {
		if mention.IsHelmRelease() {
			return mention.Ref
		}
	}
	if len(t.revisions) > 0 {
		return t.revisions[0].Release()
	}
	return bundle.Ref{}
}

// nameHelmErrors gives the errors that name no release to the only release that can have had them.
func (t *text) nameHelmErrors() {
	candidates, because := t.unsuccessfulReleases(), isOnlyFailingRelease
	if !slices.ContainsFunc(t.revisions, isNamed) {
		candidates, because = t.releasesNotYetDeployed(), isNamedElsewhere
	}
	if len(candidates) != 1 {
		return
	}
	for release := range candidates {
		for _, revision := range t.revisions {
			if !isNamed(revision) {
				revision.Name, revision.Namespace, revision.StorageNamespace = release.Name, release.Namespace, release.Namespace
				revision.Origin.Guess = owner{release, because}.guess("output of Helm")
			}
		}
	}
}

func (t *text) unsuccessfulReleases() map[bundle.Ref]bool {
	releases := map[bundle.Ref]bool{}
	for _, revision := range t.revisions {
		if isNamed(revision) && revision.Status != "deployed" && revision.Status != "superseded" {
			releases[revision.Release()] = true
		}
	}
	return releases
}

// releasesNotYetDeployed returns the releases that a command names, and that Helm does not report as deployed afterwards.
func (t *text) releasesNotYetDeployed() map[bundle.Ref]bool {
	releases := map[bundle.Ref]bool{}
	for _, mention := range t.mentions {
		if mention.Deployed {
			delete(releases, mention.Ref)
		} else if mention.IsHelmRelease() {
			releases[mention.Ref] = true
		}
	}
	return releases
}

// dropRepeatedErrors drops an error that names no release if the text also shows it for a named one.
// A bug report often quotes the error in its title, and again in the output below.
func (t *text) dropRepeatedErrors() {
	var known []string
	for _, revision := range t.revisions {
		if isNamed(revision) {
			known = append(known, revision.Description)
		}
	}
	for _, release := range t.releases {
		for _, condition := range release.Status.Conditions {
			known = append(known, condition.Message)
		}
	}
	for _, event := range t.events {
		if kinds.Named(event.InvolvedObject.Kind).Is(kinds.Release) {
			known = append(known, event.Message)
		}
	}
	known = known[max(0, len(known)-mostCompared):]
	t.revisions = slices.DeleteFunc(t.revisions, func(revision *bundle.Revision) bool {
		isSame := func(text string) bool { return message.SameError(text, revision.Description) }
		return !isNamed(revision) && slices.ContainsFunc(known, isSame)
	})
}

// markRepeatedRows keeps the last of the rows that give a revision the same status, and fills its empty cells from the others.
func markRepeatedRows(revisions []*bundle.Revision, repeated map[*bundle.Revision]bool) {
	byVersion := map[int]*bundle.Revision{}
	for _, row := range revisions {
		if isError(row) || !row.Origin.Partial {
			continue
		}
		if earlier := byVersion[row.Version]; earlier != nil && earlier.Status == row.Status {
			row.Description = cmp.Or(row.Description, earlier.Description)
			row.Started = cmp.Or(row.Started, earlier.Started)
			repeated[earlier] = true
		}
		byVersion[row.Version] = row
	}
}

// markRepeatedErrors pairs each of Helm's errors with the newest failed row below it that agrees with it, and keeps one of the two.
func markRepeatedErrors(revisions []*bundle.Revision, repeated map[*bundle.Revision]bool) {
	revisions = revisions[max(0, len(revisions)-mostCompared):]
	paired := map[*bundle.Revision]bool{}
	isFree := func(row *bundle.Revision) bool { return row.Origin.Partial && !repeated[row] && !paired[row] }
	for i, failure := range slices.Backward(revisions) {
		if !isError(failure) {
			continue
		}
		rows := slices.DeleteFunc(slices.Clone(revisions[i+1:]), isError)
		slices.SortStableFunc(rows, func(a, b *bundle.Revision) int { return b.Version - a.Version })
		at := slices.IndexFunc(rows, func(row *bundle.Revision) bool { return isFree(row) && recordsError(row, failure.Description) })
		if at < 0 {
			continue
		}
		row := rows[at]
		isNewerAttempt := func(other *bundle.Revision) bool {
			return other.Version > row.Version && !strings.HasPrefix(other.Description, "Rollback")
		}
		// Normally the error is kept, and sorts after every row, so that a rollback does not look like a success. If
		// there is a newer attempt, that would hide it, so keep the row instead.
		if slices.ContainsFunc(rows[:at], isNewerAttempt) {
			repeated[failure], paired[row] = true, true
			continue
		}
		repeated[row] = true
		failure.Chart, failure.ChartVersion = row.Chart, row.ChartVersion
	}
}

// recordsError reports whether a row can be Helm's record of an error. A row of `helm list` has no description to compare.
func recordsError(row *bundle.Revision, failure string) bool {
	_, cause, failed := strings.Cut(row.Description, " failed: ")
	if !failed {
		return row.Status == "failed" && row.Description == ""
	}
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return strings.Contains(squeezed(failure), strings.TrimSuffix(squeezed(cause), "..."))
}
