package ingest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

var (
	snapshotObjects = lazy.Regexp(`^(.*/)?snapshots/([^/]+)/objects/[^/]+\.json$`)
	journalLines    = lazy.Regexp(`^(.*/)?(journal(?:-\d+)?)/journal\.jsonl$`)
)

// salvageBundles finds the bundles whose manifest is damaged or missing. Only the manifest says which reads failed and
// how the test ended, so each gets a gap that rules out a healthy verdict.
func salvageBundles(input tree) (captures []*capture) {
	manifests := manifestsByLayout(input)
	for _, t := range input.subs(slices.Collect(maps.Keys(manifests))) {
		if store.IsManifest(t.data(manifestFile)) {
			continue
		}
		gap := bundle.Read{What: readname.Snapshot, Outcome: bundle.Failed, Detail: t.root + manifestFile + " is missing", Opaque: true}
		if t.has(manifestFile) {
			gap.Detail = t.root + manifestFile + " is damaged"
		}
		files := contentsOf(t)
		manifest, _ := json.Marshal(manifests[t.root]) // its times were parsed, so they encode
		files[manifestFile] = archive.File{Data: manifest}
		for _, c := range openBundle(files, t.root) {
			read := c.read
			c.read = func() (*bundle.Evidence, error) {
				evidence, err := read()
				if err == nil {
					evidence.Reads = append(evidence.Reads, gap)
				}
				return evidence, err
			}
			captures = append(captures, c)
		}
	}
	return captures
}

// manifestsByLayout rebuilds a manifest from the file names of each folder that is laid out as a bundle.
func manifestsByLayout(input tree) map[string]*store.Manifest {
	manifests := map[string]*store.Manifest{}
	at := func(root string) *store.Manifest {
		if manifests[root] == nil {
			manifests[root] = &store.Manifest{FormatVersion: 1}
		}
		return manifests[root]
	}
	for _, file := range input.files {
		if m := snapshotObjects.FindStringSubmatch(input.name(file)); m != nil {
			manifest, name := at(m[1]), m[2]
			if n := len(manifest.Snapshots); n == 0 || manifest.Snapshots[n-1].Name != name {
				stamp, _, _ := strings.Cut(name, "-")
				taken, _ := time.Parse("20060102T150405Z", stamp)
				manifest.Snapshots = append(manifest.Snapshots, store.Snapshot{Name: name, Time: taken, Complete: true})
			}
		} else if m := journalLines.FindStringSubmatch(input.name(file)); m != nil {
			if started, ours := journalStart(file.Data); ours {
				manifest := at(m[1])
				manifest.Journals = append(manifest.Journals, store.Journal{Name: m[2], Started: started})
			}
		}
	}
	for _, manifest := range manifests {
		slices.SortStableFunc(manifest.Journals, func(a, b store.Journal) int { return a.Started.Compare(b.Started) })
	}
	return manifests
}

// journalStart returns the time of a journal's first intact entry. Another tool's journal has none.
func journalStart(data []byte) (time.Time, bool) {
	for line := range bytes.Lines(data[:min(len(data), 1<<20)]) {
		var entry struct {
			Time time.Time `json:"time"`
			Op   string    `json:"op"`
		}
		if json.Unmarshal(line, &entry) == nil && entry.Op != "" && !entry.Time.IsZero() {
			return entry.Time, true
		}
	}
	return time.Time{}, false
}
