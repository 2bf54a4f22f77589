package ingest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
)

const (
	cartPod = "cart-6fd85d4474-x2x9z"
	cartUID = "3dad8f7c-0948-430b-93bc-000000000001"
)

var (
	runningID = strings.Repeat("a", 64)
	endedID   = strings.Repeat("b", 64)
)

// podWith returns a pod whose first container has restarted twice.
func podWith(namespace, name, uid string, containers ...string) string {
	var specs []string
	for _, container := range containers {
		specs = append(specs, fmt.Sprintf(`{"name":%q}`, container))
	}
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":%q,"name":%q,"uid":%q},"spec":{"containers":[%s]},`+
		`"status":{"containerStatuses":[{"name":%q,"restartCount":2,"containerID":"containerd://%s","lastState":{"terminated":{"containerID":"containerd://%s"}}}]}}`,
		namespace, name, uid, strings.Join(specs, ","), containers[0], runningID, endedID)
}

var shopPods = files{"pods.json": list("Pod",
	podWith("shop", cartPod, cartUID, "app", "app-proxy", "shop"), podWith("shop", "web", "1", "main"),
	podWith("shop", "db-0", "2", "db"), podWith("shop-test", "db-0", "3", "db"),
)}

func TestALogIsFoundByTheNamesInItsPath(t *testing.T) {
	const current, previous = "shop/POD/app previous=false", "shop/POD/app previous=true"
	for path, want := range map[string]string{
		"logs/shop/POD/app.log":                                       current,
		"logs/shop/POD/app.previous.log":                              previous,
		"logs/shop/POD/app.log.1":                                     previous,
		"logs/shop/cart/POD/app.log":                                  current,
		"primary/POD_app-proxy.log":                                   "shop/POD/app-proxy previous=false",
		"primary/POD_shop.log":                                        "shop/POD/shop previous=false",
		"logs-POD-app-20260304-100000.log":                            current,
		"logs-POD-app-20260304-100000-prev.log":                       previous,
		"shop/logs-pod-POD-container-app.log":                         current,
		"previous-logs/shop_POD_app.log":                              previous,
		"podlogs/shop-POD-previous":                                   previous,
		"TestCart_shop_POD_app_1772618400.log":                        current,
		"var/log/pods/shop_POD_" + cartUID + "/app/2.log":             current,
		"var/log/pods/shop_POD_" + cartUID + "/app/1.log":             previous,
		"log/containers/POD_shop_app-" + runningID + ".log":           current,
		"log/containers/POD_shop_app-" + endedID + ".log":             previous,
		"namespace-shop-test/logs--db-0.txt":                          "shop-test/db-0/db previous=false",
		"podlogs/shop-test-db-0":                                      "shop-test/db-0/db previous=false",
		"podlogs/shop-db-0":                                           "shop/db-0/db previous=false",
		"reports/logs/web.log.0":                                      "shop/web/main previous=true",
		"logs/ops/operator-0/manager.log":                             "ops/operator-0/manager previous=false",
		"logs/db-0.log":                                               "", // in either namespace
		"logs/POD.log":                                                "", // of any container
		"logs/web-2.log":                                              "",
		"logs/my-web.log":                                             "",
		"logs/shop-test/web.log":                                      "",
		"logs/POD_app.envoy.log":                                      "",
		"logs/POD-app-before-restart.log":                             "",
		"logs/describe-pod-POD-container-app.log":                     "",
		"log/pods/shop_POD_" + endedID[:32] + "/app/2.log":            "",
		"log/pods/shop_POD_" + cartUID + "/app/2.log.20260304-100000": "",
	} {
		t.Run(path, func(t *testing.T) {
			var lines []string
			if want != "" {
				lines = []string{strings.Replace(want, "POD", cartPod, 1) + " up"}
			}
			expect(t, shopPods.with(files{strings.Replace(path, "POD", cartPod, 1): "up\n"}).read(t, "").Logs, logLine, lines...)
		})
	}
}

