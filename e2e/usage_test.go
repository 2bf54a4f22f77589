//go:build e2e

package e2e

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	stats "k8s.io/kubelet/pkg/apis/stats/v1alpha1"
)

// awaitKubeletUsage waits until the kubelet has measured the node and the pod, which takes two of its rounds.
func awaitKubeletUsage(t *testing.T, pod corev1.Pod) {
	t.Helper()
	eventually(t, "the kubelet has measured "+pod.Name, func() bool {
		out := inLab(t, "kubectl", "get", "--raw", "/api/v1/nodes/"+nodeName+"/proxy/stats/summary").must(t)
		summary := decode[stats.Summary](t, out)
		cpu := summary.Node.CPU
		return cpu != nil && positive(cpu.UsageNanoCores) && slices.ContainsFunc(summary.Pods, func(p stats.PodStats) bool {
			return p.PodRef.UID == string(pod.UID) && p.Memory != nil && positive(p.Memory.WorkingSetBytes)
		})
	})
}

func positive(n *uint64) bool { return n != nil && *n > 0 }
