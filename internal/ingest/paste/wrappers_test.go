package paste_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/ingest/joblog"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// The texts here are model-written around the wordings of Helm 3.19 and 4.2, kubectl 1.34 and the tools named.

func TestErrorsInsideOtherTools(t *testing.T) {
	const webhook = `Internal error occurred: failed calling webhook "v.shop.test": failed to call webhook: Post "https://hooks.policy.svc:443/v?timeout=10s": dial tcp 10.96.0.9:443: connect: connection refused`
	for tool, c := range map[string]struct{ text, want string }{
		"Terraform": {
			"╷\n│ Error: context deadline exceeded\n│ \n│   with module.edge.helm_release.ingress,\n│   on main.tf line 3, in resource \"helm_release\" \"ingress\":\n│    3: resource \"helm_release\" \"ingress\" {\n│ \n╵\n",
			"Release:ingress=helm-timeout",
		},
		"helmfile": {
			"in ./helmfile.yaml: failed processing release cart: command \"/usr/bin/helm\" exited with non-zero status:\n\nSTDERR:\n  Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress\n",
			"Release:cart=operation-in-progress",
		},
		"chart-testing": {">>> helm install cart-x7 charts/cart --namespace shop --wait\nError: INSTALLATION FAILED: context deadline exceeded\n", "Release:shop/cart-x7=helm-timeout"},
		"Ginkgo":        {"  [FAILED] Unexpected error:\n      <*errors.StatusError | 0xc0001>: \n      " + webhook + "\n  occurred\n", "Service:policy/hooks=webhook-unavailable"},
		"kuttl":         {"    case.go:396: resource Deployment:kuttl-test-calm-elk/cart: .status.readyReplicas: key is missing from map\n", "Deployment:kuttl-test-calm-elk/cart=unknown"},
		"Ansible": {
			`fatal: [ci]: FAILED! => {"cmd": "helm upgrade --install cart ./cart -n shop", "stderr": "Error: UPGRADE FAILED: pre-upgrade hooks failed: job failed: BackoffLimitExceeded\n"}`,
			"Release:shop/cart=hook-failed",
		},
		"a row of a custom resource": {"$ kubectl get certificates -n shop\nNAME   READY   SECRET   AGE\ncart   False   cart-tls   19m\n", "Certificate:shop/cart=resource-not-ready"},
		"kubectl rollout":            {"$ kubectl rollout status deploy/cart -n shop\nerror: deployment \"cart\" exceeded its progress deadline\n", "Deployment:shop/cart=unknown"},
	} {
		if got := brief(verdictOn(c.text)); got != "failed "+c.want {
			t.Errorf("%s: got %s, want %s", tool, got, c.want)
		}
	}
	if got := brief(verdictOn("Error from server (InternalError): " + webhook + "\ndeployment.apps/cart created\n")); strings.HasPrefix(got, "failed") {
		t.Errorf("an error that a success follows gave %s", got)
	}
}

const threeReleases = `NAMESPACE   NAME     AGE   READY   STATUS
shop        auth     9m    True    Helm install succeeded for release shop/auth.v1 with chart auth@2.0.0
shop        cart     9m    False   Helm install failed for release shop/cart with chart cart@2.0.0: context deadline exceeded
shop        search   9m    False   dependency 'shop/cart' is not ready
`

func byLine(text string, change func(number int, line string) string) string {
	var changed strings.Builder
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		changed.WriteString(change(i, line) + "\n")
	}
	return changed.String()
}

func TestEnvelopesChangeNothing(t *testing.T) {
	prefixed := func(format string) func(int, string) string {
		return func(i int, line string) string { return fmt.Sprintf(format, 10+i) + line }
	}
	wrapped := func(width int) func(int, string) string {
		return func(_ int, line string) string {
			if len(line) > width {
				return line[:width] + "\n" + line[width:]
			}
			return line
		}
	}
	for name, envelope := range map[string]func(int, string) string{
		"a clock": prefixed("10:04:%d  "), "a logger": prefixed("    logger.go:42: 10:04:%d | scale | "), "a step": prefixed("[e2e : deploy] 2026/03/01 10:04:%d "),
		"80 columns": wrapped(80), "100 columns": wrapped(100),
		"go test -json": func(_ int, line string) string {
			event, _ := json.Marshal(struct{ Action, Output string }{"output", line + "\n"})
			return string(event)
		},
	} {
		if got := brief(verdictOn(byLine(threeReleases, envelope))); got != cartIsRoot+" [search]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAPassingJobOfAMatrixHidesNoFailure(t *testing.T) {
	job := func(name, text string) string {
		return byLine(text, func(i int, line string) string {
			return fmt.Sprintf("%s\tRun e2e\t2026-03-01T10:00:%02d.0000000Z %s", name, i, line)
		})
	}
	log := job("e2e (a)", releaseHeader+cartFailed+"##[error]Process completed with exit code 1.") + job("e2e (b)", releaseHeader+cartReady)
	if v := analyze.Run(joblog.Read(paste.Lines([]byte(log)), "log")); brief(v) != cartIsRoot || v.Label != "e2e (a)" {
		t.Errorf("got %s of %q", brief(v), v.Label)
	}
}
