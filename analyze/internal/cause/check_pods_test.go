package cause_test

import (
	"fmt"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAReplicaSetThatCannotCreatePods(t *testing.T) {
	replicaSet := func(status string) rt.Part {
		return rt.Object(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {%s, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api}]},
  spec: {replicas: 1}, status: {conditions: [%s]}}`, made("api-5d9c7b6f4"),
			rt.Condition("ReplicaFailure", status, "FailedCreate", `pods "api-5d9c7b6f4-x2k8p" is forbidden: exceeded quota: small, requested: cpu=1`, 1))
	}
	checkGrades(t, map[string]graded{
		"in a whole cluster": {beside(replicaSet("True")), "roots:quota-exceeded", "small"},
		"shown alone":        {rt.Cluster{replicaSet("True"), undated}, "roots:quota-exceeded", "small"},
		"it has recovered":   {beside(replicaSet("False")), "nothing", ""},
	})
}

func TestAPodThatIsReadyBetweenKills(t *testing.T) {
	killed := func(reason string, lastStart, restart int) rt.Part {
		return rt.Pod("", "web-1", fmt.Sprintf(`phase: Running, conditions: [%s], containerStatuses: [{name: main, ready: true, restartCount: 4,
  state: {running: {startedAt: %s}}, lastState: {terminated: {exitCode: 137, reason: %s, startedAt: %s, finishedAt: %[2]s}}}]`,
			rt.Condition("Ready", "True", "", "", restart), rt.At(restart), reason, rt.At(lastStart)))
	}
	probeFailed := func(last int) rt.Part {
		return rt.Object(`{kind: Event, metadata: {name: probe, namespace: ns}, involvedObject: {kind: Pod, namespace: ns, name: web-1, fieldPath: "spec.containers{main}"},
  type: Warning, reason: Unhealthy, message: "Liveness probe failed: timeout", count: 14, firstTimestamp: %s, lastTimestamp: %s}`, rt.At(20), rt.At(last))
	}
	checkGrades(t, map[string]graded{
		"the probe fails again":   {rt.Cluster{killed("Error", 400, 520), probeFailed(590)}, "roots:probe-failing", "4 times"},
		"the probe passes now":    {rt.Cluster{killed("Error", 400, 520), probeFailed(519)}, "notes:restarted", ""},
		"out of memory each time": {rt.Cluster{killed("OOMKilled", 400, 520)}, "roots:oom-killed", "4 times"},
		"it has run for longer":   {rt.Cluster{killed("OOMKilled", 100, 200)}, "notes:resources-short", ""},
	})
}
