package journal

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/codec"
)

// take is a journal being written by a test, one second to an entry.
type take struct {
	*Writer
	t        *testing.T
	location string
	now      time.Time
}

func (k *take) ok(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func newTake(t *testing.T, location string, journal store.Journal) *take {
	t.Helper()
	k := &take{t: t, location: location, now: time.Now().UTC().Add(-time.Hour).Truncate(time.Second)}
	journal.Started = k.now
	var err error
	k.Writer, err = Create(location, "test", journal)
	k.ok(err)
	t.Cleanup(k.release)
	k.Cluster(k.now, store.Cluster{UID: "one"})
	return k
}

func (k *take) tick() time.Time { k.now = k.now.Add(time.Second); return k.now }

func (k *take) inSync(kinds ...string) {
	for _, what := range kinds {
		k.Reads(k.tick(), what, []bundle.Read{{What: what, Outcome: bundle.OK}})
	}
}

func (k *take) put(what, name, text string) {
	var object map[string]any
	k.ok(yaml.Unmarshal([]byte(text), &object))
	k.Put(k.tick(), what, "shop", name, object)
}

func (k *take) pod(meta, state string) {
	k.put("pods", "db-0", `{kind: Pod, metadata: {namespace: shop, name: db-0, `+meta+`}, status: {containerStatuses: [{name: db, state: `+state+`}]}}`)
}

func (k *take) helmRelease(name, reason, meta string) {
	k.put("helmreleases", name, `{kind: HelmRelease, metadata: {namespace: shop, name: `+name+`, `+meta+`},
status: {conditions: [{type: Ready, status: "False", reason: `+reason+`}]}}`)
}

// crash leaves the journal without its last entry, as a killed process would.
func (k *take) crash() { k.release() }

func (k *take) end() { k.append(entry{Time: k.now, Op: opEnd}); k.release() }

func (k *take) text() string {
	text, err := os.ReadFile(filepath.Join(k.Dir(), store.JournalFile))
	k.ok(err)
	return string(text)
}

// snapshot completes the recording with a snapshot in which the given kinds were read and had no objects.
func (k *take) snapshot(uid string, kinds ...string) string {
	w, err := store.OpenRecordings(k.location, "", "")[0].Create("test", store.Snapshot{Time: k.tick(), TestStatus: new(1)})
	k.ok(err)
	w.SetCluster(store.Cluster{UID: uid})
	for _, what := range kinds {
		k.ok(w.List(what).Close())
		w.Record(bundle.Read{What: what, Outcome: bundle.OK})
	}
	location, err := w.Close()
	k.ok(err)
	return location
}

func (k *take) evidence() *bundle.Evidence {
	b, err := store.Open(k.location)
	k.ok(err)
	e, err := Load(b, "")
	k.ok(err)
	return e
}

func gapIn(e *bundle.Evidence, what, words string) bool {
	return slices.ContainsFunc(e.Reads, func(r bundle.Read) bool {
		return r.What == what && r.Outcome != bundle.OK && strings.Contains(r.Detail, words)
	})
}

func TestJournalKeepsOnlyTransitions(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	node := `{kind: Node, metadata: {name: srv1, resourceVersion: "%"}, status: {conditions: [{type: Ready, lastHeartbeatTime: "%"}]}}`
	k.put("nodes", "srv1", strings.ReplaceAll(node, "%", "1"))
	k.put("nodes", "srv1", strings.ReplaceAll(node, "%", "2"))
	k.pod("labels: {app: said-once}", "{running: {}}")
	k.pod("labels: {app: said-once}", "{waiting: {message: <grep me>}}")
	text := k.text()
	if strings.Count(text, `"what":"nodes"`) != 1 || strings.Count(text, "said-once") != 1 || !strings.Contains(text, "<grep me>") {
		t.Errorf("journal:\n%s", text)
	}
}

func TestPatchesRestoreEveryState(t *testing.T) {
	var object func(depth int) *rapid.Generator[map[string]any]
	object = func(depth int) *rapid.Generator[map[string]any] {
		values := []*rapid.Generator[any]{rapid.SampledFrom([]any{"x", "y", true, []any{"x"}, []any{}})}
		if depth > 0 {
			values = append(values, object(depth-1).AsAny())
		}
		return rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.OneOf(values...))
	}
	for seed := range 300 {
		before, after := object(3).Example(2*seed), object(3).Example(2*seed+1)
		got := fold([]*entry{{Object: codec.EncodeLine(before)}, {Object: codec.EncodeLine(mergePatch(before, after))}})
		if diff := cmp.Diff(string(codec.EncodeLine(after)), string(got)); diff != "" {
			t.Fatalf("from %v: %s", before, diff)
		}
	}
}

