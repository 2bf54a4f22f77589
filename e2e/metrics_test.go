//go:build e2e && metrics

package e2e

import (
	"testing"
)

// metrics-server runs beside the control plane, so its Service points at the node.
const metricsAPI = `
apiVersion: v1
kind: Service
metadata: {name: metrics-server, namespace: kube-system}
spec: {ports: [{name: https, port: 443, targetPort: 4443}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: metrics-server, namespace: kube-system, labels: {kubernetes.io/service-name: metrics-server}}
addressType: IPv4
endpoints: [{addresses: [10.88.0.1], conditions: {ready: true}}]
ports: [{name: https, port: 4443}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec:
  group: metrics.k8s.io
  version: v1beta1
  service: {name: metrics-server, namespace: kube-system}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100
`

func TestMetricsServerAndItsLoss(t *testing.T) {
	namespace := newNamespace(t, "metrics")
	pipeToLab(t, metricsAPI, "kubectl", "create", "-f", "-").must(t)
	t.Cleanup(func() { pipeToLab(t, metricsAPI, "kubectl", "delete", "-f", "-").must(t) })
	kubeconfig := labDir + "/kubeconfig"
	execute("", clusterScript, "start", labDir, "metrics-server", "--secure-port=4443", "--cert-dir="+labDir+"/metrics",
		"--kubeconfig="+kubeconfig, "--authentication-kubeconfig="+kubeconfig, "--authorization-kubeconfig="+kubeconfig,
		"--kubelet-insecure-tls", "--kubelet-preferred-address-types=InternalIP",
		"--metric-resolution=10s", "--kubelet-request-timeout=5s").must(t)
	helm(t, namespace, "web", leakyValues, patience).must(t)
	pod := podOf(t, namespace, "web")
	eventually(t, "metrics-server has measured the node and the pod", func() bool {
		return inLab(t, "kubectl", "top", "node", nodeName).status == 0 &&
			inLab(t, "kubectl", "top", "pod", "-n", namespace, pod.Name).status == 0
	})

	collect(t, "served", 0).wantUsage(t, "metrics.k8s.io", pod)

	// The API stays registered with nothing behind it, as when the CNI under metrics-server fails.
	execute("", clusterScript, "stop", labDir, "metrics-server").must(t)
	awaitKubeletUsage(t, pod)
	collect(t, "lost", 0).wantUsage(t, "kubelet", pod)
}
