package ingest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/store"
)

func TestPlainObjects(t *testing.T) {
	yamlPod := func(name string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {namespace: a, name: " + name + "}\n"
	}
	for name, text := range map[string]string{
		"concatenated JSON": pod("a", "p") + "\n" + pod("a", "q"),
		"YAML documents":    "---\n" + yamlPod("p") + "---\n" + yamlPod("q"),
		"flow YAML":         "{apiVersion: v1, kind: List, items: [" + pod("a", "p") + "," + pod("a", "q") + "]}",
		"appended YAML":     yamlPod("p") + yamlPod("q"),
		"a table":           "NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\na           p      1/1     Running   0          9m\na           q      1/1     Running   0          9m\n",
	} {
		t.Run(name, func(t *testing.T) { expect(t, files{"in.yaml": text}.read(t, "").Pods, podLine, "a/p", "a/q") })
	}
}

func TestDumpsOfTwoClustersNeverMerge(t *testing.T) {
	input := files{"host/pods.json": list("Pod", pod("a", "p")), "tenant/pods.json": list("Pod", pod("a", "q"))}
	expect(t, input.read(t, "").Inputs, inputLine, "host/pods.json dump true", "tenant/pods.json dump true")
	expect(t, input.read(t, "").Clusters, clusterLine, "host: p", "tenant: q")
	expect(t, input.read(t, "tenant/pods.json").Pods, podLine, "a/q")

	perNamespace := files{"a/pods.json": list("Pod", pod("a", "p")), "b/pods.json": list("Pod", pod("b", "q")), "b/events.json": "{"}
	expect(t, perNamespace.read(t, "").Reads, readLine, "pods a ok", "pods b ok", "events failed")
}

func TestCapturesMergeOnlyOnProof(t *testing.T) {
	same := crustTree.under("c/").with(files{"d/pods.json": list("Pod", pod("a", "p"))})
	expect(t, same.read(t, "").Inputs, inputLine, "c crust-gather true", "d/pods.json dump true")
	expect(t, same.read(t, "").Clusters, clusterLine)

	stranger := same.with(files{"d/pods.json": list("Pod", pod("a", "stranger"))})
	expect(t, stranger.read(t, "").Clusters, clusterLine, "c: hr/web p", "d: stranger")

	nextDay := strings.Replace(pod("a", "p"), `"uid"`, `"creationTimestamp":"2026-08-08T00:00:00Z","uid"`, 1)
	later := same.with(files{"d/pods.json": list("Pod", nextDay)}).read(t, "")
	expect(t, later.Inputs, inputLine, "c crust-gather true", "d/pods.json dump false")
	if !slices.ContainsFunc(later.Reads, func(read bundle.Read) bool { return read.Opaque }) {
		t.Error("a later moment was left out, and no gap says so")
	}
}

func TestOnlyAJobLogIsReadBesideACapture(t *testing.T) {
	e := crustTree.under("c/").with(files{
		"src/README.md": cozyTree["kubernetes/helmreleases.txt"],
		"src/hr.yaml":   "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: source}\n",
		"job.log": "2026-08-07T10:04:10.1234567Z ##[group]Run ./e2e.sh\n2026-08-07T10:04:10.1234567Z ##[endgroup]\n" +
			"2026-08-07T10:04:10.1234567Z + kubectl wait hr/web -n a --for=condition=ready --timeout=1m\n" +
			"2026-08-07T10:05:10.1234567Z error: timed out waiting for the condition on helmreleases/web\n" +
			"2026-08-07T10:45:10.1234567Z ##[error]Process completed with exit code 1.\n",
	}).read(t, "")
	expect(t, e.Inputs, inputLine, "c crust-gather true", "job.log job-log true")
	expect(t, e.Waiters, func(w bundle.Waiter) string { return w.Target.Name }, "web")
	if e.Time.Minute() != 19 {
		t.Errorf("time is %s, want the capture's", e.Time)
	}
}

