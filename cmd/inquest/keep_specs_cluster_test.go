//go:build e2e

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// lateSecret has no shape, and is in lower case. Only the Secret that holds it tells that it is one.
var lateSecret = strings.ToLower(madeUp("journal"))

// specsOf puts a text, and a marker beside it, in each place that only --keep-specs keeps.
func specsOf(name, text string) (objects string, markers []string) {
	quoted := func(place string) string {
		markers = append(markers, "in "+place+" of "+name)
		return inJSON(markers[len(markers)-1] + " " + text)
	}
	objects = fmt.Sprintf(`{"apiVersion":"example.test/v1","kind":"Widget","metadata":{"namespace":"shop","name":%[1]q},"spec":{"note":%[2]s},"status":{"a":{"b":[%[3]s]}}}
{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":%[1]q},"data":{"note":%[4]s}}
{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"shop","name":%[1]q},"spec":{"containers":[{"name":"app","image":"app","env":[{"name":"NOTE","value":%[5]s}]}]}}
`, name, quoted("the spec"), quoted("the status"), quoted("the data"), quoted("the env"))
	return objects, markers
}

func TestKeepSpecsKeepsSettingsAndNoSecret(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Define(t, schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"})
	newScene(nil).load(t, cluster)
	var objects strings.Builder
	var markers []string
	for i, p := range append(plants(), quotedLiteral("secret data")) {
		more, theirMarkers := specsOf(fmt.Sprint("plant-", i), p.text)
		objects.WriteString(more)
		markers = append(markers, theirMarkers...)
	}
	cluster.Load(t, objects.String())
	inquest := func(t *testing.T, status int, command string, args ...string) {
		t.Helper()
		auditedProcess(t, status, slices.Concat([]string{command, "--kubeconfig", cluster.Kubeconfig, userPattern}, args)...)
	}
	audit := func(t *testing.T, out, part string) (stored, served string) {
		t.Helper()
		stored, served = auditedBundle(t, out, part), everyAnswer(t, out)
		expectNoSecret(t, "an answer", served)
		return stored, served
	}

	t.Run("by default", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle")
		inquest(t, 7, "run", "--out", out, "--", "sh", "-c", "exit 7")
		stored, served := audit(t, out, "")
		expectSurvivors(t, "the answers", served, []string{`"note":"[redacted]"`, `"password":"` + inBase64("[redacted]")})
		if i := slices.IndexFunc(markers, func(marker string) bool { return strings.Contains(stored, marker) }); i >= 0 {
			t.Errorf("the bundle has what is %s", markers[i])
		}
	})
	t.Run("run", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle")
		inquest(t, 7, "run", "--out", out, "--keep-specs", "--kind", "secrets", "--kind", "configmaps", "--", "sh", "-c", "exit 7")
		stored, served := audit(t, out, "snapshots")
		expectSurvivors(t, "the snapshot", stored, markers)
		shown, err := exec.CommandContext(t.Context(), "inquest", "serve", out, "--", "kubectl", "get", "widgets", "-A", "-o", "yaml").CombinedOutput()
		if err != nil || strings.Contains(string(shown), "keeps only some fields") {
			t.Errorf("serve warns of fields that were kept: %v\n%s", err, shown)
		}
		expectSurvivors(t, "the answers", served, markers)
	})
	t.Run("a secret that is learnt late", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle")
		inquest(t, 0, "record", "--out", out, "--keep-specs", "--detach", "--max-lifetime", "2m")
		late, lateMarkers := specsOf("late", lateSecret)
		cluster.Load(t, late)
		for _, marker := range lateMarkers {
			awaitJournal(t, out, marker)
		}
		// These reach the journal as patches, which have no kind.
		cluster.Load(t, fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"late"},"data":{"name":%[1]q,"b":"patched data"}}
{"apiVersion":"example.test/v1","kind":"Widget","metadata":{"namespace":"shop","name":"late"},"spec":{"userName":%[1]q,"b":"patched spec"}}`, lateSecret))
		awaitJournal(t, out, "patched data")
		awaitJournal(t, out, "patched spec")
		cluster.Load(t, fmt.Sprintf(`{"apiVersion":"v1","kind":"Secret","metadata":{"namespace":"shop","name":"late",
"annotations":{"kubectl.kubernetes.io/last-applied-configuration":%q}},"data":{"a":%q}}`, madeUp("last-applied"), inBase64(lateSecret)))
		inquest(t, 0, "collect", "--out", out, "--status", "1")
		stored, served := audit(t, out, "journal")
		expectSurvivors(t, "the journal", stored, slices.Concat(markers, lateMarkers, []string{"patched data", "patched spec"}))
		expectSurvivors(t, "the answers", served, []string{"patched data", "patched spec"})
	})
}

func TestTheServeLineOfAVerdictRuns(t *testing.T) {
	cluster, dir := testcluster.Start(t), t.TempDir()
	out := filepath.Join(dir, "it's a $bundle")
	auditedProcess(t, 0, "record", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--label", "my cluster", "--detach", "--max-lifetime", "2m")
	cluster.Load(t, podWithABadImage("shop", "cart", time.Now()))
	collected := auditedProcess(t, 0, "collect", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--label", "my cluster", "--status", "1")
	for _, verdict := range []string{collected, auditedProcess(t, 0, "analyze", out), auditedProcess(t, 0, "analyze", out, "--about", "po/cart")} {
		_, rest, found := strings.Cut(verdict, "look with")
		line, _, _ := strings.Cut(rest, "\n")
		shown, err := exec.CommandContext(t.Context(), "sh", "-c", line).CombinedOutput()
		if !found || err != nil || !strings.Contains(string(shown), "InvalidImageName") {
			t.Errorf("%s gives %v: %s\nThe verdict was:\n%s", line, err, shown, verdict)
		}
	}
}
