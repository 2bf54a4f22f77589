//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const hookError = "error: column orders.total does not exist"

// application syncs the lab's chart, with one retry. Its canary parameter must reach no bundle.
func application(name, namespace, values string) string {
	return fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {namespace: argocd, name: %s}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: %s}
  source:
    {repoURL: "file:///repositories/charts", targetRevision: main, path: chart,
     helm: {valuesObject: %s, parameters: [{name: auth.password, value: %s}]}}
  syncPolicy: {automated: {}, retry: {limit: 1, backoff: {duration: 10s}}}
`, name, namespace, values, canary)
}

// syncUntilItFails prints when the retry began, after which the Application no longer shows the first attempt.
const syncUntilItFails = `
inquest=$1 application=$2 retried=$3
echo "$application" | kubectl create -f -
state() { kubectl get application -n argocd orders -o jsonpath="{.status.operationState.$1}"; }
until [ "$(state retryCount)" = 1 ]; do sleep 0.5; done
date -u +%FT%TZ >"$retried"
until [ "$(state phase)" = Failed ]; do sleep 1; done
"$inquest" wait applications --all -A --timeout 3s || exit 7
`

func startArgoCD(t *testing.T) {
	repositories := filepath.Join(scratch, "repositories")
	execute("", "sh", "-euc", `mkdir -p "$0" && cp -r ../lab/chart "$0" && cd "$0" && git init -q -b main && git add -A &&
		git -c user.name=lab -c user.email=lab@example.test commit -qm chart`, filepath.Join(repositories, "charts")).must(t)
	t.Cleanup(func() { inLab(t, "../lab/argocd", "down").must(t) })
	inLab(t, "../lab/argocd", "up", repositories).must(t)
}

func TestArgoCD(t *testing.T) {
	namespace := newNamespace(t, "gitops")
	startArgoCD(t)

	t.Run("a healthy Application passes wait", func(t *testing.T) {
		if none := inquest(t, "wait", "applications", "--all", "-A", "--timeout", "2s"); none.status != 1 {
			t.Errorf("with no Application, the status is %d", none.status)
		}
		pipeToLab(t, application("site", namespace, "{}"), "kubectl", "create", "-f", "-").must(t)
		inquest(t, "wait", "applications", "--all", "-A", "--timeout", patience.String()).must(t)
		if pod := podOf(t, namespace, "site"); !pod.Status.ContainerStatuses[0].Ready {
			t.Errorf("the wait passed before the pod was ready: %+v", pod.Status)
		}
		wantVerdict(t, "--live", "healthy", map[string]string{})
	})

	t.Run("a PreSync hook fails", func(t *testing.T) {
		retriedFile := filepath.Join(scratch, "retried")
		failing := application("orders", namespace, `{job: {hook: pre-install, script: "echo '`+hookError+`'; exit 1"}}`)

		c := failingRun(t, syncUntilItFails, binary, failing, retriedFile)

		root, _ := onlyRoot(t, c)
		if want := (ref{"Application", "argocd", "orders"}); root.ref != want || root.Cause != "hook-failed" {
			t.Errorf("want %v with hook-failed, got %+v", want, root)
		}
		if !slices.ContainsFunc(root.Evidence, func(e citation) bool { return strings.Contains(e.Text, hookError) }) {
			t.Errorf("the hook's log line is not quoted: %+v", root.Evidence)
		}
		text, _ := os.ReadFile(retriedFile)
		retried, err := time.Parse(time.RFC3339, strings.TrimSpace(string(text)))
		if first := root.FirstFailure.Time; err != nil || first.IsZero() || first.After(retried.Add(time.Second)) {
			t.Errorf("the first failure is at %s, and the retry was announced at %q", first, text)
		}
		if verdicts := strings.Count(c.output, "FAILED  "); verdicts != 1 {
			t.Errorf("a wait inside a run printed %d verdicts:\n%s", verdicts, c.output)
		}
	})
}
