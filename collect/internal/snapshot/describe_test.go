//go:build e2e

package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/testing/testcluster"
)

const describedNode = `
apiVersion: v1
kind: Node
metadata:
  name: srv1
  labels: {node-role.kubernetes.io/worker: "", node-role.kubernetes.io/etcd: "", zone: a}
  annotations: {example.test/rack: r7}
spec: {unschedulable: true, podCIDR: 10.244.0.0/24, taints: [{key: b, effect: NoExecute}, {key: a, value: x, effect: NoSchedule}]}
status:
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  capacity: {cpu: "4", memory: 9Gi, pods: "110", hugepages-2Mi: 64Mi, example.test/gpu: "2"}
  allocatable: {cpu: "3", memory: 8Gi, pods: "110", hugepages-2Mi: 64Mi, example.test/gpu: "2"}
  conditions: [{type: Ready, status: "False", reason: KubeletNotReady, message: no CNI, lastTransitionTime: "2020-01-02T03:04:05Z"}]
  nodeInfo: {architecture: arm64, kubeletVersion: v1.34.3}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: srv1, namespace: kube-node-lease}, spec: {holderIdentity: srv1, renewTime: "2020-01-02T03:04:05.000000Z"}}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop}
spec:
  nodeName: srv1
  initContainers:
  - {name: sidecar, image: i, restartPolicy: Always, resources: {requests: {cpu: 250m}}}
  - {name: prepare, image: i, resources: {requests: {memory: 3Gi}}}
  containers: [{name: db, image: i, resources: {requests: {cpu: "1", memory: 1Gi}, limits: {cpu: "4", example.test/gpu: "1"}}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: done, namespace: shop}, spec: {nodeName: srv1, containers: [{name: c, image: i}]}, status: {phase: Succeeded}}
---
{apiVersion: v1, kind: Pod, metadata: {name: elsewhere, namespace: shop}, spec: {nodeName: srv2, containers: [{name: c, image: i}]}}
---
{apiVersion: v1, kind: Event, metadata: {name: oom, namespace: default}, involvedObject: {kind: Node, name: srv1, uid: srv1}, type: Warning, reason: SystemOOM,
 message: System OOM encountered, source: {component: kubelet}, count: 3, firstTimestamp: "2020-01-02T03:04:05Z", lastTimestamp: "2020-06-02T03:04:05Z"}
`

// unsteady matches a pod's age, fields that are left out here, and what only sets the width of a column.
var unsteady = regexp.MustCompile(`(?m) \d+s$|Kube-Proxy Version:|Machine ID:|System UUID:|--+`)

func TestDescriptionHasTheWordsOfKubectlDescribe(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Load(t, describedNode)
	c := capture(t.Context(), t, fetch.Options{Kubeconfig: cluster.Kubeconfig}, client.DefaultLimits)
	ours, err := os.ReadFile(filepath.Join(c.dir, "snapshots", c.snapshot.Name, "nodes/srv1.txt"))
	must(t, err)
	t.Setenv("TZ", "UTC")
	kubectls, err := exec.Command("kubectl", "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir(), "describe", "node", "srv1").Output()
	must(t, err)
	lines := func(text []byte) (lines []string) {
		for line := range strings.Lines(unsteady.ReplaceAllString(string(text), "")) {
			if words := strings.Fields(line); len(words) > 0 {
				lines = append(lines, strings.Join(words, " "))
			}
		}
		return lines
	}
	if diff := cmp.Diff(lines(kubectls), lines(ours)); diff != "" {
		t.Errorf("-kubectl +ours:\n%s", diff)
	}
}
