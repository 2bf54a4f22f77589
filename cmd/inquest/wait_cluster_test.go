//go:build e2e

package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

const readyAndBroken = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: good, namespace: ns}
spec: {interval: 1m, chartRef: {kind: OCIRepository, name: c}, dependsOn: [{name: broken}]}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", reason: InstallSucceeded, message: ok, lastTransitionTime: "2026-01-01T00:00:00Z"}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: broken, namespace: ns}
spec: {interval: 1m, chartRef: {kind: OCIRepository, name: c}}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "False", reason: InstallFailed, message: "Helm install failed: parse error at (x:1)", lastTransitionTime: "2026-01-01T00:00:00Z"}]
`

func TestWaitBesideAnUnrelatedFailure(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	cluster.Load(t, readyAndBroken)
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"ns/good", 0, ""},
		{"ns/good -o json", 0, `"outcome": "healthy"`},
		{"ns/good -o junit", 0, `tests="2" failures="0" errors="0"`},
		{"ns/zz --timeout 5s", 1, "FAILED  the wait timed out after 5s: 0/1 ready; ns/zz does not exist yet"},
	} {
		stdout, stderr, status := inquest(append([]string{"wait", "--kubeconfig", cluster.Kubeconfig}, strings.Fields(test.args)...)...)
		t.Logf("wait %s\n%s%s", test.args, stderr, stdout)
		if status != test.status || !strings.Contains(stdout, test.want) || test.want == "" && stdout != "" {
			t.Errorf("%s: status %d, want %d and %q", test.args, status, test.status, test.want)
		}
	}
}

func deployment(name string, ready int) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: shop}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: registry.example.test/app:1}]}}
status:
  observedGeneration: 1
  replicas: 1
  updatedReplicas: 1
  readyReplicas: %[2]d
  availableReplicas: %[2]d
  conditions: [{type: Available, status: %[3]q}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]
`, name, ready, []string{"False", "True"}[ready])
}

func certificate(namespace, name, ready string) string {
	object := fmt.Sprintf("---\napiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: %s, namespace: %s}\nspec: {}\n", name, namespace)
	if ready == "" {
		return object
	}
	return object + fmt.Sprintf(`status: {conditions: [{type: Ready, status: %q, reason: Failed, message: the issuer refused, observedGeneration: 1}]}
`, ready)
}

const otherKinds = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: infra, namespace: ns}
spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: repo}}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", reason: ReconciliationSucceeded, message: ok, lastTransitionTime: "2026-01-01T00:00:00Z"}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: deployment}
spec: {interval: 1m, chartRef: {kind: OCIRepository, name: c}}
---
apiVersion: v1
kind: Pod
metadata: {name: typo, namespace: shop}
spec: {containers: [{name: app, image: "App:1"}]}
status:
  phase: Pending
  containerStatuses: [{name: app, image: "App:1", state: {waiting: {reason: InvalidImageName, message: invalid reference format}}}]
`

func TestWaitForAnyKind(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.InstallFlux(t, "v2")
	cluster.Load(t, readyAndBroken+otherKinds+deployment("web", 1)+deployment("slow", 0))
	wait := func(t *testing.T, args string, wantStatus int, want string) {
		stdout, stderr, status := inquest(append([]string{"wait", "--kubeconfig", cluster.Kubeconfig, "--settle", "1s"}, strings.Fields(args)...)...)
		if status != wantStatus || !strings.Contains(stderr+stdout, want) {
			t.Errorf("%s: status %d, want %d and %q:\n%s%s", args, status, wantStatus, want, stderr, stdout)
		}
	}

	var waits sync.WaitGroup
	waits.Go(func() { wait(t, "certificates.cert-manager.io --all -n good", 0, "1/1 ready") })
	wait(t, "certificates --all --timeout 3s", 1, "the cluster does not serve certificates yet")
	cluster.Define(t, schema.GroupVersionKind{Group: "cert-manager.io", Version: "v1", Kind: "Certificate"})
	cluster.Load(t, certificate("good", "a", "True")+certificate("bad", "b", "False")+certificate("new", "c", ""))
	waits.Wait()

	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"ks --all -A", 0, "1/1 ready"},
		{"deploy/web -A", 0, "1/1 ready"},
		{"deploy web -n shop --for condition=Available -o json", 0, `"outcome": "healthy"`},
		{"--resource deploy shop/web", 0, "1/1 ready"},
		{"--resource ks --resource kustomizations.v1.kustomize.toolkit.fluxcd.io", 0, "1/1 ready"},
		{"certificate/a hr/good good -A -o junit", 0, `failures="0" errors="0"`},
		{"crd/certificates.cert-manager.io --for condition=Established", 0, "1/1 met the condition"},
		{"deploy --all -A --timeout 5s", 1, "1/2 ready; waiting on slow"},
		{"deployment/web --timeout 5s", 1, "0/1 ready"}, // the release in the namespace "deployment"
		{"deploy/none --timeout 5s", 1, "deploy/none in the namespace default does not exist yet"},
		{"sts,ds --all -A --timeout 5s", 1, "there are no statefulsets yet"},
		{"certificates.v1.cert-manager.io --all -n bad --timeout 5s", 1, "the issuer refused"},
		{"certificate/c -n new --timeout 5s", 1, "no controller has reported"},
		{"pods --all -A --fail-fast", 1, "no retry can fix shop/typo (image-invalid-name)"},
	} {
		waits.Go(func() { wait(t, test.args, test.status, test.want) })
	}
	waits.Wait()
}
