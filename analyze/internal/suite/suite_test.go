package suite_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
)

// printed is a run from second 500 to 600 that failed. Each line of its output starts with its second.
func printed(output string, parts ...rt.Part) rt.Cluster {
	var text strings.Builder
	for line := range strings.Lines(output) {
		if second, rest, _ := strings.Cut(strings.TrimLeft(line, "\t"), " "); rest != "" {
			n, _ := strconv.Atoi(second)
			text.WriteString(rt.Time(n).Format(time.RFC3339) + " " + rest)
		}
	}
	return append(parts, rt.TestExited(1), rt.Edit(func(e *bundle.Evidence) {
		e.Began, e.Output = rt.Time(500), &bundle.Log{Text: text.String() + "\n"}
	}))
}

// deployment adds a Deployment and its pod, both created at a second.
func deployment(namespace, name string, created int, status string) rt.Part {
	return rt.Object(`[{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[2]s, namespace: %[1]s, creationTimestamp: %[3]s},
   spec: {replicas: 1}, status: {readyReplicas: %[5]d, availableReplicas: %[5]d}},
  {kind: Pod, metadata: {name: %[2]s-1, namespace: %[1]s, creationTimestamp: %[3]s, labels: {app: %[2]s}, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: %[2]s}]},
   spec: {nodeName: n1, containers: [{name: main, image: "r.test/app:1"}]}, status: {%[4]s}}]`,
		namespace, name, rt.At(created), status, strings.Count(status, "ready: true"))
}

var noSecret = rt.Waiting("CreateContainerConfigError", `secret "login" not found`)

func restarted(reason string, exitCode, second int) string {
	return fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: 1, state: {running: {startedAt: %s}},
  lastState: {terminated: {exitCode: %d, reason: %s, startedAt: %s, finishedAt: %s}}}]`,
		rt.Condition("Ready", "True", "", "", second+1), rt.At(second+1), exitCode, reason, rt.At(second-5), rt.At(second))
}

func claim(namespace string, created int) rt.Part {
	return rt.Object(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: %s, creationTimestamp: %s},
  spec: {storageClassName: fast}, status: {phase: Pending}}`, namespace, rt.At(created))
}

func service(namespace, selector string) rt.Part {
	return rt.Object(`{apiVersion: v1, kind: Service, metadata: {name: shop, namespace: %s, creationTimestamp: %s},
  spec: {clusterIP: 10.96.0.7, selector: {%s}, ports: [{port: 80, targetPort: 8080}]}}`, namespace, rt.At(597), selector)
}

// rootsOf writes each root as namespace/name:cause<tests.
func rootsOf(v *analyze.Verdict) string {
	var roots []string
	for _, root := range v.Roots {
		roots = append(roots, root.String()+":"+string(root.Cause)+"<"+strings.Join(root.Tests, ","))
	}
	return strings.Join(roots, " ")
}

