package analyze_test

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/analyze"
)

const ofApp = `labels: {helm.toolkit.fluxcd.io/name: app, helm.toolkit.fluxcd.io/namespace: ns}`

// revision adds a ReplicaSet of the Deployment web, and its one pod.
func (c cluster) revision(number, created int, status string) cluster {
	name := fmt.Sprint("web-", created)
	return c.add(`{kind: Deployment, metadata: {name: web, namespace: ns, %s}}`, ofApp).
		add(`{kind: ReplicaSet, metadata: {name: %s, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: Deployment, name: web}],
  annotations: {deployment.kubernetes.io/revision: "%d"}}}`, name, at(created), number).
		add(`{kind: Pod, metadata: {name: %s-a, namespace: ns, creationTimestamp: %s, ownerReferences: [{kind: ReplicaSet, name: %[1]s}]},
  spec: {containers: [{name: main, image: "r.test/app:1"}]}, status: {%[3]s}}`, name, at(created), status)
}

func TestTheLastRevisionsBrokenPodIsNotTheCause(t *testing.T) {
	newCluster(t).release("app", "", timedOut).revision(1, -900, missingImage).revision(2, 0, crashLooping).expect(t, "failed app=crash-loop")
}

func TestAPodThatWasNotAwaitedIsANote(t *testing.T) {
	crashing := func() cluster { return newCluster(t).release("app", "", timedOut).pod("app", "web-1", crashLooping) }
	crashing().add(`{kind: Pod, metadata: {name: late, namespace: ns, creationTimestamp: %s, %s}, status: {%s}}`, at(400), ofApp, missingImage).
		expect(t, "failed app=crash-loop", `"unhealthy-pod"`)
	newCluster(t).add(`{kind: HelmRelease, metadata: {name: app, namespace: ns}, status: {inventory: {entries: [{id: ns_web_apps_Deployment}]}, conditions: [%s]}}`, timedOut).
		pod("app", "web-1", crashLooping).
		add(`{kind: Pod, metadata: {name: db, namespace: ns, labels: {app.kubernetes.io/instance: app}, ownerReferences: [{kind: Cluster, name: db}]}, status: {%s}}`, missingImage).
		expect(t, "failed app=crash-loop", `"unhealthy-pod"`)
}

func TestASecondFaultInTheRootIsTold(t *testing.T) {
	newCluster(t).release("app", "", timedOut).pod("app", "web-1", missingImage).pod("app", "api-1", crashLooping).
		expect(t, "failed app=image-not-found", "Also failing in app")
}

func TestADeadNodeUnderAReadyDependencyBlocksNobody(t *testing.T) {
	newCluster(t).release("agent", "", ready).release("app", "dependsOn: [{name: agent}]", timedOut).pod("agent", "agent-1", runningUnready(0)).
		add(`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}`).
		expect(t, "failed n1=node-not-ready app=helm-timeout [agent]", "v1:node:node-not-ready")
}

func TestADeadNodeIsNotBlamedForWhatItDidNotCause(t *testing.T) {
	dead := func(since int) cluster {
		return newCluster(t).release("app", "", timedOut).add(`{kind: Node, metadata: {name: live}}`).
			add(`{kind: Node, metadata: {name: n1, labels: {disk: ssd}}, status: {conditions: [%s]}}`, condition("Ready", "Unknown", "", "", since))
	}
	dead(500).pod("app", "web-1", crashLooping).expect(t, "failed app=crash-loop", "node-not-ready")
	for disk, want := range map[string]string{"ssd": "failed n1=node-not-ready [app]", "tape": "failed app=unschedulable"} {
		dead(-day).add(`{kind: Pod, metadata: {name: p, namespace: ns, %s}, spec: {nodeSelector: {disk: %s}}, status: {conditions: [%s]}}`, ofApp, disk,
			condition("PodScheduled", "False", "Unschedulable", "1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }", 0)).expect(t, want)
	}
}

func TestAFalseReadyExpressionIsNamed(t *testing.T) {
	newCluster(t).release("db", "", ready).
		release("app", "dependsOn: [{name: db}]", condition("Ready", "False", "DependencyNotReady", "dependency 'ns/db' is not ready according to readyExpr eval", 30)).
		expect(t, "failed app=in-progress", "check that expression")
}

func TestABaselineExcusesOnlyTheSameWorkload(t *testing.T) {
	broken := func(pod string) cluster { return newCluster(t).release("app", "", ready).pod("app", pod, crashLooping) }
	if got := brief(analyze.Compare(broken("api-1").Evidence, broken("exporter-1").testExited(0).Evidence)); got != "failed app=crash-loop" {
		t.Error(got)
	}
}
