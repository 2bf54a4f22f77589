package ingest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/combine"
)

var supportTree = files{
	"cluster-resources/namespaces.json":                                             list("Namespace", object("v1", "Namespace", "", "a"), object("v1", "Namespace", "", "b")),
	"cluster-resources/custom-resource-definitions.json":                            list("CustomResourceDefinition", `{"metadata":{"name":"helmreleases.helm.toolkit.fluxcd.io"}}`),
	"cluster-resources/custom-resources/helmreleases.helm.toolkit.fluxcd.io/a.json": "[" + release("web") + "]",
	"cluster-resources/pods/a.json":                                                 `[{"metadata":{"namespace":"a","name":"p"},"spec":{"containers":[{"name":"x-previous"},{"name":"c"}]}}]`,
	"cluster-resources/pods-errors.json":                                            `{"b":"pods is forbidden"}`,
	"cluster-resources/events/a.json":                                               `{"kind":"EventList","items":[{"me`,
	"cluster-resources/pods/logs/a/p/c-previous.log":                                "panic",
	"cluster-resources/pods/logs/a/p/x-previous.log":                                "up",
	"cluster-resources/pods/logs/a/p/c-logs-errors.log":                             "timed out",
	"helm/a.json":         `[{"releaseName":"web","namespace":"a","releaseHistory":[{"revision":"2","date":"2026-03-13 11:41:04.5 +0000 UTC","status":"failed","values":{"password":"hunter2hunter2"}}]}]`,
	"node-metrics/n.json": `{"node":{"nodeName":"n","cpu":{"time":"2026-03-13T11:42:00Z","usageNanoCores":250000000}}}`,
}

func TestSupportBundle(t *testing.T) {
	e := supportTree.under("ci/any-name/").read(t, "")
	expect(t, e.HelmReleases, releaseLine, "a/web")
	expect(t, e.Logs, logLine, "a/p/c previous=true panic", "a/p/x-previous previous=false up")
	expect(t, e.Reads, readLine, "helmreleases a ok", "kustomizations not-served",
		"applications not-served", "applicationsets not-served", "customresourcedefinitions ok", "pods a ok", "pods b forbidden", "events a failed", "log a p/c failed")
	expect(t, e.Revisions, func(r *bundle.Revision) string { return fmt.Sprint(r.Version, r.Status, r.Started.Minute()) }, "2failed41")
	expect(t, e.Usage, func(u bundle.Usage) string { return fmt.Sprint(u.Node, *u.MilliCPU) }, "n250")
	if !slices.Contains(e.Secrets, "hunter2hunter2") {
		t.Error("the secret in Helm's values was not learnt")
	}
}

func TestSupportBundleVouchesForTheNamespacesThatItEntered(t *testing.T) {
	e := supportTree.with(files{"cluster-resources/pods/b.json": list("Pod")}).read(t, "")
	releases := slices.DeleteFunc(e.Reads, func(read bundle.Read) bool { return read.What != "helmreleases" })
	expect(t, releases, readLine, "helmreleases ok", "helmreleases a ok", "helmreleases b ok")
}

var crustTree = files{
	"collected.timestamp":    `"2026-08-07 10:19:33.123456789 UTC"`,
	"cluster/v1/node/n.yaml": "apiVersion: v1\nkind: Node\nmetadata:\n  name: node\n",
	"namespaces/a/helm.toolkit.fluxcd.io-v2/helmrelease/web.yaml": release("web"),
	"namespaces/a/v1/pod/p.yaml":                                  pod("a", "p"),
	"namespaces/a/v1/pod/p/c/current.log":                         "up",
	"namespaces/a/v1/event/e.yaml":                                `{"kind":"Event","involvedObject":{"name":"p"},"message":"old API"}`,
	"namespaces/a/events.k8s.io-v1/event/e.yaml":                  `{"kind":"Event","regarding":{"name":"p"},"note":"repeat"}`,
	"namespaces/a/events.k8s.io-v1/event/f.yaml":                  `{"kind":"Event","regarding":{"name":"p"},"note":"new API"}`,
	"namespaces/a/v1/pod/n.yaml":                                  "apiVersion: v1\nkind: Pod\nmetadata:\n  name: node\n",
	"namespaces/a/v1/pod/n/kubelet/current.log":                   "the node's own",
}

var crustPatches = files{"namespaces/a/v1/pod/p.patch": `[{"op":"replace","path":"/status/phase","value":"Failed"}]
[{"op":"add","path":"/metadata/annotations","value":{"crust-gather.io/deleted":"2026-08-07 10:20:00 UTC"}}]`}

