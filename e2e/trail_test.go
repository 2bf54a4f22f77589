//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

const databaseValues = `
script: exec httpd -f -p 5432
objects:
  - apiVersion: v1
    kind: Service
    metadata: {name: postgres}
    spec: {selector: {app: database}, ports: [{port: 5432}]}
`

// The client really connects, and words only a real refusal as libpq would.
const clientValues = `
script: |
  error=$(nc -w 2 postgres 5432 </dev/null 2>&1) && echo connected && exec sleep 3600
  case $error in
    *"Connection refused"*)
      address=${error#*(}
      echo "psql: error: connection to server at \"postgres\" (${address%%)*}), port 5432 failed: Connection refused" ;;
    *) echo "$error" ;;
  esac
  exit 2
`

// installOverBrokenDatabase does not wait for the database, so only the client's release reports a failure.
const installOverBrokenDatabase = `
ns=$1 database=$2 client=$3
echo "$database" | helm install database ../lab/chart -n $ns --values -
until kubectl get pods -n $ns -l app=database -o jsonpath='{..waiting.reason}' | grep -q ImagePull; do sleep 1; done
echo "$client" | helm install client ../lab/chart -n $ns --values - --wait --timeout 20s || true
until kubectl get pods -n $ns -l app=client -o jsonpath='{..restartCount}' | grep -q '[2-9]' &&
	kubectl logs -n $ns deployment/client --previous | grep -q 'failed: Connection refused'; do sleep 1; done
exit 7
`

const queueDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.messaging.example.test}
spec:
  group: messaging.example.test
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// createFailingQueue also writes the status, as the queue's operator would.
const createFailingQueue = `
ns=$1 message=$2
kubectl create -n $ns -f - <<END
{"apiVersion": "messaging.example.test/v1", "kind": "Queue", "metadata": {"name": "orders"}, "spec": {"replicas": 5}}
END
kubectl patch -n $ns queue orders --subresource status --type merge --patch-file /dev/stdin <<END
{"status": {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "False", "reason": "ProvisioningFailed",
  "message": "$message", "lastTransitionTime": "$(date -u +%FT%TZ)"}]}}
END
kubectl wait -n $ns queue/orders --for condition=Ready --timeout 3s || exit 7
`

type ref struct{ Kind, Namespace, Name string }

type citation struct{ Text string }

type trailRoot struct {
	ref
	Cause, Text  string
	FirstFailure struct{ Time time.Time }
	Evidence     []citation
	Trail        []struct {
		ref
		Group, Text string
	}
}

// The control for the next test: nothing but the database's image keeps this client from working.
func TestClientReachesItsDatabase(t *testing.T) {
	namespace := newNamespace(t, "connected")
	helm(t, namespace, "database", databaseValues, patience).must(t)
	helm(t, namespace, "client", clientValues, patience).must(t)

	eventually(t, "the client has connected", func() bool {
		return inLab(t, "kubectl", "logs", "-n", namespace, "deployment/client").stdout == "connected\n"
	})
	wantVerdict(t, "--live", "healthy", map[string]string{})
}

func TestTrailThroughService(t *testing.T) {
	namespace := newNamespace(t, "shop")

	c := failingRun(t, installOverBrokenDatabase, namespace, databaseValues+"image: "+missingImage, clientValues)

	c.wantEvent(t, podOf(t, namespace, "database"), "Failed", missingImage)
	root, blocked := onlyRoot(t, c)
	if want := (ref{"Release", namespace, "database"}); root.ref != want || root.Cause != "image-not-found" || len(root.Trail) == 0 {
		t.Errorf("want the root %v with image-not-found and a trail, got %+v", want, root)
	}
	if client := (ref{"Release", namespace, "client"}); !slices.Contains(blocked, client) {
		t.Errorf("want %v among the blocked, got %v", client, blocked)
	}
}

func TestTrailToCustomResource(t *testing.T) {
	const message = "cannot place 5 replicas on 3 brokers"
	namespace := newNamespace(t, "messaging")
	pipeToLab(t, queueDefinition, "kubectl", "create", "-f", "-").must(t)
	t.Cleanup(func() { pipeToLab(t, queueDefinition, "kubectl", "delete", "-f", "-").must(t) })
	eventually(t, "queues are served", func() bool { return inLab(t, "kubectl", "get", "queues").status == 0 })

	root, _ := onlyRoot(t, failingRun(t, createFailingQueue, namespace, message))

	if root.Cause != "resource-not-ready" || len(root.Trail) == 0 {
		t.Fatalf("want resource-not-ready and a trail, got %+v", root)
	}
	last := root.Trail[len(root.Trail)-1]
	if want := (ref{"Queue", namespace, "orders"}); last.ref != want || last.Group != "messaging.example.test" {
		t.Errorf("want the trail to end at %v of messaging.example.test, got %+v", want, root.Trail)
	}
	said := root.Text + "\n" + last.Text
	for _, evidence := range root.Evidence {
		said += "\n" + evidence.Text
	}
	wantText(t, "what the root says", said, message)
}

// failingRun runs a script, which must exit 7, under `inquest run` with no flag but --out.
func failingRun(t *testing.T, script string, args ...string) capture {
	t.Helper()
	dir, err := os.MkdirTemp(scratch, "trail-")
	if err != nil {
		t.Fatal(err)
	}
	c := capture{path: filepath.Join(dir, "bundle")}
	run := inquest(t, append([]string{"run", "--out", c.path, "--", "timeout", "3m", "sh", "-euc", script, "sh"}, args...)...)
	if run.status != 7 {
		t.Fatalf("want status 7, got %d:\n%s%s", run.status, run.stdout, run.stderr)
	}
	c.output, c.files = run.stdout, readFiles(t, c.path)
	for file, text := range c.files {
		wantNoSecret(t, file, text)
	}
	return c
}

func onlyRoot(t *testing.T, c capture) (root trailRoot, blocked []ref) {
	t.Helper()
	out := inquest(t, "analyze", "-o", "json", c.path).must(t)
	verdict := decode[struct {
		Outcome string
		Roots   []trailRoot
		Blocked []ref
	}](t, out)
	if verdict.Outcome != "failed" || len(verdict.Roots) != 1 {
		t.Fatalf("want a failure with one root, got %s with %d:\n%s", verdict.Outcome, len(verdict.Roots), out)
	}
	return verdict.Roots[0], verdict.Blocked
}
