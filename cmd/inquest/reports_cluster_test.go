//go:build e2e

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestAReportThatIsNotReadWholeRulesOutHealthy(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	ready, _, _ := strings.Cut(readyAndBroken, "---")
	cluster.Load(t, strings.Replace(ready, ", dependsOn: [{name: broken}]", "", 1))

	dir := t.TempDir()
	const passed = `<testsuite><testcase name="lists"/>`
	for name, text := range map[string]string{"whole.xml": passed + "</testsuite>", "cut.xml": passed, "empty.xml": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{"whole.xml": "HEALTHY", "cut.xml": "INCONCLUSIVE", "empty.xml": "INCONCLUSIVE", "*.json": "INCONCLUSIVE"} {
		out := filepath.Join(t.TempDir(), "bundle")
		_, stderr, _ := inquest("collect", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--status", "0", "--test-report", filepath.Join(dir, pattern))
		if verdict, _, _ := inquest("analyze", out); !strings.HasPrefix(verdict, want) {
			t.Errorf("%s: want %s, got\n%s%s", pattern, want, verdict, stderr)
		}
	}
}

func TestAReportThatIsSavedInABundleIsRead(t *testing.T) {
	cluster, out := testcluster.Start(t), filepath.Join(t.TempDir(), "bundle")
	inquest("collect", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--status", "0")
	const report = `<testsuite><testcase name="pays"><failure message="got 500"/></testcase></testsuite>`
	if err := os.WriteFile(filepath.Join(out, "junit.xml"), []byte(report), 0o600); err != nil {
		t.Fatal(err)
	}
	if verdict, stderr, _ := inquest("analyze", out); !strings.Contains(verdict, "Test: pays") {
		t.Errorf("the verdict is\n%s%s", verdict, stderr)
	}
}
