package cluster_test

import (
	"testing"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// podStartedAt was created at second 100, by the API server's clock.
func podStartedAt(second int) rt.Part {
	return rt.Object(`{kind: Pod, metadata: {name: web, namespace: ns, creationTimestamp: %s}, spec: {nodeName: n1}, status: {startTime: %s}}`,
		rt.At(100), rt.At(second))
}

// eventStampedAt was stored at second 200, by the API server's clock.
func eventStampedAt(second int, component string) rt.Part {
	return rt.Object(`{kind: Event, metadata: {name: %[1]s, namespace: ns, creationTimestamp: %[2]s}, firstTimestamp: %[3]s,
  involvedObject: {kind: Pod, namespace: ns, name: web}, source: {component: %[1]s, host: n1}}`, component, rt.At(200), rt.At(second))
}

func TestOnlyAnImpossibleOrderShowsASkewedClock(t *testing.T) {
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    time.Duration
	}{
		"a pod starts before it is created":    {rt.Cluster{podStartedAt(40)}, -time.Minute},
		"an event is stored before it happens": {rt.Cluster{eventStampedAt(260, "kubelet")}, time.Minute},
		"a pod starts late":                    {rt.Cluster{podStartedAt(160)}, 0},
		"an event is stored late":              {rt.Cluster{eventStampedAt(140, "kubelet")}, 0},
		"a few seconds":                        {rt.Cluster{podStartedAt(95)}, 0},
		"a restored backup":                    {rt.Cluster{podStartedAt(-7200)}, 0},
		"a replay, in which all times are old": {rt.Cluster{podStartedAt(40), eventStampedAt(140, "default-scheduler")}, 0},
		"a clock that was reset":               {rt.Cluster{podStartedAt(40), eventStampedAt(260, "kubelet")}, 0},
	} {
		if got := indexOf(t, test.cluster...).ClockOffsets()["n1"]; got != test.want {
			t.Errorf("%s: the offset is %s, want %s", name, got, test.want)
		}
	}
}

func TestSkewIsRemovedFromACopy(t *testing.T) {
	evidence, err := rt.Cluster{podStartedAt(40)}.Evidence()
	if err != nil {
		t.Fatal(err)
	}
	corrected := cluster.New(evidence).Pods()[0].Status.StartTime.Time
	if original := evidence.Pods[0].Status.StartTime.Time; !corrected.Equal(rt.Time(100)) || !original.Equal(rt.Time(40)) {
		t.Errorf("the pod started at %s in the index, and at %s in the evidence", corrected, original)
	}
}
