package ingest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write puts the files in a new folder, and returns it.
func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func loadPaths(t *testing.T, paths ...string) *bundle.Evidence {
	t.Helper()
	e, err := Load(paths, Options{})
	must(t, err)
	return e
}

const sqlGroup, nodeGroup = "sql.example.test", "nodes.example.test"

// cluster has no conditions and no UID, so only its group tells it from its namesake.
func cluster(group string) string {
	return `{"apiVersion":"` + group + `/v1","kind":"Cluster","metadata":{"namespace":"a","name":"main"},"status":{"state":"Broken"}}`
}

// recordClusters writes a bundle with the clusters of some groups in its journal, and of others in its snapshot.
func recordClusters(t *testing.T, recorded, listed []string) *bundle.Evidence {
	t.Helper()
	dir, now := t.TempDir(), time.Now()
	decoded := func(group string) (object map[string]any) {
		must(t, json.Unmarshal([]byte(cluster(group)), &object))
		return object
	}
	journal, err := journal.Create(dir, "test", store.Journal{Started: now})
	must(t, err)
	journal.Cluster(now, store.Cluster{UID: "one"})
	for _, group := range recorded {
		journal.Put(now, "clusters."+group, "a", "main", decoded(group))
		journal.Reads(now, group, []bundle.Read{{What: "clusters." + group, Outcome: bundle.OK}})
	}
	must(t, journal.Close("stopped", redact.New()))
	if len(listed) == 0 {
		return loadPaths(t, dir)
	}
	w, err := store.OpenRecordings(dir, "", "")[0].Create("test", store.Snapshot{Time: now})
	must(t, err)
	for _, group := range listed {
		file := w.List("clusters." + group)
		must(t, file.Add(decoded(group)))
		must(t, file.Close())
		w.Record(bundle.Read{What: "clusters." + group, Outcome: bundle.OK, Count: 1})
	}
	_, err = w.Close()
	must(t, err)
	return loadPaths(t, dir)
}

func TestAnyKindSurvivesEveryPath(t *testing.T) {
	both := []string{sqlGroup, nodeGroup}
	// beside adds a file for each group to a capture.
	beside := func(capture files, name string, content func(group string) string) func(*testing.T) *bundle.Evidence {
		return func(t *testing.T) *bundle.Evidence {
			input := files{}.with(capture)
			for _, group := range both {
				input[fmt.Sprintf(name, group)] = content(group)
			}
			return input.read(t, "")
		}
	}
	asList := func(group string) string { return list("", cluster(group)) }
	asTypedList := func(group string) string {
		return `{"apiVersion":"` + group + `/v1","kind":"ClusterList","items":[{"metadata":{"namespace":"a","name":"main"},"status":{"state":"Broken"}}]}`
	}
	for name, load := range map[string]func(*testing.T) *bundle.Evidence{
		"snapshot":               func(t *testing.T) *bundle.Evidence { return recordClusters(t, nil, both) },
		"journal":                func(t *testing.T) *bundle.Evidence { return recordClusters(t, both, nil) },
		"journal under snapshot": func(t *testing.T) *bundle.Evidence { return recordClusters(t, both, both[:1]) },
		"dump":                   beside(nil, "clusters.%s.json", asList),
		"typed list":             beside(nil, "%s.json", asTypedList),
		"support bundle":         beside(supportTree, "cluster-resources/custom-resources/clusters.%s/a.json", asList),
		"must-gather":            beside(mustGatherTree, "one/namespaces/a/%s/clusters.yaml", asList),
		"crust-gather":           beside(crustTree, "namespaces/a/%s-v1/cluster/main.yaml", cluster),
		"cozyreport":             beside(cozyTree, "operators/%s/clusters.yaml", asList),
		"cluster-info":           beside(clusterInfoForms["folder"], "out/a/clusters.%s.json", asList),
		"two inputs": func(t *testing.T) *bundle.Evidence {
			return loadPaths(t, files{"x.json": asList(sqlGroup)}.write(t), files{"x.json": asList(nodeGroup)}.write(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := load(t)
			var got []string
			for object := range e.All() {
				if object.Kind == "Cluster" {
					got = append(got, fmt.Sprint(object.Group, " ", object.Ref(), " ", object.Value.(*bundle.Resource).Fields["status"]))
				}
			}
			slices.Sort(got)
			if want := []string{nodeGroup + " a/main map[state:Broken]", sqlGroup + " a/main map[state:Broken]"}; !slices.Equal(got, want) {
				t.Errorf("got %q", got)
			}
			for _, group := range both {
				if !slices.ContainsFunc(e.Reads, func(read bundle.Read) bool { return read.What == "clusters."+group && read.Outcome == bundle.OK }) {
					t.Errorf("no read of %s in %v", group, e.Reads)
				}
			}
		})
	}
}

func TestAChartsSourcesAreNoEvidence(t *testing.T) {
	sources := files{
		"crds/x.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: x}\n" +
			"status:\n  acceptedNames: {kind: \"\"}\n  conditions: []\n",
		"budget.yaml":   "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: x}\nstatus: {expectedPods: 0}\n",
		"settings.yaml": "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: x}}\nkind: List\n",
	}
	if e, err := read(sources.list(), ""); err == nil {
		t.Errorf("got %v", e.Inputs)
	}
	if size(&bundle.Evidence{Clusters: []*bundle.Evidence{{Pods: []*bundle.Pod{{}}}}}) != 1 {
		t.Error("the pod of another cluster does not count")
	}
}

func TestACRDIsKeptWithoutItsSchema(t *testing.T) {
	e := crustTree.with(files{"cluster/apiextensions.k8s.io-v1/customresourcedefinition/x.yaml": "apiVersion: apiextensions.k8s.io/v1\n" +
		"kind: CustomResourceDefinition\nmetadata:\n  name: crd\nspec:\n  group: x\nstatus:\n  conditions:\n  - type: Established\n"}).read(t, "")
	expect(t, e.Resources, func(r *bundle.Resource) string { return r.Name + " " + r.Status.Conditions[0].Type }, "crd Established")
}

func TestPatternsReachAllText(t *testing.T) {
	object := strings.Replace(cluster(sqlGroup), `"Broken"`, `"Broken","members":[{"why":"ticket-4711 expired"}]`, 1)
	inner := files{"x.json": object}.read(t, "")
	inner.Unread = []bundle.Passage{{Text: "see ticket-4711"}}
	redactor, err := redact.WithPatterns([]string{`ticket-\d+`})
	must(t, err)
	scrubFreeText(reflect.ValueOf(&bundle.Evidence{Clusters: []*bundle.Evidence{inner}}), redactor)
	if got := fmt.Sprint(inner.Resources[0].Fields, inner.Unread); strings.Contains(got, "4711") || !strings.Contains(got, "expired") {
		t.Errorf("got %s", got)
	}
}
