//go:build e2e

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// waitScene is a cluster with the objects of testdata/wait-objects.yaml, and a context whose namespace is shop.
type waitScene struct {
	*testcluster.Cluster
	kubeconfig, cache string
}

func readyReleaseIn(namespace, name string) string {
	return fmt.Sprintf(`---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s, namespace: %s}
spec: {interval: 1m, chartRef: {kind: OCIRepository, name: c}}
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", reason: InstallSucceeded, message: ok, lastTransitionTime: "2026-01-01T00:00:00Z"}]
`, name, namespace)
}

func applicationComparedTo(name, settings, compared string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  source: {repoURL: "https://git.example.test/shop", path: web, %s}
status:
  health: {status: Healthy}
  resources: [{kind: ConfigMap, name: web, namespace: shop, status: Synced, version: v1}]
  sync:
    status: Synced
    comparedTo:
      destination: {server: "https://kubernetes.default.svc", namespace: shop}
      source: {repoURL: "https://git.example.test/shop", path: web, %s}
`, name, settings, compared)
}

func newWaitScene(t *testing.T) waitScene {
	cluster := testcluster.Start(t)
	cluster.Define(t,
		schema.GroupVersionKind{Group: "helm.toolkit.fluxcd.io", Version: "v2", Kind: "HelmRelease"},
		schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Queue"},
	)
	cluster.Load(t, readFile(t, "testdata/wait-objects.yaml")+deployment("web", 1)+readyReleaseIn("shop", "cart")+readyReleaseIn("deploy", "cart"))
	return waitScene{cluster, cluster.KubeconfigAs(t, "", "shop"), t.TempDir()}
}

func (s waitScene) kubectl(args string) ([]byte, error) {
	return exec.Command("kubectl", append([]string{"--kubeconfig", s.kubeconfig, "--cache-dir", s.cache}, strings.Fields(args)...)...).CombinedOutput()
}

func (s waitScene) waitArgs(args string) []string {
	return slices.Concat([]string{"wait", "--kubeconfig", s.kubeconfig, "--settle", "0s"}, strings.Fields(args))
}

type waitCase struct {
	args   string
	status int
	says   string
}

// lookOnce runs each case with a timeout of zero, since nothing in the cluster changes.
func (s waitScene) lookOnce(t *testing.T, cases []waitCase, also func(waitCase)) {
	var group errgroup.Group
	group.SetLimit(4)
	for _, test := range cases {
		group.Go(func() error {
			stdout, stderr, status := inquest(s.waitArgs(test.args + " --timeout 0")...)
			if output := stderr + stdout; status != test.status || !strings.Contains(output, test.says) || strings.Contains(output, "planted") {
				t.Errorf("%s: status %d, want %d and %q:\n%s", test.args, status, test.status, test.says, output)
			}
			also(test)
			return nil
		})
	}
	_ = group.Wait()
}

func TestWaitOnAnUnchangingCluster(t *testing.T) {
	s := newWaitScene(t)
	const manifest = "# a comment\n---\napiVersion: example.test/v1\nkind: Queue\nmetadata: {name: orders}\n---\n" +
		"apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}]\n"
	folder := t.TempDir()
	writeGateInput(t, filepath.Join(folder, "sub", "ready.yaml"), manifest)
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()

	t.Run("agrees with kubectl", func(t *testing.T) {
		const ready = " --for condition=Ready"
		s.lookOnce(t, []waitCase{
			{"queues/orders Queue/orders queue.example.test/orders queues.v1.example.test/orders po/web" + ready, 0, "2/2 met the condition"},
			{"queue orders --for condition=rEADY=true", 0, "1/1"},
			{"queue orders issuing" + ready, 1, "issuing: it has no condition Ready, only Initialized, Provisioned"},
			{"queues.example.test/phase-new" + ready, 1, "it has no condition Ready"},
			{"queues.example.test/reconciling" + ready, 1, "it has no condition Ready"},
			{"queue/outdated" + ready, 1, "of an earlier spec"},
			{"queue/orders --for condition=Full=false", 0, "1/1"},
			{"queue/orders --for condition=Full", 1, "its condition Full is False"},
			{"queue/elsewhere" + ready, 1, "queue/elsewhere in the namespace shop does not exist"},
			{"queue/elsewhere -n other" + ready, 0, "1/1"},
			{"deploy/web" + ready, 1, "it has no condition Ready"},
			{"deploy/cart --for condition=Available", 1, "it has no condition Available"},
			{"deploy,svc web --for jsonpath={.metadata.name}=web", 0, "2/2"},
			{"queues,pods -l tier=gold" + ready, 0, "1/1"},
			{"queues -l tier=none" + ready, 1, "the selector matches no"},
			{"queue --all -n other" + ready, 0, "1/1"},
			{"queue --all -A" + ready, 1, "2/6"},
			{"all --all --for jsonpath={.metadata.uid}", 0, "met the condition"},
			{"pods --field-selector status.phase=Running" + ready, 0, "1/1"},
			{"pods --field-selector status.phase=Pending" + ready, 1, "0/1"},
			{"pods --field-selector no.such=field" + ready, 2, "field label not supported"},
			{"queue/orders --for jsonpath=spec.size=3", 0, "1/1"},
			{`queue/orders --for jsonpath={.status.conditions[?(@.type=="Full")].status}=False`, 0, "1/1"},
			{"queue/orders --for jsonpath={.status.conditions[*].status}=True", 1, "more than one value"},
			{"ing/web --for jsonpath={.status.loadBalancer.ingress}", 0, "1/1"},
			{"ingress/cart --for jsonpath={.status.loadBalancer.ingress}", 1, "is not set"},
			{"horizontalpodautoscalers.v1.autoscaling/web --for jsonpath={.apiVersion}=autoscaling/v1", 0, "1/1"},
			{"secret/login --for jsonpath={.data.password}=x", 1, "has another value"},
			{"ns/shop clusterrole/system:node secret/login --for create", 0, "3/3 created"},
			{"queue/none --for delete", 0, "no such object exists"},
			{"pods -l app=none --for delete", 0, "no such object exists"},
			{"queue/orders --for delete", 1, "its deletion has not been requested"},
			{"cm/record --for delete", 1, "0/1 deleted"},
			{"qeueu/orders --for delete", 1, "qeueu is not known as a kind"},
			{"-f " + folder + ready, 0, "2/2"},
			{"-f " + server.URL + "/sub/ready.yaml" + ready, 0, "2/2"},
		}, func(test waitCase) {
			timeout := " --timeout 0"
			if test.status == 0 {
				timeout = " --timeout 1m" // with none, kubectl's wait for creation fails at once
			}
			if output, err := s.kubectl("wait " + test.args + timeout); (err == nil) != (test.status == 0) {
				t.Errorf("kubectl wait %s: %v\n%s", test.args, err, output)
			}
		})
	})

	t.Run("passes only on what is known to be ready", func(t *testing.T) {
		s.lookOnce(t, []waitCase{
			{"svc/web ingress/web hpa/web pdb/web queues/orders secret/login shop/cart -o json", 0, `"outcome": "healthy"`},
			{"hpa.v1.autoscaling/web", 0, "1/1 ready"},
			{"svc/lb", 1, "address"},
			{"svc/cart", 1, "it selects no ready pod"},
			{"ingress/cart -n shop", 1, "it has no address"},
			{"rc/old -n shop", 1, "0/1 ready"},
			{"pvc/data", 1, "0/1 ready"},
			{"queue issuing -n shop", 1, "Provisioned is False"},
			{"queue/phase-new", 1, "its phase is New"},
			{"queue/reconciling", 1, "Progressing is True"},
			{"pod/late --for create -o json", 0, `"outcome": "inconclusive"`},
		}, func(waitCase) {})
	})

	t.Run("needs rights only in the context's namespace", func(t *testing.T) {
		for _, args := range []string{
			"create role reader --verb get,list,watch --resource pods,deployments,queues,helmreleases",
			"create rolebinding reader --role reader --user reader",
		} {
			if output, err := s.kubectl(args); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		reader := waitScene{kubeconfig: s.KubeconfigAs(t, "reader", "shop"), cache: s.cache}
		testcluster.Eventually(t, "the role is in force", func() error {
			_, err := reader.kubectl("get pods")
			return err
		})
		reader.lookOnce(t, []waitCase{
			{"deploy/web queue/orders shop/cart", 0, "3/3 ready"},
			{"pods --field-selector status.phase=Running --for condition=Ready", 0, "1/1"},
			{"pods --all -A --for create", 1, "cannot read the pods"},
			{"secret/login --for delete", 1, "cannot read the secrets"},
		}, func(waitCase) {})
	})

	t.Run("tells releases from kinds", func(t *testing.T) {
		s.lookOnce(t, []waitCase{
			{"shop/cart queues/issuing", 1, "1/2 ready; waiting on issuing"},
			{"shop/cart deploy/web", 0, "2/2 ready"},
			{"cart", 0, "2/2 ready"},
			{"deploy/cart", 1, "1/2 ready"}, // both the Deployment and the release
			{"deploy/cart -n deploy", 0, "1/1 ready"},
			{"all/web", 1, "all/web does not exist"}, // a category is no TYPE here
			{"shop/none --for delete", 0, "no such object exists"},
			{"shop/cart --for delete", 1, "0/1 deleted"},
			{"shop/cart -n other", 2, "shop/cart can never match, since -n reads only other"},
		}, func(waitCase) {})
	})
}

// firstLine is a stream that says when it is first written to.
type firstLine struct {
	strings.Builder
	once    sync.Once
	written chan struct{}
}

func (f *firstLine) Write(p []byte) (int, error) {
	f.once.Do(func() { close(f.written) })
	return f.Builder.Write(p)
}

func TestWaitFollowsChanges(t *testing.T) {
	s := newWaitScene(t)
	kubectl := func(args string) {
		if output, err := s.kubectl(args); err != nil {
			t.Fatalf("kubectl %s: %v\n%s", args, err, output)
		}
	}
	for _, test := range []struct {
		args   string
		change func()
	}{
		{"pods --field-selector status.phase=Pending --for condition=Ready", func() {
			kubectl(`patch pod late --subresource status -p {"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}`)
		}},
		{"cm/new --for create --for jsonpath={.data.a}=b", func() { kubectl("create configmap new --from-literal a=b") }},
		{"cm/new --for delete", func() { kubectl("delete configmap new"); kubectl("create configmap new") }},
		{"queue/orders --for delete", func() { kubectl("delete crd queues.example.test") }},
	} {
		stderr, done := &firstLine{written: make(chan struct{})}, make(chan int)
		go func() {
			done <- run(append([]string{"inquest"}, s.waitArgs(test.args+" --timeout 2m")...), strings.NewReader(""), &strings.Builder{}, stderr)
		}()
		<-stderr.written
		test.change()
		// One line says what is missing, and the last that the wait has passed.
		if status := <-done; status != 0 || strings.Count(stderr.String(), "\n") < 2 {
			t.Errorf("%s: status %d:\n%s", test.args, status, stderr.String())
		}
	}
}

