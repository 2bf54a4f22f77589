package journal

import (
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store"
)

// Load reads the snapshot with the given name, or the last one if the name is empty.
// A file that is missing or damaged does not fail the load: the read that wrote it becomes Failed.
//
// The cluster's journal is merged under the snapshot, or takes its place after a teardown or a lost connection. A journal
// can also be loaded by its name, and is the default if it began after the last snapshot.
func Load(b *store.Bundle, snapshotName string) (*bundle.Evidence, error) {
	for _, journal := range slices.Backward(b.Manifest.Journals) {
		newest := !b.Manifest.Completed(journal) && !b.Manifest.IsVacant(journal) &&
			!slices.ContainsFunc(b.Manifest.Snapshots, func(s store.Snapshot) bool { return s.Time.After(journal.Started) })
		if journal.Name == snapshotName || snapshotName == "" && newest {
			return withoutAbsentValues(readJournal(b, journal).alone(unusedSnapshot{})), nil
		}
	}
	snapshot, err := b.Manifest.SnapshotNamed(snapshotName)
	if err != nil {
		return nil, err
	}
	return withoutAbsentValues(withJournal(b, snapshot, b.ReadSnapshot(snapshot))), nil
}

// LoadUnfinished is Load for a snapshot that is still being written.
// If some kinds are to be left out, so is the journal, which would bring them back.
func LoadUnfinished(w *store.Writer, without ...string) (*bundle.Evidence, error) {
	evidence, err := w.Evidence(without...)
	if err != nil || len(without) > 0 {
		return evidence, err
	}
	if whole, err := w.Bundle(); err == nil {
		evidence = withJournal(whole, w.Snapshot(), evidence)
	}
	return evidence, nil
}

// withoutAbsentValues marks an object's values as unknown if the bundle has no digest of them. In a dump, such an
// object has no values, but in a bundle they may just not have been stored.
func withoutAbsentValues(e *bundle.Evidence) *bundle.Evidence {
	for _, release := range e.HelmReleases {
		if release.Values.IsAbsent() {
			release.Values = nil
		}
	}
	for _, resource := range e.Resources {
		if resource.Values.IsAbsent() {
			resource.Values = nil
		}
	}
	return e
}
