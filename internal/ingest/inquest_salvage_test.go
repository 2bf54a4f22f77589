package ingest

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

func TestBundleWithoutItsManifest(t *testing.T) {
	snapshots := files{
		"snapshots/20260101T010000Z/objects/helmreleases.json":      list("HelmRelease", release("old")),
		"snapshots/20260101T020000Z-host/objects/helmreleases.json": list("HelmRelease", release("db")),
	}
	journal := files{"journal-2/journal.jsonl": `{"time":"2026-01-01T01:00:00Z","op":"add","what":"helmreleases","namespace":"a","name":"db","object":` + release("db") + "}\n"}
	for _, layout := range []files{snapshots, journal} {
		for _, manifest := range []files{{}, {"manifest.json": ""}, {"manifest.json": `{"formatVersion": 1, "toolV`}} {
			e := layout.with(manifest).under("run/").read(t, "")
			expect(t, e.HelmReleases, releaseLine, "a/db")
			if !slices.ContainsFunc(e.Reads, func(r bundle.Read) bool {
				return r.What == readname.Snapshot && r.Outcome != bundle.OK && strings.Contains(r.Detail, "run/manifest.json")
			}) {
				t.Errorf("no gap names the manifest: %v", e.Reads)
			}
		}
	}
}

func TestAnotherToolsJournalIsNoBundle(t *testing.T) {
	e := files{"journal/journal.jsonl": `{"MESSAGE":"started"}`, "pods.json": list("Pod", pod("a", "db-0"))}.read(t, "")
	expect(t, e.Pods, podLine, "a/db-0")
}
