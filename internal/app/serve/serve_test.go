package serve

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
	"github.com/inquest/inquest/internal/testing/synthetic"
)

// releasedBundle is a recording of format 1, in which a crashing pod is deleted before the snapshot.
const releasedBundle = "../../store/testdata/format-1-recorded.tar.gz"

func load(t *testing.T, request Request) []Cluster {
	t.Helper()
	request.Note = func(string) {}
	clusters, err := Load(request)
	if err != nil {
		t.Fatal(err)
	}
	return clusters
}

func podsOf(t *testing.T, cluster Cluster, namespace string) (pods []view.Object) {
	t.Helper()
	page, err := cluster.Resource("", "pods").List(view.Query{Namespace: namespace})
	if err != nil {
		t.Fatal(err)
	}
	for pod := range page.Objects() {
		pods = append(pods, pod)
	}
	return pods
}

func TestAnEarlierTimeHasWhatWasDeletedLater(t *testing.T) {
	final := load(t, Request{Path: releasedBundle})[0]
	if pods := podsOf(t, final, "shop"); len(pods) != 0 || final.OnlyNamespace() != "shop" {
		t.Fatalf("the final state has %d pods, in %q", len(pods), final.OnlyNamespace())
	}
	at := final.Time.Add(-5 * time.Second).UTC()
	for _, text := range []string{at.Format(time.TimeOnly), at.Format(time.RFC3339), at.Format(time.DateTime), at.In(time.FixedZone("", 7200)).Format(time.RFC3339)} {
		then := load(t, Request{Path: releasedBundle, At: text})[0]
		if pods := podsOf(t, then, "shop"); len(pods) != 1 || !then.Time.Equal(at.Truncate(time.Second)) || then.Version != final.Version {
			t.Errorf("--at %s gives %d pods at %s, in version %s", text, len(pods), then.Time, then.Version)
		}
	}
}

func TestATimeOfDayFollowsTheStartOfTheRecording(t *testing.T) {
	began := time.Date(2026, time.January, 2, 23, 58, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{"23:59:00": time.Minute, "00:01:00.5Z": 3*time.Minute + time.Second/2, "23:57:00": -time.Minute} {
		if got, isTime := parseTime(text, began); !isTime || got.Sub(began) != want {
			t.Errorf("%s is %s", text, got)
		}
	}
}

func TestATestThatPassedIsServedAsOfItsEnd(t *testing.T) {
	end := time.Date(2026, time.January, 2, 3, 4, 5, 0, time.UTC)
	evidence := &bundle.Evidence{Tests: []*bundle.Test{{Name: "TestCart", Status: bundle.TestPassed, End: end}}}
	if got, err := momentOfTest(evidence, "TestCart"); err != nil || !got.Equal(end) {
		t.Errorf("got %s, %v", got, err)
	}
}

// twoClusters returns a folder with the dumps of a management and a workload cluster.
func twoClusters(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for _, name := range []string{"management", "workload"} {
		list := synthetic.List([]string{
			fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"kube-system","uid":%q}}`, name),
			fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":%q,"uid":"pod-%[1]s"},"status":{"phase":"Running"}}`, name),
		})
		if err := os.WriteFile(filepath.Join(folder, name+".json"), list, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestMistakesAreExplained(t *testing.T) {
	dumps, table := twoClusters(t), filepath.Join(t.TempDir(), "pods.txt")
	if err := os.WriteFile(table, []byte("NAME   READY   STATUS    RESTARTS   AGE\nweb    1/1     Running   0          5m\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, request := range map[string]Request{
		"holds no whole objects":             {Path: table},
		"the input has management, workload": {Path: dumps, Cluster: "other"},
		"--at needs a recording":             {Path: dumps, At: "03:04:05"},
		"is outside the recording":           {Path: releasedBundle, At: "2020-01-02T03:04:05Z"},
		"--at needs a time":                  {Path: releasedBundle, At: "TestNone"},
	} {
		request.Note = func(string) {}
		if _, err := Load(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALongListIsServedWhole(t *testing.T) {
	const pods = 5100 // enough to be held compressed, and decoded in pieces
	folder := t.TempDir()
	if err := (synthetic.Large{Pods: pods}).WriteDump(folder); err != nil {
		t.Fatal(err)
	}
	cluster := load(t, Request{Path: folder})[0]
	for _, namespace := range []string{"tenant0", "tenant16"} {
		served := podsOf(t, cluster, namespace)
		// The analysis lets replicas share their volumes, so this shows that the stored text is served.
		volume := func(i int) string { return served[i].Parts("spec.volumes")[0].Text("name") }
		if len(served) != 300 || volume(0) == volume(1) {
			t.Errorf("%s has %d pods", namespace, len(served))
		}
	}
}

func TestEachClusterIsAContextBehindTLSAndAToken(t *testing.T) {
	if picked := load(t, Request{Path: twoClusters(t), Cluster: "workload"}); len(picked) != 1 || picked[0].Name != "workload" {
		t.Errorf("--cluster picks %+v", picked)
	}
	servers, err := Start(load(t, Request{Path: twoClusters(t)}))
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(servers.Kubeconfig); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the kubeconfig is %v, %v", info, err)
	}
	for _, name := range []string{"management", "workload"} {
		rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: servers.Kubeconfig}
		config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: name}).ClientConfig()
		if err != nil || !strings.HasPrefix(config.Host, "https://127.0.0.1:") || config.Insecure {
			t.Fatalf("%s: %v, %v", name, config, err)
		}
		if code, body := get(t, config, "/api/v1/namespaces/shop/pods/"+name); code != http.StatusOK {
			t.Errorf("%s: %d %s", name, code, body)
		}
		if code, body := get(t, rest.AnonymousClientConfig(config), "/api/v1/pods"); code != http.StatusUnauthorized {
			t.Errorf("%s without the token: %d %s", name, code, body)
		}
	}
	if err := servers.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Dir(servers.Kubeconfig)); err == nil {
		t.Error("the kubeconfig's folder is left behind")
	}
}

func get(t *testing.T, config *rest.Config, path string) (code int, body []byte) {
	t.Helper()
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := client.Get(config.Host + path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = answer.Body.Close() }()
	if body, err = io.ReadAll(answer.Body); err != nil {
		t.Fatal(err)
	}
	return answer.StatusCode, body
}

func TestTheOnlyClusterOfARunHasItsName(t *testing.T) {
	folder, began := t.TempDir(), time.Now()
	w, err := journal.Create(folder, "test", store.Journal{Started: began, Member: &store.Member{Name: "kind-e2e"}})
	if err != nil {
		t.Fatal(err)
	}
	w.Cluster(began, store.Cluster{UID: "one"})
	w.Put(began, "pods", "shop", "web", map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"namespace": "shop", "name": "web"}})
	if err := w.Close("the test ended", redact.New()); err != nil {
		t.Fatal(err)
	}
	for _, at := range []string{"", load(t, Request{Path: folder})[0].Time.Format(time.RFC3339Nano)} {
		if cluster := load(t, Request{Path: folder, Cluster: "kind-e2e", At: at})[0]; cluster.Name != "kind-e2e" {
			t.Errorf("with --at %q the context is %s", at, cluster.Name)
		}
	}
}