func TestDeletedPodKeepsItsTellingState(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.inSync("pods", "helmreleases")
	k.helmRelease("db", "InstallFailed", "")
	k.pod("uid: first", "{waiting: {reason: ImagePullBackOff}}")
	k.pod(`uid: first, deletionTimestamp: "2026-01-02T03:04:05Z"`, "{terminated: {reason: ContainerStatusUnknown}}")
	k.Log(k.now, &bundle.Log{Namespace: "shop", Pod: "db-0", Container: "db", Text: "last words"}, 1)
	k.pod("uid: second", "{running: {}}")
	replaced := k.now
	k.end()
	k.snapshot("one", "pods")

	e := k.evidence()
	if len(e.Pods) != 2 || e.Pods[0].Status.ContainerStatuses[0].State.Waiting == nil ||
		!e.Pods[0].Origin.Deleted.Equal(replaced) || !e.Pods[1].Origin.Deleted.Equal(e.Time) {
		t.Errorf("pods: %+v", e.Pods)
	}
	if len(e.Logs) != 1 || e.Logs[0].Text != "last words" || len(e.ConditionChanges) != 1 || len(e.HelmReleases) != 1 {
		t.Errorf("want the log, and the release that the snapshot missed: %+v", e)
	}
}

func TestCrashedRecorder(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.inSync("helmreleases")
	k.helmRelease("db", "InstallFailed", "")
	_, err := k.file.WriteString(`{"time":"2026-01-02T03:04:05Z","op":"add","object":{"ki`)
	k.ok(err)
	k.crash()
	e := k.evidence()
	if len(e.HelmReleases) != 1 || !gapIn(e, readname.Journal, "did not finish") || !gapIn(e, readname.Snapshot, "") || gapIn(e, readname.Journal, "damaged") {
		t.Errorf("alone: %+v", e)
	}
	store.OpenRecordings(k.location, "", "")[0].Stop(t.Context())
	k.snapshot("one", "pods")
	if e := k.evidence(); len(e.HelmReleases) != 0 || !gapIn(e, readname.Journal, "did not finish") {
		t.Errorf("a stale release must not stand in for a present one: %+v", e)
	}
}

func TestJournalOfAnotherCluster(t *testing.T) {
	for _, lost := range []bool{false, true} {
		k := newTake(t, t.TempDir(), store.Journal{})
		k.helmRelease("db", "InstallFailed", "")
		if lost {
			k.Reachable(k.tick(), "connection refused")
		}
		k.end()
		k.snapshot("two", "helmreleases")
		if e := k.evidence(); (len(e.HelmReleases) == 1) != lost || gapIn(e, readname.ClusterGone, "refused") != lost || *e.TestStatus != 1 {
			t.Errorf("lost %t: %+v", lost, e)
		}
	}
}

func TestJournalIsBounded(t *testing.T) {
	k := newTake(t, t.TempDir(), store.Journal{})
	k.limit = 8 << 10
	for i := range 200 {
		k.helmRelease("db", "Try"+strings.Repeat("x", i%2), "")
		k.Usage(k.now, []bundle.Usage{{Node: "srv1"}})
	}
	err := k.Close("", redact.New())
	if e := k.evidence(); err == nil || len(k.text()) > k.limit+200 || !gapIn(e, readname.Journal, "nearly full") || !gapIn(e, readname.Journal, "limit") {
		t.Errorf("%v, %d bytes, %+v", err, len(k.text()), e.Reads)
	}
}

func TestJournalIsScrubbedAgain(t *testing.T) {
	const secret = "late-not-a-real-secret"
	k := newTake(t, t.TempDir(), store.Journal{})
	k.pod("", "{running: {}}")
	k.pod("", "{waiting: {message: saw "+secret+"}}")
	k.Put(k.now, readname.HelmStorage, "shop", "db.v1", &bundle.Revision{Name: "db", Description: "saw " + secret})
	k.Reads(k.now, "pods", []bundle.Read{{What: "pods", Detail: "saw " + secret}})
	k.Log(k.now, &bundle.Log{Namespace: "shop", Pod: "db-0", Container: "db", Text: "saw " + secret}, 1)
	redactor := redact.New()
	redactor.Learn(secret)
	k.ok(k.Close("saw "+secret, redactor))
	all := k.text() + k.evidence().Logs[0].Text
	if strings.Contains(all, secret) || strings.Count(all, "saw "+redact.Mask) != 5 {
		t.Error(all)
	}
}

func TestLogNamedByAJournalStaysInTheBundle(t *testing.T) {
	dir := t.TempDir()
	k := newTake(t, filepath.Join(dir, "bundle"), store.Journal{})
	k.ok(os.WriteFile(filepath.Join(dir, "outside"), []byte("text"), 0o600))
	k.append(entry{Op: opLog, Name: "db-0/db", File: "../../outside"})
	if e := k.evidence(); len(e.Logs) > 0 || !gapIn(e, readname.Log, "missing") {
		t.Errorf("%+v", e)
	}
}

