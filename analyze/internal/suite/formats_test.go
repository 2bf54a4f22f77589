package suite_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// atSecond dates each line of a text.
func atSecond(second, text string) string {
	return second + " " + strings.ReplaceAll(text, "\n", "\n"+second+" ")
}

func TestARefusalIsFoundWhicheverClientPrintsIt(t *testing.T) {
	const (
		plain   = `secrets "db" is forbidden: User "jane" cannot get resource "secrets" in API group "" in the namespace "shop"`
		escaped = `secrets \"db\" is forbidden: User \"jane\" cannot get resource \"secrets\" in API group \"\" in the namespace \"shop\"`
		status  = `{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","message":"` + escaped + `","reason":"Forbidden","code":403}`
	)
	for client, output := range map[string]string{
		"pytest": "=== FAILURES ===\n___ test_login ___\nE   kubernetes.client.exceptions.ApiException: (403)\nE   Reason: Forbidden\nE   HTTP response body: " + status,
		"a Python script": "Traceback (most recent call last):\n  File \"e2e.py\", line 9, in <module>\n    read()\n" +
			"kubernetes.client.exceptions.ApiException: (403)\nReason: Forbidden\nHTTP response body: " + status,
		"testify": "=== RUN   TestLogin\n    login_test.go:31: \n        \tError Trace:\t/src/login_test.go:31\n        \tError:      \tReceived unexpected error:\n" +
			"        \t            \t" + plain + "\n        \tTest:       \tTestLogin\n--- FAIL: TestLogin (0.10s)",
		"go test without -v": "--- FAIL: TestLogin (0.10s)\n    login_test.go:31: reading the login: " + plain + "\nFAIL",
		"Gomega": "------------------------------\n• [FAILED] [2.000 seconds]\nLogin [It] is read\n  [FAILED] Expected success, but got an error:\n" +
			"      <*errors.StatusError | 0xc000123>: \n      " + plain + "\n      {\n          ErrStatus: {\n              Status: \"Failure\",\n              Message: \"" + escaped +
			"\",\n              Code: 403,\n          },\n      }\n  In [It] at: /src/login_test.go:31\n------------------------------",
		"Jest": "  ● login › is read\n    HTTP-Code: 403\n    Message: Unknown API Status Code!\n    Body: " + status + "\nTests: 1 failed, 1 total",
		"fabric8": "[ERROR] LoginIT.reads:31 » KubernetesClient Failure executing: GET at: https://127.0.0.1:6443/api/v1/namespaces/shop/secrets/db. Message: " + plain +
			".\n[ERROR] Tests run: 1, Failures: 0, Errors: 1, Skipped: 0\n[ERROR] Failed to execute goal org.apache.maven.plugins:maven-failsafe-plugin:3.2.5:verify",
		"curl": status + "\nFAIL: read the login",
	} {
		v := rt.Verdict(t, printed(atSecond("590", output), deployment("shop", "web", 502, rt.Ready)), nil)
		if len(v.Roots) != 1 || v.Roots[0].Cause != analyze.CauseRBACDenied || v.Roots[0].Culprit.Name != "jane" {
			t.Errorf("%s: the roots are %q", client, rootsOf(v))
		} else if quoted := v.Roots[0].Evidence[0].Text; strings.Contains(quoted, `\"`) {
			t.Errorf("%s: the evidence is %s", client, quoted)
		}
	}
}

func TestAWaitIsFoundWhicheverRunnerPrintsIt(t *testing.T) {
	for _, output := range []string{
		"org.awaitility.core.ConditionTimeoutException: Condition with alias 'pvc data is bound' didn't complete within 20 seconds",
		"=== RUN   TestData\n    data_test.go:31: \n        \tError:      \tCondition never satisfied\n        \tMessages:   \tpvc data\n--- FAIL: TestData (20.00s)",
		"=== RUN   TestData\n    data_test.go:31: 'Wait for PersistentVolumeClaim data to be bound' unsuccessful after 10 retries\n--- FAIL: TestData (20.00s)",
		"=== RUN   TestData\n    data_test.go:31: client rate limiter Wait returned an error: context deadline exceeded\n--- FAIL: TestData (20.00s)",
		"tenacity.RetryError: RetryError[<Future at 0x7f state=finished raised AssertionError>]",
		"thrown: \"Exceeded timeout of 20000 ms for a test.\"",
		"FAIL: claim data is still Pending",
		"FAIL: expected Bound, got Pending",
		"panic: test timed out after 20s",
	} {
		v := rt.Verdict(t, printed("501 namespace/shop created\n575 persistentvolumeclaim/data created\n"+atSecond("599", output), claim("shop", 575), rt.Object(
			`{kind: Event, metadata: {name: e, namespace: shop}, involvedObject: {kind: PersistentVolumeClaim, namespace: shop, name: data}, type: Warning,
  reason: ProvisioningFailed, message: no such class, firstTimestamp: %s, lastTimestamp: %s}`, rt.At(575), rt.At(595))), nil)
		if got := rootsOf(v); !strings.HasPrefix(got, "shop/data:volume-unbound<") {
			t.Errorf("%s: the roots are %q", output, got)
		}
	}
}

