package compare_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

// installed is a release that Helm began to install at one second, and that was Ready at another.
func installed(name, spec string, started, ready int) rt.Part {
	return rt.Object(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %[1]s, namespace: ns, creationTimestamp: %[2]s}, spec: {%[3]s},
  status: {conditions: [%[4]s], history: [{name: %[1]s, namespace: ns, version: 1, status: deployed, firstDeployed: %[5]s, lastDeployed: %[5]s}]}}`,
		name, rt.At(0), spec, rt.Installed(ready), rt.At(started))
}

// run is a ready release with a pod, and any further parts.
func run(podStatus string, parts ...rt.Part) rt.Cluster {
	return append(parts, installed("app", "", 1, 20), rt.Pod("app", "web-1", podStatus))
}

func service(port int) rt.Part {
	return rt.Object(`{kind: Service, metadata: {name: web, namespace: ns}, spec: {selector: {app: web}, ports: [{port: %d}]}}`, port)
}

func node(cpus int) rt.Part {
	return rt.Object(`{kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: "%d", memory: 4Gi}}}`, cpus)
}

func warning(reason string) rt.Part { return rt.Warning("Pod/web-1", reason, "it went wrong") }

func crashed(log string) rt.Cluster { return run(rt.Restarted(1, 15), rt.PreviousLog("web-1", log)) }

func TestLateness(t *testing.T) {
	const timedOut, failed = 124, 1
	readyAt := func(second, status int) rt.Cluster {
		return rt.Cluster{installed("app", "", 1, second), rt.TestExited(status)}
	}
	chain := func(each int) rt.Cluster {
		return rt.Cluster{installed("db", "", 1, each), installed("app", "dependsOn: [{name: db}]", each, 2*each), rt.TestExited(timedOut)}
	}
	rt.Check(t, []rt.Rule{
		{Code: "notes:ready-late", Match: readyAt(590, timedOut), NoMatch: readyAt(20, timedOut)},
		{Code: "notes:ready-late", Match: readyAt(590, timedOut), NoMatch: readyAt(590, failed)},
		{Code: "notes:slow-chain", Match: chain(200), NoMatch: chain(10)},
		{Code: "onlyInFailure:slow-release", Green: readyAt(20, 0), Match: readyAt(200, failed), NoMatch: readyAt(40, failed)},
	})
}
