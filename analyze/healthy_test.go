package analyze_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/model/readname"
)

const (
	greenReleases = "$ kubectl get hr -A\nNAMESPACE  NAME  AGE  READY  STATUS\nshop  db  5m  True  Helm install succeeded for release shop/db.v1 with chart db@1.0.0\n"
	greenPods     = "$ kubectl get pods -A\nNAMESPACE  NAME  READY  STATUS  RESTARTS  AGE\nshop  db-0  1/1  Running  0  5m\n"
)

// saved writes files into a folder and judges it, as the command does.
func saved(t *testing.T, files map[string]string) *analyze.Verdict {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	evidence, err := ingest.Load([]string{folder}, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return analyze.Run(evidence)
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func pasted(t *testing.T, text string) *analyze.Verdict {
	t.Helper()
	return saved(t, map[string]string{"paste.txt": text})
}

func expectDoubt(t *testing.T, v *analyze.Verdict, code, mentions string) {
	t.Helper()
	matches := func(d analyze.Finding) bool { return d.Code == code && strings.Contains(d.Text, mentions) }
	if v.Outcome != analyze.Inconclusive || !slices.ContainsFunc(v.Doubts, matches) {
		t.Errorf("%s with the doubts %s, want %s with %q", brief(v), asJSON(v.Doubts), code, mentions)
	}
	for _, doubt := range v.Doubts {
		if !strings.Contains(doubt.Text, "To settle it, ") {
			t.Errorf("%q does not say what would settle it", doubt.Text)
		}
	}
}

func expectHealthy(t *testing.T, v *analyze.Verdict) {
	t.Helper()
	if v.Outcome != analyze.Healthy || len(v.Doubts) > 0 {
		t.Errorf("%s with the doubts %s", brief(v), asJSON(v.Doubts))
	}
}

func TestAFailedJobIsNotHealthyWhereverItSaysSo(t *testing.T) {
	for runner, line := range map[string]string{
		"Jenkins":   "ERROR: script returned exit code 2",
		"Azure":     "##[error]Bash exited with code '2'.",
		"CircleCI":  "Exited with code exit status 2",
		"Buildkite": "🚨 Error: The command exited with status 2",
		"make":      "make: *** [Makefile:9: e2e] Error 2",
		"go test":   "--- FAIL: TestUpgrade (3.00s)",
	} {
		t.Run(runner, func(t *testing.T) {
			quoted := strings.TrimPrefix(line, "##[error]")
			expectDoubt(t, pasted(t, greenReleases+line+"\n"), "unread-text", quoted)
			expectDoubt(t, pasted(t, line+"\n"+greenReleases), "unread-text", quoted)
			expectDoubt(t, pasted(t, greenPods+"$ kubectl logs db-0 -n shop\nserving\n"+line+"\n"), "unread-text", quoted)
		})
	}
}

func TestKubectlsOwnErrorIsNotThePodsLog(t *testing.T) {
	v := pasted(t, greenPods+"$ kubectl logs db-0 -n shop\nThe connection to the server 10.0.0.1:6443 was refused - did you specify the right host or port?\n")
	if got := brief(v); got != "failed (unnamed)=api-unreachable" {
		t.Error(got)
	}
}

func TestWhatIsNotUnderstoodBelowReadyPodsIsADoubt(t *testing.T) {
	for _, line := range []string{
		"x509: certificate signed by unknown authority", "Segmentation fault (core dumped)", "Killed", "Verbindung fehlgeschlagen",
		"expected 3 orders, got 0", "The checkout page is still broken.", "step `kubectl get orders` gave nothing", `{"error": "no route"}`,
		"Finished: UNSTABLE", "Job finished with rc=2", "0/3 nodes are ready", "Gave up waiting for web to become ready", "The runner ran out of memory.",
		"<h1>504 Gateway Time-out</h1>", "kubectl apply failed with exit code 1", "100% of requests failed", "+ exit 1",
	} {
		expectDoubt(t, pasted(t, greenPods+line+"\n"), "unread-text", "was not understood")
	}
	expectDoubt(t, pasted(t, greenPods+"curl: (7) Failed to connect to shop\n"+greenReleases), "unread-text", "Failed to connect")
	expectDoubt(t, pasted(t, greenPods+"NAME  AGE  STATUS\npg  5m  CreateFailed\n"), "unread-text", "its STATUS is CreateFailed")
	expectDoubt(t, pasted(t, greenPods+"NAME  READY  UP-TO-DATE  AVAILABLE  AGE\ncart  1/1  0  1  5m\n"), "unread-text", "its UP-TO-DATE is 0")
}

func TestAPlainGreenPasteIsHealthy(t *testing.T) {
	for _, text := range []string{
		greenPods, greenReleases, greenReleases + greenPods,
		"Here is what I see:\n```\n" + greenPods + "```\nAll of it looks good to me.\n",
		greenPods + "me@box:~/shop$ ./check.sh --timeout 5m\nPASS\nok  \texample.test/e2e\t3.1s\n12 passed, 0 failed\nme@box:~/shop$\n",
		greenPods + "[Pipeline] }\n    cart_test.go:12: adding an item\nFinished: SUCCESS\n",
		"➜  shop git:(main) ✗ kubectl get pods -A\n" + greenPods,
		greenPods + "NAME  SCHEDULE  SUSPEND  ACTIVE  AGE\nsweep  */5 * * * *  False  0  5m\n",
		greenPods + "$ kubectl get cm -n shop\nNAME  DATA  AGE\nerror-pages  1  5m\n",
		greenPods + "$ kubectl logs db-0 -n shop\nERROR: connection refused, retrying\nserving\n",
	} {
		expectHealthy(t, pasted(t, text))
	}
}

func TestASecretInAnUnreadLineIsNotQuoted(t *testing.T) {
	v := pasted(t, greenPods+"login failed for postgres://app:plain-words-here@db/app\n")
	if expectDoubt(t, v, "unread-text", "login failed"); strings.Contains(asJSON(v), "plain-words-here") {
		t.Errorf("leaked: %+v", v.Doubts)
	}
	v = pasted(t, greenPods+"$ kubectl get secret db -o jsonpath={.data.key} | base64 -d\nplain-words-here\n")
	if expectDoubt(t, v, "unread-text", "Line 5 of paste.txt"); strings.Contains(asJSON(v), "plain-words-here") {
		t.Errorf("leaked: %+v", v.Doubts)
	}
}

func TestAColumnHeadedReadyNeedNotBe(t *testing.T) {
	const table = "NAME  READY  STATUS\ndb  True  Helm install succeeded\ncart  True  Failed to install after 1 attempt(s)\n"
	const command = "$ kubectl get hr -o custom-columns='NAME:.metadata.name,READY:.status.conditions[%s].status,STATUS:.status.conditions[0].message'\n"
	expectDoubt(t, pasted(t, table), "status-unknown", "kubectl describe helmrelease cart")
	expectDoubt(t, pasted(t, fmt.Sprintf(command, "0")+table), "status-unknown", "kubectl describe helmrelease cart")
	expectHealthy(t, pasted(t, fmt.Sprintf(command, `?(@.type=="Ready")`)+"NAME  READY  STATUS\ndb  True  Helm install succeeded\n"))
}

func listedRelease(name, status, text string) string {
	return fmt.Sprintf(`- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata:
    creationTimestamp: %s
    name: %s
    namespace: shop
    uid: uid-%[2]s
  status:
    conditions:
    - message: '%s'
      status: "%s"
      type: Ready
`, at(0), name, text, status)
}

func TestAListThatWasCutShortIsNeverHealthy(t *testing.T) {
	first := "apiVersion: v1\nitems:\n" + listedRelease("auth", "True", "Helm install succeeded")
	items := first + listedRelease("cart", "False", "Helm install failed: context deadline exceeded")
	expectHealthy(t, saved(t, map[string]string{"hr.yaml": first + "kind: List\n"}))
	for end := strings.Index(items, "  status:"); end < len(items); end += strings.Index(items[end:], "\n") + 1 {
		for name, text := range map[string]string{"hr.yaml": items[:end], "report.md": "It gave:\n```\n" + items[:end] + "```\n"} {
			if v := saved(t, map[string]string{name: text}); brief(v) != "failed cart=helm-timeout" {
				expectDoubt(t, v, "read-incomplete", "cut off")
			}
		}
	}
}

func TestAFileInUTF16IsNotOverlooked(t *testing.T) {
	list := func(item string) string { return "apiVersion: v1\nitems:\n" + item + "kind: List\n" }
	var unmarked string
	for _, c := range list(listedRelease("cart", "False", "Helm install failed: context deadline exceeded")) {
		unmarked += string(c) + "\x00"
	}
	files := map[string]string{"infra.yaml": list(listedRelease("auth", "True", "Helm install succeeded")), "apps.yaml": "\xff\xfe" + unmarked}
	if got := brief(saved(t, files)); got != "failed cart=helm-timeout" {
		t.Errorf("with a byte order mark: %s", got)
	}
	files["apps.yaml"] = unmarked
	expectDoubt(t, saved(t, files), "read-incomplete", "apps.yaml")
}

// expectTrouble wants the words in a root or in a doubt.
func expectTrouble(t *testing.T, c cluster, mentions string) {
	t.Helper()
	if v := analyze.Run(c.Evidence); v.Outcome == analyze.Healthy || !strings.Contains(asJSON(v.Roots)+asJSON(v.Doubts), mentions) {
		t.Errorf("%s, with no word of %q: %s", brief(v), mentions, asJSON(v))
	}
}

func (c cluster) resource(group, kind, name, status string) cluster {
	return c.add(`{apiVersion: %s/v1, kind: %s, metadata: {name: %s, namespace: ns, generation: 2}, status: {%s}}`, group, kind, name, status)
}

func TestACustomResourceInTroubleIsNotHealthy(t *testing.T) {
	green := func() cluster { return newCluster(t).release("app", "", ready) }
	for status, mentions := range map[string]string{
		"conditions: [" + condition("Ready", "False", "", "no disk", 5) + "]":                      "no disk",
		"conditions: [" + condition("Stalled", "True", "", "gave up", 5) + "]":                     "gave up",
		"conditions: [{type: SyncError, message: refused}]":                                        "refused",
		"listeners: [{conditions: [" + condition("ResolvedRefs", "False", "", "no key", 5) + "]}]": "no key",
		"phase: Failed, message: no disk":                                                          "no disk",
		"state: errored":                                                                           "errored",
		"health: {status: Degraded}, sync: {status: Synced}":                                       "Degraded",
		"observedGeneration: 1":                                                                    "generation",
	} {
		expectTrouble(t, green().resource("a.test", "Gadget", "one", status), mentions)
	}
	expectTrouble(t, green().resource("argoproj.io", "Application", "one", "health: {status: Degraded}"), "Degraded")
	for _, status := range []string{"", "phase: Running", "observedGeneration: 2", "conditions: [" + condition("Degraded", "False", "", "", 5) + "]"} {
		expectHealthy(t, analyze.Run(green().resource("a.test", "Gadget", "one", status).Evidence))
	}
}

func TestNamesakesOfTwoGroupsAreBothJudged(t *testing.T) {
	statuses := map[string]string{"a.test": "conditions: [" + ready + "]", "b.test": "conditions: [" + condition("Ready", "False", "", "no disk", 5) + "]"}
	for _, groups := range [][]string{{"a.test", "b.test"}, {"b.test", "a.test"}} {
		c := newCluster(t).release("app", "", ready)
		for _, group := range groups {
			c.resource(group, "Cluster", "main", statuses[group])
		}
		expectTrouble(t, c, "no disk")
	}
}

func TestARolloutThatHasNotBegunIsNotHealthy(t *testing.T) {
	deployment := func(observed, updated int) *analyze.Verdict {
		return analyze.Run(newCluster(t).release("app", "", ready).add(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ns, generation: 2},
  spec: {replicas: 1}, status: {observedGeneration: %d, replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: %d, conditions: [%s]}}`,
			observed, updated, condition("Available", "True", "", "", 5)).Evidence)
	}
	expectDoubt(t, deployment(1, 1), "not-ready", "generation")
	expectDoubt(t, deployment(2, 0), "not-ready", "Updated: 0/1")
	expectHealthy(t, deployment(2, 1))
}

func TestAReadyReleaseDoesNotVouchForAnotherWorkload(t *testing.T) {
	beside := func(conditions string) cluster {
		return newCluster(t).release("app", "", conditions).pod("", "web-1", crashLooping)
	}
	beside(ready).expect(t, "failed web=crash-loop")
	beside(ready).testExited(1).expect(t, "failed web=crash-loop")
	beside(ready).testExited(0).expect(t, "healthy", "unhealthy-pod")
	beside(failedWith("parse error at (a:1): x")).expect(t, "failed app=render-failed", "unhealthy-pod")
}

func TestAReadyPodThatItsProbeKeepsKilling(t *testing.T) {
	killed := func(lastFailure int) cluster {
		c := newCluster(t).pod("", "web-1", fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: 2,
  state: {running: {startedAt: %s}}, lastState: {terminated: {exitCode: 137, startedAt: %s, finishedAt: %[2]s}}}]`, condition("Ready", "True", "", "", 588), at(588), at(547))).
			event("Pod", "web-1", "Killing", "Container main failed liveness probe, will be restarted", 542, 582).
			event("Pod", "web-1", "Unhealthy", "Liveness probe failed: 503", 520, lastFailure)
		c.Events[0].Count = 2
		return c
	}
	killed(599).expect(t, "failed web=probe-failing")
	killed(582).expect(t, "healthy")
}

