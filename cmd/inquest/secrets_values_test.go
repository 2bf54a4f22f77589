//go:build e2e

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// loggingCluster has one crashing pod, shop/api, which logs what a test tells it to.
type loggingCluster struct {
	*testcluster.Cluster
	mu  sync.Mutex
	log string
}

// hidden returns a value that has no telling shape, and that the audits look for.
func hidden(place string) string {
	value := madeUp(place)
	traces[value] = place
	return value
}

func secretWith(namespace, name, key, value string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, stringData: {%q: %q}}\n", namespace, name, key, value)
}

var (
	namedSecrets   = []string{"by-env", "by-env-from", "by-volume", "by-projection", "by-csi", "by-pull", "by-values-from"}
	unnamedSecrets = []string{"by-operator", "by-config-map", "by-source-url"}
)

const readableError = `user "postgres" cannot reach orders-db:5432`

func startLoggingCluster(t *testing.T) *loggingCluster {
	c := &loggingCluster{Cluster: testcluster.Start(t)}
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		fmt.Fprint(w, c.log)
	}))
	t.Cleanup(kubelet.Close)
	c.InstallFlux(t, "v2")
	c.Load(t, secretWith("shop", "by-env", "password", hidden("by-env"))+
		secretWith("shop", "by-env-from", "DATABASE_URL", "postgres://app:"+hidden("by-env-from")+"@orders-db/app")+
		secretWith("shop", "by-volume", "config.yaml", "host: orders-db\nport: 5432\npassword: "+hidden("by-volume")+"\n")+
		secretWith("shop", "by-projection", "anything", hidden("by-projection"))+
		secretWith("shop", "by-csi", "clientsecret", hidden("by-csi"))+
		secretWith("shop", "by-pull", ".dockerconfigjson", `{"auths":{"r.example.test":{"auth":"`+inBase64("ci:"+hidden("by-pull"))+`"}}}`)+
		secretWith("shop", "by-values-from", "values.yaml", "license: "+hidden("by-values-from")+"\n")+
		secretWith("operators", "by-operator", "value", hidden("by-operator"))+
		secretWith("shop", "user", "username", "postgres")+secretWith("shop", "host", "host", "orders-db")+
		fmt.Sprintf(`---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: broker}, data: {brokerPassword: %s}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {namespace: shop, name: charts}, spec: {url: "https://ci:%s@git.example.test/charts"}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: shop, name: cart}, spec: {valuesFrom: [{kind: Secret, name: by-values-from}]},
 status: {lastAttemptedConfigDigest: "sha256:%s"}}
---
apiVersion: v1
kind: Node
metadata: {name: node}
status:
  conditions: [{type: Ready, status: "True"}]
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  daemonEndpoints: {kubeletEndpoint: {Port: %d}}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: shop
  name: api
  labels: {api-token: %s}
  annotations: {example.test/notify-webhook: "https://chat.example.test/in/%s", checksum/secret: %s}
spec:
  nodeName: node
  imagePullSecrets: [{name: by-pull}]
  containers:
  - name: api
    image: registry.example.test/postgres:1
    command: [mc, alias, set]
    args: [s3, "http://minio:9000", admin, %s]
    env: [{name: DB_PASSWORD, valueFrom: {secretKeyRef: {name: by-env, key: password}}}, {name: ADMIN_PIN, value: "4821"}]
    envFrom: [{secretRef: {name: by-env-from}}]
  volumes:
  - {name: a, secret: {secretName: by-volume}}
  - {name: b, projected: {sources: [{secret: {name: by-projection}}]}}
  - {name: c, csi: {driver: vault.example.test, nodePublishSecretRef: {name: by-csi}}}
status:
  phase: Running
  containerStatuses:
  - {name: api, image: x, imageID: "", ready: false, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}},
     lastState: {terminated: {exitCode: 1, message: "fatal: login failed for app with %s"}}}
`, hidden("by-config-map"), hidden("by-source-url"), hidden("hash of values"), kubelet.Listener.Addr().(*net.TCPAddr).Port,
			hidden("in a label"), hidden("in a webhook"), hidden("in a checksum"), hidden("by position"), hidden("by-env")))
	return c
}

func (c *loggingCluster) logs(places ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log = "2026-01-02T03:04:05Z error: " + readableError + "\n"
	for _, place := range places {
		c.log += "2026-01-02T03:04:06Z tried " + hidden(place) + "\n"
	}
}

// expectMaskedLog audits a bundle, whose log must have the error and a mask for each secret.
func expectMaskedLog(t *testing.T, bundle string, secrets int) {
	t.Helper()
	if log := auditedBundle(t, bundle, "snapshots/"); !strings.Contains(log, readableError) || strings.Count(log, "Z tried [redacted]\n") < secrets {
		t.Errorf("the log is not there, or has lost its error or one of its %d masks", secrets)
	}
}

