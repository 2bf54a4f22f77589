package workflow

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

const failedRelease = `{"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"namespace": "zoo", "name": "db"},
	"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "InstallFailed",
	"message": "Helm install failed for release zoo/db with chart db@1.0.0: context deadline exceeded"}]}}`

// sickCluster has one failed release, and more unready pods than logs are taken of, with the release's last.
func sickCluster(t *testing.T) CollectRequest {
	var pods []string
	for i := range 320 {
		namespace := "noise"
		if i == 319 {
			namespace = "zoo"
		}
		pods = append(pods, fmt.Sprintf(`{"metadata": {"namespace": %q, "name": "p%d"}, "spec": {"nodeName": "n"},
			"status": {"phase": "Running", "containerStatuses": [{"name": "c", "state": {"running": {}}}]}}`, namespace, i))
	}
	return requestTo(t, func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Base(r.URL.Path) {
		case "helmreleases":
			fmt.Fprintf(w, `{"kind": "HelmReleaseList", "items": [%s]}`, failedRelease)
		case "pods":
			fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "PodList", "items": [%s]}`, strings.Join(pods, ","))
		case "log":
			fmt.Fprintln(w, "2026-01-02T03:04:05Z hello")
		default:
			http.NotFound(w, r)
		}
	})
}

func requestTo(t *testing.T, api http.HandlerFunc) CollectRequest {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	config := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + server.URL + "'}}]}"
	if err := os.WriteFile(kubeconfig, []byte("# test\n"+config), 0o600); err != nil {
		t.Fatal(err)
	}
	return CollectRequest{Cluster: collect.Options{Kubeconfig: kubeconfig}, Out: filepath.Join(dir, "out.tar.gz"), Timeout: time.Minute}
}

func TestCollectJudgesAFailedTestAndTakesTheRootsLogsFirst(t *testing.T) {
	request := sickCluster(t)
	request.TestStatus = new(1)
	collected, err := Collect(t.Context(), request)
	if err != nil || collected.Verdict == nil || len(collected.Verdict.Roots) != 1 || collected.Verdict.Roots[0].Name != "db" {
		t.Fatalf("got %+v, %v", collected.Verdict, err)
	}
	if want := "collected 321 objects and 300 logs into " + request.Out; collected.Summary() != want {
		t.Errorf("got %q, want %q", collected.Summary(), want)
	}
	if !strings.Contains(fmt.Sprint(collected.Snapshot.Reads), "log zoo p319/c ok") {
		t.Error("the log from the root's namespace was left out")
	}
}

func TestCollectGivesNoVerdictUnlessTheTestFailed(t *testing.T) {
	for _, status := range []*int{nil, new(0)} {
		request := requestTo(t, http.NotFound)
		request.TestStatus = status
		if collected, err := Collect(t.Context(), request); err != nil || collected.Verdict != nil || !collected.Snapshot.Complete {
			t.Errorf("got %+v, %v", collected, err)
		}
	}
}

func TestUnwritableOutStillGivesTheVerdictAndLeavesNoFiles(t *testing.T) {
	request, temp := sickCluster(t), t.TempDir()
	t.Setenv("TMPDIR", temp)
	request.TestStatus, request.Out = new(1), filepath.Join(request.Cluster.Kubeconfig, "below-a-file")
	collected, err := Collect(t.Context(), request)
	if err == nil || collected.Location != "" || collected.Verdict == nil || len(collected.Verdict.Roots) != 1 {
		t.Errorf("got %+v, %v", collected, err)
	}
	if evidence, err := LiveEvidence(t.Context(), request); err != nil || len(evidence.HelmReleases) != 1 {
		t.Errorf("live: %v", err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestTimeoutEndsInACompleteBundle(t *testing.T) {
	request := requestTo(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	request.Timeout = 300 * time.Millisecond
	collected, err := Collect(t.Context(), request)
	if err != nil || !collected.Snapshot.Complete || !strings.Contains(collected.Shortfall(), "cut-off: the timeout of 300ms ran out") {
		t.Errorf("got %q, %v", collected.Shortfall(), err)
	}
}

func TestWithinSurvivesAPanicAndAHang(t *testing.T) {
	if _, err := within(t.Context(), time.Hour, func() (int, error) { panic("a bug") }); err == nil || !strings.Contains(err.Error(), "internal error: a bug") {
		t.Errorf("got %v", err)
	}
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan int)
		defer close(stuck)
		if _, err := within(t.Context(), time.Minute, func() (int, error) { return <-stuck, nil }); err == nil || !strings.Contains(err.Error(), "gave up") {
			t.Errorf("got %v", err)
		}
	})
}

func TestShortfallIsOneInertLine(t *testing.T) {
	collected := Collected{Snapshot: store.Snapshot{Reads: []bundle.Read{
		{What: "buckets", Outcome: bundle.NotServed},
		{What: "pods", Outcome: bundle.OK},
	}}}
	if got := collected.Shortfall(); got != "" {
		t.Errorf("got %q", got)
	}
	collected.Snapshot.Reads = append(collected.Snapshot.Reads,
		bundle.Read{What: readname.Log, Outcome: bundle.Failed, Detail: "gone"},
		bundle.Read{What: "nodes", Outcome: bundle.Forbidden, Detail: "no\x1b[2J\n##[error]"})
	if got, want := collected.Shortfall(), `2 reads fell short (nodes, log); forbidden: no\x1b[2J ## [error]`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOptionalKindFallsShortOnlyIfItWasNamed(t *testing.T) {
	collected := Collected{Location: "out", Snapshot: store.Snapshot{Reads: []bundle.Read{
		{What: "issuers.cert-manager.io", Outcome: bundle.Failed, Detail: "no"},
		{What: "storageclasses", Outcome: bundle.Forbidden},
	}}}
	if got := collected.Summary(); !strings.HasSuffix(got, "out; 2 optional kinds could not be read") || collected.Shortfall() != "" {
		t.Errorf("got %q and %q", got, collected.Shortfall())
	}
	collected.Snapshot.Named = []string{"issuers.cert-manager.io"}
	if got, want := collected.Shortfall(), "1 read fell short (issuers.cert-manager.io); failed: no"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheBundleHoldsItsLatestVerdict(t *testing.T) {
	request := sickCluster(t)
	request.Out = t.TempDir()
	usersOwn := filepath.Join(request.Out, "verdict.json")
	if err := os.WriteFile(usersOwn, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, request.Label = range []string{"first-stage", "second-stage"} {
		collected, err := Collect(t.Context(), request)
		if err != nil || collected.Verdict != nil {
			t.Fatalf("with no test status, got %+v, %v", collected.Verdict, err)
		}
		own := filepath.Join("snapshots", collected.Snapshot.Name)
		for _, file := range []string{"verdict.txt", "verdict.html", own + "/verdict.txt", own + "/verdict.json", own + "/verdict.html"} {
			data, err := os.ReadFile(filepath.Join(request.Out, file))
			if text := string(data); err != nil || !strings.Contains(text, request.Label) || !strings.Contains(text, "zoo/db") {
				t.Errorf("%s is not the verdict on %s: %v", file, request.Label, err)
			}
		}
	}
	if data, _ := os.ReadFile(usersOwn); string(data) != "mine" {
		t.Error("a file that inquest did not write was replaced")
	}
}