func TestALogSaysWhoWroteIt(t *testing.T) {
	for text, want := range map[string][]string{
		"[pod/POD/app] one\n[pod/POD/shop] two\n":           {"shop/POD/app previous=false one", "shop/POD/shop previous=false two"},
		"Defaulted container \"app\" out of: app, shop\nup": {"shop/POD/app previous=false up"},
		"==== START logs for container main of pod shop/web ====\nup\n==== END logs for container main of pod shop/web ====\n": {"shop/web/main previous=false up"},
	} {
		e := shopPods.with(files{cartPod + ".log": strings.ReplaceAll(text, "POD", cartPod)}).read(t, "")
		expect(t, e.Logs, func(l *bundle.Log) string { return strings.ReplaceAll(logLine(l), cartPod, "POD") }, want...)
	}
	e := shopPods.with(files{"shop/web.log": `{"log":"up\n","stream":"stdout","time":"T"}`, "shop/db-0.log": "Name:  db-0\nNamespace:  shop\n"}).read(t, "")
	expect(t, e.Logs, logLine, "shop/web/main previous=false T up")
}

func TestALogInAnUnknownNamespaceIsLeftOut(t *testing.T) {
	e := shopPods.with(files{"shop/db-0.log": "up", "other/web.log": "not ours"}).read(t, "")
	expect(t, e.Logs, logLine, "shop/db-0/db previous=false up")
}

func TestLogsOfPodsInATable(t *testing.T) {
	table := "NAMESPACE   NAME   READY   STATUS             RESTARTS   AGE\nshop        web    0/1     CrashLoopBackOff   4          9m\n"
	e := files{"rke2/kubectl/pods": table, "rke2/podlogs/shop-web-previous": "panic: no config\n"}.read(t, "")
	expect(t, e.Logs, logLine, "shop/web/ previous=true panic: no config")
}

func TestLogsInAnotherInput(t *testing.T) {
	dir := shopPods.with(files{"saved/shop_web.log": "up"}).write(t)
	e := loadPaths(t, filepath.Join(dir, "pods.json"), filepath.Join(dir, "saved"))
	expect(t, e.Logs, logLine, "shop/web/main previous=false up")
	expect(t, gaps(e), gapLine)
}

func TestClusterAPIArtifacts(t *testing.T) {
	e := files{
		"bootstrap/resources/e2e/Machine/m.yaml":                object("cluster.x-k8s.io/v1beta2", "Machine", "e2e", "m"),
		"bootstrap/logs/capi/manager/manager-b2b2b/manager.log": "reconciling",
		"one/resources/kube-system/Pod/etcd.yaml":               podWith("kube-system", "etcd", "1", "etcd"),
		"one/machines/m/pods/kube-system_etcd_1/etcd/2.log":     "T stderr F first\n",
		"two/resources/kube-system/Pod/etcd.yaml":               podWith("kube-system", "etcd", "2", "etcd"),
		"two/machines/n/pods/kube-system_etcd_2/etcd/2.log":     "T stderr F second\n",
		"two/resources/Node/n.yaml":                             object("v1", "Node", "", "n"),
	}.under("_artifacts/clusters/").read(t, "")
	expect(t, e.Clusters, func(c *bundle.Evidence) string {
		return fmt.Sprint(clusterLine(c), " nodes=", len(c.Nodes), " logs=", len(c.Logs), " ", logLine(c.Logs[0]))
	},
		"bootstrap: nodes=0 logs=1 capi/manager-b2b2b/manager previous=false reconciling",
		"one: etcd nodes=0 logs=1 kube-system/etcd/etcd previous=false T first",
		"two: etcd nodes=1 logs=1 kube-system/etcd/etcd previous=false T second")
}

func TestALogStaysWithItsDump(t *testing.T) {
	dump := func(uid, log string) files {
		return files{"pods.json": list("Pod", podWith("shop", "web", uid, "main")), "shop/web.log": log}
	}
	e := dump("1", "first").under("a/").with(dump("2", "second").under("b/")).read(t, "")
	expect(t, e.Clusters, func(c *bundle.Evidence) string { return c.Label + " " + c.Logs[0].Text }, "a first", "b second")
}
