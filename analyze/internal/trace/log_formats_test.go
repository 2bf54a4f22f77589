package trace_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func loggedTwice(lines string) string {
	return dated(580, strings.Split(lines, "\n")...) + dated(595, strings.Split(lines, "\n")...)
}

func quotes(root analyze.Root, words string) bool {
	return slices.ContainsFunc(root.Evidence, func(c analyze.Citation) bool { return strings.Contains(c.Text, words) })
}

func TestAnOperatorsErrorIsQuotedFromAnyLog(t *testing.T) {
	for format, lines := range map[string]string{
		"tracing": "\x1b[2m2026-03-01T10:09:40.1Z\x1b[0m \x1b[33m WARN\x1b[0m \x1b[1mreconciling object\x1b[0m{object.ref=Widget.v1.acme.test/orders.ns object.reason=object updated}: " +
			"controller: reconcile failed: region is full",
		"tracing's JSON": `{"timestamp":"2026-03-01T10:09:40Z","level":"ERROR","fields":{"message":"reconcile failed","error":"region is full"},"span":{"name":"reconcile","object.ref":"Widget.v1.acme.test/orders.ns"}}`,
		"zerolog":        `10:09AM ERR could not provision error="region is full" namespace=ns widget=orders`,
		"hclog":          `2026-03-01T10:09:40.000Z [ERROR] controller.widget: provisioning failed: name=orders namespace=ns error="region is full"`,
		"go-kit":         `ts=2026-03-01T10:09:40Z caller=operator.go:12 level=error component=widgets key=ns/orders err="region is full"`,
		"Go's log":       `2026/03/01 10:09:40 failed to sync widget ns/orders: region is full`,
		"old klog":       `E0301 10:09:40.000000       1 controller.go:233] ns/orders failed with : region is full`,
		"Serilog":        `{"@t":"2026-03-01T10:09:40Z","@l":"Error","@m":"Reconciliation of Widget orders failed","@x":"System.Exception: region is full\n   at Op.Reconcile()","Namespace":"ns"}`,
		".NET":           "fail: WidgetController[0]\n      Reconciliation of \"Widget/orders\" failed.\n      System.Exception: region is full\n         at Op.Reconcile()",
		"ECS":            `{"@timestamp":"2026-03-01T10:09:40Z","log.level":"error","message":"Reconciler error","namespace":"ns","widget_name":"orders","error":{"message":"region is full"}}`,
		"Strimzi":        "2026-03-01 10:09:40 ERROR AbstractOperator:284 - Reconciliation #4(timer) Widget(ns/orders): createOrUpdate failed\njava.lang.RuntimeException: region is full\n\tat io.Op.run(Op.java:1)",
		"a Java warning": "2026-03-01 10:09:40 WARN  AbstractOperator:537 - Widget(ns/orders): Failed to reconcile\njava.lang.RuntimeException: region is full\n\tat io.Op.run(Op.java:1)",
		"structlog":      `{"event": "handler failed", "level": "error", "resource": "ns/orders", "exception": "Traceback (most recent call last):\n  File \"op.py\", line 3\nValueError: region is full"}`,
		"kopf's JSON":    `{"message": "Handler 'create' failed temporarily: region is full", "object": {"apiVersion": "acme.test/v1", "kind": "Widget", "name": "orders", "namespace": "ns"}, "severity": "error"}`,
		"at info level":  `{"level":"info","msg":"will retry","controllerKind":"Widget","namespace":"ns","name":"orders","error":"region is full"}`,
		"a shell":        `widget orders: error: region is full`,
		"Ruby":           `E, [2026-03-01T10:09:40.000000 #1] ERROR -- : reconcile ns/orders: region is full (Api::Error)`,
	} {
		cluster := append(program("ns-system", "widget-operator", loggedTwice(lines)), widgetIn("ns", "", ""), failedWith("error: timed out waiting for the condition on widgets/orders"))
		if roots := rt.Verdict(t, cluster, nil).Roots; len(roots) != 1 || roots[0].Cause != analyze.CauseReconcileFailed || !quotes(roots[0], "region is full") {
			t.Errorf("%s: the roots are %+v", format, roots)
		}
	}
}