func TestAnApplicationThatWasComparedToAnotherSpecIsNotReady(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Define(t, schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Application"})
	const before, after = "helm: {parameters: [{name: tag, value: planted-1}]}", "helm: {parameters: [{name: tag, value: planted-2}]}"
	stale := applicationComparedTo("helm", after, before)
	cluster.Load(t, stale+applicationComparedTo("current", after, after)+
		applicationComparedTo("kustomize", "kustomize: {images: [web:2]}", "kustomize: {images: [web:1]}"))
	const says = "its status still describes the old one"
	waitScene{kubeconfig: cluster.KubeconfigAs(t, "", "argocd")}.lookOnce(t, []waitCase{
		{"applications/current", 0, "1/1 ready"},
		{"applications/helm", 1, says},
		{"applications/kustomize", 1, says},
		{"applications/helm --for jsonpath={.status.health.status}=Healthy", 1, "of an earlier spec"},
	}, func(waitCase) {})

	dump, out := filepath.Join(t.TempDir(), "dump.yaml"), filepath.Join(t.TempDir(), "bundle")
	writeGateInput(t, dump, stale)
	inquest("collect", "--kubeconfig", cluster.Kubeconfig, "--out", out)
	for _, input := range []string{dump, out} {
		if stdout, stderr, _ := inquest("analyze", input, "-o", "json"); !strings.Contains(stdout, says) || strings.Contains(stdout, `"outcome": "healthy"`) {
			t.Errorf("%s:\n%s%s", input, stderr, stdout)
		}
	}
	stored, _ := filepath.Glob(filepath.Join(out, "snapshots", "*", "objects", "applications.json"))
	if len(stored) != 1 || strings.Contains(readFile(t, stored[0]), "planted") {
		t.Errorf("the bundle lacks the Applications, or has a Helm value: %q", stored)
	}
}
