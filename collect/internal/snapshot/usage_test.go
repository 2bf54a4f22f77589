package snapshot

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/fakeapi"
)

const (
	nodeMetricsPath = "/apis/metrics.k8s.io/v1beta1/nodes"
	podMetricsPath  = "/apis/metrics.k8s.io/v1beta1/pods"
	summaryPattern  = "/api/v1/nodes/{node}/proxy/stats/summary"
	twoNodes        = "{apiVersion: v1, kind: Node, metadata: {name: srv1}}\n---\n{apiVersion: v1, kind: Node, metadata: {name: srv2}}\n"
	// kubeletSummary reports no CPU for its pod, which is not the same as none used.
	kubeletSummary = `{"node": {"cpu": {"usageNanoCores": 700000000}, "memory": {"workingSetBytes": 2048}},
		"pods": [{"podRef": {"namespace": "shop", "name": "web"}, "memory": {"workingSetBytes": 64}}]}`
)

func (c captured) expectUsage(t *testing.T, want ...string) {
	t.Helper()
	figure := func(n *int64) string {
		if n == nil {
			return "?"
		}
		return fmt.Sprint(*n)
	}
	var got []string
	for _, u := range c.Usage {
		got = append(got, fmt.Sprintf("%s/%s %sm %sB %s", u.Node, u.Pod, figure(u.MilliCPU), figure(u.MemoryBytes), u.From))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKubeletIsAskedOnlyWhereMetricsAreMissing(t *testing.T) {
	api := fakeapi.Start(t, twoNodes+healthyPod("db"))
	api.On(nodeMetricsPath, fakeapi.Reply(`{"items": [{"metadata": {"name": "srv1"}, "usage": {"cpu": "250000000n", "memory": "1Ki"}}]}`))
	api.On(podMetricsPath, fakeapi.Reply(`{"items": [{"metadata": {"namespace": "shop", "name": "db"},
		"containers": [{"usage": {"cpu": "1m", "memory": "10"}}, {"usage": {"cpu": "2m", "memory": "20"}}]}]}`))
	api.On(summaryPattern, fakeapi.Reply(kubeletSummary))
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expectUsage(t, "srv1/ 250m 1024B metrics.k8s.io", "srv2/ 700m 2048B kubelet", "srv1/db 3m 30B metrics.k8s.io", "srv2/web ?m 64B kubelet")
	if asked := api.Requested("/proxy/"); len(asked) != 1 {
		t.Errorf("asked %v", asked)
	}
}

func TestUsageWhenMetricsServerIsDown(t *testing.T) {
	api := fakeapi.Start(t, twoNodes)
	api.On("/apis/metrics.k8s.io/", fakeapi.Refuse(http.StatusServiceUnavailable, "service unavailable"))
	api.On(summaryPattern, fakeapi.Refuse(http.StatusBadGateway, "no route to host"))
	api.On("/api/v1/nodes/srv1/proxy/stats/summary", fakeapi.Reply(kubeletSummary))
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expectUsage(t, "srv1/ 700m 2048B kubelet", "srv1/web ?m 64B kubelet")
	c.expect(t, "node-usage", bundle.OK, "metrics.k8s.io: HTTP 503")
	c.expect(t, "node-usage srv2", bundle.Failed, "no route to host")
	c.expect(t, "pod-usage srv2", bundle.Failed, "no route to host")
}

func TestNoUsageGivesBothReasons(t *testing.T) {
	api := fakeapi.Start(t, twoNodes)
	api.On(summaryPattern, fakeapi.Refuse(http.StatusForbidden, "cannot get nodes/proxy"))
	c := capture(t.Context(), t, api.Options(t), fakeapi.Patient())
	c.expectUsage(t)
	c.expect(t, "node-usage", bundle.Forbidden, "metrics.k8s.io is not served; kubelet: HTTP 403: cannot get nodes/proxy")
}
