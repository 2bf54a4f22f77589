package inquest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

// fakeTest has no way to fail, so Record cannot fail it.
type fakeTest struct {
	failed  bool
	cleanup func()
	log     strings.Builder
}

func (*fakeTest) Name() string                      { return "TestShop/../check out" }
func (*fakeTest) Helper()                           {}
func (f *fakeTest) Failed() bool                    { return f.failed }
func (f *fakeTest) Cleanup(cleanup func())          { f.cleanup = cleanup }
func (f *fakeTest) Logf(format string, args ...any) { fmt.Fprintf(&f.log, format+"\n", args...) }

var nowhere = Cluster{Kubeconfig: "no-such-file"}

func TestAPassLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(outVariable, "")
	test := &fakeTest{}
	Record(test, nowhere)
	test.cleanup()
	if left, _ := os.ReadDir("."); len(left) > 0 || test.log.Len() > 0 {
		t.Errorf("it left %v and logged %q", left, &test.log)
	}
}

func TestEachFailureLeavesABundle(t *testing.T) {
	out := t.TempDir()
	t.Setenv(outVariable, out)
	failed, panicked := &fakeTest{failed: true}, &fakeTest{}
	Record(failed, nowhere)
	Record(panicked, nowhere)
	failed.cleanup()
	func() {
		defer func() { _ = recover() }()
		defer panicked.cleanup()
		panic("in the test")
	}()
	for folder, test := range map[string]*fakeTest{"TestShop_check_out": failed, "TestShop_check_out-2": panicked} {
		isTheFailure := func(got *bundle.Test) bool { return got.Name == test.Name() && got.Status == bundle.TestFailed }
		evidence, err := Load(filepath.Join(out, folder))
		if err != nil || !slices.ContainsFunc(evidence.Tests, isTheFailure) {
			t.Errorf("%s: %v, %+v", folder, err, evidence)
		}
		if !strings.Contains(test.log.String(), "INCONCLUSIVE") || !strings.Contains(test.log.String(), folder) {
			t.Errorf("the log is:\n%s", &test.log)
		}
	}
}

func TestAFolderThatCannotBeMadeIsOnlyLogged(t *testing.T) {
	t.Setenv(outVariable, filepath.Join(os.DevNull, "below"))
	test := &fakeTest{}
	Record(test, nowhere)
	if !strings.Contains(test.log.String(), "nothing is recorded") {
		t.Errorf("the log is:\n%s", &test.log)
	}
}
