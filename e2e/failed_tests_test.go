//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/analyze"
)

// testPrelude gives a test's script its namespace in $ns, and a way to start a busybox Deployment there.
const testPrelude = `
ns=$1
deploy() {
  kubectl apply -n $ns -f - <<END
{apiVersion: apps/v1, kind: Deployment, metadata: {name: $1}, spec: {selector: {matchLabels: {app: $1}}, template: {metadata: {labels: {app: $1}},
  spec: {terminationGracePeriodSeconds: 1, containers: [{name: main, image: "registry.example.test/lab/busybox:1", command: [sh, -c, '$2'], ${3:-}}]}}}}
END
}
await_reason() {
  until kubectl get pods -n $ns -o jsonpath='{..waiting.reason}' | grep -q "$1"; do sleep 0.5; done
}
`

// runFailing runs a script that must fail under inquest run, and returns what inquest printed and the verdict on the bundle.
func runFailing(t *testing.T, namespace, script string) (screen string, verdict analyze.Verdict) {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "failing-")
	if err != nil {
		t.Fatal(err)
	}
	run := inquest(t, "run", "--out", dir, "--keep-output", "--", "timeout", "3m", "sh", "-euc", testPrelude+script, "sh", namespace)
	if run.status != 1 {
		t.Fatalf("want status 1, got %d:\n%s%s", run.status, run.stdout, run.stderr)
	}
	t.Log(run.stdout)
	return strings.Join(strings.Fields(run.stdout), " "), decode[analyze.Verdict](t, inquest(t, "analyze", "-o", "json", dir).must(t))
}

func rootsOf(verdict analyze.Verdict) (roots []string) {
	for _, root := range verdict.Roots {
		roots = append(roots, root.Kind+" "+root.String()+" "+string(root.Cause))
	}
	return roots
}

func wantRoots(t *testing.T, verdict analyze.Verdict, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, rootsOf(verdict)); diff != "" {
		t.Errorf("roots (-want +got):\n%s", diff)
	}
}

func TestAnOperatorsErrorIsTheRoot(t *testing.T) {
	namespace, system := newNamespace(t, "mail"), newNamespace(t, "courier-system")
	manifest, err := os.ReadFile(filepath.Join("testdata", "operator.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	const crd = "crd/mailboxes.post.example.test"
	pipeToLab(t, strings.ReplaceAll(string(manifest), "TARGET", namespace), "kubectl", "apply", "-n", system, "-f", "-").must(t)
	t.Cleanup(func() { inLab(t, "kubectl", "delete", crd).must(t) })
	inLab(t, "kubectl", "rollout", "status", "-n", system, "deployment/courier", "--timeout", patience.String()).must(t)
	inLab(t, "kubectl", "wait", crd, "--for", "condition=Established").must(t)

	screen, verdict := runFailing(t, namespace, `
echo '{apiVersion: post.example.test/v1, kind: Mailbox, metadata: {name: support}, spec: {}}' | kubectl apply -n $ns -f -
kubectl wait -n $ns mailbox/support --for condition=Ready --timeout 4s`)

	wantRoots(t, verdict, "Mailbox mail/support reconcile-failed")
	wantText(t, "the verdict", screen, "the domain is not verified", "courier")
}

// The first test leaves a broken Deployment on purpose and passes. The second fails, and says so only after its cleanup.
func TestADeletedNamespaceGivesTheRootAndANeighboursFaultDoesNot(t *testing.T) {
	screen, verdict := runFailing(t, newNamespace(t, "alerts"), `
echo '=== RUN   TestAlerts'
deploy canary 'sleep 999' 'envFrom: [{configMapRef: {name: absent-on-purpose}}]'
await_reason CreateContainerConfigError
echo '--- PASS: TestAlerts'
echo '=== RUN   TestExport'
ns=export
kubectl create namespace $ns
deploy exporter 'sleep 999' 'envFrom: [{secretRef: {name: warehouse-login}}]'
await_reason CreateContainerConfigError
kubectl delete namespace $ns
echo '    export_test.go:31: the exporter never became ready'
echo '--- FAIL: TestExport'
exit 1`)

	wantRoots(t, verdict, "Deployment export/exporter config-missing")
	wantText(t, "the verdict", screen, "TestExport", "warehouse-login", "deleted afterwards")
}

func TestAnErrorInABusyLogIsShown(t *testing.T) {
	screen, _ := runFailing(t, newNamespace(t, "busy"), `
deploy ledger 'touch /tmp/say; exec tail -n +1 -f /tmp/say'
kubectl rollout status -n $ns deployment/ledger
sleep 2
kubectl exec -n $ns deployment/ledger -- sh -c '{ echo "ERROR posting failed: the period is closed"; seq 20000 | sed "s/^/INFO served request /"; } >>/tmp/say'
until kubectl logs -n $ns deployment/ledger --tail 1 | grep -q 20000; do sleep 0.5; done
echo 'FAIL: post an entry'
exit 1`)

	wantText(t, "the verdict", screen, "the period is closed")
}