func TestAReadyClientsCallIsFollowedFromAnyLog(t *testing.T) {
	database := rt.Object(`[{apiVersion: v1, kind: Service, metadata: {name: db, namespace: ns}, spec: {clusterIP: 10.96.0.7, selector: {app: db}, ports: [{port: 5432}]}},
  {apiVersion: apps/v1, kind: Deployment, metadata: {name: db, namespace: ns}, spec: {replicas: 0, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}}]`)
	for format, lines := range map[string]string{
		"nginx":    `2026/03/01 10:09:40 [error] 29#29: *1 connect() failed (111: Connection refused) while connecting to upstream, client: 10.88.0.1, server: _, request: "GET / HTTP/1.1", upstream: "http://10.96.0.7:5432/", host: "front"`,
		"libpq":    "psycopg2.OperationalError: connection to server at \"db\" (10.96.0.7), port 5432 failed: Connection refused\n\tIs the server running on that host and accepting TCP/IP connections?",
		"JDBC":     "2026-03-01 10:09:40.000 ERROR 1 --- [exec-1] c.z.h.p.HikariPool : Exception during pool initialization.\norg.postgresql.util.PSQLException: Connection to db:5432 refused. Check that the hostname and port are correct.\n\tat org.Pg.open(Pg.java:1)",
		"requests": `ERROR:root:HTTPConnectionPool(host='db', port=5432): Max retries exceeded with url: / (Caused by NewConnectionError('<urllib3.connection.HTTPConnection object at 0x7f>: Failed to establish a new connection: [Errno 111] Connection refused'))`,
		"redis-py": `redis.exceptions.ConnectionError: Error 111 connecting to db:5432. Connection refused.`,
		".NET":     "fail: Orders.Api[0]\n      System.Net.Http.HttpRequestException: Connection refused (db:5432)",
		"Ruby":     `E, [2026-03-01T10:09:40 #1] ERROR -- : Failed to open TCP connection to db:5432 (Connection refused - connect(2) for "db" port 5432)`,
		"reqwest":  `2026-03-01T10:09:40Z ERROR api: error sending request for url (http://db:5432/): error trying to connect: tcp connect error: Connection refused (os error 111)`,
		"gRPC":     `{"level":"warn","msg":"call failed","error":"rpc error: code = Unavailable desc = connection error: desc = \"transport: Error while dialing: dial tcp 10.96.0.7:5432: connect: connection refused\""}`,
		"undici":   "TypeError: fetch failed\n    at node:internal/deps/undici:1\n  [cause]: Error: connect ECONNREFUSED 10.96.0.7:5432\n      at TCPConnectWrap.afterConnect (node:net:1)",
		"Netty":    `WARN  io.netty.channel.AbstractChannel$AnnotatedConnectException: Connection refused: db/10.96.0.7:5432`,
		"PHP":      `[01-Mar-2026 10:09:40] PHP Warning:  file_get_contents(http://db:5432/): Failed to open stream: Connection refused in /app/index.php on line 3`,
		"nc":       `nc: can't connect to remote host (10.96.0.7): Connection refused`,
		"curl":     `curl: (7) Failed to connect to db port 5432 after 1 ms: Couldn't connect to server`,
		"Elixir":   `10:09:40.000 [error] Postgrex.Protocol (#PID<0.1.0>) failed to connect: ** (DBConnection.ConnectionError) tcp connect (db:5432): connection refused - :econnrefused`,
		"slog":     `time=2026-03-01T10:09:40Z level=INFO msg="cannot reach the database, retrying" err="dial tcp 10.96.0.7:5432: connect: connection refused"`,
	} {
		cluster := append(program("ns", "front", loggedTwice(lines)), database, failedWith("FAIL: expected 3 items, got 0"))
		if roots := rt.Verdict(t, cluster, nil).Roots; len(roots) != 1 || roots[0].Name != "db" || roots[0].Cause != analyze.CauseServiceUnavailable {
			t.Errorf("%s: the roots are %+v", format, roots)
		}
	}
}
