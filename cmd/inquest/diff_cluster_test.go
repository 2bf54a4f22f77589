//go:build e2e

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

func TestDiffComparesWhatABundleMasks(t *testing.T) {
	const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default}, spec: {replicas: 0, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {serviceAccountName: %s, nodeSelector: {pool: %[1]s},
  containers: [{name: c, image: "registry.example.test/web:1", env: [{name: MODE, value: mode-%s}, {name: DB_PASSWORD, value: Zq101xK7%[2]s}]}]}}}}`
	collect := func(cluster *testcluster.Cluster, key string) string {
		t.Setenv("INQUEST_DIGEST_KEY", key)
		out := filepath.Join(t.TempDir(), "bundle")
		inquest("collect", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--status", "0")
		return out
	}
	const key = "a-long-enough-shared-key"
	var keyed, unkeyed []string
	for _, name := range []string{"green", "red"} {
		cluster := testcluster.Start(t)
		cluster.Load(t, fmt.Sprintf(deployment, name, name+"4471"))
		keyed, unkeyed = append(keyed, collect(cluster, key)), append(unkeyed, collect(cluster, ""))
	}
	for _, c := range []struct {
		green, red string
		says       []string
	}{
		{keyed[0], keyed[1], []string{"DIFFERENT", "serviceAccountName is red, and was green", "nodeSelector.pool is red", "the value of env MODE differs"}},
		{unkeyed[0], unkeyed[1], []string{"an env value differs"}},
		{keyed[0], unkeyed[0], []string{"SAME"}},
	} {
		text, stderr, _ := inquest("diff", c.green, c.red)
		data, _, _ := inquest("diff", "-o", "json", c.green, c.red)
		for _, words := range c.says {
			if !strings.Contains(text+data, words) {
				t.Errorf("no %q in\n%s%s", words, text, stderr)
			}
		}
		if strings.Contains(data, "green4471") || strings.Contains(data, "red4471") || strings.Contains(data, "DB_PASSWORD") {
			t.Errorf("the diff shows a value, or tells of a secret:\n%s", data)
		}
	}
}

func TestDiffComparesRolesAndKeptSpecs(t *testing.T) {
	const objects = `{apiVersion: example.test/v1, kind: Widget, metadata: {name: w, namespace: default}, spec: {mode: %s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: op, namespace: default}, rules: [{apiGroups: [""], resources: [pods], verbs: [%s]}]}`
	var plain, kept []string
	for _, settings := range [][]any{{"safe", "get, list"}, {"fast", "get"}} {
		cluster := testcluster.Start(t)
		cluster.Define(t, schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"})
		cluster.Load(t, fmt.Sprintf(objects, settings...))
		collect := func(flags ...string) string {
			out := filepath.Join(t.TempDir(), "bundle")
			inquest(append([]string{"collect", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--status", "0"}, flags...)...)
			return out
		}
		plain, kept = append(plain, collect()), append(kept, collect("--keep-specs"))
	}
	for _, c := range []struct{ green, red, says string }{
		{plain[0], plain[1], "Access to pods is get, and was get,list"},
		{plain[0], plain[1], "1 change in what was deployed"},
		{plain[0], plain[0], "INCOMPLETE"},
		{kept[0], kept[1], "spec.mode is fast, and was safe"},
		{kept[0], kept[0], "SAME"},
	} {
		if text, stderr, _ := inquest("diff", c.green, c.red); !strings.Contains(text, c.says) {
			t.Errorf("no %q in\n%s%s", c.says, text, stderr)
		}
	}
}
