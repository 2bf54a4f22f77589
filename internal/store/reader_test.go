package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// frozenBundle must open in every release. Never regenerate it: a new format gets a folder of its own.
const frozenBundle = "testdata/format-1"

func TestFrozenBundleOpens(t *testing.T) {
	expectSample(t, openEvidence(t, frozenBundle))
}

func frozenFiles(t testing.TB, prefix string) map[string][]byte {
	t.Helper()
	names, err := ListFolder(frozenBundle)
	check(t, err)
	files := map[string][]byte{}
	for _, name := range names {
		files[prefix+name], err = os.ReadFile(filepath.Join(frozenBundle, name))
		check(t, err)
	}
	return files
}

func evidenceOf(t testing.TB, files map[string][]byte) *bundle.Evidence {
	t.Helper()
	b, err := fromFiles(files)
	check(t, err)
	e, err := loadSnapshot(b, "")
	check(t, err)
	return e
}

func TestBundleIsFoundAmongOtherFiles(t *testing.T) {
	files := frozenFiles(t, "artifact/e2e/")
	files["manifest.json"] = []byte(`{"name": "a web app"}`)
	files["artifact/e2e/journal/later.jsonl"] = []byte("{}")
	files["artifact/e2e/"+sampleDir+"notes.md"] = []byte("# notes")
	expectSample(t, evidenceOf(t, files))
}

func TestAFolderSavedAsUTF16IsRead(t *testing.T) {
	dir := t.TempDir()
	for name, data := range frozenFiles(t, "") {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		check(t, err)
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, name), wide, 0o600))
	}
	expectSample(t, openEvidence(t, dir))
}

func TestReformattedListIsRead(t *testing.T) {
	files := frozenFiles(t, "")
	var indented bytes.Buffer
	check(t, json.Indent(&indented, files[sampleDir+"objects/pods.json"], "", "  "))
	files[sampleDir+"objects/pods.json"] = indented.Bytes()
	expectSample(t, evidenceOf(t, files))
}

func TestDamagedFileFailsOnlyItsRead(t *testing.T) {
	remove := func([]byte) []byte { return nil }
	garble := func([]byte) []byte { return []byte("<html>") }
	for _, test := range []struct {
		file         string
		damage       func([]byte) []byte
		what, detail string
		pods         int
	}{
		{"objects/pods.json", remove, "pods", "objects/pods.json is missing", 0},
		{"objects/pods.json", garble, "pods", "objects/pods.json is damaged", 0},
		{"objects/pods.json", func([]byte) []byte { return []byte{} }, "pods", "is damaged", 0},
		{"objects/pods.json", func(b []byte) []byte { return b[:len(b)-20] }, "pods", "is damaged", 1},
		{"objects/pods.json", func(b []byte) []byte { return b[:len(b)-3] }, "pods", "unexpected EOF", 2},
		{"objects/pods.json", func(b []byte) []byte { return bytes.Replace(b, []byte(`"db-0"`), nil, 1) }, "pods", "is damaged", 1},
		{"objects/events.json", remove, "events", "is missing", 2},
		{"helm-revisions.json", garble, readname.HelmStorage, "is damaged", 2},
		{"node-usage.json", garble, readname.NodeUsage, "is damaged", 2},
		{"logs/shop/db-0/db.previous.log", remove, readname.PreviousLog, "is missing", 2},
		{"objects/unrecorded.json", garble, sampleDir + "objects/unrecorded.json", "not valid JSON", 2},
	} {
		files := frozenFiles(t, "")
		file := sampleDir + test.file
		if files[file] = test.damage(files[file]); files[file] == nil {
			delete(files, file)
		}
		e := evidenceOf(t, files)
		changed := slices.DeleteFunc(e.Reads, func(read bundle.Read) bool { return slices.Contains(sampleReads, read) })
		if len(changed) != 1 || changed[0].What != test.what || changed[0].Outcome != bundle.Failed ||
			!strings.Contains(changed[0].Detail, test.detail) || len(e.Pods) != test.pods {
			t.Errorf("%s, want %q: got %d pods and %+v", test.file, test.detail, len(e.Pods), changed)
			continue
		}
		if holds := strings.HasPrefix(test.file, "objects/") || test.what == readname.HelmStorage; changed[0].Opaque != holds {
			t.Errorf("%s: opaque is %t", test.file, changed[0].Opaque)
		}
	}
}

