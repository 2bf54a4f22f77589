//go:build e2e

package deployers_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest"
	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// The password is in YAML inside a string, and looks like a name, so only Ferry's description can find it.
const (
	password = "harbour-master"
	setting  = "an-ordinary-setting"
)

func voyageWith(name, id, outcome, complaint string) string {
	return fmt.Sprintf(`---
apiVersion: ferry.example.com/v1
kind: Voyage
metadata: {namespace: shop, name: %s}
spec: {cargo: "{\"db\": {\"password\": \"%s\"}, \"mode\": \"%s\"}"}
status: {crossing: {id: %q, outcome: %s, complaint: %q}}
`, name, password, setting, id, outcome, complaint)
}

// failedTest makes inquest.Record keep its bundle.
type failedTest struct{ *testing.T }

func (failedTest) Failed() bool { return true }

// contentsOf returns the text of all files in a folder.
func contentsOf(folder string) (string, error) {
	var all strings.Builder
	err := filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(file)
		all.Write(data)
		return err
	})
	return all.String(), err
}

func TestADeployerNeedsOnlyADescriptionAndAReader(t *testing.T) {
	server, out := testcluster.Start(t), t.TempDir()
	server.Define(t, schema.GroupVersionKind{Group: voyage.Group, Version: "v1", Kind: voyage.Name})
	t.Setenv("INQUEST_OUT", out)

	t.Run("install", func(t *testing.T) {
		inquest.Record(failedTest{t}, inquest.Cluster{Kubeconfig: server.Kubeconfig})
		server.Load(t, voyageWith("web", "1", "Arrived", "")+voyageWith("db", "1", "Aground", "customs turned away "+password))
		testcluster.Eventually(t, "the first failure is recorded", func() error {
			if written, err := contentsOf(out); !strings.Contains(written, "customs turned away") {
				return fmt.Errorf("it is not in the journal (%w)", err)
			}
			return nil
		})
		server.Load(t, voyageWith("db", "2", "Aground", `pods "db" is forbidden: exceeded quota: berths, requested: pods=1, used: pods=2, limited: pods=2`))
	})

	written, err := contentsOf(out)
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []string{password, setting} {
		if strings.Contains(written, value) {
			t.Errorf("the bundle holds %q", value)
		}
	}
	bundles, _ := filepath.Glob(filepath.Join(out, "*"))
	evidence, err := inquest.Load(bundles...)
	if err != nil {
		t.Fatal(err)
	}
	verdict := analyze.Run(evidence)
	if len(verdict.Roots) != 1 || len(verdict.Releases) != 2 {
		t.Fatalf("want one root among two releases, got %+v and %+v", verdict.Roots, verdict.Releases)
	}
	root := verdict.Roots[0]
	if root.Kind != voyage.Name || root.Name != "db" || root.Cause != "quota-exceeded" {
		t.Errorf("the root is not db, with the cause that the table of wordings gives: %+v, %s", root, root.Cause)
	}
	if first := root.FirstFailure; first == nil || !strings.HasPrefix(first.Text, "customs turned away") {
		t.Errorf("the failure that the retry overwrote is lost: %+v", first)
	}
}
