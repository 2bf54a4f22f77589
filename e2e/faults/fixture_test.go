//go:build e2e

package faults

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

// The fixture, and what is true of it.
const (
	fixture          = "../../fixtures/image-tag-missing/dump.tar.gz"
	rootNamespace    = "vigeki-system"
	rootRelease      = rootNamespace + "/mesh"
	rootCause        = "image-not-found"
	fixtureEvents    = 59 // outside the namespace default
	fixturePods      = 4
	fixtureWorkloads = 8
	canary           = "canary-not-a-real-secret-4471"
)

// green is a namespace whose only release is Ready.
const green = "green"

// brokenMetrics registers metrics.k8s.io for a Service that does not exist, so the API server answers 503 for it.
const brokenMetrics = `---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io},
 spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: default, name: absent}}}`

func loadFixture(t *testing.T, cluster *testcluster.Cluster) {
	files, err := archive.DefaultMemory.Load(fixture)
	must(t, err)
	dump := map[string]string{}
	for _, file := range files {
		dump[strings.TrimPrefix(file.Path, "dump/")] = string(file.Whole().Data)
	}
	cluster.InstallFlux(t, "v2")
	documents := onLoopback(t, dump["nodes.json"], startKubelet(t, dump))
	for _, name := range []string{"helmreleases", "helmcharts", "helmrepositories", "helm-secrets", "deployments", "replicasets", "pods", "events"} {
		documents += dump[name+".json"]
	}
	cluster.Load(t, documents)
	cluster.Load(t, brokenMetrics)
	testcluster.Eventually(t, "metrics.k8s.io is known to be down", func() error {
		err := cluster.Client.CoreV1().RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1/nodes").Do(t.Context()).Error()
		if !apierrors.IsServiceUnavailable(err) {
			return fmt.Errorf("it is not 503 but %w", err)
		}
		return nil
	})
}

// onLoopback replaces the recorded node's address, which the API server would otherwise dial.
func onLoopback(t *testing.T, nodes string, kubeletPort int) string {
	var list corev1.NodeList
	must(t, json.Unmarshal([]byte(nodes), &list))
	node := list.Items[0]
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(kubeletPort)
	document, err := json.Marshal(node)
	must(t, err)
	return string(document)
}

// startKubelet serves the recorded logs, and returns its port.
func startKubelet(t *testing.T, dump map[string]string) int {
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/{container...}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, dump[path.Join("logs", r.PathValue("container"))+".log"])
	})
	kubelet := httptest.NewTLSServer(mux)
	t.Cleanup(kubelet.Close)
	return kubelet.Listener.Addr().(*net.TCPAddr).Port
}

// standInSummary answers for the kubelet once the API server has authorized the request. The server relays
// logs from a node on loopback, but not nodes/proxy.
func standInSummary(w http.ResponseWriter, r *http.Request, server http.Handler) {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	if answer.Code == http.StatusBadRequest && strings.Contains(answer.Body.String(), "address not allowed") {
		fmt.Fprint(w, `{"node": {"nodeName": "node-1", "cpu": {"usageNanoCores": 250000000}, "memory": {"workingSetBytes": 1073741824}}}`)
		return
	}
	w.WriteHeader(answer.Code)
	fmt.Fprint(w, answer.Body)
}

// setRelease creates the release NAMESPACE/app or changes its Ready condition, as helm-controller would.
func (s *suite) setRelease(t *testing.T, namespace, status, reason, message string) {
	t.Helper()
	s.cluster.Load(t, fmt.Sprintf(`---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {namespace: %s, name: app}
spec: {interval: 5m}
status:
  observedGeneration: 1
  conditions:
  - {type: Ready, status: %q, reason: %s, message: %q, observedGeneration: 1, lastTransitionTime: %q}
`, namespace, status, reason, message, time.Now().UTC().Format(time.RFC3339)))
}

func (s *suite) failRelease(t *testing.T, namespace, message string) {
	t.Helper()
	s.setRelease(t, namespace, "False", "InstallFailed", message)
}

func (s *suite) readyRelease(t *testing.T, namespace string) {
	t.Helper()
	s.setRelease(t, namespace, "True", "InstallSucceeded", "Helm install succeeded")
}
