//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
)

// echoValues logs whatever is written to /state/say.
const echoValues = `
script: touch /state/say; exec tail -f /state/say
auth: {token: ` + valuesSecret + `}
`

// checkout makes the pod log each of its arguments, prints a Helm value, and deletes the namespace as a test harness would.
const checkout = `
ns=$1 values=$2 report=$3 result=$4; shift 4
kubectl create namespace $ns
echo "$values" | helm install shop ../lab/chart -n $ns --values - --wait >/dev/null
began=$(date -u +%FT%TZ)
for line; do kubectl exec -n $ns deployment/shop -- sh -c 'echo "$0" >>/state/say' "$line"; done
until kubectl logs -n $ns deployment/shop | grep -qF "$line"; do sleep 0.2; done
echo "logging in with ` + valuesSecret + `"
echo "<testsuite><testcase name='pays by card' timestamp='$began' time='60'>$result</testcase></testsuite>" >"$report"
kubectl delete namespace $ns
[ -z "$result" ]
`

func runCheckout(t *testing.T, namespace, failure string, lines ...string) (path string, run result) {
	dir, err := os.MkdirTemp(scratch, "checkout-")
	if err != nil {
		t.Fatal(err)
	}
	path, report := filepath.Join(dir, "bundle"), filepath.Join(dir, "report.xml")
	run = inLab(t, slices.Concat([]string{
		binary, "run", "--out", path, "--keep-output", "--test-report", report, "--", "timeout", "3m", "sh", "-euc", checkout, "sh", namespace, echoValues, report, failure,
	}, lines)...)
	wantText(t, "the terminal", run.stdout, "logging in with "+valuesSecret)
	c := capture{files: readFiles(t, path)}
	for file, text := range c.files {
		wantNoSecret(t, file, text)
	}
	wantText(t, "the kept output", c.file(t, "output.log"), "logging in with [redacted]")
	return path, run
}

func TestAReadyPodLogsAnErrorWhileATestFails(t *testing.T) {
	const usual, telling = "ERROR cache miss for key 1187", "payment failed: card processor refused"
	green, run := runCheckout(t, "pr-4312-pay", "", usual)
	run.must(t)
	red, run := runCheckout(t, "pr-4377-pay", "<failure message='got status 500'/>", usual, "ERROR "+telling)
	if run.status != 1 {
		t.Fatalf("want status 1, got %d:\n%s%s", run.status, run.stdout, run.stderr)
	}
	wantText(t, "the verdict", strings.Join(strings.Fields(run.stdout), " "), "INCONCLUSIVE", "Test: pays by card", "got status 500", telling)

	tests := decode[analyze.Verdict](t, inquest(t, "analyze", "-o", "json", "--baseline", green, red).must(t)).Tests
	if len(tests) != 1 || len(tests[0].Meanwhile) != 1 || !strings.Contains(tests[0].Meanwhile[0].Text, telling) {
		t.Errorf("want the one lead that the green run lacks, got %+v", tests)
	}
}

func TestDiffLeadsWithWhatChanged(t *testing.T) {
	const values = `
flavour: %s
script: exec httpd -f -p 8080
objects: [{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: %d}]}}]`
	plain, keyed := map[string]string{}, map[string]string{}
	for i, run := range []struct {
		name, flavour string
		port, status  int
	}{{"green", "mild-flavour", 8080, 0}, {"value", "sharp-flavour", 8080, 1}, {"port", "mild-flavour", 9090, 1}} {
		t.Run(run.name, func(t *testing.T) {
			helm(t, newNamespace(t, fmt.Sprintf("pr-%d-shop", 4312+i)), "web", fmt.Sprintf(values, run.flavour, run.port), patience).must(t)
			plain[run.name], keyed[run.name] = collect(t, "plain", run.status).path, filepath.Join(scratch, "keyed-"+run.name)
			inLab(t, "env", "INQUEST_DIGEST_KEY=a-key-for-this-test", binary, "collect", "--out", keyed[run.name], "--status", fmt.Sprint(run.status)).must(t)
			for _, path := range []string{plain[run.name], keyed[run.name]} {
				for file, text := range readFiles(t, path) {
					if strings.Contains(text, run.flavour) {
						t.Errorf("%s holds the Helm value", file)
					}
				}
			}
		})
	}
	wantFirst := func(green, red, code string, says ...string) {
		t.Helper()
		changed := decode[analyze.Diff](t, inquest(t, "diff", "-o", "json", green, red).stdout).Changed
		if len(changed) == 0 || changed[0].Code != code || changed[0].Name != "web" {
			t.Fatalf("want a change of %s to web first, got %+v", code, changed)
		}
		wantText(t, "the change", changed[0].Text, says...)
	}
	wantFirst(plain["green"], plain["value"], "values", "INQUEST_DIGEST_KEY")
	wantFirst(keyed["green"], keyed["value"], "values", "flavour")
	wantFirst(plain["green"], plain["port"], "service", "8080", "9090")
}
