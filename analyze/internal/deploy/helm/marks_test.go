package helm_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAReplicaSetsCopyOfTheMarksIsNoRelease(t *testing.T) {
	leftOver := rt.Object(`{kind: ReplicaSet, metadata: {name: web-old, namespace: ns, ownerReferences: [{kind: Deployment, name: web}],
  annotations: {meta.helm.sh/release-name: former, meta.helm.sh/release-namespace: ns}}, spec: {replicas: 0}}`)
	v := rt.Verdict(t, rt.Cluster{rt.Pod("", "web-1", rt.Ready), leftOver}, nil)
	if len(v.Releases) > 0 || len(v.Doubts) > 0 {
		t.Errorf("got the releases %v and the doubts %v", v.Releases, v.Doubts)
	}
}
