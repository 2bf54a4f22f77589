//go:build e2e

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	api "github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// failedTest stands for a Go test that fails.
type failedTest struct {
	*testing.T
	cleanup func()
}

func (*failedTest) Failed() bool             { return true }
func (f *failedTest) Cleanup(cleanup func()) { f.cleanup = cleanup }

func podWithABadImage(namespace, name string, since time.Time) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: %s}, spec: {containers: [{name: main, image: "r.test/App:1"}]},
  status: {phase: Pending, conditions: [{type: Ready, status: "False", lastTransitionTime: %q}], containerStatuses: [{name: main, image: "r.test/App:1",
  state: {waiting: {reason: InvalidImageName, message: 'Failed to apply default image tag: invalid reference format'}}}]}}`, name, namespace, since.UTC().Format(time.RFC3339))
}

func TestTheGoHelperGivesTheSameRootsAsRun(t *testing.T) {
	binary, cluster, dir := buildRecorder(t), testcluster.Start(t), t.TempDir()
	cluster.Load(t, podWithABadImage("shop", "older-than-the-run", time.Now().Add(-time.Hour)))

	t.Setenv("INQUEST_OUT", filepath.Join(dir, "helper"))
	test := &failedTest{T: t}
	api.Record(test, api.Cluster{Kubeconfig: cluster.Kubeconfig, Namespaces: []string{"shop"}})
	// The command fails once its stdin is closed.
	run := exec.Command(binary, "run", "--out", "run", "--kubeconfig", cluster.Kubeconfig, "-n", "shop", "--", "sh", "-c", "touch began; cat; exit 1")
	run.Dir = dir
	stdin, err := run.StdinPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	testcluster.Eventually(t, "the command to begin", func() error {
		_, err := os.Stat(filepath.Join(dir, "began"))
		return err
	})
	cluster.Load(t, podWithABadImage("shop", "cart", time.Now()))
	cluster.Load(t, podWithABadImage("elsewhere", "of-a-neighbour", time.Now()))
	_ = stdin.Close()
	_ = run.Wait() // it has the test's status
	test.cleanup()

	for _, bundle := range []string{"run", filepath.Join("helper", t.Name())} {
		evidence, err := api.Load(filepath.Join(dir, bundle))
		if err != nil {
			t.Fatal(err)
		}
		var roots []string
		for _, root := range analyze.Run(evidence).Roots {
			roots = append(roots, root.String()+" "+string(root.Cause))
		}
		if !slices.Equal(roots, []string{"shop/cart image-invalid-name"}) {
			t.Errorf("%s has the roots %v", bundle, roots)
		}
	}
}
