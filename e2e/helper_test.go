//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAGoTestInAnotherModule(t *testing.T) {
	const ours = "github.com/inquest/inquest"
	module, out := t.TempDir(), filepath.Join(scratch, "go-bundles")
	checkout, _ := filepath.Abs("..")
	execute("", "cp", "testdata/shop/shop_test.go", "../go.sum", module).must(t)
	for _, command := range [][]string{
		{"mod", "init", "example.test/shop"},
		{"mod", "edit", "-require", ours + "@v0.0.0", "-replace", ours + "=" + checkout},
		{"test", "-mod=mod", "-c", "-o", "shop.test"},
	} {
		execute("", append([]string{"go", "-C", module}, command...)...).must(t)
	}

	// The helper and inquest run record the same test side by side.
	ofRun := filepath.Join(scratch, "go-run")
	run := inLab(t, binary, "run", "--out", ofRun, "--keep-output", "--", "env", "INQUEST_OUT="+out, filepath.Join(module, "shop.test"), "-test.v")

	wantText(t, "the test's output", run.stdout, "--- PASS: TestSound", "--- FAIL: TestBroken", "the wait saw the crash", "go-broken/cart  crash-loop", "schema 41 is too new")
	if left, _ := os.ReadDir(out); run.status != 1 || len(left) != 1 || left[0].Name() != "TestBroken" {
		t.Errorf("it exited %d and left %v", run.status, left)
	}
	bundle := filepath.Join(out, "TestBroken")
	for _, input := range []string{bundle, ofRun} {
		wantVerdict(t, input, "failed", map[string]string{"Deployment go-broken/cart": "crash-loop"})
	}
	files := readFiles(t, bundle)
	files["the test's output"] = run.stdout
	for name, text := range files {
		if strings.Contains(text, "planted-by-a-go-test") {
			t.Errorf("%s has the password", name)
		}
	}
}
