package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

var sampleTime = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startSample writes one of everything. testdata/format-1 is what it gave when the format was frozen.
func startSample(t testing.TB, location string) *Writer {
	t.Helper()
	w, err := Create(location, "v0.1.0", Snapshot{Time: sampleTime, Label: "tenant: a/b", TestStatus: new(7)})
	check(t, err)
	w.SetCluster(Cluster{Version: "v1.34.3", UID: "cluster-uid"})
	pods := w.List("pods")
	for _, name := range []string{"db-0", "db-1"} {
		check(t, pods.Add(json.RawMessage(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"`+name+`","namespace":"shop"}}`)))
	}
	check(t, pods.Close())
	check(t, w.List("events").Close())
	check(t, w.WriteRevisions([]*bundle.Revision{{Name: "db", Namespace: "shop", StorageNamespace: "shop", Version: 1, Status: "failed", Started: sampleTime}}))
	check(t, w.WriteNodeUsage([]bundle.Usage{{Time: sampleTime, Node: "srv1", MilliCPU: new(int64(250)), From: "kubelet"}}))
	check(t, w.WritePodUsage([]bundle.Usage{{Time: sampleTime, Node: "srv1", Namespace: "shop", Pod: "db-0", MemoryBytes: new(int64(64)), From: "kubelet"}}))
	check(t, w.WriteNodeDescription("srv1", "Name: srv1\n"))
	check(t, w.WriteLog(&bundle.Log{Namespace: "shop", Pod: "db-0", Container: "db", Previous: true, Text: "2026-01-02T03:00:00Z crashed\n"}))
	check(t, w.WriteLog(&bundle.Log{Namespace: "shop", Pod: "db-0", Container: "db", Text: "2026-01-02T03:01:00Z starting\n"}))
	w.Record(sampleReads...)
	return w
}

var sampleReads = []bundle.Read{
	{What: "events", Outcome: bundle.OK},
	{What: readname.HelmStorage, Outcome: bundle.OK, Count: 1},
	{What: "helmreleases", Outcome: bundle.NotServed},
	{What: readname.Log, Namespace: "shop", Name: "db-0/db", Outcome: bundle.OK, Count: 1},
	{What: readname.NodeUsage, Outcome: bundle.OK, Count: 1},
	{What: "nodes", Outcome: bundle.Forbidden, Detail: "HTTP 403"},
	{What: readname.PodUsage, Outcome: bundle.OK, Count: 1},
	{What: "pods", Outcome: bundle.CutOff, Detail: "the timeout of 2m0s ran out", Count: 2},
	{What: readname.PreviousLog, Namespace: "shop", Name: "db-0/db", Outcome: bundle.OK, Count: 1},
	{What: "services", Outcome: bundle.Failed, Detail: "HTTP 500"},
}

const sampleDir = "snapshots/20260102T030405Z-tenant__a_b/"

func writeSample(t testing.TB, location string) string {
	t.Helper()
	location, err := startSample(t, location).Close()
	check(t, err)
	return location
}

func openEvidence(t testing.TB, location string) *bundle.Evidence {
	t.Helper()
	b, err := Open(location)
	check(t, err)
	e, err := loadSnapshot(b, "")
	check(t, err)
	return e
}

func expectSample(t *testing.T, e *bundle.Evidence) {
	t.Helper()
	origin := func(file string) bundle.Origin { return bundle.Origin{Source: sampleDir + file, Seen: sampleTime} }
	want := &bundle.Evidence{
		Time: sampleTime, TestStatus: new(7), Label: "tenant: a/b", Reads: sampleReads,
		Revisions: []*bundle.Revision{{Name: "db", Namespace: "shop", StorageNamespace: "shop", Version: 1, Status: "failed", Started: sampleTime, Origin: origin("helm-revisions.json")}},
		Usage: []bundle.Usage{
			{Time: sampleTime, Node: "srv1", MilliCPU: new(int64(250)), From: "kubelet"},
			{Time: sampleTime, Node: "srv1", Namespace: "shop", Pod: "db-0", MemoryBytes: new(int64(64)), From: "kubelet"},
		},
		Logs: []*bundle.Log{
			{Namespace: "shop", Pod: "db-0", Container: "db", Text: "2026-01-02T03:01:00Z starting\n", Origin: origin("logs/shop/db-0/db.log")},
			{Namespace: "shop", Pod: "db-0", Container: "db", Previous: true, Text: "2026-01-02T03:00:00Z crashed\n", Origin: origin("logs/shop/db-0/db.previous.log")},
		},
	}
	for _, name := range []string{"db-0", "db-1"} {
		pod := &bundle.Pod{Origin: origin("objects/pods.json")}
		pod.Origin.AllowListed = true
		pod.APIVersion, pod.Kind, pod.Namespace, pod.Name = "v1", "Pod", "shop", name
		want.Pods = append(want.Pods, pod)
	}
	if diff := cmp.Diff(want, e); diff != "" {
		t.Error(diff)
	}
}

func namesIn(t testing.TB, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	for _, name := range []string{"folder", "bundle.tar.gz", "bundle.tgz"} {
		parent := filepath.Join(t.TempDir(), "not/made/yet")
		expectSample(t, openEvidence(t, writeSample(t, filepath.Join(parent, name))))
		if names := namesIn(t, parent); !slices.Equal(names, []string{name}) {
			t.Errorf("writing %s left %v", name, names)
		}
	}
}

func TestWriterCanReadItself(t *testing.T) {
	w := startSample(t, filepath.Join(t.TempDir(), "bundle.tar.gz"))
	e, err := w.Evidence()
	check(t, err)
	expectSample(t, e)
	if e, err = w.Evidence("pods"); err != nil || len(e.Pods) > 0 || len(e.Reads) != len(sampleReads)-1 {
		t.Errorf("without pods: %+v, %v", e, err)
	}
	_, err = w.Close()
	check(t, err)
}

func TestListsAreJSON(t *testing.T) {
	dir := writeSample(t, t.TempDir())
	for file, want := range map[string]int{"pods.json": 2, "events.json": 0} {
		data, err := os.ReadFile(filepath.Join(dir, sampleDir, "objects", file))
		check(t, err)
		var list struct {
			Kind  string
			Items []json.RawMessage
		}
		if check(t, json.Unmarshal(data, &list)); list.Kind != "List" || len(list.Items) != want {
			t.Errorf("%s: %s", file, data)
		}
	}
}

func TestConcurrentWritersEachAddASnapshot(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			w, err := Create(dir, "test", Snapshot{Time: sampleTime, TestStatus: &i})
			if err == nil {
				_, err = w.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	b, err := Open(dir)
	check(t, err)
	statuses := map[int]bool{}
	for _, snapshot := range b.Manifest.Snapshots {
		e, err := loadSnapshot(b, snapshot.Name)
		check(t, err)
		statuses[*e.TestStatus] = snapshot.Complete
	}
	if len(statuses) != 8 || strings.Contains(fmt.Sprint(statuses), "false") {
		t.Errorf("complete, by test status: %v", statuses)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for _, test := range []struct{ theirs, out, want string }{
		{"out.tar.gz", "out.tar.gz", "out-2.tar.gz"},
		{"out.partial/manifest.json", "out.tar.gz", "out.tar.gz"},
		{"out/junit.xml", "out", "out"},
		{"out/manifest.json", "out", "out/inquest"},
		{"out/snapshots/other/notes.txt", "out", "out"},
	} {
		dir := t.TempDir()
		theirs := filepath.Join(dir, test.theirs)
		check(t, writeFile(theirs, []byte(`{"name": "theirs"}`)))
		location := writeSample(t, filepath.Join(dir, test.out))
		if data, _ := os.ReadFile(theirs); string(data) != `{"name": "theirs"}` || location != filepath.Join(dir, test.want) {
			t.Errorf("%+v: wrote to %s, and their file holds %q", test, location, data)
		}
		expectSample(t, openEvidence(t, location))
	}
}

func TestCreateFailsOnAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.txt")
	check(t, writeFile(file, nil))
	for _, location := range []string{file, filepath.Join(file, "below.tar.gz")} {
		if _, err := Create(location, "test", Snapshot{}); err == nil || !strings.Contains(err.Error(), "notes.txt: not a directory") {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestUnfinishedArchiveIsAReadableFolder(t *testing.T) {
	dir := t.TempDir()
	w := startSample(t, filepath.Join(dir, "out.tar.gz"))
	half := w.List("nodes")
	check(t, half.Add(map[string]string{"kind": "Node"}))
	e := openEvidence(t, filepath.Join(dir, "out.partial"))
	if last := e.Reads[len(e.Reads)-1]; last.What != readname.Snapshot || last.Outcome != bundle.CutOff || len(e.Pods) != 2 || len(e.Nodes) != 0 {
		t.Errorf("got %d pods, %d nodes and reads %+v", len(e.Pods), len(e.Nodes), e.Reads)
	}
	check(t, half.Close())
	_, err := w.Close()
	check(t, err)
}

func TestAnyNameMakesASafeFileName(t *testing.T) {
	names := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./:\\a]{0,4}`), rapid.StringMatching(`a{240,260}`))
	for seed := range 300 {
		name := names.Example(seed)
		file := fileName(name, ".log")
		if !filepath.IsLocal(file) || strings.ContainsAny(file, "/\\:\"<>|*?\r\n") || file[0] == '.' || len(file) > 255 {
			t.Errorf("%q became %q", name, file)
		}
	}
	if long := strings.Repeat("a", 252); fileName(long+"1", ".txt") == fileName(long+"2", ".txt") {
		t.Error("two long names became one")
	}
}