func (c *loggingCluster) grant(t *testing.T, user, secretVerbs string) string {
	c.Load(t, fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s},
 rules: [{apiGroups: ["", helm.toolkit.fluxcd.io], resources: [pods, pods/log, nodes, helmreleases], verbs: [get, list, watch]}, {apiGroups: [""], resources: [secrets], verbs: [%[2]s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s}, roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: ServiceAccount, namespace: shop, name: %[1]s}]}`,
		user, secretVerbs))
	c.AwaitRight(t, testcluster.Account{Namespace: "shop", Name: user}, authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods"})
	return c.KubeconfigAs(t, "system:serviceaccount:shop:"+user, "shop")
}

func TestTheValuesOfSecretsAreMasked(t *testing.T) {
	c := startLoggingCluster(t)
	const unread = "Secrets could not be read (forbidden)"
	newBundle := func() string { return filepath.Join(t.TempDir(), "bundle") }

	t.Run("collect", func(t *testing.T) {
		c.logs(append(namedSecrets, unnamedSecrets...)...)
		out := newBundle()
		said := auditedProcess(t, 0, "collect", "--kubeconfig", c.Kubeconfig, "--out", out, "--status", "1")
		if strings.Contains(said, "Secrets could not") || !strings.Contains(said, "login failed for app with [redacted]") {
			t.Errorf("collect said: %s", said)
		}
		expectMaskedLog(t, out, len(namedSecrets)+len(unnamedSecrets))
		if pods := auditedBundle(t, out, "pods.json"); strings.Contains(pods, `"4821"`) || !strings.Contains(pods, "registry.example.test/postgres:1") {
			t.Errorf("pods: %s", pods)
		}
	})
	t.Run("wait", func(t *testing.T) {
		auditedProcess(t, 1, "wait", "--kubeconfig", c.Kubeconfig, "--timeout", "2s", "-o", "json")
	})
	t.Run("a role that may only get Secrets", func(t *testing.T) {
		c.logs(namedSecrets...)
		out := newBundle()
		auditedProcess(t, 1, "run", "--kubeconfig", c.grant(t, "getter", "get"), "--out", out, "--", "false")
		expectMaskedLog(t, out, len(namedSecrets))
	})
	t.Run("a role that may not read Secrets", func(t *testing.T) {
		c.logs()
		out, kubeconfig := newBundle(), c.grant(t, "blind", "create")
		if said := auditedProcess(t, 0, "analyze", "--live", "--kubeconfig", kubeconfig, "--redact", hidden("by-env")); strings.Count(said, unread) != 1 {
			t.Errorf("analyze said: %s", said)
		}
		if said := auditedProcess(t, 1, "wait", "--kubeconfig", kubeconfig, "--timeout", "1s", "--redact", hidden("by-env")); strings.Count(said, unread) != 1 {
			t.Errorf("wait said: %s", said)
		}
		said := auditedProcess(t, 0, "collect", "--kubeconfig", kubeconfig, "--out", out, "--status", "0", "--redact", hidden("by-env"))
		if strings.Count(said, unread) != 1 || strings.Contains(auditedBundle(t, out, "verdict.json"), "secret-values") {
			t.Errorf("collect said: %s", said)
		}
	})
	t.Run("rotated and deleted during a detached recording", func(t *testing.T) {
		c.logs()
		c.Load(t, secretWith("shop", "rotated", "password", hidden("before rotation")))
		out := newBundle()
		auditedProcess(t, 0, "record", "--kubeconfig", c.Kubeconfig, "--out", out, "--detach", "--max-lifetime", "1m")
		c.Load(t, secretWith("shop", "rotated", "password", hidden("after rotation"))+secretWith("shop", "brief", "password", hidden("deleted")))
		if err := c.Client.CoreV1().Secrets("shop").Delete(t.Context(), "brief", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		c.Load(t, `{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: e}, involvedObject: {namespace: shop}, message: "beside `+hidden("deleted")+`"}`)
		awaitJournal(t, out, "beside ")
		c.logs("before rotation", "after rotation", "deleted")
		auditedProcess(t, 0, "collect", "--kubeconfig", c.Kubeconfig, "--out", out, "--status", "1")
		expectMaskedLog(t, out, 3)
		if err := c.Client.CoreV1().Events("shop").Delete(t.Context(), "e", metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
	})
	t.Run("what the test prints", func(t *testing.T) {
		c.logs("told to CI")
		t.Setenv("GH_PAT", hidden("variable"))
		script, out := filepath.Join(t.TempDir(), "test.sh"), newBundle()
		printed := fmt.Sprintf("::add-mask::%[1]s\nlogged in with %[1]s\ncloning with $GH_PAT\ndata:\n  id_rsa: %[2]s\nkind: Secret\nread %[3]s and %[4]s\n",
			hidden("told to CI"), inBase64(hidden("printed")), hidden("printed"), hidden("by-operator"))
		traces[inBase64(hidden("printed"))] = "printed"
		if err := os.WriteFile(script, []byte("cat <<END\n"+printed+"END\nexit 1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		// The test's own output goes to the terminal unchanged, so it is not audited.
		run := exec.CommandContext(t.Context(), "inquest", "run", "--kubeconfig", c.Kubeconfig, "--out", out, "--keep-output", "--", "sh", script)
		if err := run.Run(); run.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
		expectMaskedLog(t, out, 1)
		if output := auditedBundle(t, out, "output.log"); strings.Count(output, "[redacted]") != 6 {
			t.Errorf("output.log: %s", output)
		}
	})
}