func TestAServiceThatSelectsNoPod(t *testing.T) {
	const rows = greenPods + "$ kubectl get svc -n shop -o wide\nNAME  TYPE  CLUSTER-IP  EXTERNAL-IP  PORT(S)  AGE  SELECTOR\n" +
		"db  ClusterIP  10.96.0.4  <none>  5432/TCP  5m  app=bd\n$ kubectl get endpoints -n shop\nNAME  ENDPOINTS  AGE\ndb  %s  5m\n"
	if v := pasted(t, fmt.Sprintf(rows, "<none>")); brief(v) != "failed db=service-unavailable" || !strings.Contains(v.Roots[0].Text, "app=bd") {
		t.Errorf("got %s: %+v", brief(v), v.Roots)
	}
	expectHealthy(t, pasted(t, fmt.Sprintf(rows, "10.1.0.7:5432")))
}

func TestTheReadsThatMatter(t *testing.T) {
	without := func(what string) cluster {
		c := newCluster(t).release("app", "", ready)
		c.Reads = slices.DeleteFunc(c.Reads, func(read bundle.Read) bool { return read.What == what })
		c.Reads = append(c.Reads, bundle.Read{What: what, Outcome: bundle.Forbidden})
		return c
	}
	for _, what := range []string{"helmreleases", "kustomizations", "gitrepositories", "pods", "deployments"} {
		expectDoubt(t, analyze.Run(without(what).Evidence), "read-incomplete", "list "+what)
	}
	// The base role of docs/rbac.md forbids these.
	for _, what := range []string{readname.HelmStorage, readname.NodeUsage, readname.PodUsage, "gateways.a.test"} {
		expectHealthy(t, analyze.Run(without(what).Evidence))
	}
	owning := without("gateways.a.test").add(`{kind: HelmRelease, metadata: {name: edge, namespace: ns},
  status: {inventory: {entries: [{id: ns_main_a.test_Gateway}]}, conditions: [%s]}}`, ready)
	expectDoubt(t, analyze.Run(owning.Evidence), "read-incomplete", "gateways.a.test")
	expectHealthy(t, analyze.Run(owning.testExited(0).Evidence))
}

