package cause_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
	"github.com/inquest/inquest/bundle"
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
		"a selector that is nearly right": {
			rt.Cluster{payments, rt.Pod("", "paymentsv2-1", rt.Ready), says(refused)}, expected{"service-unavailable", "payments", "has app=paymentsv2"},
		},
		"a deleted server": {
			rt.Cluster{payments, scaled("payments", 1, ""), says(refused), rt.Edit(func(e *bundle.Evidence) { e.Workloads[0].Origin.Deleted = rt.Time(580) })},
			expected{"service-unavailable", "payments", "Deployment payments was deleted"},
		},
		"a crashing server": {
			rt.Cluster{payments, rt.Pod("", "payments-1", rt.Crashing("Error", 1)), says(refused)}, expected{"crash-loop", "payments-1", "> Service ns/payments"},
		},
		"a wrong port": {
			rt.Cluster{payments, serving, says(`ERROR Get "http://payments:8080/": context deadline exceeded`)}, expected{"service-unavailable", "payments", "port 8080"},
		},
		"a wrong targetPort": {
			rt.Cluster{
				rt.Object(`{kind: Service, metadata: {name: payments, namespace: ns}, spec: {selector: {app: payments}, ports: [{port: 80, targetPort: 9090}]}}`), serving, says(refused),
				rt.Edit(func(e *bundle.Evidence) {
					e.Pods[0].Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
				}),
			},
			expected{"service-unavailable", "payments", "9090"},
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
			test.want.check(t, followFront(t, test.cluster))
		})
	}
}

func TestAReadyClientsErrorIsReadInEachLanguage(t *testing.T) {
	for client, text := range map[string]string{
		"wget":     `wget: can't connect to remote host (10.96.0.7): Connection refused`,
		"curl":     `curl: (7) Failed to connect to db port 5432 after 1 ms: Couldn't connect to server`,
		"pino":     `{"level":50,"err":{"message":"connect ECONNREFUSED 10.96.0.7:5432"},"msg":"query failed"}`,
		"zap":      "2026-03-01T10:09:50Z\tWARN\tquery failed\t" + `{"error": "dial tcp 10.96.0.7:5432: connect: connection refused"}`,
		"libpq":    `ERROR:app:psycopg2.OperationalError: connection to server at "db" (10.96.0.7), port 5432 failed: Connection refused`,
		"nginx":    `2026/03/01 10:09:50 [error] 7#7: *1 connect() failed (111: Connection refused) while connecting to upstream, client: 10.88.0.1, upstream: "http://10.96.0.7:5432/"`,
		"requests": "ERROR Exception on /order\nTraceback (most recent call last):\n  File \"app.py\", line 3\nConnectionError: HTTPConnectionPool(host='db', port=5432): [Errno 111] Connection refused",
		"Java":     "2026-03-01 10:09:50 ERROR Orders - cannot save\njava.net.ConnectException: Connection refused\n\tat acme.Orders.save(Orders.java:41)",
	} {
		t.Run(client, func(t *testing.T) {
			db := rt.Object(`{kind: Service, metadata: {name: db, namespace: ns}, spec: {clusterIP: 10.96.0.7, selector: {app: db}, ports: [{port: 5432}]}}`)
			parts := rt.Cluster{db, scaled("db", 0, ""), logged("front-1", 590, strings.Split(text, "\n")...)}
			expected{"service-unavailable", "db", "scaled to zero"}.check(t, followFront(t, parts, corev1.EnvVar{Name: "DB", Value: "db:5432"}))
		})
	}
}

// followFront adds the Ready pod front-1 to a cluster, and follows its failed calls.
func followFront(t *testing.T, parts rt.Cluster, env ...corev1.EnvVar) *cause.Finding {
	t.Helper()
	setEnv := rt.Edit(func(e *bundle.Evidence) { e.Pods[len(e.Pods)-1].Spec.Containers[0].Env = env })
	ix, units := indexed(t, append(parts, rt.Pod("", "front-1", rt.Ready), setEnv))
	front := ix.Pods()[slices.IndexFunc(ix.Pods(), func(p *cluster.Pod) bool { return p.Name == "front-1" })]
	return cause.OfFailedCall(ix, units, front, testSpan)
}
