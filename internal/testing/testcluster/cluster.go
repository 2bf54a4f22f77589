//go:build e2e

// Package testcluster runs a real API server for tests: etcd and kube-apiserver from PATH, on loopback,
// without root. Nothing reconciles and no pod runs, so a test writes the status it wants to see.
package testcluster

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Cluster is a running API server.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig, and Config is the same for client-go.
	Kubeconfig string
	Config     *rest.Config
	Client     kubernetes.Interface

	server *process
	etcd   string
}

// Start boots a cluster that ends with the test. It never reads the user's kubeconfig.
func Start(t testing.TB) *Cluster {
	t.Helper()
	dir := t.TempDir()
	ports := freePorts(t, 3)
	etcd, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	token := rand.Text()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(t, err)
	accountKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	must(t, err)
	for name, content := range map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "accounts.key": accountKey,
		"tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}

	run(t, dir, "etcd", "--data-dir=data", "--unsafe-no-fsync", "--log-level=error",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	server := run(t, dir, "kube-apiserver", "--etcd-servers="+etcd, "--secure-port="+ports[2],
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		"--service-account-issuer=https://kubernetes.default.svc", "--kubelet-preferred-address-types=InternalIP",
		// These wait for controllers or webhooks, and there are none.
		"--disable-admission-plugins=ServiceAccount,Priority,ResourceQuota,TaintNodesByCondition,"+
			"MutatingAdmissionWebhook,ValidatingAdmissionWebhook")

	c := &Cluster{server: server, etcd: etcd, Config: &rest.Config{
		Host: "https://127.0.0.1:" + ports[2], BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		QPS: -1, Timeout: time.Minute, WarningHandler: rest.NoWarnings{},
	}}
	c.Client, err = kubernetes.NewForConfig(c.Config)
	must(t, err)
	c.Kubeconfig = c.KubeconfigAs(t, "", "")
	c.awaitReady(t)
	return c
}

// Restart kills the API server, calls whileDown, and starts it again on the same port and data.
func (c *Cluster) Restart(t testing.TB, whileDown func()) {
	t.Helper()
	c.server.kill()
	whileDown()
	c.server.start(t)
	c.awaitReady(t)
}

func (c *Cluster) awaitReady(t testing.TB) {
	t.Helper()
	Eventually(t, "the API server is ready", func() error {
		if err := c.Client.CoreV1().RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error(); err != nil {
			return err
		}
		_, err := c.Client.CoreV1().Namespaces().Get(t.Context(), metav1.NamespaceSystem, metav1.GetOptions{})
		return err
	})
}

// KubeconfigAs writes a kubeconfig for a user who has only the rights that the test binds to that name,
// with the given namespace as its context's. The empty user is the administrator.
func (c *Cluster) KubeconfigAs(t testing.TB, user, namespace string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: c.Config.BearerToken, Impersonate: user}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: namespace}},
		CurrentContext: "test",
	}, file))
	return file
}

// Eventually waits until check passes, and fails the test with its last error if it never does.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waiting until %s: %v", what, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// freePorts holds every port until all are chosen, so that they differ.
func freePorts(t testing.TB, n int) (ports []string) {
	t.Helper()
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(fmt.Errorf("test cluster: %w", err))
	}
}