func TestLongListIsReadInFull(t *testing.T) {
	files := frozenFiles(t, "")
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"}}`
	files[sampleDir+"objects/pods.json"] = []byte(listHead + "\n" + strings.Repeat(pod+",\n", 2*batchSize) + pod + "\n" + listTail + "\n")
	if e := evidenceOf(t, files); len(e.Pods) != 2*batchSize+1 {
		t.Errorf("got %d pods", len(e.Pods))
	}
}

func TestNewerFormatIsRefusedClearly(t *testing.T) {
	manifest := []byte(`{"formatVersion": 2, "toolVersion": "v9", "snapshots": {"shape": "changed"}}`)
	_, err := fromFiles(map[string][]byte{manifestFile: manifest})
	if !IsManifest(manifest) || !errors.Is(err, ErrNewerFormat) || !strings.Contains(err.Error(), "upgrade inquest") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNoBundleIsRefused(t *testing.T) {
	for manifest, want := range map[string]string{
		"":                      "has no manifest.json",
		`{"formatVersion": 1, `: "manifest.json is damaged",
		`{"formatVersion": 1}`:  "not the manifest of a bundle",
		`{"formatVersion": 1, "toolVersion": "v1", "snapshots": 3}`: "manifest.json is damaged",
	} {
		dir := t.TempDir()
		if manifest != "" {
			check(t, writeFile(filepath.Join(dir, manifestFile), []byte(manifest)))
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("%q: got %v, want %q", manifest, err, want)
		}
	}
}

func TestSnapshotIsChosenByName(t *testing.T) {
	dir := writeSample(t, t.TempDir())
	w, err := Create(dir, "test", Snapshot{Time: sampleTime, Label: "later"})
	check(t, err)
	_, err = w.Close()
	check(t, err)
	if last := openEvidence(t, dir); last.Label != "later" || len(last.Pods) != 0 {
		t.Errorf("the last snapshot is %q, with %d pods", last.Label, len(last.Pods))
	}
	b, err := Open(dir)
	check(t, err)
	first, err := loadSnapshot(b, b.Manifest.Snapshots[0].Name)
	check(t, err)
	expectSample(t, first)
	if _, err := loadSnapshot(b, "absent"); err == nil || !strings.Contains(err.Error(), `"absent"`) {
		t.Errorf("got %v", err)
	}
}

func FuzzBundleFiles(f *testing.F) {
	files := frozenFiles(f, "")
	f.Add(files[manifestFile], files[sampleDir+"objects/pods.json"], files[sampleDir+revisionsFile])
	f.Add(files[manifestFile], []byte(listHead+"\nnull\n"+listTail), []byte("[null]"))
	f.Fuzz(func(t *testing.T, manifest, pods, revisions []byte) {
		b, err := fromFiles(map[string][]byte{manifestFile: manifest, sampleDir + "objects/pods.json": pods, sampleDir + revisionsFile: revisions})
		if err != nil || len(b.Manifest.Snapshots) == 0 {
			return
		}
		e, err := loadSnapshot(b, "")
		if check(t, err); slices.Contains(e.Pods, nil) || slices.Contains(e.Revisions, nil) {
			t.Error("the evidence holds a nil object")
		}
	})
}

func fromFiles(files map[string][]byte) (*Bundle, error) {
	return FromReaders(slices.Collect(maps.Keys(files)), func(file string) io.Reader { return bytes.NewReader(files[file]) })
}

func loadSnapshot(b *Bundle, name string) (*bundle.Evidence, error) {
	snapshot, err := b.Manifest.SnapshotNamed(name)
	if err != nil {
		return nil, err
	}
	return b.ReadSnapshot(snapshot), nil
}
