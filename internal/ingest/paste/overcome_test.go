package paste_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func TestAnErrorThatIsOverGivesNoRoot(t *testing.T) {
	const (
		denied   = `got an error: admission webhook "v.mill.test" denied the request: too hot` + "\n"
		apply    = "$ kubectl apply -f oven.yaml\n"
		hookDown = `Error from server (InternalError): failed calling webhook "v.mill.test": connection refused` + "\n"
		north    = `"controllerKind":"Oven","namespace":"mill","name":"north"}` + "\n"
		south    = `"controllerKind":"Oven","namespace":"mill","name":"south"}` + "\n"
		logs     = "$ kubectl logs -n mill grinder-0\n"
	)
	// Each error is a root by itself and with the line that does not settle it.
	for name, c := range map[string]struct{ err, settles, doesNot string }{
		"a run that passed":  {denied, "PASS\nCleaning up.\n", "--- FAIL: TestHeat (1.00s)\nok  \tmill/flour\t0.1s\n"},
		"a command run anew": {apply + hookDown, apply + "oven.stone-mill.test/north created\n", "$ kubectl apply -f sack.yaml\nsack/rye created\n"},
		"a later reconcile": {
			`{"level":"error","msg":"Reconciler error","error":"the flue is blocked",` + north,
			`{"level":"info","msg":"Successfully reconciled",` + north, `{"level":"info","msg":"Successfully reconciled",` + south,
		},
		"a retry in a log": {logs + "ERROR cannot reach the silo, retrying in 2s\n", "INFO connected to the silo\n", "INFO sweeping the floor\n"},
		"a retry in a script": {
			"Try 1 failed: Kubernetes API said: etcdserver: request timed out. Retrying\n", "Try 2 succeeded\n", "\nFor me it succeeded last week\n",
		},
		"a wait that ended": {"baker: pod loaf-2 is not ready\n", "pod/loaf-2 condition met\n", "pod/loaf-3 condition met\n"},
		"a server that came up": {
			"Unable to connect to the server: EOF\n", "$ kubectl get nodes\nNAME   STATUS   ROLES    AGE   VERSION\nn1     Ready    <none>   1m    v1.34.0\n", "",
		},
	} {
		for _, text := range []string{c.err, c.err + c.doesNot} {
			if v := verdictOn(text); v.Outcome != analyze.Failed {
				t.Errorf("%s: got %s from\n%s", name, brief(v), text)
			}
		}
		if v := verdictOn(c.err + c.settles); v.Outcome == analyze.Failed {
			t.Errorf("%s: got %s, although the error is over", name, brief(v))
		}
	}
}

func TestHarmlessTextIsNotFailed(t *testing.T) {
	for _, text := range []string{
		"$ kubectl delete deployment oven\n" + `Error from server (NotFound): deployments.apps "oven" not found`,
		"$ kubectl get secret yeast\n" + `Error from server (NotFound): secrets "yeast" not found`,
		`level=info msg="making a new one" error="secrets \"yeast\" not found"`,
		"$ kubectl logs grinder-0\n" + `10.0.0.1 - - "GET /error.html HTTP/1.1" 200 12` + "\nloaded: error-pages and 2 more",
		"- alert: OvenCrashes\n" + `  expr: waiting_reason{reason="CrashLoopBackOff"} > 0`,
	} {
		if v := verdictOn(text); v.Outcome == analyze.Failed {
			t.Errorf("got %s from\n%s", brief(v), text)
		}
	}
}

func TestALogEndsWhereTheReportGoesOn(t *testing.T) {
	v := verdictOn(podsHeader + "web-0   0/1   CrashLoopBackOff   6   9m\n$ kubectl logs web-0\nthe seal has expired\n\n**Steps**\n2. Watch it fail with an error\n")
	roots, _ := json.Marshal(v.Roots)
	if !strings.Contains(string(roots), "the seal has expired") || strings.Contains(string(roots), "Watch it") {
		t.Errorf("got %s", roots)
	}
}

func TestAStatusNamedAfterItsChartIsAGuess(t *testing.T) {
	v := verdictOn("status:\n  conditions:\n  - type: Ready\n    status: \"False\"\n    reason: InstallFailed\n    message: install retries exhausted\n  helmChart: mill/mill-oven\n")
	if len(v.Roots) != 1 || v.Roots[0].Name != "oven" || !v.Roots[0].Culprit.Guessed {
		t.Errorf("got %s, want oven as a guess", brief(v))
	}
}
