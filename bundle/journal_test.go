package bundle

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

	"github.com/inquest/inquest/internal/redact"
)

// take is a journal being written by a test, one second to an entry.
type take struct {
	*JournalWriter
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

func newTake(t *testing.T, location string, journal Journal) *take {
	t.Helper()
	k := &take{t: t, location: location, now: time.Now().UTC().Add(-time.Hour).Truncate(time.Second)}
	journal.Started = k.now
	var err error
	k.JournalWriter, err = CreateJournal(location, "test", journal)
	k.ok(err)
	t.Cleanup(k.release)
	k.Cluster(k.now, Cluster{UID: "one"})
	return k
}

func (k *take) tick() time.Time { k.now = k.now.Add(time.Second); return k.now }

func (k *take) inSync(kinds ...string) {
	for _, what := range kinds {
		k.Reads(k.tick(), what, []Read{{What: what, Outcome: OK}})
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

// crash ends the journal as a killed process would.
func (k *take) crash() { _, _ = k.file.Close(), k.lock.Close() }

func (k *take) end() { k.append(entry{Time: k.now, Op: opEnd}); k.release() }

func (k *take) text() string {
	text, err := os.ReadFile(filepath.Join(k.dir, journalFile))
	k.ok(err)
	return string(text)
}

// snapshot completes the recording with a snapshot in which the given kinds were read and had no objects.
func (k *take) snapshot(uid string, kinds ...string) string {
	w, err := FindRecording(k.location, "", "").Create("test", Snapshot{Time: k.tick(), TestStatus: new(1)})
	k.ok(err)
	w.SetCluster(Cluster{UID: uid})
	for _, what := range kinds {
		k.ok(w.List(what).Close())
		w.Record(Read{What: what, Outcome: OK})
	}
	location, err := w.Close()
	k.ok(err)
	return location
}

func (k *take) evidence() *Evidence {
	b, err := Open(k.location)
	k.ok(err)
	e, err := b.Evidence("")
	k.ok(err)
	return e
}

func gapIn(e *Evidence, what, words string) bool {
	return slices.ContainsFunc(e.Reads, func(r Read) bool { return r.What == what && r.Outcome != OK && strings.Contains(r.Detail, words) })
}

func TestJournalKeepsOnlyTransitions(t *testing.T) {
	k := newTake(t, t.TempDir(), Journal{})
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
		got := fold([]*entry{{Object: encodeLine(before)}, {Object: encodeLine(mergePatch(before, after))}})
		if diff := cmp.Diff(string(encodeLine(after)), string(got)); diff != "" {
			t.Fatalf("from %v: %s", before, diff)
		}
	}
}

func TestDeletedPodKeepsItsTellingState(t *testing.T) {
	k := newTake(t, t.TempDir(), Journal{})
	k.inSync("pods", "helmreleases")
	k.helmRelease("db", "InstallFailed", "")
	k.pod("uid: first", "{waiting: {reason: ImagePullBackOff}}")
	k.pod(`uid: first, deletionTimestamp: "2026-01-02T03:04:05Z"`, "{terminated: {reason: ContainerStatusUnknown}}")
	k.Log(k.now, &Log{Namespace: "shop", Pod: "db-0", Container: "db", Text: "last words"}, 1)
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
	k := newTake(t, t.TempDir(), Journal{})
	k.inSync("helmreleases")
	k.helmRelease("db", "InstallFailed", "")
	_, err := k.file.WriteString(`{"time":"2026-01-02T03:04:05Z","op":"add","object":{"ki`)
	k.ok(err)
	k.crash()
	e := k.evidence()
	if len(e.HelmReleases) != 1 || !gapIn(e, ReadJournal, "did not finish") || !gapIn(e, ReadSnapshot, "") || gapIn(e, ReadJournal, "damaged") {
		t.Errorf("alone: %+v", e)
	}
	FindRecording(k.location, "", "").Stop(t.Context())
	k.snapshot("one", "pods")
	if e := k.evidence(); len(e.HelmReleases) != 0 || !gapIn(e, ReadJournal, "did not finish") {
		t.Errorf("a stale release must not stand in for a present one: %+v", e)
	}
}

func TestJournalOfAnotherCluster(t *testing.T) {
	for _, lost := range []bool{false, true} {
		k := newTake(t, t.TempDir(), Journal{})
		k.helmRelease("db", "InstallFailed", "")
		if lost {
			k.Reachable(k.tick(), "connection refused")
		}
		k.end()
		k.snapshot("two", "helmreleases")
		if e := k.evidence(); (len(e.HelmReleases) == 1) != lost || gapIn(e, ReadClusterGone, "refused") != lost || *e.TestStatus != 1 {
			t.Errorf("lost %t: %+v", lost, e)
		}
	}
}

func TestJournalIsBounded(t *testing.T) {
	k := newTake(t, t.TempDir(), Journal{})
	k.limit = 8 << 10
	for i := range 200 {
		k.helmRelease("db", "Try"+strings.Repeat("x", i%2), "")
		k.Usage(k.now, []Usage{{Node: "srv1"}})
	}
	err := k.Close("", redact.New())
	if e := k.evidence(); err == nil || len(k.text()) > k.limit+200 || !gapIn(e, ReadJournal, "nearly full") || !gapIn(e, ReadJournal, "limit") {
		t.Errorf("%v, %d bytes, %+v", err, len(k.text()), e.Reads)
	}
}

func TestJournalIsScrubbedAgain(t *testing.T) {
	const secret = "late-not-a-real-secret"
	k := newTake(t, t.TempDir(), Journal{})
	k.pod("", "{running: {}}")
	k.pod("", "{waiting: {message: saw "+secret+"}}")
	k.Put(k.now, ReadHelmStorage, "shop", "db.v1", &Revision{Name: "db", Description: "saw " + secret})
	k.Reads(k.now, "pods", []Read{{What: "pods", Detail: "saw " + secret}})
	k.Log(k.now, &Log{Namespace: "shop", Pod: "db-0", Container: "db", Text: "saw " + secret}, 1)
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
	k := newTake(t, filepath.Join(dir, "bundle"), Journal{})
	k.ok(os.WriteFile(filepath.Join(dir, "outside"), []byte("text"), 0o600))
	k.append(entry{Op: opLog, Name: "db-0/db", File: "../../outside"})
	if e := k.evidence(); len(e.Logs) > 0 || !gapIn(e, ReadLog, "missing") {
		t.Errorf("%+v", e)
	}
}

func TestFindRecording(t *testing.T) {
	dir := t.TempDir()
	newTake(t, dir, Journal{Target: "host"}).crash()
	outer, tenant := newTake(t, dir, Journal{Target: "host"}), newTake(t, dir, Journal{Target: "guest", Label: "tenant"})
	for _, c := range []struct{ label, target, want string }{
		{"", "host", "journal-2"}, {"stage", "host", "journal-2"}, {"tenant", "host", "journal-3"}, {"other", "elsewhere", ""},
	} {
		got := ""
		if r := FindRecording(dir, c.label, c.target); r != nil {
			got = r.journal.Name
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	FindRecording(dir, "tenant", "guest").Stop(impatient)
	if !outer.Wanted() || tenant.Wanted() {
		t.Error("the wrong recorder was asked to stop")
	}
}

func TestRecordingJoinsItsArchive(t *testing.T) {
	dir := t.TempDir()
	newTake(t, filepath.Join(dir, "run-2.tar.gz"), Journal{})
	k := newTake(t, filepath.Join(dir, "run.tar.gz"), Journal{})
	k.helmRelease("db", "InstallFailed", "")
	k.end()
	if location := k.snapshot("one", "pods"); location != k.location || len(k.evidence().ConditionChanges) != 1 {
		t.Errorf("%s lacks the journal", location)
	}
	if r := FindRecording(k.location, "", ""); r != nil {
		text, _ := json.Marshal(r.journal)
		t.Errorf("found the recording of another archive: %s", text)
	}
}

func TestDamagedJournalVouchesForNoList(t *testing.T) {
	for _, damage := range []string{`{"time":"2026-`, "{}"} {
		k := newTake(t, t.TempDir(), Journal{})
		k.inSync("helmreleases", "pods")
		k.helmRelease("lost", "InstallFailed", "uid: a")
		k.helmRelease("kept", "InstallFailed", "uid: b")
		k.end()
		file, intact := filepath.Join(k.dir, journalFile), k.text()
		vouches := func(e *Evidence) bool { return slices.ContainsFunc(e.Reads, vouchesForList) }

		k.ok(os.WriteFile(file, []byte(intact+damage), 0o600))
		if e := k.evidence(); !vouches(e) || gapIn(e, ReadSnapshot, "") {
			t.Errorf("a torn last line gave %v", e.Reads)
		}
		lines := strings.Split(intact, "\n")
		lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"lost"`) })] = damage
		k.ok(os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o600))
		if e := k.evidence(); len(e.HelmReleases) != 1 || vouches(e) || !gapIn(e, ReadSnapshot, "damaged") {
			t.Errorf("%q in the middle gave %d releases and %v", damage, len(e.HelmReleases), e.Reads)
		}
	}
}
