package analyze_test

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/analyze"
)

const day = 24 * 3600

// oldPod adds a pod of the Deployment web that was made nine days before the run.
func (c cluster) oldPod(meta, node, status string) cluster {
	return c.add(`{kind: Pod, metadata: {name: web-old, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Deployment, name: web}], %s},
  spec: {nodeName: %s, containers: [{name: main}]}, status: {%s}}`, at(-9*day), meta, node, status)
}

func killedAt(seconds int, reason string) string {
	return fmt.Sprintf(`phase: Failed, reason: %s, containerStatuses: [{name: main, state: {terminated: {exitCode: 1, finishedAt: %s}}}]`, reason, at(seconds))
}

func TestPodsThatEndedLongAgoExplainNothing(t *testing.T) {
	deadNode := `{kind: Node, metadata: {name: dead}, status: {conditions: [{type: Ready, status: Unknown}]}}`
	for cause, leave := range map[string]func(c cluster, at int) cluster{
		"evicted":    func(c cluster, when int) cluster { return c.oldPod("", "n1", killedAt(when, "Evicted")) },
		"crash-loop": func(c cluster, when int) cluster { return c.oldPod("", "n1", killedAt(when, "Terminated")) },
		"node-not-ready": func(c cluster, when int) cluster {
			return c.add("%s", deadNode).oldPod("deletionTimestamp: "+at(when), "dead", runningUnready(-9*day))
		},
	} {
		t.Run(cause, func(t *testing.T) {
			failing := func() cluster {
				return newCluster(t).release("app", "", timedOut).pod("app", "web-1", runningUnready(5))
			}
			outcome := "healthy"
			if cause == "node-not-ready" {
				outcome = "inconclusive" // the node itself is still down
			}
			leave(failing(), -day).expect(t, "failed app=helm-timeout")
			leave(newCluster(t).release("app", "", ready).pod("app", "web-1", readySince(5)), -day).expect(t, outcome)
			if v := analyze.Run(leave(failing(), 100).Evidence); string(v.Roots[0].Cause) != cause {
				t.Errorf("a pod that ended during the attempt gave %s", brief(v))
			}
		})
	}
}

func TestAnUpgradeIsNotBlamedForWhatItReplaces(t *testing.T) {
	exited := `phase: Running, containerStatuses: [{name: main, state: {terminated: {exitCode: 1}}}]`
	newCluster(t).release("app", "", installing).revision(1, 490, runningUnready(595)).
		add(`{kind: Pod, metadata: {name: old, namespace: ns, deletionTimestamp: %s, ownerReferences: [{kind: ReplicaSet, name: web-490}], creationTimestamp: %s}, status: {%s}}`, at(620), at(0), exited).
		add(`{kind: Pod, metadata: {name: test, namespace: ns, %s, annotations: {helm.sh/hook: test}}, status: {%s}}`, ofApp, killedAt(30, `""`)).
		expect(t, "failed app=in-progress")
}

func TestAnOldFailureIsDated(t *testing.T) {
	c := newCluster(t).release("app", "", timedOut)
	c.Time = c.Time.AddDate(0, 0, 3)
	c.expect(t, "failed app=helm-timeout", "failing since 2026-03-01")
}

func TestAJobThatCompletedInTimeHeldNothingUp(t *testing.T) {
	newCluster(t).release("app", "", timedOut).pod("app", "web-1", runningUnready(5)).
		add(`{kind: Job, metadata: {name: migrate, namespace: ns, labels: {helm.toolkit.fluxcd.io/name: app, helm.toolkit.fluxcd.io/namespace: ns}}, status: {conditions: [%s]}}`,
			condition("Complete", "True", "", "", 30)).
		add(`{kind: Pod, metadata: {name: migrate-1, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Job, name: migrate}]}, status: {%s}}`, at(0), killedAt(9, `""`)).
		expect(t, "failed app=helm-timeout")
}