func TestAGoTestThatNoLineAnnouncesHasWhatCameBefore(t *testing.T) {
	v := rt.Verdict(t, printed(`
		501 namespace/shop created
		548 deployment "web" successfully rolled out
		551     web_test.go:40: Get "http://localhost:41231/": EOF
		570 --- FAIL: TestPage (60.00s)`, deployment("shop", "web", 502, restarted("Error", 2, 550))), nil)
	if got := rootsOf(v); got != "shop/web:crash-loop<TestPage" || !strings.Contains(v.Tests[0].Message, "EOF") {
		t.Errorf("the roots are %q, and the message is %q", got, v.Tests[0].Message)
	}
}

func TestACleanupIsNoTestsMessage(t *testing.T) {
	v := rt.Verdict(t, printed("500 1..1\n590 not ok 1 adds\n590 # (in test file a.bats, line 6)\n590 #   `[ 3 = 4 ]' failed\n590 # namespace \"shop\" deleted"), nil)
	if got := v.Tests[0].Message; got != "`[ 3 = 4 ]' failed" {
		t.Errorf("the message is %q", got)
	}
}

func namespaces(created int, names ...string) (parts []rt.Part) {
	for _, name := range names {
		parts = append(parts, rt.Object(`{apiVersion: v1, kind: Namespace, metadata: {name: %s, creationTimestamp: %s}}`, name, rt.At(created)))
	}
	return parts
}

func TestATestThatNamesNothingTakesNoFaultFromACrowd(t *testing.T) {
	const failed = "599 FAIL: totals differ"
	broken, starting := deployment("e2e-x7k2p", "api", 510, noSecret), deployment("e2e-x7k2p", "api", 595, rt.Unready)
	crowd := namespaces(501, "e2e-x7k2p", "e2e-bcd2f", "e2e-m9m69")
	for name, c := range map[string]struct {
		parts []rt.Part
		want  string
	}{
		"alone":               {append(namespaces(501, "e2e-x7k2p", "e2e-x7k2p-system", "e2e-bcd2f"), broken), "e2e-x7k2p/api:config-missing<the command"},
		"among leftovers":     {slices.Concat(namespaces(501, "e2e-x7k2p"), namespaces(100, "e2e-bcd2f", "e2e-m9m69"), []rt.Part{broken}), "e2e-x7k2p/api:config-missing<the command"},
		"in a crowd":          {append(slices.Clone(crowd), broken), ""},
		"beside a slow start": {append(slices.Clone(crowd), starting), ""},
	} {
		v := rt.Verdict(t, printed(failed, c.parts...), nil)
		if got := rootsOf(v); got != c.want || strings.Contains(v.Summary, "e2e-") {
			t.Errorf("%s: %s, with the roots %q, want %q", name, v.Summary, got, c.want)
		}
	}
}

func TestARetriedPodIsNoRoot(t *testing.T) {
	pod := func(name, phase string, exitCode, second int) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: shop, creationTimestamp: %s}, spec: {restartPolicy: Never, nodeName: n1, containers: [{name: main, image: "r.test/app:1"}]},
  status: {phase: %s, containerStatuses: [{name: main, state: {terminated: {exitCode: %d, startedAt: %[2]s, finishedAt: %[5]s}}}]}}`, name, rt.At(second), phase, exitCode, rt.At(second+2))
	}
	const output = "501 namespace/shop created\n599 FAIL: totals differ"
	failed := pod("probe-1", "Failed", 1, 510)
	rt.Check(t, []rt.Rule{{Code: "roots:crash-loop", Match: printed(output, failed), NoMatch: printed(output, failed, pod("probe-2", "Succeeded", 0, 520))}})
}

func TestAFaultThatIsReportedLateExplainsAWait(t *testing.T) {
	autoscaler := rt.Object(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: scaler, namespace: shop, creationTimestamp: %s},
  spec: {scaleTargetRef: {kind: Deployment, name: wbe}}, status: {conditions: [%s]}}`, rt.At(578), rt.Condition("AbleToScale", "False", "FailedGetScale", "not found", 593))
	const made = "501 namespace/shop created\n578 horizontalpodautoscaler.autoscaling/scaler created\n"
	web := deployment("shop", "web", 502, rt.Ready)
	rt.Check(t, []rt.Rule{{
		Code:  "roots:autoscaler-failing",
		Match: printed(made+"599 error: timed out waiting for the condition on deployments/web", web, autoscaler), NoMatch: printed(made+"599 FAIL: totals differ", web, autoscaler),
	}})
}

func TestAnObjectThatTheTestCallsUnreachable(t *testing.T) {
	ingress := rt.Object(`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: storefront, namespace: shop, creationTimestamp: %s}, spec: {}}`, rt.At(580))
	saying := func(text string) rt.Cluster { return printed("501 namespace/shop created\n599 FAIL: "+text, ingress) }
	rt.Check(t, []rt.Rule{{Code: "roots:no-address", Match: saying("storefront is not reachable"), NoMatch: saying("storefront has the wrong title")}})
}

func TestANeighboursRestartIsNoNote(t *testing.T) {
	const output = "501 namespace/e2e-bcd2f created\n599 FAIL: totals differ"
	in := func(namespace string) rt.Cluster {
		return printed(output, deployment(namespace, "web", 502, restarted("Error", 1, 510)))
	}
	rt.Check(t, []rt.Rule{{Code: "notes:restarted", Match: in("e2e-bcd2f"), NoMatch: in("e2e-x7k2p")}})
}
