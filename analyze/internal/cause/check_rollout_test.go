package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestPausedRollouts(t *testing.T) {
	paused := func(updated int) rt.Part {
		return rt.Object(`{apiVersion: apps/v1, kind: Deployment, metadata: {%s}, spec: {replicas: 1, paused: true},
  status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: %d}}`, made("cart"), updated)
	}
	waited := failedSaying("error: timed out waiting for the condition on deployments/cart")
	checkGrades(t, map[string]graded{
		"a test waited":     {beside(paused(0), waited), "roots:rollout-stuck", "kubectl rollout resume deployment cart"},
		"nobody waits":      {beside(paused(0)), "notes:rollout-stuck", "paused"},
		"nothing to update": {beside(paused(1), waited), "nothing", ""},
	})
}

func TestAStatefulSetThatKeepsABrokenPod(t *testing.T) {
	with := func(image, revision string) rt.Cluster {
		return rt.Cluster{rt.Object(`[{apiVersion: apps/v1, kind: StatefulSet, metadata: {%s},
  spec: {replicas: 1, template: {spec: {containers: [{name: main, image: %q}]}}}, status: {updateRevision: %s}},
  {kind: Pod, metadata: {%s, labels: {controller-revision-hash: kv-b}, ownerReferences: [{kind: StatefulSet, name: kv}]},
  spec: {nodeName: n1, containers: [{name: main, image: "r.test/kv:broken"}]}, status: {%s}}]`,
			made("kv"), image, revision, made("kv-0"), rt.Waiting("ErrImagePull", "manifest unknown"))}
	}
	checkGrades(t, map[string]graded{
		"the image was corrected": {with("r.test/kv:1", "kv-c"), "roots:rollout-stuck", "kubectl delete pod kv-0"},
		"the pod is up to date":   {with("r.test/kv:broken", "kv-b"), "roots:image-not-found", ""},
		"something else changed":  {with("r.test/kv:broken", "kv-c"), "roots:image-not-found", ""},
	})
}