func TestCrustGather(t *testing.T) {
	e := crustTree.with(crustPatches).read(t, "")
	expect(t, e.Pods, func(p *bundle.Pod) string { return fmt.Sprint(p.Name, " ", p.Status.Phase, " ", p.Origin.Gone()) }, "p Failed true")
	expect(t, e.Events, func(e *bundle.Event) string { return e.Message }, "old API", "new API")
	expect(t, e.Logs, logLine, "a/p/c previous=false up")
	expect(t, e.Reads, readLine, "nodes ok", "pods a ok", "events a ok", "helmreleases a ok")
	if got := e.Time.Format(time.TimeOnly); got != "10:20:00" {
		t.Errorf("time is %s, want that of the last change", got)
	}
	e = crustTree.with(files{"namespaces/a/v1/pod/q.yaml": "kind: Pod\n  : ["}).read(t, "")
	expect(t, e.Reads, readLine, "nodes ok", "pods a failed", "events a ok", "helmreleases a ok")
}

const logBlocks = "==== START logs for container c of pod a/p ====\n{\"kind\":\"Pod\"}==== END logs for container c of pod a/p ====\n" +
	"==== START logs for container d of pod a/p ====\nRequest log error: no route\n==== END logs for container d of pod a/p ====\n"

const barePod = `{"metadata":{"namespace":"a","name":"p"}}`

var clusterInfoForms = map[string]files{
	"folder": {"out/a/replication-controllers.json": list("ReplicationController"), "out/a/pods.json": list("Pod", barePod), "out/a/p/logs.txt": logBlocks},
	"json":   {"stdin": list("Node") + list("ReplicationController") + list("Pod", barePod) + logBlocks + list("Event") + "Cluster info dumped to standard output\n"},
	"yaml": {"stdin": "apiVersion: v1\nitems: []\nkind: NodeList\n---\nitems: []\nkind: ReplicationControllerList\n---\nitems:\n- " + barePod +
		"\nkind: PodList\n" + logBlocks + "---\nitems: []\nkind: EventList\n"},
}

func TestClusterInfo(t *testing.T) {
	for name, input := range clusterInfoForms {
		t.Run(name, func(t *testing.T) {
			e := input.read(t, "")
			expect(t, e.Pods, podLine, "a/p")
			expect(t, e.Logs, logLine, `a/p/c previous=false {"kind":"Pod"}`)
			expect(t, e.Reads, readLine, "pods a ok", "log a p/d failed")
		})
	}
}

var mustGatherTree = files{
	"must-gather.logs": "done", "timestamp": "2026-04-22 12:00:00.5 +0200 CEST m=+0.1\n",
	"one/namespaces/a/core/pods.yaml":                    "---\nkind: PodList\nitems:\n- " + barePod,
	"one/namespaces/a/pods/p/c/c/logs/current.log":       "up",
	"one/namespaces/a/pods/p/c/c/logs/previous.log":      "",
	"one/namespaces/a/serving.knative.dev/services.yaml": "kind: ServiceList\nitems: []",
	"one/namespaces/a/core/secrets.yaml": list("Secret",
		`{"metadata":{"namespace":"a","name":"web.v1","labels":{"owner":"helm","name":"web","version":"1"}},"data":{"release":"OSBieXRlcyBsb25n"}}`),
	"two/cluster-scoped-resources/core/nodes/n.yaml":                object("v1", "Node", "", "n"),
	"two/namespaces/a/helm.toolkit.fluxcd.io/helmreleases/web.yaml": release("web"),
}

func TestMustGather(t *testing.T) {
	e := mustGatherTree.under("local.1/").read(t, "")
	expect(t, e.Inputs, inputLine, "local.1 must-gather true")
	expect(t, e.HelmReleases, releaseLine, "a/web")
	expect(t, e.Logs, logLine, "a/p/c previous=false up")
	expect(t, e.Reads, readLine, "pods a ok", "services.serving.knative.dev a ok")
	if e.Time.Hour() != 10 || len(e.Nodes) != 1 {
		t.Errorf("time %s, %d nodes", e.Time, len(e.Nodes))
	}
}

var kindTree = files{
	"kind-version.txt": "kind v0.30", "node/kubelet.log": "noise",
	"node/pods/a_p_uid-p/c/8.log":   "T stdout F too old\n",
	"node/pods/a_p_uid-p/c/9.log":   "T stderr P pa\nU stderr F nic\n",
	"node/pods/a_p_uid-p/c/10.log":  "T stdout F up\n",
	"node/pods/a_q_another/c/0.log": "T stdout F an earlier pod of that name\n",
}

func TestKindLogsSupplementADump(t *testing.T) {
	e := kindTree.with(files{"dump/pods.json": list("Pod", pod("a", "p"), pod("a", "q"))}).read(t, "")
	expect(t, e.Logs, logLine, "a/p/c previous=false T up", "a/p/c previous=true T panic")
	expect(t, e.Inputs, inputLine, "input kind true", "dump/pods.json dump true")
}

