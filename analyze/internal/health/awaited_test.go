package health_test

import (
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

func serviceWith(spec string) rt.Part {
	return rt.Object(`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: ns}, spec: {%s}}`, spec)
}

func TestWhyAnAwaitedObjectIsNotReady(t *testing.T) {
	unfinishedJob := rt.Object(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: ns}, status: {active: 1}}`)
	for _, c := range []struct {
		situation string
		cluster   rt.Cluster
		kind      string
		want      string
	}{
		{"a ready release", healthy(), "HelmRelease", ""},
		{"a ready pod", healthy(), "Pod", ""},
		{"an unready pod", rt.Cluster{rt.Pod("", "web-1", rt.Unready)}, "Pod", "the pod is not Ready"},
		{"a Job that still runs", healthy(unfinishedJob), "Job", "not complete"},
		{"a Service with a ready pod", healthy(serviceWith("selector: {app: web}")), "Service", ""},
		{"a Service for another name", healthy(serviceWith("type: ExternalName, externalName: db.test")), "Service", ""},
		{"a new load balancer", healthy(serviceWith("type: LoadBalancer, selector: {app: web}")), "Service", "its load balancer has no address"},
	} {
		t.Run(c.situation, func(t *testing.T) {
			evidence, err := c.cluster.Evidence()
			if err != nil {
				t.Fatal(err)
			}
			var awaited []bundle.Object
			for object := range evidence.All() {
				if object.Kind == c.kind {
					awaited = append(awaited, object)
				}
			}
			if len(awaited) != 1 {
				t.Fatalf("the cluster has %d of the kind", len(awaited))
			}
			var got string
			if _, unready := analyze.Internal(analysis.Key).Await(evidence, awaited); len(unready) > 0 {
				got = unready[0].Text
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
