//go:build e2e

package faults

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	tc "github.com/inquest/inquest/internal/testing/testcluster"
)

const (
	stoppedAnswering = "the API server stopped answering"
	queueRule        = "health:\n- {kind: %s, failed: '{.status.mode}=refusing'}\n"
)

// TestWhatWasNotRead has a green cluster of its own, so that only the fault keeps a verdict from being healthy.
func TestWhatWasNotRead(t *testing.T) {
	s := &suite{binary: build(t), cluster: tc.Start(t)}
	s.cluster.InstallFlux(t, "v2")
	s.cluster.Define(t, schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Queue"})
	s.readyRelease(t, green)
	t.Run("a lost connection", s.testLostConnection)
	t.Run("a root that has recovered unseen", s.testStaleRoot)
	t.Run("a list that fails", s.testFailingList)
	t.Run("a token that expires", s.testExpiringToken)
	t.Run("settings", s.testSettings)
	t.Run("a failed uninstall", s.testFailedUninstall)
}

// expectOutcome reads the verdict that was stored with the bundle.
func (t *trial) expectOutcome(outcome analyze.Outcome, summary string) *verdict {
	t.Helper()
	v := &verdict{t: t}
	stored, err := os.ReadFile(filepath.Join(t.out, "verdict.json"))
	must(t.T, err)
	must(t.T, json.Unmarshal(stored, &v.Verdict))
	if v.Outcome != outcome || !strings.Contains(v.Summary, summary) {
		t.Fatalf("the verdict is %s (%s), want %s with %q; gaps: %v", v.Outcome, v.Summary, outcome, summary, v.Gaps)
	}
	return v
}

// startTest runs a test that exits with a status once it is released, and waits until the releases are recorded.
func (t *trial) startTest(status int) *process {
	t.Helper()
	p := t.command("run", "--out", t.out, "--", "sh", "-c", fmt.Sprint("read line; exit ", status)).start()
	t.await("every list is in the journal", func() bool {
		inSync := map[string]bool{}
		for _, read := range t.peek().Reads {
			inSync[read.What] = read.Outcome == bundle.OK
		}
		return inSync["helmreleases"] && inSync["pods"] && inSync["queues.example.test"]
	})
	return p
}

func (s *suite) testLostConnection(t *testing.T) {
	vanish := func(t *trial) { t.proxy.Refuse(t) }
	answer := func(code int) func(*trial) {
		return func(t *trial) {
			t.inject(tc.Everything, tc.Fail(code))
			t.proxy.DropConnections()
		}
	}
	for name, c := range map[string]struct {
		fault   func(*trial)
		status  int
		outcome analyze.Outcome
		summary string
	}{
		"the test passes and its cluster vanishes": {vanish, 0, analyze.Healthy, "the cluster vanished"},
		"the test fails and its cluster vanishes":  {vanish, 1, analyze.Inconclusive, stoppedAnswering},
		"the test passes and all gets 401":         {answer(http.StatusUnauthorized), 0, analyze.Inconclusive, stoppedAnswering},
		"the test passes and all gets 500":         {answer(http.StatusInternalServerError), 0, analyze.Inconclusive, stoppedAnswering},
	} {
		t.Run(name, func(tt *testing.T) {
			t := s.newTrial(tt)
			p := t.startTest(c.status)
			c.fault(t)
			t.await("the recorder has noticed", func() bool { return t.holds("journal", `"op":"lost"`) })
			p.release().expectStatus(c.status)
			t.expectOutcome(c.outcome, c.summary)
		})
	}
}

func (s *suite) testStaleRoot(tt *testing.T) {
	t := s.newTrial(tt)
	p := t.startTest(1)
	t.failAndAwaitJournal(green, "before the connection was lost")
	t.proxy.Refuse(t)
	s.readyRelease(tt, green)
	p.release().expectStatus(1)
	if root := t.expectOutcome(analyze.Failed, stoppedAnswering).Roots[0]; !strings.Contains(root.Unsettled, stoppedAnswering) {
		t.Errorf("the root is not settled because of %q", root.Unsettled)
	}
}

func (s *suite) testFailingList(tt *testing.T) {
	for code, outcome := range map[int]analyze.Outcome{
		http.StatusForbidden: analyze.Healthy, http.StatusInternalServerError: analyze.Inconclusive, http.StatusServiceUnavailable: analyze.Inconclusive,
	} {
		t := s.newTrial(tt)
		t.inject(tc.Resource("queues"), tc.Fail(code))
		t.take(collectOnly)
		t.expectOutcome(outcome, "")
	}
}

// shortLivedTokens is a credential plugin whose token names the second at which it expires.
const shortLivedTokens = `end=$(($(date +%s) + 3))
echo "{\"status\": {\"token\": \"` + canary + `-$end\", \"expirationTimestamp\": \"$(date -u -d @$end +%FT%TZ)\"}}"`

func (s *suite) testExpiringToken(tt *testing.T) {
	t := s.newTrial(tt)
	t.kubeconfig = t.proxy.KubeconfigFor(t, &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", shortLivedTokens},
	}}, "")
	var latestExpiry atomic.Int64
	t.inject(tc.Everything, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		expiry, _ := strconv.ParseInt(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "+canary+"-"), 10, 64)
		if time.Now().Unix() >= expiry {
			tc.Fail(http.StatusUnauthorized)(w, r, server)
			return
		}
		latestExpiry.Store(expiry)
		r.Header.Set("Authorization", "Bearer "+s.cluster.Config.BearerToken)
		server.ServeHTTP(w, r)
	})
	p := t.startTest(0)
	first := latestExpiry.Load()
	t.await("a later token is used", func() bool { return latestExpiry.Load() > first })
	p.release().expectStatus(0)
	for _, gap := range t.expectOutcome(analyze.Healthy, "").Gaps {
		if gap.What == journalGap || strings.Contains(gap.Detail, "401") {
			t.Errorf("unexpected gap: %v", gap)
		}
	}
	if t.holds("", "HTTP 401") || t.holds("", canary) {
		t.Error("the bundle holds a refusal or a token")
	}
}