func TestTheOutputIsSplitIntoTests(t *testing.T) {
	// The first test breaks a worker on purpose and passes. The second waits for a pod that cannot start.
	cluster := []rt.Part{deployment("shop", "worker", 505, noSecret), deployment("shop", "api", 580, noSecret)}
	for runner, c := range map[string]struct{ output, failed, message string }{
		"go test": {`
			500 === RUN   TestShop
			501 === RUN   TestShop/alerts
			570 === RUN   TestShop/orders
			595     shop_test.go:40: deployment api never became ready
			595 --- FAIL: TestShop (95.00s)
			595     --- PASS: TestShop/alerts (69.00s)
			595     --- FAIL: TestShop/orders (25.00s)
			595 FAIL`, "TestShop/orders", "deployment api never became ready"},
		"bats": {`
			500 1..2
			570 ok 1 alerts # in 70000 ms
			595 not ok 2 orders # in 25000 ms
			595 # (in test file shop.bats, line 3)
			595 # Waiting for deployment "api" rollout to finish: 0 of 1 updated replicas are available...
			595 # error: timed out waiting for the condition`, "orders", "error: timed out waiting for the condition"},
		"go test -json": {`
			500 {"Time":"2026-03-01T10:08:20Z","Action":"output","Test":"TestAlerts","Output":"=== RUN   TestAlerts\n"}
			570 {"Time":"2026-03-01T10:09:30Z","Action":"output","Test":"TestAlerts","Output":"--- PASS: TestAlerts (70.00s)\n"}
			570 {"Time":"2026-03-01T10:09:30Z","Action":"output","Test":"TestOrders","Output":"=== RUN   TestOrders\n"}
			595 {"Time":"2026-03-01T10:09:55Z","Action":"output","Test":"TestOrders","Output":"    shop_test.go:40: api is still unready after 20s\n"}
			595 {"Time":"2026-03-01T10:09:55Z","Action":"output","Test":"TestOrders","Output":"--- FAIL: TestOrders (25.00s)\n"}
			595 {"Time":"2026-03-01T10:09:55Z","Action":"fail","Test":"TestOrders"}`, "TestOrders", "api is still unready after 20s"},
		"a script": {`
			500 deployment.apps/worker created
			570 [PASS] alerts
			595 error: timed out waiting for the condition on deployments/api
			595 [FAIL] orders`, "orders", "deployments/api"},
		"Ginkgo": {`
			500 === RUN   TestE2E
			500 ------------------------------
			500 Shop alerts
			570 • [70.000 seconds]
			570 ------------------------------
			570 Shop orders
			595   [FAILED] in [It] - /src/shop_test.go:40 @ 03/01/26 10:09:55
			595 • [FAILED] [25.000 seconds]
			595 Shop [It] orders
			595 /src/shop_test.go:30
			595   [FAILED] Timed out after 20.001s.
			595   Expected <int32>: 0 to equal <int32>: 1
			595   In [It] at: /src/shop_test.go:40 @ 03/01/26 10:09:55
			595 ------------------------------
			595 --- FAIL: TestE2E (95.00s)`, "Shop orders", "Timed out after 20.001s. Expected"},
		"pytest": {`
			500 test_shop.py::test_alerts PASSED [ 50%]
			570 test_shop.py::test_orders FAILED [100%]
			595 =========== FAILURES ===========
			595 ___________ test_orders ___________
			595 >       wait_until(ready, timeout=20)
			595 E       TimeoutError: api is not ready
			595 =========== short test summary info ===========`, "test_orders", "TimeoutError: api is not ready"},
		"Chainsaw": {`
			500 | 10:08:20 | alerts | step-1 | APPLY  | OK    | apps/v1/Deployment @ shop/worker
			570 | 10:09:30 | alerts | step-1 | ASSERT | DONE  | apps/v1/Deployment @ shop/worker
			570 | 10:09:30 | orders | step-1 | APPLY  | DONE  | apps/v1/Deployment @ shop/api
			595 | 10:09:55 | orders | step-1 | ASSERT | ERROR | apps/v1/Deployment @ shop/api
			595 === ERROR
			595 * status.readyReplicas: Required value: field not found in the input object`, "orders", "status.readyReplicas: Required value"},
		"kuttl": {`
			500 === RUN   kuttl/harness/alerts
			500 === PAUSE kuttl/harness/alerts
			500 === RUN   kuttl/harness/orders
			500 === PAUSE kuttl/harness/orders
			500 === CONT  kuttl/harness/alerts
			570 === CONT  kuttl/harness/orders
			595     case.go:380: resource Deployment:shop/api: .status.readyReplicas: key is missing from map
			595     logger.go:42: 10:09:55 | orders | orders events from ns shop:
			595     logger.go:42: 10:09:55 | orders | Warning Pod worker-1 Failed Error: secret "login" not found
			596         --- PASS: kuttl/harness/alerts (70.00s)
			596         --- FAIL: kuttl/harness/orders (26.00s)`, "kuttl/harness/orders", "resource Deployment:shop/api"},
	} {
		v := rt.Verdict(t, printed(c.output, cluster...), nil)
		if got, want := rootsOf(v), "shop/api:config-missing<"+c.failed; got != want {
			t.Errorf("%s: the roots are %q, want %q", runner, got, want)
		}
		if len(v.Tests) != 2 || v.Tests[0].Failed() || !strings.Contains(v.Tests[1].Message, c.message) {
			t.Errorf("%s: the tests are %+v", runner, v.Tests)
		}
	}
}

