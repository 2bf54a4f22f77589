package ingest

import (
	"fmt"
	"testing"

	"github.com/inquest/inquest/bundle"
)

func TestAnEmptyListOfAStreamTakesTheNamespaceOfItsNeighbours(t *testing.T) {
	ofA := list("Event") + list("ReplicationController") + list("Service", object("v1", "Service", "a", "s")) + list("Pod")
	ofUnknown := list("Event") + list("ReplicationController") + list("Pod")
	e := files{"stdin": list("Node") + ofA + ofUnknown}.read(t, "")
	expect(t, e.Reads, readLine, "services a ok", "events a ok", "pods a ok")
}

func TestClusterInfoOfInternalTypes(t *testing.T) {
	items := func(item string) string { return `{"selfLink": "/api/v1/all", "Items": [` + item + `]}` }
	e := files{
		"out/nodes.json":                     items(`{"name": "n", "selfLink": "/api/v1/nodes/n", "Status": {"NodeInfo": {"OSImage": "linux"}}}`),
		"out/a/replication-controllers.json": items(""),
		"out/a/deployments.json": items(`{"name": "web", "namespace": "a", "selfLink": "/apis/apps/v1/namespaces/a/deployments/web",
			"Spec": {"Template": {"labels": {"App": "web"}}}, "Status": {"ReadyReplicas": 2}}`),
		"out/a/pods.json": items(`{"name": "p", "namespace": "a", "selfLink": "/api/v1/namespaces/a/pods/p", "Spec": {"NodeSelector": {"Disk": "ssd"}},
			"Status": {"ContainerStatuses": [{"Name": "c", "LastTerminationState": {"Terminated": {"ExitCode": 3}}}]}}`),
	}.read(t, "")
	expect(t, e.Nodes, func(n *bundle.Node) string { return n.Name + " " + n.Status.NodeInfo.OSImage }, "n linux")
	expect(t, e.Workloads, func(w *bundle.Workload) string { return fmt.Sprint(w.Spec.Template.Labels, w.Fields["status"]) }, "map[App:web] map[readyReplicas:2]")
	expect(t, e.Pods, func(p *bundle.Pod) string {
		return fmt.Sprint(podLine(p), p.Spec.NodeSelector, p.Status.ContainerStatuses[0].LastTerminationState.Terminated.ExitCode)
	}, "a/pmap[Disk:ssd] 3")
}
