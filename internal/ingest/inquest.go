package ingest

import (
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// inquestBundle finds our own bundles. Each snapshot is a capture, and so is a journal that none completes.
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
	return bundleCaptures(opened, root)
}

// bundleCaptures puts forward the one that the bundle itself would: the last to be started.
func bundleCaptures(opened *store.Bundle, root string) (captures []*capture) {
	add := func(name string) *capture {
		c := &capture{format: formatBundle, place: root, snapshot: name, rank: rankEarlier}
		c.read = func() (*bundle.Evidence, error) { return journal.Load(opened, name) }
		captures = append(captures, c)
		return c
	}
	var last *capture
	snapshots := opened.Manifest.Snapshots
	for _, snapshot := range snapshots {
		last = add(snapshot.Name)
		last.taken, last.failed = snapshot.Time, snapshot.TestStatus != nil && *snapshot.TestStatus != 0
	}
	for _, journal := range opened.Manifest.Journals {
		if slices.ContainsFunc(snapshots, func(s store.Snapshot) bool { return s.Journal == journal.Name }) {
			continue
		}
		c := add(journal.Name)
		c.taken = journal.Started
		if !slices.ContainsFunc(snapshots, func(s store.Snapshot) bool { return s.Time.After(journal.Started) }) {
			last = c
		}
	}
	last.rank = rankBundle
	return captures
}
