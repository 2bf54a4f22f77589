package cause_test

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestAReadyClient(t *testing.T) {
	service := func(name string) rt.Part {
		return rt.Object(`{kind: Service, metadata: {name: %[1]s, namespace: ns}, spec: {selector: {app: %[1]s}, ports: [{port: 80}]}}`, name)
	}
	says := func(lines ...string) rt.Part { return logged("front-1", 590, lines...) }
	const (
		refused  = `level=error msg="upstream failed" error="Get \"http://payments/\": dial tcp 10.96.0.7:80: connect: connection refused"`
		misspelt = `{"level":"ERROR","msg":"failed","error":"dial tcp: lookup paymnets.ns.svc.cluster.local on 10.96.0.10:53: no such host"}`
	)
	payments, serving := service("payments"), rt.Pod("", "payments-1", rt.Ready)
	for name, test := range map[string]struct {
		cluster rt.Cluster
		want    expected
	}{
		"a misspelt name":  {rt.Cluster{payments, serving, says(misspelt)}, expected{"service-unavailable", "front-1", "There is Service ns/payments"}},
		"scaled to zero":   {rt.Cluster{payments, scaled("payments", 0, ""), says(refused)}, expected{"service-unavailable", "payments", "scaled to zero"}},
		"a wrong selector": {rt.Cluster{payments, says(refused)}, expected{"service-unavailable", "payments", "which no pod has"}},
		"a crashing server": {
			rt.Cluster{payments, rt.Pod("", "payments-1", rt.Crashing("Error", 1)), says(refused)}, expected{"crash-loop", "payments-1", "> Service ns/payments"},
		},
		"a wrong port": {
			rt.Cluster{payments, serving, says(`ERROR Get "http://payments:8080/": context deadline exceeded`)}, expected{"service-unavailable", "payments", "port 8080"},
		},
		"a chain": {
			rt.Cluster{
				payments, serving, service("db"), scaled("db", 0, ""), says(`ERROR GET http://payments/charge returned 502`),
				logged("payments-1", 590, `Error: connect ECONNREFUSED db:80`),
			},
			expected{"service-unavailable", "db", "> Service ns/payments"},
		},
		"the server is back":       {rt.Cluster{payments, serving, says(refused)}, expected{}},
		"the client carried on":    {rt.Cluster{says(misspelt, "falling back to the local cache")}, expected{}},
		"an error before the test": {rt.Cluster{logged("front-1", 100, misspelt)}, expected{}},
		"a trace collector":        {rt.Cluster{says(`ERROR traces export: dial tcp: lookup collector on 10.96.0.10:53: no such host`)}, expected{}},
		"a server outside":         {rt.Cluster{says(`ERROR dial tcp 127.0.0.1:5432: connect: connection refused`)}, expected{}},
	} {
		t.Run(name, func(t *testing.T) {
			ix, units := indexed(t, append(test.cluster, rt.Pod("", "front-1", rt.Ready)))
			front := ix.Pods()[slices.IndexFunc(ix.Pods(), func(p *cluster.Pod) bool { return p.Name == "front-1" })]
			test.want.check(t, cause.OfFailedCall(ix, units, front, testSpan))
		})
	}
}
