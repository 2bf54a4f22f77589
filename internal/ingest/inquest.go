package ingest

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// inquestBundle finds inquest's own bundles. Each snapshot is a capture, and so is each journal that no snapshot
// completes.
type inquestBundle struct{}

const (
	formatBundle = "inquest"
	manifestFile = "manifest.json"
)

func (inquestBundle) find(input tree) (captures []*capture) {
	for _, t := range input.holding(manifestFile) {
		if store.IsManifest(t.data(manifestFile)) {
			captures = append(captures, openBundle(contentsOf(t), t.root)...)
		}
	}
	return append(captures, salvageBundles(input)...)
}

func contentsOf(t tree) map[string]archive.File {
	files := map[string]archive.File{}
	for _, file := range t.files {
		if file.Err == nil {
			files[t.name(file)] = file
		}
	}
	return files
}

// openBundle returns a bundle's captures, or one that fails with the reason why it has none.
func openBundle(files map[string]archive.File, root string) []*capture {
	opened, err := store.FromReaders(slices.Collect(maps.Keys(files)), func(name string) io.Reader { return files[name].Open() })
	if err == nil && len(opened.Manifest.Snapshots)+len(opened.Manifest.Journals) == 0 {
		err = errors.New("the bundle has no snapshot")
	}
	if err != nil {
		return []*capture{{format: formatBundle, place: root, rank: rankBundle, read: func() (*bundle.Evidence, error) { return nil, err }}}
	}
	for _, file := range files {
		opened.Verbatim = opened.Verbatim || file.Verbatim
	}
	return bundleCaptures(opened, root)
}

// bundleCaptures returns all captures of the bundle. For each cluster, the one that was started last gets rankBundle
// and so is judged.
func bundleCaptures(opened *store.Bundle, root string) (captures []*capture) {
	var entries []bundleEntry
	add := func(name, label string, taken time.Time) *capture {
		c := &capture{format: formatBundle, place: root, snapshot: name, rank: rankEarlier, taken: taken}
		c.read = func() (*bundle.Evidence, error) { return journal.Load(opened, name) }
		captures, entries = append(captures, c), append(entries, bundleEntry{capture: c, label: label})
		return c
	}
	snapshots := opened.Manifest.Snapshots
	for _, snapshot := range snapshots {
		c := add(snapshot.Name, snapshot.Label, snapshot.Time)
		c.clusterUID, c.failed = snapshot.Cluster.UID, snapshot.TestStatus != nil && *snapshot.TestStatus != 0
		if snapshot.Member != nil {
			c.clusterUID = cmp.Or(c.clusterUID, snapshot.Member.UID)
		}
		entries[len(entries)-1].endsARun, entries[len(entries)-1].group = snapshot.TestStatus != nil, snapshot.Group
	}
	for _, journal := range opened.Manifest.Journals {
		if !opened.Manifest.Completed(journal) && !opened.Manifest.IsVacant(journal) {
			add(journal.Name, journal.Label, journal.Started)
			entries[len(entries)-1].group = journal.LeadName()
		}
	}
	slices.SortStableFunc(entries, func(a, b bundleEntry) int { return a.taken.Compare(b.taken) })
	for i, entry := range entries {
		if !slices.ContainsFunc(entries[i+1:], entry.isReplacedBy) {
			entry.rank = rankBundle
		}
	}
	return captures
}

// A bundleEntry is a snapshot, or a journal that no snapshot completes.
type bundleEntry struct {
	*capture
	label string
	// group is shared by the entries that one recorder or collector made, each of a cluster of its own.
	group string
	// endsARun is set if it has a test's exit status.
	endsARun bool
}

// isReplacedBy reports whether a later entry shows the same cluster, or a later run of the same test on a new cluster.
func (e bundleEntry) isReplacedBy(later bundleEntry) bool {
	if e.group != "" && e.group == later.group {
		return false
	}
	if e.clusterUID == "" || later.clusterUID == "" {
		return e.label == later.label
	}
	isRerun := e.label == later.label && e.endsARun && later.endsARun
	return e.clusterUID == later.clusterUID || isRerun
}
