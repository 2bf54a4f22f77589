//go:build e2e

package e2e

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const missingImage = "registry.example.test/lab/busybox:never-pushed"

func TestRedRun(t *testing.T) {
	namespace := newNamespace(t, "red")
	helm(t, namespace, "bystander", leakyValues, patience).must(t)
	installBroken(t, namespace, map[string]string{
		"unpulled": "image: " + missingImage,
		"crashing": "script: |\n  " + leak + `; echo "fatal: schema 41 is too new"; exit 1`,
		"unready":  "initScript: |\n  " + `echo "error: no seed data"; exit 1`,
	})
	bystander := podOf(t, namespace, "bystander")
	awaitKubeletUsage(t, bystander)
	eventually(t, "both crashing containers are backing off", func() bool {
		return backingOff(podOf(t, namespace, "crashing")) && backingOff(podOf(t, namespace, "unready"))
	})

	c := collect(t, "red.tar.gz", 1)

	crashing := podOf(t, namespace, "crashing")
	c.wantNode(t)
	c.wantUsage(t, "kubelet", bystander)
	c.wantEvent(t, podOf(t, namespace, "unpulled"), "Failed", missingImage)
	c.wantEvent(t, crashing, "BackOff", "restarting failed container")
	c.wantHistory(t, "unpulled", "failed")
	c.wantHistory(t, "bystander", "deployed")
	wantText(t, "the previous log", c.file(t, previousLog(crashing, "app")), "db.example.test:5432", "schema 41 is too new")
	wantText(t, "the init container's previous log", c.file(t, previousLog(podOf(t, namespace, "unready"), "prepare")), "no seed data")

	causes := map[string]string{
		"Release red/unpulled": "image-not-found",
		"Release red/crashing": "crash-loop",
		"Release red/unready":  "crash-loop",
	}
	wantVerdict(t, c.path, "failed", causes)
	wantVerdict(t, "--live", "failed", causes)
	wantText(t, "the verdict that collect prints", c.output, "red/unpulled", "image-not-found", "red/crashing", "crash-loop")
	wantText(t, "the JSON verdict", inquest(t, "analyze", "-o", "json", c.path).must(t), missingImage, "schema 41 is too new")
	if run := inquest(t, "analyze", "--exit-code", c.path); run.status != 1 {
		t.Errorf("analyze --exit-code exited %d, want 1", run.status)
	}
}

// installBroken installs releases side by side, each with its own values, and expects Helm to give up on all.
func installBroken(t *testing.T, namespace string, values map[string]string) {
	t.Helper()
	results := make(chan result, len(values))
	for release, own := range values {
		go func() { results <- helm(t, namespace, release, leakyValues+own, 30*time.Second) }()
	}
	for range values {
		wantText(t, "Helm's error", (<-results).stderr, "not ready")
	}
}

// backingOff reports whether a container has begun a pause of at least 40 seconds, in which its logs stay put.
func backingOff(pod corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(s corev1.ContainerStatus) bool {
		last := s.LastTerminationState.Terminated
		return s.RestartCount >= 3 && s.State.Waiting != nil && last != nil && time.Since(last.FinishedAt.Time) < 25*time.Second
	})
}
