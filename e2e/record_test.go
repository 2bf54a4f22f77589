//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// crashAndVanish lets one pod crash and another hang unready, and deletes both before it fails.
// The third pod is ready, and must cost no log.
const crashAndVanish = `
ns=$1; shift
for release in crashing unready bystander; do
	helm install $release ../lab/chart -n $ns --values "$1/$release.yaml"
done
kubectl rollout status -n $ns deployment/bystander --timeout 2m
until kubectl logs -n $ns deployment/unready -c prepare | grep -q 'seed data'; do sleep 1; done
until kubectl get pods -n $ns -l app=crashing -o jsonpath='{..restartCount}' | grep -q '[1-9]'; do sleep 1; done
kubectl scale -n $ns deployment --all --replicas 0
kubectl wait -n $ns pods --all --for delete --timeout 2m
exit 7
`

func TestDeletedPodKeepsItsLog(t *testing.T) {
	namespace := newNamespace(t, "recorded")
	dir, err := os.MkdirTemp(scratch, "record-")
	if err != nil {
		t.Fatal(err)
	}
	for release, values := range map[string]string{
		"crashing":  "script: |\n  " + leak + `; echo "fatal: schema 41 is too new"; exit 1`,
		"unready":   "initScript: |\n  " + `trap 'exit 0' TERM; echo "waiting for seed data"; sleep 600 & wait`,
		"bystander": "",
	} {
		if err := os.WriteFile(filepath.Join(dir, release+".yaml"), []byte(leakyValues+values), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	out := filepath.Join(dir, "bundle")

	run := inquest(t, "run", "--out", out, "--", "timeout", "3m", "sh", "-euc", crashAndVanish, "sh", namespace, dir)
	if run.status != 7 {
		t.Fatalf("want status 7, got %v", run.failure())
	}

	logs := map[string]string{}
	for file, text := range readFiles(t, out) {
		wantNoSecret(t, file, text)
		if _, pod, ok := strings.Cut(file, "/journal/logs/"+namespace+"/"); ok {
			release, _, _ := strings.Cut(pod, "-")
			logs[release] += text
		} else if strings.Contains(file, "/logs/"+namespace+"/") {
			t.Errorf("the snapshot has %s, so the pod was not gone", file)
		}
	}
	wantText(t, "the crashed pod's log", logs["crashing"], "schema 41 is too new", "loaded [redacted]", "db.example.test:5432")
	wantText(t, "the unready pod's log", logs["unready"], "waiting for seed data")
	wantText(t, "the ready pod's log", logs["bystander"], "db.example.test:5432")
}
