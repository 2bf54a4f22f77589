//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// Both containers fail once and then work.
const shakyValues = leakyValues + `
initScript: |
  [ -e /state/prepared ] && exit 0
  touch /state/prepared; echo "first preparation failed"; exit 1
script: |
  [ -e /state/started ] && exec sleep 3600
  touch /state/started; ` + leak + `; echo "first start failed"; exit 1
`

func TestGreenRun(t *testing.T) {
	namespace := newNamespace(t, "green")
	helm(t, namespace, "web", shakyValues, patience).must(t)
	helm(t, namespace, "web", shakyValues+"labels: {round: two}", patience).must(t)
	pod := podOf(t, namespace, "web")
	awaitKubeletUsage(t, pod)
	raw := inLab(t, "kubectl", "logs", "-n", namespace, pod.Name, "-c", "app", "--previous").must(t)
	wantText(t, "the cluster's own log", raw, planted...)

	c := collect(t, "green", 0)

	c.wantNode(t)
	c.wantUsage(t, "kubelet", pod)
	c.wantEvent(t, pod, "Started", "app")
	c.wantHistory(t, "web", "superseded", "deployed")
	wantText(t, "the previous log", c.file(t, previousLog(pod, "app")), "db.example.test:5432", "loaded", "first start failed")
	wantInitLogOrGap(t, c, pod)
	wantVerdict(t, c.path, "healthy", map[string]string{})
	wantVerdict(t, "--live", "healthy", map[string]string{})
}

// The kubelet soon removes the failed instance of an init container that has since succeeded, and then
// serves an excuse as if it were the log. The bundle must have the real log or admit the gap.
func wantInitLogOrGap(t *testing.T, c capture, pod corev1.Pod) {
	t.Helper()
	const line = "first preparation failed"
	if text, ok := c.find(previousLog(pod, "prepare")); ok {
		wantText(t, "the init container's previous log", text, line)
		return
	}
	if strings.Contains(inLab(t, "kubectl", "logs", "-n", pod.Namespace, pod.Name, "-c", "prepare", "--previous").stdout, line) {
		t.Error("the cluster has the init container's previous log, but the bundle does not")
	}
	if !slices.ContainsFunc(c.snapshot.Reads, func(r bundle.Read) bool {
		return r.What == readname.PreviousLog && r.Name == pod.Name+"/prepare" && r.Outcome != bundle.OK
	}) {
		t.Errorf("the init container's previous log is neither present nor a gap: %+v", c.snapshot.Reads)
	}
}
