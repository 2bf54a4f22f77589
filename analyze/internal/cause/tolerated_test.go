package cause_test

import (
	"fmt"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

const (
	yesterday = -30 * 3600
	lastMonth = -30 * 24 * 3600
)

// podSince is a pod that was created at a second. owner holds the fields of its owner reference, and is empty for a bare pod.
func podSince(name string, born int, owner, spec, status string) rt.Part {
	if owner != "" {
		owner = "ownerReferences: [{" + owner + "}]"
	}
	return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: ns, creationTimestamp: %s, labels: {app: %[1]s}, %[3]s},
  spec: {containers: [{name: main, image: "r.test/app:1", readinessProbe: {tcpSocket: {port: 80}}}], %s}, status: {%s}}`, name, rt.At(born), owner, spec, status)
}

func refusedSince(second int, why string) string {
	return "phase: Pending, conditions: [" + rt.Condition("PodScheduled", "False", "Unschedulable", "0/1 nodes are available: 1 "+why, second) + "]"
}

func TestAPodMayBeMeantToWait(t *testing.T) {
	const full, apart, ofAPI = "Insufficient cpu", "node(s) didn't match pod anti-affinity rules", "kind: Deployment, name: api"
	pending := func(born int, spec string) rt.Part {
		return podSince("api-2", born, ofAPI, spec, refusedSince(born, full))
	}
	scaleUp := rt.Event("Normal", "Pod/api-2", "TriggeredScaleUp", "pod triggered scale-up", 400, 400)
	spare := func(available, why string) rt.Cluster {
		return beside(podSince("api-1", 0, ofAPI, "nodeName: n1", rt.Ready), podSince("api-2", 0, ofAPI, "", refusedSince(0, why)),
			rt.Object(`{kind: Deployment, metadata: {%s}, status: {conditions: [%s]}}`, made("api"), rt.Condition("Available", available, "", "", 10)))
	}
	checkGrades(t, map[string]graded{
		"no room":                     {beside(pending(300, "")), "roots:unschedulable", ""},
		"a node is coming":            {beside(pending(300, ""), scaleUp), "doubt", "An autoscaler is adding a node"},
		"the node is late":            {beside(pending(-3000, ""), scaleUp), "roots:unschedulable", ""},
		"the node could not be made":  {beside(pending(300, ""), scaleUp, rt.Warning("Pod/api-2", "FailedScaleUp", "quota exceeded")), "roots:unschedulable", ""},
		"a test did not wait for it":  {beside(pending(300, ""), scaleUp, failedSaying("timed out")), "roots:unschedulable", ""},
		"a placeholder":               {beside(pending(0, "priority: -10")), "doubt", ""},
		"a placeholder shown alone":   {rt.Cluster{pending(0, "priority: -10")}, "roots:unschedulable", ""},
		"a placeholder hides nothing": {beside(pending(0, "priority: -10"), podSince("api-3", 0, ofAPI, "nodeName: n1", rt.Crashing("Error", 1))), "roots:crash-loop", ""},
		"in a queue":                  {beside(pending(0, "schedulingGates: [{name: kueue.x-k8s.io/admission}]")), "doubt", "gate"},
		"more replicas than nodes":    {spare("True", apart), "doubt", ""},
		"too few to be available":     {spare("False", apart), "roots:unschedulable", ""},
		"a replica with no room":      {spare("True", full), "roots:unschedulable", ""},
	})
}

func TestANodeMayBeOffOnPurpose(t *testing.T) {
	const leaving, cordoned = "taints: [{key: ToBeDeletedByClusterAutoscaler, effect: NoSchedule}]", "unschedulable: true"
	off := func(second int, spec, ownerKind string) rt.Cluster {
		return beside(podSince("agent-1", lastMonth, "name: agent, kind: "+ownerKind, "nodeName: n2", rt.Unready),
			rt.Object(`{kind: Node, metadata: {name: n2}, spec: {%s}, status: {conditions: [%s]}}`, spec, rt.Condition("Ready", "Unknown", "", "", second)))
	}
	checkGrades(t, map[string]graded{
		"it died":                  {off(500, "", "DaemonSet"), "roots:node-not-ready", ""},
		"it is being removed":      {off(500, leaving, "DaemonSet"), "doubt", "n2"},
		"its removal hangs":        {off(yesterday, leaving, "DaemonSet"), "roots:node-not-ready", ""},
		"it was retired":           {off(yesterday, cordoned, "DaemonSet"), "doubt", "n2"},
		"it died in an upgrade":    {off(0, cordoned, "DaemonSet"), "roots:node-not-ready", ""},
		"it still holds a replica": {off(yesterday, cordoned, "StatefulSet"), "roots:node-not-ready", ""},
	})
}

func TestAJobMayGetPastAFailure(t *testing.T) {
	const ofJob = "kind: Job, name: load"
	retried := func(second int) rt.Cluster {
		return beside(rt.Object(`{kind: Job, metadata: {%s}, status: {active: 1, failed: 1}}`, made("load")),
			podSince("load-a", 0, ofJob, "nodeName: n1", "phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 1, finishedAt: "+rt.At(20)+"}}}]"),
			podSince("load-b", second, ofJob, "nodeName: n1", "phase: Running, conditions: ["+rt.Condition("Ready", "True", "", "", second)+"]"))
	}
	checkGrades(t, map[string]graded{
		"the retry runs on":        {retried(30), "doubt", ""},
		"the retry has only begun": {retried(590), "roots:job-failed", ""},
	})
}

func TestAClusterLivesWithWhatWasAbandoned(t *testing.T) {
	const ofVault = "kind: StatefulSet, name: vault"
	noImage := rt.Waiting("ImagePullBackOff", "Back-off pulling image")
	runsSince := func(second int) string {
		return fmt.Sprintf("phase: Running, containerStatuses: [{name: main, state: {running: {startedAt: %s}}}]", rt.At(second))
	}
	restarted := func(times int) string {
		return fmt.Sprintf(`phase: Running, containerStatuses: [{name: main, restartCount: %d, state: {waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: 1, finishedAt: %s}}}]`, times, rt.At(500))
	}
	issuer := func(second int) rt.Part {
		return rt.Object(`{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: staging, namespace: ns}, status: {conditions: [%s]}}`,
			rt.Condition("Ready", "False", "ErrRegisterACMEAccount", "failed to register", second))
	}
	namespace := func(second int) rt.Part {
		return rt.Object(`{kind: Namespace, metadata: {name: old, deletionTimestamp: %s}, status: {phase: Terminating}}`, rt.At(second))
	}
	leader := podSince("vault-0", lastMonth, ofVault, "nodeName: n1", rt.Ready)
	checkGrades(t, map[string]graded{
		"a bare pod of last month":     {beside(podSince("try", lastMonth, "", "nodeName: n1", noImage)), "doubt", "pulled"},
		"a bare pod of yesterday":      {beside(podSince("try", yesterday, "", "nodeName: n1", noImage)), "roots:image-pull-failed", ""},
		"a bare pod behind a Service":  {beside(podSince("try", lastMonth, "", "nodeName: n1", noImage), serviceOf("try", "try", "port: 80")), "roots:image-pull-failed", ""},
		"it has crashed for weeks":     {beside(podSince("try", lastMonth, "", "nodeName: n1", restarted(8000))), "doubt", ""},
		"it has begun to crash":        {beside(podSince("try", lastMonth, "", "nodeName: n1", restarted(8))), "roots:crash-loop", ""},
		"a workload that never ran":    {beside(podSince("vault-0", lastMonth, ofVault, "nodeName: n1", noImage)), "roots:image-pull-failed", ""},
		"a standby":                    {beside(leader, podSince("vault-1", lastMonth, ofVault, "nodeName: n1", runsSince(lastMonth))), "doubt", ""},
		"a replica that did not join":  {beside(leader, podSince("vault-1", 0, ofVault, "nodeName: n1", runsSince(0))), "roots:probe-failing", ""},
		"a resource of last month":     {beside(issuer(lastMonth)), "doubt", "register"},
		"a resource of yesterday":      {beside(issuer(yesterday)), "roots:resource-not-ready", ""},
		"a resource that a test needs": {beside(issuer(lastMonth), failedSaying("timed out waiting for the condition on issuers/staging")), "roots:resource-not-ready", ""},
		"a deletion of last month":     {beside(namespace(lastMonth)), "doubt", ""},
		"a deletion of today":          {beside(namespace(0)), "roots:stuck-deleting", ""},
	})
}

func TestARefusedRequestIsARecord(t *testing.T) {
	request := func(version, kind, condition string) rt.Cluster {
		return beside(rt.Object(`{apiVersion: %s, kind: %s, metadata: {name: r, namespace: ns}, status: {conditions: [%s]}}`, version, kind, condition))
	}
	failed := func(kind string) string { return rt.Condition(kind, "False", "Failed", "it failed", yesterday) }
	checkGrades(t, map[string]graded{
		"a denied CSR":         {request("certificates.k8s.io/v1", "CertificateSigningRequest", rt.Condition("Denied", "True", "", "denied", 0)), "doubt", ""},
		"a CertificateRequest": {request("cert-manager.io/v1", "CertificateRequest", failed("Ready")), "notes:old-failure", ""},
		"a Certificate":        {request("cert-manager.io/v1", "Certificate", failed("Ready")), "roots:resource-not-ready", ""},
	})
}