func TestBundles(t *testing.T) {
	dir := t.TempDir()
	for i, s := range []struct {
		folder, label string
		status        int
	}{{"red", "first", 0}, {"red", "second", 1}, {"green", "other", 0}} {
		w, err := store.Create(filepath.Join(dir, s.folder), "test", store.Snapshot{Time: time.Date(2026, 1, 1, i, 0, 0, 0, time.UTC), Label: s.label, TestStatus: &s.status, Cluster: store.Cluster{UID: "one"}})
		if err == nil {
			_, err = w.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for snapshot, label := range map[string]string{"": "second", "20260101T000000Z-first": "first"} {
		if e, err := Load([]string{dir}, Options{Snapshot: snapshot}); err != nil || e.Label != label || len(e.Inputs) != 3 {
			t.Errorf("snapshot %q: got %+v, %v", snapshot, e, err)
		}
	}
	if _, err := Load([]string{dir}, Options{Snapshot: "nope"}); err == nil || !strings.Contains(err.Error(), "20260101T020000Z-other") {
		t.Errorf("an unknown name gave %v, want the known ones", err)
	}
	newer := files{"x/manifest.json": `{"formatVersion":99,"toolVersion":"9","snapshots":[]}`}
	if _, err := read(newer.list(), ""); !errors.Is(err, store.ErrNewerFormat) {
		t.Errorf("a newer bundle gave %v", err)
	}
}

func TestCaptureInABrokenArchiveVouchesForNothing(t *testing.T) {
	input := append([]archive.File{{Path: "c.tgz", Err: errors.New("cut short")}}, crustTree.under("c.tgz/").list()...)
	e, err := read(input, "")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, e.Reads, readLine, "snapshot cut-off")
}

func TestNoEvidence(t *testing.T) {
	for _, text := range []string{"Dear cluster", `{"name":"x"}`, `{"kind":"PodList","items":[`} {
		_, err := Load([]string{"-"}, Options{Stdin: strings.NewReader(text)})
		if !errors.Is(err, errNoEvidence) || strings.Count(err.Error(), "stdin") != 1 || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestAgesDoNotDateADump(t *testing.T) {
	dump := files{"pods.json": list("Pod", pod("a", "p"))}.read(t, "")
	if merged := mergeRun([]*bundle.Evidence{dump, {Time: bundle.Undated}}); !merged.Time.IsZero() {
		t.Errorf("time is %s", merged.Time)
	}
}

// fuzzTree replaces one file of a capture at a time. The rest of the capture must survive it.
func fuzzTree(f *testing.F, input files) {
	names := slices.Sorted(maps.Keys(input))
	for i, name := range names {
		f.Add(uint8(i), input[name])
		f.Add(uint8(i), input[name][:len(input[name])/2])
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		_, err := read(input.with(files{names[int(i)%len(names)]: text}).list(), "")
		if err != nil && (len(names) > 1 || !errors.Is(err, errNoEvidence) || strings.Contains(err.Error(), "\n")) {
			t.Fatal(err)
		}
	})
}

func FuzzSupportBundle(f *testing.F)     { fuzzTree(f, supportTree) }
func FuzzCrustGather(f *testing.F)       { fuzzTree(f, crustTree.with(crustPatches)) }
func FuzzCozyreport(f *testing.F)        { fuzzTree(f, cozyTree) }
func FuzzMustGather(f *testing.F)        { fuzzTree(f, mustGatherTree) }
func FuzzKindLogs(f *testing.F)          { fuzzTree(f, kindTree) }
func FuzzClusterInfoFolder(f *testing.F) { fuzzTree(f, clusterInfoForms["folder"]) }
func FuzzClusterInfoJSON(f *testing.F)   { fuzzTree(f, clusterInfoForms["json"]) }
func FuzzClusterInfoYAML(f *testing.F)   { fuzzTree(f, clusterInfoForms["yaml"]) }
func FuzzObjects(f *testing.F) {
	fuzzTree(f, files{"pods.yaml": "kind: List\nitems:\n- " + pod("a", "p")})
}

func TestAmbiguousTableAsksForItsCommand(t *testing.T) {
	_, err := Load([]string{"-"}, Options{Stdin: strings.NewReader("NAME   AGE   READY   STATUS\ndb     4m    False   something odd\n")})
	if err == nil || !strings.Contains(err.Error(), "ambiguous (include the command") {
		t.Errorf("got %v", err)
	}
}

func TestAnInputWithNoEvidenceIsAGapBesideAnother(t *testing.T) {
	dir := t.TempDir()
	for name, text := range (files{"pods.json": list("Pod", pod("a", "p")), "job.log": "hello\n", "empty.log": "", "events.json": `{"items": [{"me`}) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	e, err := Load([]string{"job.log", "pods.json", "empty.log", "events.json"}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, e.Reads, func(r bundle.Read) string { return fmt.Sprint(r.What, " ", r.Outcome == bundle.OK, " ", r.Opaque) },
		"pods true false", "job.log false true", "empty.log false true", "events false true")
	for _, paths := range [][]string{{"job.log", "empty.log"}, {"pods.json", "misspelt.log"}} {
		if _, err := Load(paths, Options{}); err == nil {
			t.Errorf("%s: no error", paths)
		}
	}
}
