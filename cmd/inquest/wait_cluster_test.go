//go:build e2e

package main

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/testcluster"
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