func TestAFailureThatIsOverIsANoteWithItsAge(t *testing.T) {
	oldRecord := func(age int) cluster {
		c := newCluster(t).release("app", "", ready)
		failed := c.Time.Add(-time.Duration(age) * time.Second)
		c.Revisions = []*bundle.Revision{{Name: "tool", Namespace: "ns", Version: 1, Status: "failed", Description: "context deadline exceeded", Started: failed, Modified: failed}}
		return c
	}
	expectDoubt(t, oldRecord(42*day).expect(t, "inconclusive", "failed 42 days ago, and nothing of it is failing now"), "old-failure", "42 days")
	oldRecord(42*day).testExited(0).expect(t, "healthy", "42 days ago")
	oldRecord(42*day).release("other", "", timedOut).expect(t, "failed other=helm-timeout", "42 days ago")
	oldRecord(day/2).expect(t, "failed tool=helm-timeout")
	oldRecord(42*day).add(`{kind: Pod, metadata: {name: tool-0, namespace: ns, labels: {release: tool}}, status: {%s}}`, crashLooping).expect(t, "failed tool=crash-loop")

	for age, want := range map[string]string{"3h": "failed migrate=job-failed", "3h5m": "failed migrate=job-failed", "9d": "inconclusive"} {
		if got := brief(pasted(t, greenPods+"NAME  STATUS  COMPLETIONS  DURATION  AGE\nmigrate  Failed  0/1  9s  "+age+"\n")); got != want {
			t.Errorf("a Job of %s: %s", age, got)
		}
	}
}

func TestAnOldFailedRowOfHelmListIsNoRoot(t *testing.T) {
	const listed = "$ helm list -A\nNAME  NAMESPACE  REVISION  UPDATED  STATUS  CHART  APP VERSION\n" +
		"db  shop  1  2026-01-05 10:00:00 +0000 UTC  deployed  db-1.0.0  1\nold  legacy  1  2025-11-05 10:00:00 +0000 UTC  failed  old-1.0.0  1\n"
	expectDoubt(t, pasted(t, listed+greenPods), "old-failure", "61 days")
}
