package paste_test

import "testing"

func TestHelmfilesArgumentsGiveTheNamespace(t *testing.T) {
	v := verdictOn(`in helmfile.yaml: failed processing release oven: command "/bin/helm" exited with non-zero status:

ARGS:
  0: helm (4 bytes)
  1: upgrade (7 bytes)
  2: oven (4 bytes)
  3: charts/oven (11 bytes)
  4: --namespace (11 bytes)
  5: mill (4 bytes)

STDERR:
  Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress
`)
	if got := brief(v); got != "failed Release:mill/oven=operation-in-progress" {
		t.Errorf("got %s", got)
	}
}
