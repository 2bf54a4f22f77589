package analyze_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/bundle"
)

// These tests hold the failures whose wording or shape is easily taken for another's.

func TestErrorsThatResembleOthers(t *testing.T) {
	for _, test := range []struct {
		reason, err, cause, mentions string
		final                        bool
	}{
		{"InstallFailed", `job is failed: ns/seed`, "job-failed", "Job seed failed", false},
		{"InstallFailed", `error merging manifests: parsing a/b.yaml: MalformedYAMLError: yaml: line 2`, "render-failed", "does not render", true},
		{"InstallFailed", `failed pre-install: resource Job/ns/seed not ready. status: Failed, message: Job Failed. failed: 1/1`, "hook-failed", "hook seed failed", false},
		{"InstallFailed", `error validating "": error validating data: failed to download openapi: unknown`, "api-unreachable", "cannot reach", false},
		{"InstallFailed", "resource Gadget//one not ready. status: InProgress, message: no disk\ncontext deadline exceeded", "helm-timeout", "Gadget/one", false},
		{"InstallFailed", `update: failed to update: secrets "sh.helm.release.v1.app.v1" not found`, "unknown", "own record", false},
		{"InstallFailed", `Service "a" is invalid: spec.ports[0].nodePort: Invalid value: 30001: provided port is already allocated`, "manifest-invalid", "is taken", false},
		{"UpgradeFailed", `Service "a" is invalid: spec.clusterIPs[0]: Invalid value: ["None"]: may not change once set`, "manifest-invalid", "cannot be changed", true},
		{"UninstallFailed", "resource Gadget/ns/one still exists. status: Terminating, message: x\ncontext deadline exceeded", "stuck-deleting", "Gadget one", false},
		{"AccessDenied", `can't access 'GitRepository/other/repo', cross-namespace references have been blocked`, "rbac-denied", "same namespace", true},
		{"AccessDenied", `can't access 'ExternalArtifact/ns/a', ExternalArtifact feature gate is disabled`, "rbac-denied", "enable that feature gate", true},
		{"InvalidCELExpression", `Reconciliation failed terminally due to configuration error: failed to parse the CEL expression 'a.'`, "manifest-invalid", "readyExpr", true},
		{"HealthCheckCanceled", `New reconciliation triggered by OCIRepository/ns/app`, "in-progress", "A new revision", false},
		{"ArtifactFailed", `Could not load chart: GET http://source-controller/a.tgz giving up after 10 attempt(s)`, "source-not-ready", "network policies", false},
	} {
		t.Run(test.err, func(t *testing.T) {
			v := newCluster(t).release("app", "", condition("Ready", "False", test.reason, test.err, 300)).expect(t, "failed app="+test.cause, test.mentions)
			if len(v.Roots) == 1 && v.Roots[0].Final != test.final {
				t.Errorf("final is %t", !test.final)
			}
		})
	}
}

func TestErrorsOfAKustomization(t *testing.T) {
	for _, test := range []struct{ reason, err, cause, mentions string }{
		{"ArtifactFailed", `kustomization path not found: stat /tmp/k/prod: no such file or directory`, "render-failed", "spec.path"},
		{"ReconciliationFailed", `Secret/ns/db is SOPS encrypted, configuring decryption is required for this secret to be reconciled`, "config-missing", "spec.decryption"},
		{"BuildFailed", `decryption failed for 'ns/db': cannot get sops data key`, "config-missing", "decryption key"},
	} {
		newCluster(t).add(`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: app, namespace: ns}, status: {conditions: [%s]}}`,
			condition("Ready", "False", test.reason, test.err, 300)).expect(t, "failed app="+test.cause, test.mentions)
	}
}

// stalledOn is a release that timed out, with one pod whose container is "main".
func stalledOn(t *testing.T, spec, status string) cluster {
	return newCluster(t).release("app", "", timedOut).add(`{kind: Pod, metadata: {name: web, namespace: ns, creationTimestamp: %s, %s},
  spec: {containers: [{name: main, image: "r.test/app:1", resources: {requests: {example.test/fpga: 2}}}], %s}, status: {%s}}`, at(0), ofApp, spec, status)
}

func unscheduled(why string) string {
	return "phase: Pending, conditions: [" + condition("PodScheduled", "False", "Unschedulable", "0/2 nodes are available: "+why+".", 0) + "]"
}

