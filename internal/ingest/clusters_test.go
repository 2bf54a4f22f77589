package ingest

import (
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store"
)

func TestEachClusterOfABundleIsJudgedAtItsLastSnapshot(t *testing.T) {
	dir := t.TempDir()
	for hour, s := range []struct{ label, uid string }{{"hub", "one"}, {"edge", "two"}, {"hub", "one"}} {
		w, err := store.Create(dir, "test", store.Snapshot{Time: time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC), Label: s.label, Cluster: store.Cluster{UID: s.uid}})
		if err == nil {
			_, err = w.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run, err := Load([]string{dir}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, run.Clusters, func(e *bundle.Evidence) string { return e.Label + e.Time.Format(" 15:04") }, "edge 01:00", "hub 02:00")
}

func TestTheLaterOfTwoDumpsOfOneClusterIsJudged(t *testing.T) {
	newer := strings.Replace(pod("a", "new"), `"uid"`, `"creationTimestamp":"2026-08-08T00:00:00Z","uid"`, 1)
	early, late := list("Pod", pod("a", "p"), pod("a", "old")), list("Pod", pod("a", "p"), newer)
	for _, input := range []files{{"1/pods.json": early, "2/pods.json": late}, {"1/pods.json": late, "2/pods.json": early}} {
		expect(t, input.read(t, "").Pods, podLine, "a/p", "a/new")
	}
}

func TestTextsOfOneNameInTwoFoldersAreTwoClusters(t *testing.T) {
	const table = "NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\na           p      1/1     Running   0          9m\n"
	const job = "2026-08-07T10:04:10.1234567Z ##[group]Run ./e2e.sh\n2026-08-07T10:04:10.1234567Z ##[endgroup]\n+ kubectl get pods -A\n" + table
	for name, text := range map[string]string{"pods.txt": table, "job.log": job} {
		expect(t, files{"east/" + name: text, "west/" + name: text}.read(t, "").Clusters, clusterLine, "east: p", "west: p")
	}
}

func TestADumpThatIsLeftOutKeepsTheNamespacesThatOnlyItShows(t *testing.T) {
	nodes := list("Node", object("v1", "Node", "", "n"))
	operator := list("Pod", pod("system", "operator"))
	run := files{
		"first/nodes.json": nodes, "first/system.json": operator, "first/pods.json": list("Pod", pod("a", "p")),
		"second/nodes.json": nodes, "second/system.json": operator, "second/pods.json": list("Pod", pod("b", "q")),
	}.read(t, "")
	expect(t, run.Pods, podLine, "a/p", "b/q", "system/operator")
}

func TestReleasesThatOnlyAnEarlierDumpListsAreAGap(t *testing.T) {
	newer := strings.Replace(pod("a", "new"), `"uid"`, `"creationTimestamp":"2026-08-08T00:00:00Z","uid"`, 1)
	run := files{
		"1/pods.json": list("Pod", pod("a", "p")), "1/helmreleases.json": list("HelmRelease", release("r")),
		"2/pods.json": list("Pod", pod("a", "p"), newer),
	}.read(t, "")
	expect(t, run.Reads, readLine, "pods a ok", "snapshot cut-off")
}

func TestTwoSelectionsOfNamespacesFromOneMomentAreBothJudged(t *testing.T) {
	run := files{
		"first/pods.json":  list("Pod", pod("system", "operator"), pod("a", "p")),
		"second/pods.json": list("Pod", pod("system", "operator"), pod("b", "q")),
	}.read(t, "")
	expect(t, run.Pods, podLine, "a/p", "b/q", "system/operator")
}