func TestRootsOfAScript(t *testing.T) {
	const (
		own, neighbour = "e2e-bcd2f", "e2e-x7k2p"
		made           = "501 namespace/" + own + " created\n"
		overQuota      = `Error from server (Forbidden): error when creating "STDIN": pods "big" is forbidden: exceeded quota: small, requested: pods=1, used: pods=1, limited: pods=1`
		gaveUp         = "error: timed out waiting for the condition"
	)
	web := deployment(own, "web", 502, rt.Ready)
	for name, c := range map[string]struct {
		rt.Cluster
		want string
	}{
		"a quota refuses the test":  {printed(made+"590 "+overQuota, web), own + "/big:quota-exceeded<the command"},
		"it goes on from a refusal": {printed(made+"590 "+overQuota+"\n591 pod/small created\n595 FAIL: totals differ", web), ""},
		"it then fails otherwise":   {printed(made+"590 "+overQuota+"\n595 curl: (22) The requested URL returned error: 500", web), ""},
		"it then misses that pod":   {printed(made+"590 "+overQuota+"\n591 Error from server (NotFound): pods \"big\" not found", web), own + "/big:quota-exceeded<the command"},
		"it misses that pod later": {
			printed(made+"590 "+overQuota+"\n591 service/big created\n592 Error from server (NotFound): pods \"big\" not found", web), own + "/big:quota-exceeded<the command",
		},
		"a user may not list": {
			printed(made+`590 Error from server (Forbidden): nodes is forbidden: User "jane" cannot list resource "nodes" in API group "" at the cluster scope`, web),
			"jane:rbac-denied<the command",
		},
		"an account may not list": {
			printed(made+`590 Error from server (Forbidden): pods is forbidden: User "system:serviceaccount:`+own+`:viewer" cannot list resource "pods" in API group "" in the namespace "`+own+`"`, web),
			own + "/viewer:rbac-denied<the command",
		},
		"a webhook denies it": {
			printed(made+`590 Error from server (Forbidden): error when creating "STDIN": admission webhook "size.example.test" denied the request: too big`, web,
				rt.Object(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: sizes},
  webhooks: [{name: size.example.test, clientConfig: {service: {namespace: policy, name: hook}}}]}`)),
			"sizes:admission-denied<the command",
		},
		"a typo": {printed(made+`590 Error from server (NotFound): services "webb" not found`, web), ""},

		"it waits for a young claim":       {printed(made+"599 "+gaveUp+" on persistentvolumeclaims/data", web, claim(own, 595)), own + "/data:volume-unbound<the command"},
		"it waits for a ready Deployment":  {printed(made+"599 "+gaveUp+" on deployments/web", web), ""},
		"a neighbour has the same claim":   {printed(made+"599 "+gaveUp+" on persistentvolumeclaims/data", web, claim(neighbour, 595)), ""},
		"a neighbour's pod cannot start":   {printed(made+"599 FAIL: totals differ", web, deployment(neighbour, "api", 510, noSecret)), ""},
		"its own pod cannot start":         {printed(made+"599 FAIL: totals differ", deployment(own, "api", 510, noSecret)), own + "/api:config-missing<the command"},
		"a fault is older than the run":    {printed("599 FAIL: totals differ", web, deployment("monitoring", "agent", 100, noSecret)), ""},
		"it waits for such an older fault": {printed("599 "+gaveUp+" on deployments/agent", deployment("monitoring", "agent", 100, noSecret)), "monitoring/agent:config-missing<the command"},
		"it prints logs after the wait": {
			printed(made+"598 "+gaveUp+" on persistentvolumeclaims/data\n"+`599 {"level":"error","msg":"retrying","error":"dial tcp 10.0.0.9:4317: connect: connection refused"}`,
				web, claim(own, 595)), own + "/data:volume-unbound<the command",
		},
		"its wait names nothing": {printed(made+"599 Timed out.", web, deployment(own, "api", 595, rt.Unready), deployment(neighbour, "db", 595, rt.Unready)), own + "/api:unknown<the command"},
		"a slow call is no wait": {printed(made+"599 curl: (28) Operation timed out after 5001 milliseconds", web, deployment(own, "api", 595, rt.Unready)), ""},
		"a neighbour's has no namespace": {
			printed(made+"599 FAIL: totals differ", web, rt.Object(`{apiVersion: example.test/v1, kind: Cloud, metadata: {name: east, creationTimestamp: %s}, status: {conditions: [%s]}}`,
				rt.At(505), rt.Condition("Ready", "False", "Failed", "the account is suspended", 506))), "",
		},
		"an earlier test made the namespace": {
			printed("500 === RUN   TestSetUp\n"+made+"505 --- PASS: TestSetUp (5.00s)\n505 === RUN   TestOrder\n599 --- FAIL: TestOrder (94.00s)",
				deployment(own, "api", 510, noSecret), deployment(neighbour, "api", 510, noSecret)), own + "/api:config-missing<TestOrder",
		},
		"it calls a Service with no pod": {printed(made+"599 curl: (7) Failed to connect to 10.96.0.7 port 80 after 0 ms", web, service(own, "app: wbe")), own + "/shop:service-unavailable<the command"},
		"it calls another port":          {printed(made+"599 curl: (7) Failed to connect to 10.96.0.7 port 81 after 0 ms", web, service(own, "app: web")), own + "/shop:service-unavailable<the command"},
		"it calls a sound Service":       {printed(made+"599 curl: (7) Failed to connect to 10.96.0.7 port 80 after 0 ms", web, service(own, "app: web")), ""},
		"nothing tells whose they are":   {printed("599 FAIL: totals differ", deployment(own, "api", 510, noSecret), deployment(neighbour, "db", 510, noSecret)), ""},
		"only a word tells whose it is": {
			printed("599 FAIL: api gave no answer", deployment(own, "api", 510, noSecret), deployment(neighbour, "db", 510, noSecret)), own + "/api:config-missing<the command",
		},
		"only the time tells whose it is": {
			printed("540 deployment.apps/api created\n599 "+gaveUp+" on deployments/api", deployment(own, "api", 540, noSecret), deployment(neighbour, "api", 510, noSecret)),
			own + "/api:config-missing<the command",
		},
		"a table lists a neighbour's pod": {
			printed(made+"598 FAIL: totals differ\n599 "+neighbour+"   api-1   0/1   CreateContainerConfigError", web, deployment(neighbour, "api", 510, noSecret)), "",
		},
		"a failed release has no tie": {
			printed(made+"599 FAIL: totals differ", deployment(own, "api", 510, noSecret), rt.Release("app", "", rt.TimedOut)),
			own + "/api:config-missing<the command ns/app:helm-timeout<",
		},

		"its server was killed":       {printed(made+"550 curl: (52) Empty reply from server", deployment(own, "web", 502, restarted("OOMKilled", 137, 550))), own + "/web:oom-killed<the command"},
		"its server panicked":         {printed(made+"550 curl: (52) Empty reply from server", deployment(own, "web", 502, restarted("Error", 2, 550))), own + "/web:crash-loop<the command"},
		"it outlived a start-up exit": {printed(made+"550 curl: (52) Empty reply from server", deployment(own, "web", 502, restarted("Error", 1, 510))), ""},
		"it crashed once it was up": {
			printed(made+"548 deployment \"web\" successfully rolled out\n570 FAIL: totals differ", deployment(own, "web", 502, restarted("Error", 2, 550))), own + "/web:crash-loop<the command",
		},
		"it crashed before it was up": {printed(made+"555 deployment \"web\" successfully rolled out\n570 FAIL: totals differ", deployment(own, "web", 502, restarted("Error", 2, 550))), ""},
		"a neighbour's was killed":    {printed(made+"550 curl: (52) Empty reply from server", web, deployment(neighbour, "web", 502, restarted("OOMKilled", 137, 550))), ""},
	} {
		v := rt.Verdict(t, c.Cluster, nil)
		if got := rootsOf(v); got != c.want || v.Outcome == analyze.Healthy {
			t.Errorf("%s: %s with the roots %q, want %q", name, v.Outcome, got, c.want)
		}
	}
}

func TestAFaultThatIsSetAsideIsANote(t *testing.T) {
	v := rt.Verdict(t, printed("599 FAIL: totals differ", deployment("monitoring", "agent", 100, noSecret)), nil)
	if len(v.Notes) != 1 || !strings.HasPrefix(v.Notes[0].Text, "It was failing before the run began.") || strings.Contains(v.Summary, "nothing is failing") {
		t.Errorf("the summary is %q, and the notes are %+v", v.Summary, v.Notes)
	}
}

func TestAVerdictWithNoRootIsAboutTheTest(t *testing.T) {
	v := rt.Verdict(t, printed(`
		501 namespace/e2e-bcd2f created
		590 curl: (22) The requested URL returned error: 500
		591 FAIL: create an order`, claim("e2e-x7k2p", 510)), nil)
	if len(v.Doubts) != 1 || !strings.HasPrefix(v.Summary, "the test exited with status 1, and no fault") {
		t.Errorf("the summary is %q, and the doubts are %+v", v.Summary, v.Doubts)
	}
	if want := "FAIL: create an order; curl: (22) The requested URL returned error: 500"; v.Tests[0].Message != want {
		t.Errorf("the message is %q", v.Tests[0].Message)
	}
}

func TestChosenNamespacesLimitTheRoots(t *testing.T) {
	failing := rt.Object(`{apiVersion: example.test/v1, kind: Cloud, metadata: {name: east, creationTimestamp: %s}, status: {conditions: [%s]}}`,
		rt.At(0), rt.Condition("Ready", "False", "Failed", "the account is suspended", 10))
	collectedIn := func(namespace string) rt.Cluster {
		return rt.Cluster{failing, rt.Edit(func(e *bundle.Evidence) {
			e.Resources[0].Origin.AllowListed = true
			e.Reads = []bundle.Read{{What: "pods", Namespace: namespace, Outcome: bundle.OK}}
		})}
	}
	rt.Check(t, []rt.Rule{{Code: "roots:resource-not-ready", Match: collectedIn(""), NoMatch: collectedIn("shop")}})
}

// inquest.Record begins to record with its own test, and knows neither that test's output nor its error.
func TestATestThatIsRecordedByItself(t *testing.T) {
	earlier := &bundle.Test{Name: "TestAlerts", Status: bundle.TestPassed, Start: rt.Time(200), End: rt.Time(300), SuiteStart: rt.Time(100)}
	failed := &bundle.Test{Name: "TestOrders", Status: bundle.TestFailed, Start: rt.Time(500), End: rt.Time(600), SuiteStart: rt.Time(100)}
	recorded := rt.Edit(func(e *bundle.Evidence) { e.Began, e.Tests = failed.Start, []*bundle.Test{earlier, failed} })
	v := rt.Verdict(t, rt.Cluster{
		recorded, deployment("shop", "before-suite", 50, noSecret), deployment("shop", "setup", 150, noSecret), deployment("shop", "on-purpose", 210, noSecret),
	}, nil)
	if got := rootsOf(v); got != "shop/setup:config-missing<TestOrders" {
		t.Errorf("the roots are %q", got)
	}
	if got := rootsOf(rt.Verdict(t, rt.Cluster{recorded, claim("ns", 580), rt.Event("Warning", "PersistentVolumeClaim/data", "ProvisioningFailed", "no such class", 580, 595)}, nil)); got != "ns/data:volume-unbound<TestOrders" {
		t.Errorf("the roots are %q", got)
	}
}