func exited(name, reason string, status, seconds int) string {
	return fmt.Sprintf(`{name: %s, state: {terminated: {exitCode: %d, reason: %s, startedAt: %s, finishedAt: %s}}}`, name, status, reason, at(5), at(seconds))
}

func TestPodsThatResembleOthers(t *testing.T) {
	const placed = "nodeName: n1"
	stopped := ", containerStatuses: [" + exited("main", "Error", 137, 90) + "]"
	for name, test := range map[string]struct{ spec, status, cause, mentions string }{
		"rejected for room":   {placed, `phase: Failed, reason: OutOfmemory, message: "Pod was rejected: no room"`, "unschedulable", "OutOfmemory: Pod was rejected"},
		"rejected by policy":  {placed, `phase: Failed, reason: SysctlForbidden, message: "Pod was rejected: forbidden sysctl"`, "admission-denied", "forbidden sysctl"},
		"past its deadline":   {placed, "phase: Failed, reason: DeadlineExceeded" + stopped, "job-failed", "activeDeadlineSeconds"},
		"preempted":           {placed, "phase: Failed, reason: Preempting" + stopped, "evicted", "preempted"},
		"evicted for memory":  {placed, `phase: Failed, reason: Evicted, message: "The node was low on resource: memory. Container limiter was using 9Mi."`, "evicted", "low on memory"},
		"short of a device":   {"", unscheduled("2 Insufficient example.test/fpga"), "unschedulable", "requests 2 example.test/fpga"},
		"a volume elsewhere":  {"", unscheduled("2 node(s) had no available volume zone"), "volume-unbound", "no suitable node"},
		"an absent claim":     {"", unscheduled(`persistentvolumeclaim "data" not found`), "volume-unbound", "claim data does not exist"},
		"a taint and no node": {"", unscheduled("2 node(s) had untolerated taint(s)"), "unschedulable", "the nodes would show"},
		"a scheduling gate": {
			"schedulingGates: [{name: a.test/queue}]", "phase: Pending, conditions: [" + condition("PodScheduled", "False", "SchedulingGated", "gated", 0) + "]",
			"unschedulable", "gate a.test/queue",
		},
		"a readiness gate": {
			placed + ", readinessGates: [{conditionType: a.test/routed}]", "phase: Running, conditions: [" + condition("Ready", "False", "ReadinessGatesNotReady", "", 5) + "]",
			"probe-failing", "readiness gate a.test/routed",
		},
		"the pod's own limit": {
			placed + ", resources: {limits: {memory: 32Mi}}", "phase: Failed, containerStatuses: [" + exited("main", "OOMKilled", 137, 90) + "]",
			"oom-killed", "pod's limit of 32Mi",
		},
		"a sidecar that is stopped": {
			placed + ", initContainers: [{name: proxy, restartPolicy: Always}]",
			"phase: Failed, containerStatuses: [" + exited("main", "Error", 3, 90) + "], initContainerStatuses: [" + exited("proxy", "Error", 143, 92) + "]",
			"crash-loop", "main exited with status 3",
		},
		"user 0": {placed, waitingFor("CreateContainerConfigError", "container's runAsUser breaks non-root policy"), "container-start-failed", "its runAsUser is root"},
	} {
		t.Run(name, func(t *testing.T) {
			stalledOn(t, test.spec, test.status).expect(t, "failed app="+test.cause, test.mentions)
		})
	}
}

func TestAResizeThatIsPendingIsNotTheLimit(t *testing.T) {
	c := stalledOn(t, "nodeName: n1", "phase: Failed, containerStatuses: [{resources: {limits: {memory: 32Mi}}, "+exited("main", "OOMKilled", 137, 90)[1:]+"]")
	c.Pods[0].Spec.Containers[0].Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("8Gi")}
	c.expect(t, "failed app=oom-killed", "limit of 32Mi, as a resize")
}

