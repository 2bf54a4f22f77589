//go:build e2e

package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

const gadgetDefinitions = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets, shortNames: [gd], categories: [toys]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    selectableFields: [{jsonPath: .spec.colour}]
    additionalPrinterColumns:
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Colour, type: string, jsonPath: .spec.colour}
    - {name: Shards, type: integer, jsonPath: .status.shards}
    - {name: Phase, type: string, jsonPath: .status.phase}
    schema:
      openAPIV3Schema:
        type: object
        description: only in the schema
        properties:
          spec: {type: object, properties: {colour: {type: string}}}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmoes.example.test}
spec:
  group: example.test
  scope: Cluster
  names: {kind: Gizmo, plural: gizmoes, shortNames: [gz]}
  versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

const gadgetAndItsReader = `
{apiVersion: example.test/v1, kind: Gadget, metadata: {namespace: shop, name: one}, spec: {colour: red},
 status: {shards: 3, conditions: [{type: Ready, status: "True"}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
 rules: [{apiGroups: ["", apps, batch, example.test], resources: ["*"], verbs: [get, list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reader},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}, subjects: [{kind: ServiceAccount, namespace: shop, name: reader}]}
`

func TestABundleServesCustomKindsWithTheirNamesAndColumns(t *testing.T) {
	cluster := testcluster.Start(t)
	kubectl := func(args ...string) error {
		return exec.CommandContext(t.Context(), "kubectl", append([]string{"--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir()}, args...)...).Run()
	}
	cluster.Load(t, gadgetDefinitions)
	testcluster.Eventually(t, "the kinds are served", func() error { return kubectl("get", "gd,gz") })
	cluster.Load(t, gadgetAndItsReader)
	collect := func(t *testing.T, kubeconfig string, flags ...string) string {
		out := filepath.Join(t.TempDir(), "bundle")
		auditedProcess(t, 0, append([]string{"collect", "--kubeconfig", kubeconfig, "--out", out}, flags...)...)
		return out
	}
	expect := func(t *testing.T, out, command, want string) {
		t.Helper()
		shown, _ := exec.CommandContext(t.Context(), "inquest", slices.Concat([]string{"serve", out, "--", "kubectl"}, strings.Fields(command))...).CombinedOutput()
		if !strings.Contains(strings.Join(strings.Fields(string(shown)), " ")+"\n", want) {
			t.Errorf("kubectl %s shows\n%s\nwant %q", command, shown, want)
		}
	}
	const reducedTable = "NAME READY COLOUR SHARDS PHASE one True <not-collected> <not-collected>\n"

	t.Run("by default", func(t *testing.T) {
		out := collect(t, cluster.Kubeconfig)
		expect(t, out, "get gd -n shop", reducedTable)
		expect(t, out, "get toys -n shop -o name", "gadget.example.test/one")
		expect(t, out, "get gz", "No resources found\n")
		expect(t, out, "get gd -n shop --field-selector spec.colour=red", "the field spec.colour was not collected")
		if strings.Contains(auditedBundle(t, out, ""), "only in the schema") {
			t.Error("the bundle has the schema")
		}
	})
	t.Run("with specs", func(t *testing.T) {
		expect(t, collect(t, cluster.Kubeconfig, "--keep-specs"), "get gd -n shop --field-selector spec.colour=red", "NAME READY COLOUR SHARDS PHASE one True red 3\n")
	})
	t.Run("by an account that may not read CRDs", func(t *testing.T) {
		cluster.AwaitRight(t, testcluster.Account{Namespace: "shop", Name: "reader"}, authorizationv1.ResourceAttributes{Verb: "list", Group: "example.test", Resource: "gadgets"})
		out := collect(t, cluster.KubeconfigAs(t, "system:serviceaccount:shop:reader", ""))
		expect(t, out, "get gd -n shop", "NAME AGE READY STATUS one")
		if strings.Contains(auditedBundle(t, out, ""), "customresourcedefinitions") {
			t.Error("the bundle reports the refusal")
		}
	})
	t.Run("after the CRD is gone", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "bundle")
		auditedProcess(t, 0, "record", "--kubeconfig", cluster.Kubeconfig, "--out", out, "--detach", "--max-lifetime", "2m")
		awaitJournal(t, out, `"op":"define"`)
		before := time.Now().Add(time.Second).Truncate(time.Second)
		time.Sleep(time.Until(before.Add(time.Second)))
		if err := kubectl("delete", "crd", "gadgets.example.test"); err != nil {
			t.Fatal(err)
		}
		auditedProcess(t, 0, "collect", "--kubeconfig", cluster.Kubeconfig, "--out", out)
		shown, err := exec.CommandContext(t.Context(), "inquest", "serve", out, "--at", before.UTC().Format(time.RFC3339), "--", "kubectl", "get", "gd", "-n", "shop").Output()
		if got := strings.Join(strings.Fields(string(shown)), " ") + "\n"; err != nil || got != reducedTable {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
