//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const servedCache = `
apiVersion: served.example.test/v1
kind: Cache
metadata: {name: sessions}
spec: {size: 3, password: ` + envSecret + `}
status: {conditions: [{type: Ready, status: "False", reason: Refused, message: "no login with ` + sealedSecret + `"}]}
`

// steadyKinds have the same columns in a bundle as in the cluster.
const steadyKinds = "all,endpointslices,ing,netpol,pdb,pvc,quota,cm,secrets,roles,rolebindings"

// sameOfABundle are kubectl's arguments for which a bundle must answer as its cluster did.
var sameOfABundle = []string{
	"get " + steadyKinds,
	"get " + steadyKinds + " -o wide --show-labels",
	"get nodes,pv,sc,csidrivers,ns -o wide",
	"get apiservices v1.apps",
	"get all -A -o name --chunk-size 2",
	"get pods --sort-by .status.phase -L app",
	"get pods -l 'app in (web,db)' --field-selector status.phase=Running,metadata.name!=db-0",
	"get pods -o 'jsonpath={..containerStatuses[*].containerID}'",
	"get pods,deploy,rs,svc,job -o yaml",
	"get pod db-0 -o json",
	"get pod nobody",
	"get pods -n nowhere",
	"get events --field-selector involvedObject.kind=Pod,reason=Started -o wide",
	"events --for pod/db-0",
	"describe pods",
	"describe deploy,rs,sts,ds,job,cronjob",
	"describe svc,ing,netpol,pdb,quota,rolebindings",
	"describe node",
	"logs deploy/web -c app",
	"logs deploy/web -c app --tail 2",
	"logs -l app=web --all-containers --prefix --tail -1 | sort",
	"logs db-0 --timestamps",
	"logs db-0 --previous --since-time 2020-01-01T00:00:00Z",
	"logs job/migrate -f",
	"logs db-0 -c other",
	"rollout status deploy/web",
	"wait --for condition=Ready pod/db-0",
	"version",
}

// sameOfADump are those for which a dump must, beyond a bundle, since it has the CRD and more kinds.
var sameOfADump = []string{"get cch", "get caches -o wide", "get cache sessions -o 'jsonpath={.spec.size}'", "get ep,sa", "get crd caches.served.example.test", "get all -o wide"}

var (
	// passing is what changes by itself: ages, a node's heartbeat, and kubectl's padding around them.
	passing = regexp.MustCompile(`\b\d+[smh](\d+[sm])?\b|\w{3}, \d\d \w{3} \d{4} [\d:]{8} \+\d{4}`)
	padding = regexp.MustCompile(` +`)
	// notKept are the lines on what a bundle leaves out, and kubectl's warnings, which include those on what it leaves out.
	notKept = regexp.MustCompile(`(?m)^(Warning: |Lease:|  (HolderIdentity|AcquireTime|RenewTime|Machine ID|System UUID):).*\n`)
)

// askAll runs kubectl with each of the arguments, under the given command, and returns what each printed.
func askAll(t *testing.T, under, arguments []string) (answers []string) {
	t.Helper()
	const separator = "-- next --"
	script := ""
	for _, words := range arguments {
		script += fmt.Sprintf("{ kubectl -n served %s; echo status $?; } 2>&1; echo %q\n", words, separator)
	}
	printed := inLab(t, append(under, "sh", "-c", script)...).must(t)
	if len(under) > 0 {
		wantNoSecret(t, "what was served", printed)
	}
	return strings.Split(printed, separator+"\n")
}

func wantSameAnswers(t *testing.T, input string, arguments, live []string) {
	t.Helper()
	steady := func(text string) []string {
		return strings.Split(padding.ReplaceAllString(passing.ReplaceAllString(notKept.ReplaceAllString(text, ""), "AGE"), " "), "\n")
	}
	for i, served := range askAll(t, []string{binary, "serve", input, "--"}, arguments)[:len(arguments)] {
		if diff := cmp.Diff(steady(live[i]), steady(served)); diff != "" {
			t.Errorf("kubectl %s (-cluster +served):\n%s", arguments[i], diff)
		}
	}
}

func TestKubectlReadsABundleAsItReadItsCluster(t *testing.T) {
	namespace := newNamespace(t, "served")
	kubectl := func(args ...string) result { return inLab(t, append([]string{"kubectl", "-n", namespace}, args...)...) }
	kubectl("create", "-f", "testdata/served.yaml").must(t)
	t.Cleanup(func() { kubectl("delete", "-f", "testdata/served.yaml", "--wait=false").must(t) })
	kubectl("wait", "--for", "condition=Established", "crd/caches.served.example.test").must(t)
	pipeToLab(t, servedCache, "kubectl", "-n", namespace, "create", "-f", "-").must(t)
	for _, awaited := range [][]string{
		{"jsonpath={.status.readyReplicas}=2", "deploy/web"}, {"condition=Failed", "job/migrate"}, {"jsonpath={.status.phase}=Bound", "pvc/data"},
		{"jsonpath={.status.containerStatuses[0].restartCount}=1", "pod/db-0"}, {"jsonpath={.status.readyReplicas}=1", "sts/db"},
	} {
		kubectl("wait", "--timeout", patience.String(), "--for", awaited[0], awaited[1]).must(t)
	}
	awaitKubeletUsage(t, podOf(t, namespace, "db"))

	bundle := collect(t, "served.tar.gz", 1).path
	live := askAll(t, nil, sameOfABundle)
	dump := filepath.Join(t.TempDir(), "dump.yaml")
	if err := os.WriteFile(dump, []byte(kubectl("get", "all,ep,sa,secrets,caches,crd", "-A", "-o", "yaml").must(t)), 0o600); err != nil {
		t.Fatal(err)
	}
	liveAtDump := askAll(t, nil, sameOfADump)

	wantSameAnswers(t, bundle, sameOfABundle, live)
	wantSameAnswers(t, dump, sameOfADump, liveAtDump)
	wantOwnAnswers(t, dump, map[string]string{"get secrets,caches -o yaml": "no login with [redacted]"})
	wantOwnAnswers(t, bundle, map[string]string{
		"get caches":                 "False",
		"get caches -o yaml":         "no login with [redacted]",
		"describe cache sessions":    "keeps only some fields",
		"get secret login -o yaml":   "password: W3JlZGFjdGVkXQ==",
		"get crd":                    "caches.served.example.test",
		"api-resources":              "endpointslices",
		"top node":                   nodeName,
		"top pod db-0":               "db-0",
		"cluster-info":               "https://127.0.0.1:",
		"auth can-i list pods":       "yes\nstatus 0",
		"auth can-i delete pods":     "no - this is inquest serve",
		"logs db-0 -c prepare":       `the log of container "prepare" in pod "db-0" was not collected`,
		"get sa":                     "serviceaccounts were not collected\nstatus 1",
		"delete pod db-0":            "nothing in it can be changed\nstatus 1",
		"scale sts/db --replicas 0":  "read-only",
		"exec db-0 -- true":          "exec needs a live one\nstatus 1",
		"get pods --token something": "You must be logged in",

		"apply -f testdata/served.yaml":    "nothing in it can be changed",
		"get pods -w --request-timeout 3s": "db-0",
	})
}

// wantOwnAnswers checks what only inquest serve says.
func wantOwnAnswers(t *testing.T, input string, wanted map[string]string) {
	t.Helper()
	var arguments []string
	for words := range wanted {
		arguments = append(arguments, words)
	}
	for i, answer := range askAll(t, []string{binary, "serve", input, "--"}, arguments)[:len(arguments)] {
		wantText(t, "kubectl "+arguments[i], answer, wanted[arguments[i]])
	}
}

// failAndCleanUp is a test that sees a pod crash, deletes it, and only then ends. It writes a time after the deletion to a file.
const failAndCleanUp = `
echo "=== RUN   TestCart"
kubectl run cart -n $1 --image registry.example.test/lab/busybox:1 --restart Never --command -- sh -c 'echo "fatal: no schema"; exit 1'
kubectl wait -n $1 pod/cart --for jsonpath={.status.phase}=Failed --timeout 2m
sleep 3
echo "    cart_test.go:12: pod $1/cart has failed"
kubectl delete -n $1 pod/cart
sleep 2
date -u +%T >"$2"
sleep 1
echo "--- FAIL: TestCart (9.00s)"
exit 1
`

func TestKubectlSeesTheMomentOfAFailure(t *testing.T) {
	namespace := newNamespace(t, "served-then")
	out, later := filepath.Join(t.TempDir(), "bundle"), filepath.Join(t.TempDir(), "later")
	if run := inquest(t, "run", "--keep-output", "--out", out, "--", "sh", "-euc", failAndCleanUp, "sh", namespace, later); run.status != 1 {
		t.Fatalf("want status 1, got %v", run.failure())
	}

	then := inquest(t, "serve", out, "--at", "TestCart", "--", "sh", "-ec", "kubectl get pods -n $0; kubectl logs -n $0 cart", namespace)
	wantText(t, "the moment of the failure", then.must(t), "Error", "fatal: no schema")
	end := inquest(t, "serve", out, "--at", strings.TrimSpace(execute("", "cat", later).must(t)), "--", "kubectl", "logs", "-n", namespace, "cart")
	wantText(t, "the time after the cleanup", end.stderr, "it was deleted at")
}