func TestEventsThatResembleOthers(t *testing.T) {
	for _, test := range []struct{ reason, text, cause, mentions string }{
		{"FailedCreatePodSandBox", `failed to create pod network sandbox k8s_web_ns_1_0(9f): no address`, "sandbox-failed", "give the pod a network"},
		{"FailedCreatePodSandBox", `failed to get sandbox image "r.test/pause:3": no route to host`, "sandbox-failed", "(pause) image"},
		{"FailedCreatePodSandBox", `container init was OOM-killed (memory limit too low?)`, "oom-killed", "too low"},
		{"Failed", `Failed to pull image "r.test/app:1": write /var/lib/x: no space left on device`, "image-pull-failed", "disk is full"},
	} {
		stalledOn(t, "nodeName: n1", waitingFor("ContainerCreating", "")).event("Pod", "web", test.reason, test.text, 2, 590).
			expect(t, "failed app="+test.cause, test.mentions)
	}
	stalledOn(t, "nodeName: n1", crashLooping).event("Pod", "web", "FailedPostStartHook", "PostStartHook failed", 2, 500).
		expect(t, "failed app=container-start-failed", "postStart")

	debugged := stalledOn(t, "nodeName: n1", crashLooping).event("Pod", "web", "Failed", `Failed to pull image "r.test/debug:1": not found`, 2, 590)
	debugged.Events[0].InvolvedObject.FieldPath = "spec.ephemeralContainers{debugger}"
	debugged.expect(t, "failed app=crash-loop")

	newCluster(t).release("app", "", timedOut).add(`{kind: Deployment, metadata: {name: web, namespace: ns, %s}, spec: {replicas: 1}, status: {conditions: [%s]}}`,
		ofApp, condition("ReplicaFailure", "True", "FailedCreate", "a refusal in new words", 1)).expect(t, "failed app=helm-timeout", "a refusal in new words")
}

func TestAnUnnamedTaintIsADeadNodesOnlyIfThePodWouldFit(t *testing.T) {
	for taints, want := range map[string]string{
		"": "failed n2=node-not-ready [app]",
		", {key: a.test/reserved, effect: NoSchedule}": "failed app=unschedulable",
	} {
		stalledOn(t, "", unscheduled("2 node(s) had untolerated taint(s)")).
			add(`{kind: Node, metadata: {name: n1}, spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}, status: {conditions: [{type: Ready, status: "True"}]}}`).
			add(`{kind: Node, metadata: {name: n2}, spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}%s]}, status: {conditions: [{type: Ready, status: Unknown}]}}`, taints).
			expect(t, want)
	}
}

func TestHelmsOwnRollbackIsNeverTheCause(t *testing.T) {
	for err, cause := range map[string]string{
		`context deadline exceeded`:                            "helm-timeout",
		`admission webhook "a.test" denied the request: never`: "admission-denied",
	} {
		for _, rollback := range [][2]string{
			{"deployed", "Rollback to 1"},
			{"pending-rollback", "Rollback to 1"},
			{"failed", `Rollback "app" failed: no ConfigMap with the name "a" found`},
			{"failed", `Release "app" failed: context deadline exceeded`},
		} {
			t.Run(cause+" "+rollback[0]+" "+rollback[1], func(t *testing.T) {
				c := newCluster(t).testExited(1)
				for i, record := range [][2]string{{"superseded", "Install complete"}, {"failed", `Upgrade "app" failed: ` + err}, rollback} {
					started := epoch.Add(time.Duration(i) * time.Minute)
					c.Revisions = append(c.Revisions, &bundle.Revision{
						Name: "app", Namespace: "ns", Version: i + 1, Status: record[0], Description: record[1], Started: started, Modified: started.Add(time.Minute),
					})
				}
				if v := c.expect(t, "failed app="+cause); len(v.Roots) == 1 && v.Roots[0].FirstFailure.Reason != "UpgradeFailed" {
					t.Errorf("first failure %+v", v.Roots[0].FirstFailure)
				}
			})
		}
	}
}

func TestADelayIsNoClockOffset(t *testing.T) {
	late := func(stored int) cluster {
		return stalledOn(t, "nodeName: n1", "startTime: "+at(200)+", "+crashLooping).add(`{kind: Event, metadata: {name: e, namespace: ns, creationTimestamp: %s},
  source: {component: kubelet, host: n1}, involvedObject: {kind: Pod, namespace: ns, name: web}, reason: Started, firstTimestamp: %s}`, at(stored), at(200))
	}
	if notes := late(400).expect(t, "failed app=crash-loop").Notes; len(notes) > 0 {
		t.Errorf("a slow start and a late event: %+v", notes)
	}
	late(80).expect(t, "failed app=crash-loop", "Its clock is 2m ahead")
}
