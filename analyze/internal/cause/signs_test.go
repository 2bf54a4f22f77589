package cause_test

import (
	"fmt"
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func serviceOf(name, app, port string) rt.Part {
	return rt.Object(`{kind: Service, metadata: {%s}, spec: {clusterIP: 10.96.0.9, selector: {app: %s}, ports: [{%s}]}}`, made(name), app, port)
}

// server is a Ready pod with the label app=db. container holds more fields of its container.
func server(container string) rt.Part {
	return rt.Object(`{kind: Pod, metadata: {%s, labels: {app: db}}, spec: {containers: [{name: main, ports: [{containerPort: 5432}], %s}]}, status: {%s}}`,
		made("db-0"), container, rt.Ready)
}

func TestAServiceThatServesNothingNeedsATie(t *testing.T) {
	stopped := rt.Object(`{kind: Deployment, metadata: {%s}, spec: {replicas: 0, template: {metadata: {labels: {app: db}}}}}`, made("db"))
	plain, undeclared := serviceOf("db", "db", "port: 5432"), serviceOf("db", "db", "port: 5432, targetPort: 9000")
	calls := func(second int, host string) rt.Part {
		return logged("web-1", second, "error: dial tcp "+host+": connect: connection refused")
	}
	checkGrades(t, map[string]graded{
		"scaled to zero":                  {beside(plain, stopped), "notes:service-unavailable", "scaled to zero"},
		"scaled to zero, and called":      {beside(plain, stopped, calls(590, "db:5432")), "roots:service-unavailable", "scaled to zero"},
		"scaled to zero, and once called": {beside(plain, stopped, calls(10, "db:5432")), "notes:service-unavailable", ""},
		"scaled to zero, under a test":    {beside(plain, stopped, failedSaying("the cart is empty")), "roots:service-unavailable", ""},
		"an undeclared port":              {beside(undeclared, server("")), "doubt", "9000"},
		"an undeclared port, and called":  {beside(undeclared, server(""), calls(590, "db:5432")), "roots:service-unavailable", "9000"},
		"a port that a gRPC probe uses":   {beside(undeclared, server("readinessProbe: {grpc: {port: 9000}}")), "nothing", ""},
		"a port that the Service lacks":   {beside(plain, server(""), calls(590, "db:5433")), "roots:service-unavailable", "5433"},
		"another pod's call, passed on":   {beside(plain, server(""), logged("web-1", 590, "error: rpc error: code = Internal desc = dial tcp db:5433: connection refused")), "nothing", ""},
		"a name that no port has":         {beside(serviceOf("db", "db", "port: 5432, targetPort: sql"), server("")), "roots:service-unavailable", "sql"},
		"a Service that was left behind":  {beside(serviceOf("legacy", "legacy", "port: 80")), "doubt", ""},
		"a Service that misses its pods":  {beside(serviceOf("web", "site", "port: 80")), "roots:service-unavailable", "app=web"},
	})
}

func TestAPastFailureIsHistory(t *testing.T) {
	const fiveDays = 5 * 24 * 60 * 60
	oneShot := func(name, phase string, exitCode, second int) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {name: %s, namespace: ns, creationTimestamp: %s}, spec: {containers: [{name: main}]},
  status: {phase: %s, containerStatuses: [{name: main, state: {terminated: {exitCode: %d, finishedAt: %s}}}]}}`, name, rt.At(second), phase, exitCode, rt.At(second+5))
	}
	run := func(name, outcome string, second int) rt.Part {
		return rt.Object(`{kind: Job, metadata: {name: %s, namespace: ns, creationTimestamp: %s}, status: {conditions: [%s]}}`,
			name, rt.At(second), rt.Condition(outcome, "True", "", "", second+5))
	}
	custom := func(kind, name, phase string, second int, metadata string) rt.Part {
		return rt.Object(`{apiVersion: example.test/v1, kind: %s, metadata: {name: %s, namespace: ns, creationTimestamp: %s, %s}, status: {phase: %s}}`,
			kind, name, rt.At(second), metadata, phase)
	}
	failedPod := oneShot("installer-4-n1", "Failed", 1, 100)
	shell := rt.Object(`{kind: Pod, metadata: {%s}, spec: {containers: [{name: main, stdin: true, tty: true}]},
  status: {phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 130, finishedAt: %s}}}]}}`, made("shell"), rt.At(100))
	analysis := custom("AnalysisRun", "shop-1", "Failed", 0, "ownerReferences: [{apiVersion: example.test/v1, kind: Rollout, name: shop}]")
	checkGrades(t, map[string]graded{
		"a pod that was retried":        {beside(failedPod, oneShot("installer-4-retry-1-n1", "Succeeded", 0, 200)), "nothing", ""},
		"a pod that fails after a pass": {beside(failedPod, oneShot("installer-3-n1", "Succeeded", 0, 0)), "roots:crash-loop", ""},
		"a pod beside another task":     {beside(failedPod, oneShot("pruner-4-n1", "Succeeded", 0, 200)), "roots:crash-loop", ""},
		"a shell that someone left":     {beside(shell), "doubt", ""},
		"a shell that a test names":     {beside(shell, failedSaying("pod ns/shell terminated (Error)")), "roots:crash-loop", ""},
		"a Job that was run again":      {beside(run("seed-1", "Failed", 0), run("seed-2", "Complete", 100)), "nothing", ""},
		"a Job of last week":            {beside(run("seed", "Failed", -fiveDays)), "notes:old-failure", ""},
		"a backup of last week":         {beside(custom("Backup", "daily", "Failed", -fiveDays, "")), "notes:old-failure", ""},
		"a tag that was not imported": {
			beside(rt.Object(`{apiVersion: image.openshift.io/v1, kind: ImageStream, metadata: {%s}, status: {tags: [{tag: old, conditions: [%s]}]}}`,
				made("ruby"), rt.Condition("ImportSuccess", "False", "NotFound", "the image was not found", 0))),
			"doubt", "",
		},
		"a backup of today":         {beside(custom("Backup", "daily", "Failed", 0, "")), "roots:resource-not-ready", ""},
		"a queue of last week":      {beside(custom("Queue", "orders", "Failed", -fiveDays, "")), "roots:resource-not-ready", ""},
		"a run of a healthy owner":  {beside(analysis, custom("Rollout", "shop", "Healthy", 0, "")), "notes:old-failure", ""},
		"a run of a degraded owner": {beside(analysis, custom("Rollout", "shop", "Degraded", 0, "")), "roots:resource-not-ready", ""},
	})
}

func TestANameThatDoesNotResolveIsNoFaultOfAPort(t *testing.T) {
	client := func(spec, line string, parts ...rt.Part) rt.Cluster {
		pod := rt.Object(`{kind: Pod, metadata: {%s}, spec: {containers: [{name: main}], %s}, status: {%s}}`, made("cart"), spec, rt.Crashing("Error", 1))
		return append(parts, pod, rt.PreviousLog("cart", line))
	}
	alias := rt.Object(`{kind: Service, metadata: {%s}, spec: {type: ExternalName, externalName: db.example.test, ports: [{port: 80}]}}`, made("db"))
	headless := rt.Object(`{kind: Service, metadata: {%s}, spec: {clusterIP: None, selector: {app: db}, ports: [{port: 55555}]}}`, made("db"))
	lookup := func(domain string) string {
		return "fatal: lookup db.ns.svc." + domain + " on 10.96.0.10:53: no such host"
	}
	checkGrades(t, map[string]graded{
		"an alias":       {client("", "fatal: could not connect to db:5432: connection refused", alias), "roots:crash-loop", "db.example.test"},
		"a wrong domain": {client("", lookup("cluster.example"), headless, server("")), "roots:crash-loop", "did not resolve"},
		"the node's DNS": {client("hostNetwork: true", lookup("cluster.local"), headless, server("")), "roots:crash-loop", "dnsPolicy"},
	})
}

func TestWhatAPodSaysNowDecides(t *testing.T) {
	refused := func(spec, why string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {%s}, spec: {%s}, status: {phase: Pending, conditions: [%s]}}`,
			made("search"), spec, rt.Condition("PodScheduled", "False", "Unschedulable", "0/1 nodes are available: 1 "+why, 300))
	}
	dnsPort := func(protocol string) string {
		return "containers: [{name: main, ports: [{containerPort: 53, hostPort: 53, protocol: " + protocol + "}]}]"
	}
	holder := func(name, protocol string) rt.Part {
		return rt.Object(`{kind: Pod, metadata: {%s}, spec: {nodeName: n1, %s}, status: {%s}}`, made(name), dnsPort(protocol), rt.Ready)
	}
	exitsAfter := func(seconds int) rt.Cluster {
		return rt.Cluster{
			rt.Object(`{kind: Pod, metadata: {%s}, spec: {containers: [{name: main, startupProbe: {failureThreshold: 10}}]}, status: {phase: Running,
  containerStatuses: [{name: main, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}},
    lastState: {terminated: {exitCode: 0, reason: Completed, startedAt: %s, finishedAt: %s}}}]}}`, made("cart"), rt.At(400), rt.At(400+seconds)),
			rt.Object(`{kind: Event, metadata: {name: probe, namespace: ns}, involvedObject: {kind: Pod, namespace: ns, name: cart},
  type: Warning, reason: Unhealthy, message: "Startup probe failed: timeout", count: 14, firstTimestamp: %s, lastTimestamp: %s}`, rt.At(20), rt.At(410)),
		}
	}
	youngPod := func(err string) rt.Cluster {
		return rt.Cluster{
			rt.Object(`{kind: Pod, metadata: {name: cart, namespace: ns, creationTimestamp: %s}, status: {%s}}`, rt.At(570), rt.Waiting("ContainerCreating", "")),
			rt.Object(`{kind: Event, metadata: {name: sandbox, namespace: ns}, involvedObject: {kind: Pod, namespace: ns, name: cart},
  type: Warning, reason: FailedCreatePodSandBox, message: %q, count: 3, firstTimestamp: %s, lastTimestamp: %s}`, err, rt.At(570), rt.At(595)),
			undated,
		}
	}
	initExit := func(name string, exitCode int) string {
		return fmt.Sprintf(`{name: %s, restartCount: 2, state: {terminated: {exitCode: %d}}}`, name, exitCode)
	}
	checkGrades(t, map[string]graded{
		"an older event of its claim": {
			beside(refused("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]", "Insufficient memory."),
				rt.Event("Warning", "PersistentVolumeClaim/data", "ProvisioningFailed", "the request timed out", 60, 60)),
			"roots:unschedulable", "memory",
		},
		"a young pod whose sandbox runs out of memory": {youngPod("container init was OOM-killed (memory limit too low?)"), "roots:oom-killed", ""},
		"a young pod that has no network yet":          {youngPod("failed to setup network for sandbox"), "doubt", ""},
		"a node selector":                              {beside(refused("nodeSelector: {disk: fast}", "node(s) didn't match Pod's node affinity/selector.")), "roots:unschedulable", "disk=fast"},
		"a host port": {
			beside(refused(dnsPort("TCP"), "node(s) didn't have free ports for the requested pod ports."), holder("a-udp", "UDP"), holder("b-tcp", "TCP")),
			"roots:unschedulable", "b-tcp",
		},
		"an exit before the probe gives up": {exitsAfter(20), "roots:crash-loop", ""},
		"an exit as the probe gives up":     {exitsAfter(100), "roots:probe-failing", ""},
		"an init container that succeeded": {
			beside(rt.Object(`{kind: Pod, metadata: {%s, deletionTimestamp: %s}, status: {phase: Running, initContainerStatuses: [%s, %s]}}`,
				made("api"), rt.At(599), initExit("wait", 0), initExit("migrate", 1))),
			"roots:crash-loop", "migrate",
		},
	})
}