func (s *suite) testSettings(tt *testing.T) {
	setMode := func(mode string) {
		s.cluster.Load(tt, "{apiVersion: example.test/v1, kind: Queue, metadata: {namespace: green, name: orders}, status: {mode: "+mode+"}}")
	}
	collectWith := func(settings string) *trial {
		t := s.newTrial(tt)
		file := filepath.Join(tt.TempDir(), "settings.yaml")
		must(tt, os.WriteFile(file, []byte(settings), 0o600))
		t.take(capture{"collect", []string{"--config", file}, 0})
		return t
	}
	const wrongKnown = "known:\n- {match: {rot: shop/cart}, note: a typo}\n"
	setMode("refusing")
	collectWith(fmt.Sprintf(queueRule, "Queue.v1.example.test")).expectOutcome(analyze.Failed, "")
	collectWith(fmt.Sprintf(queueRule, "Queu.example.test")).expectOutcome(analyze.Inconclusive, "matches no kind")
	collectWith(wrongKnown+fmt.Sprintf(queueRule, "Queue")).expectOutcome(analyze.Failed, "")
	collectWith("health: [{kind: Queue, failed: mode=refusing}]").expectOutcome(analyze.Inconclusive, "the settings have a mistake")
	setMode("serving")
}

func (s *suite) testFailedUninstall(tt *testing.T) {
	const release = "/apis/helm.toolkit.fluxcd.io/v2/namespaces/" + green + "/helmreleases/app"
	t, api := s.newTrial(tt), s.cluster.Client.CoreV1().RESTClient()
	patch := func(path, body string) {
		must(tt, api.Patch(types.MergePatchType).AbsPath(path).Body([]byte(body)).Do(tt.Context()).Error())
	}
	patch(release, `{"metadata": {"finalizers": ["finalizers.fluxcd.io"]}}`)
	p := t.startTest(1)
	must(tt, api.Delete().AbsPath(release).Do(tt.Context()).Error())
	const message = "Helm uninstall failed for release green/app.v1 with chart app@1.0.0: pre-delete hook failed: job cleanup failed: BackoffLimitExceeded"
	patch(release+"/status", fmt.Sprintf(`{"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "UninstallFailed",
		"message": %q, "lastTransitionTime": %q}]}}`, message, time.Now().UTC().Format(time.RFC3339)))
	t.awaitJournal(message)
	p.release().expectStatus(1)
	if root := t.expectOutcome(analyze.Failed, "").Roots[0]; root.Cause != analyze.CauseHookFailed {
		t.Errorf("the root is %s %s", root, root.Cause)
	}
}