func TestWhichRecordingASnapshotCompletes(t *testing.T) {
	dir := t.TempDir()
	newTake(t, dir, store.Journal{Target: "host"}).crash()
	outer, tenant := newTake(t, dir, store.Journal{Target: "host"}), newTake(t, dir, store.Journal{Target: "guest", Label: "tenant"})
	for _, c := range []struct{ label, target, want string }{
		{"", "host", "journal-2"}, {"stage", "host", "journal-2"}, {"tenant", "host", "journal-3"}, {"other", "elsewhere", ""},
	} {
		got := ""
		if open := store.OpenRecordings(dir, c.label, c.target); len(open) > 0 {
			got = open[0].Journal().Name
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	store.OpenRecordings(dir, "tenant", "guest")[0].Stop(impatient)
	if !outer.Wanted() || tenant.Wanted() {
		t.Error("the wrong recorder was asked to stop")
	}
}

func TestRecordingJoinsItsArchive(t *testing.T) {
	dir := t.TempDir()
	newTake(t, filepath.Join(dir, "run-2.tar.gz"), store.Journal{})
	k := newTake(t, filepath.Join(dir, "run.tar.gz"), store.Journal{})
	k.helmRelease("db", "InstallFailed", "")
	k.end()
	if location := k.snapshot("one", "pods"); location != k.location || len(k.evidence().ConditionChanges) != 1 {
		t.Errorf("%s lacks the journal", location)
	}
	if open := store.OpenRecordings(k.location, "", ""); len(open) > 0 {
		text, _ := json.Marshal(open[0].Journal())
		t.Errorf("found the recording of another archive: %s", text)
	}
}

func TestDamagedJournalVouchesForNoList(t *testing.T) {
	for _, damage := range []string{`{"time":"2026-`, "{}"} {
		k := newTake(t, t.TempDir(), store.Journal{})
		k.inSync("helmreleases", "pods")
		k.helmRelease("lost", "InstallFailed", "uid: a")
		k.helmRelease("kept", "InstallFailed", "uid: b")
		k.end()
		file, intact := filepath.Join(k.Dir(), store.JournalFile), k.text()
		vouches := func(e *bundle.Evidence) bool { return slices.ContainsFunc(e.Reads, vouchesForList) }

		k.ok(os.WriteFile(file, []byte(intact+damage), 0o600))
		if e := k.evidence(); !vouches(e) || gapIn(e, readname.Snapshot, "") {
			t.Errorf("a torn last line gave %v", e.Reads)
		}
		lines := strings.Split(intact, "\n")
		lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"lost"`) })] = damage
		k.ok(os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o600))
		if e := k.evidence(); len(e.HelmReleases) != 1 || vouches(e) || !gapIn(e, readname.Snapshot, "damaged") {
			t.Errorf("%q in the middle gave %d releases and %v", damage, len(e.HelmReleases), e.Reads)
		}
	}
}

// This bundle must open in every release. It is of `inquest run` in the lab. Its pod crashed three times and was deleted before the snapshot.
// The HelmRelease's conditions are model-written.
func TestFrozenRecordingOpens(t *testing.T) {
	e := (&take{t: t, location: "../testdata/format-1-recorded.tar.gz"}).evidence()
	var reasons []string
	for _, change := range e.ConditionChanges {
		reasons = append(reasons, change.Condition.Reason)
	}
	if !slices.Equal(reasons, []string{"Progressing", "InstallFailed", "UpgradeFailed"}) {
		t.Errorf("the release went through %q", reasons)
	}
	if len(e.Pods) != 1 || !e.Pods[0].Origin.Gone() || len(e.Logs) == 0 || !strings.Contains(e.Logs[0].Text, "schema 41 is too new") {
		t.Errorf("want the deleted pod and its log, got %d pods and %d logs", len(e.Pods), len(e.Logs))
	}
	if *e.TestStatus != 7 || len(e.Revisions) != 1 || len(e.Nodes) != 1 || len(e.Events) == 0 || len(e.Usage) < 2 {
		t.Errorf("status %d, %d revisions, %d nodes, %d events, %d measurements", *e.TestStatus, len(e.Revisions), len(e.Nodes), len(e.Events), len(e.Usage))
	}
	if i := slices.IndexFunc(e.Reads, func(read bundle.Read) bool { return read.Outcome == bundle.Failed || read.Outcome == bundle.CutOff }); i >= 0 {
		t.Errorf("not whole: %+v", e.Reads[i])
	}
}