var cozyTree = files{
	"summary.txt": "# Cozystack E2E Diagnostic Summary\nGenerated: 2026-08-07T10:30:20+00:00\n",
	"kubernetes/helmreleases.txt": "NAMESPACE   NAME   AGE   READY   STATUS\n" +
		"a           late   20m   False   dependency 'a/web' is not ready\n",
	"kubernetes/pods.txt":  "NAMESPACE   NAME   READY   STATUS    RESTARTS   AGE\na           p      0/1     Pending   0          9m\na           q      1/\n# [cozyreport] TRUNCATED: after 30s\n",
	"kubernetes/nodes.txt": "Error from server (Forbidden): nodes is forbidden\n",
	"kubernetes/pvcs.txt":  "# [cozyreport] kubectl returned no rows and exited 0, saying: No resources found\n",
	"kubernetes/events.txt": "NAMESPACE   LAST SEEN   TYPE      REASON          OBJECT             MESSAGE\n" +
		"a           2m          Normal    Pulling         pod/p              Pulling image\n" +
		"a           60s         Warning   InstallFailed   helmrelease/late   it broke...\n",
	"kubernetes/events-warnings.txt":                   "2026-08-07T10:29:00Z\ta/HelmRelease/late\tInstallFailed\tit broke\n\nLast Helm logs:\n",
	"kubernetes/helmreleases/a/late/hr.yaml":           "Warning: v2beta2 is deprecated\n" + release("late"),
	"kubernetes/helmreleases/a/late/helm-release.json": `{"name":"late","version":3,"config":{"password":"hunter2hunter2"}}`,
	"kubernetes/pods/COLLECTION-TRUNCATED.txt":         "[cozyreport] stopped at 40 pods",
	"kubernetes/pods/a/p/logs-c.txt":                   "kubectl exited 0 with no output",
	"kubernetes/pods/a/p/logs-c-previous.txt":          "panic\n[cozyreport] TRUNCATED: after 30s\n",
	"flux/ocirepositories.yaml":                        `error: the server doesn't have a resource type "ocirepositories"`,
}

func TestCozyreport(t *testing.T) {
	e := cozyTree.read(t, "")
	expect(t, e.Pods, podLine, "a/p")
	expect(t, e.Logs, logLine, "a/p/c previous=true panic")
	expect(t, e.Revisions, func(r *bundle.Revision) string { return fmt.Sprint(r.Name, r.Version) }, "late3")
	expect(t, e.Reads, readLine, "helmreleases ok", "events ok", "persistentvolumeclaims ok", "pods cut-off", "nodes forbidden",
		"ocirepositories not-served", "previous-log a p/c cut-off", "kubernetes/pods/COLLECTION-TRUNCATED.txt cut-off")
	// The table was printed 20s before the summary, and its warning is the one that has an exact time.
	expect(t, e.Events, func(e *bundle.Event) string { return e.LastTimestamp.UTC().Format(time.TimeOnly) + " " + e.Message },
		"10:28:00 Pulling image", "10:29:00 it broke\n\nLast Helm logs:")
}

func TestOldCozyreport(t *testing.T) {
	e := files{"kubernetes/helmreleases.txt": cozyTree["kubernetes/helmreleases.txt"], "kubernetes/pvcs.txt": "No resources found\n"}.read(t, "")
	expect(t, e.HelmReleases, releaseLine, "a/late")
	expect(t, e.Reads, readLine, "helmreleases ok", "persistentvolumeclaims ok")
}

func TestCozyreportPrefersTheHostAtTheFirstFailure(t *testing.T) {
	input := cozyTree.with(crustTree.under("snapshots/install/host/"), crustTree.under("snapshots/install/tenantkubeconfig-x/"),
		crustTree.with(files{"collected.timestamp": `"2026-08-07 10:25:00 UTC"`}).under("snapshots/apps/host/"),
		files{"snapshots/install/previous-logs/a_p_c.log": "panic"}).under("r/")
	e := input.read(t, "")
	expect(t, e.Inputs, inputLine, "r cozyreport false", "r/snapshots/install/host crust-gather true",
		"r/snapshots/apps/host crust-gather false", "r/snapshots/install/tenantkubeconfig-x crust-gather true")
	expect(t, e.Clusters, clusterLine, "host: hr/web p", "tenantkubeconfig-x: hr/web p")
	e = combine.PerCluster(e)[0]
	expect(t, e.HelmReleases, releaseLine, "a/web")
	expect(t, e.Logs, logLine, "a/p/c previous=false up", "a/p/c previous=true panic")
	if !slices.Contains(e.Secrets, "hunter2hunter2") {
		t.Error("the report's secrets do not protect its snapshot")
	}
	expect(t, input.read(t, "r").HelmReleases, releaseLine, "a/late")
}
