package analyze_test

import (
	"testing"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

func TestARollbackIsNoSuccess(t *testing.T) {
	history := func(second, said string) cluster {
		c := newCluster(t)
		for i, step := range [][2]string{{"superseded", "Install complete"}, {second, said}, {"deployed", "Rollback to 1"}} {
			c.Revisions = append(c.Revisions, &bundle.Revision{Name: "app", Namespace: "ns", Version: i + 1, Status: step[0], Description: step[1]})
		}
		return c
	}
	const failure = `Upgrade "app" failed: context deadline exceeded`
	history("failed", failure).expect(t, "failed app=helm-timeout", "Rollback to 1")
	history("failed", failure).testExited(0).expect(t, "healthy")
	history("superseded", "Upgrade complete").expect(t, "healthy")
}

func TestReadyIsNotEnoughBesideAFailureThatItMayHide(t *testing.T) {
	stray := func(namespace, owners string) cluster {
		return newCluster(t).release("app", "", ready).
			add(`{kind: Pod, metadata: {name: pg-1, namespace: %s, ownerReferences: [%s]}, status: {%s}}`, namespace, owners, crashLooping)
	}
	stray("ns", "{kind: Cluster, name: pg}").expect(t, "failed pg-1=crash-loop")
	stray("ns", "{kind: Cluster, name: pg}").testExited(0).expect(t, "healthy")
	stray("other", "").expect(t, "failed pg-1=crash-loop")

	source := func(name string) cluster {
		return newCluster(t).release("app", "chartRef: {kind: OCIRepository, name: used}", ready).
			add(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: %s, namespace: ns}, status: {conditions: [%s]}}`,
				name, condition("Ready", "False", "Failed", "denied", 400))
	}
	source("used").expect(t, "inconclusive", "OCIRepository ns/used is not ready")
	source("unused").expect(t, "healthy")

	c := newCluster(t).release("app", "", ready).add(`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}`)
	c.Reads = c.Reads[:2]
	c.expect(t, "inconclusive", "a node is not ready")
}

func TestWhatLooksReadyAndIsNot(t *testing.T) {
	green := func() cluster { return newCluster(t).release("app", "", ready) }
	green().add(`{kind: Deployment, metadata: {name: web, namespace: ns, %s}, spec: {replicas: 1}, status: {readyReplicas: 1, conditions: [%s]}}`,
		ofApp, condition("Progressing", "False", "ProgressDeadlineExceeded", "", 500)).expect(t, "failed app=unknown", "Its rollout has failed")

	for restarts, want := range map[int]string{2: "healthy", 6: "inconclusive"} {
		undated := green().pod("app", "web-1", restarted(restarts, "Error"))
		undated.Time = time.Time{}
		undated.expect(t, want)
	}
}

func TestAStandbySourceControllerIsFine(t *testing.T) {
	c := newCluster(t).release("app", "", ready).
		add(`{kind: Deployment, metadata: {name: sc, namespace: ns, %s}, spec: {replicas: 2}, status: {readyReplicas: 1}}`, ofApp)
	for name, status := range map[string]string{"leader": readySince(5), "standby": runningUnready(5)} {
		c.add(`{kind: Pod, metadata: {name: %s, namespace: ns, ownerReferences: [{kind: Deployment, name: sc}]},
  spec: {containers: [{name: main, image: r.test/source-controller, readinessProbe: {}}]}, status: {%s}}`, name, status)
	}
	c.expect(t, "healthy")
}

func TestADeadShardIsOneRoot(t *testing.T) {
	c := newCluster(t)
	for name, state := range map[string]struct {
		selector string
		replicas int
	}{"main": {"!sharding.fluxcd.io/key", 1}, "shard": {"sharding.fluxcd.io/key=one", 0}} {
		c.add(`{kind: Deployment, metadata: {name: %s, namespace: flux}, status: {readyReplicas: %d},
  spec: {replicas: %[2]d, template: {spec: {containers: [{name: helm-controller, args: ["--watch-label-selector=%s"]}]}}}}`, name, state.replicas, state.selector)
	}
	for _, name := range []string{"a", "b"} {
		c.add(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: ns, labels: {sharding.fluxcd.io/key: one}}}`, name)
	}
	c.release("unsharded", "", installing).expect(t, "failed shard=controller-down [a] [b]")
}

func TestARowDoesNotWaitOnItself(t *testing.T) {
	c := newCluster(t).add(`{kind: HelmRelease, metadata: {name: db}, status: {conditions: [%s]}}`, waitingOn("db"))
	c.Reads, c.HelmReleases[0].Origin.Partial = nil, true
	c.expect(t, "failed db=unknown [db]")
}

func TestSignaturesOutliveANamespaceMadeForOneRun(t *testing.T) {
	for namespace, want := range map[string]string{
		"e2e-7f3a9c": "e2e-*", "pr-12": "pr-*", "chainsaw-happy-mole": "chainsaw-*", "test-x7k2p": "test-*", "tenant-1": "tenant-1", "cozy-system": "cozy-system",
	} {
		c := newCluster(t).add(`{kind: HelmRelease, metadata: {name: app, namespace: %s}, status: {conditions: [%s]}}`, namespace, timedOut)
		if got := analyze.Run(c.Evidence).Roots[0].Signature; got != "v1:"+want+"/app:helm-timeout" {
			t.Errorf("%s: %s", namespace, got)
		}
	}
}

func TestAKindThatWasAskedForAndIsNotServedIsAGap(t *testing.T) {
	c := newCluster(t).release("app", "", ready)
	c.Reads = append(c.Reads, bundle.Read{What: "certs", Outcome: bundle.NotServed, Detail: "certs is not served"},
		bundle.Read{What: "buckets", Outcome: bundle.NotServed, Detail: "buckets.source.toolkit.fluxcd.io is not served"})
	if gaps := c.expect(t, "healthy").Gaps; gaps[len(gaps)-1].What != "certs" || gaps[len(gaps)-2].What == "buckets" {
		t.Errorf("%+v", gaps)
	}
}
