package message_test

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/internal/kube/message"
)

func TestTheLastConnectionOfALog(t *testing.T) {
	for _, test := range []struct {
		log, host string
		port      int32
		outcome   message.Outcome
	}{
		{"dial tcp 10.96.0.7:5432: connect: connection refused", "10.96.0.7", 5432, message.Unanswered},
		{"dial tcp: lookup db on 10.96.0.10:53: no such host", "db", 0, message.NoSuchHost},
		{"dial tcp: lookup db on 10.96.0.10:53: read udp 10.0.0.4:4711->10.96.0.10:53: i/o timeout", "db", 0, message.ResolverDown},
		{`connection to server at "db.shop" (10.96.0.7), port 5432 failed: Connection refused`, "db.shop", 5432, message.Unanswered},
		{`could not translate host name "db" to address: Name or service not known`, "db", 0, message.NoSuchHost},
		{"Error: connect ECONNREFUSED 10.96.0.7:6379\n    at TCPConnectWrap.afterConnect (node:net:1595:16) {\n  errno: -111,\n}\nNode.js v22.1.0", "10.96.0.7", 6379, message.Unanswered},
		{"Error: getaddrinfo EAI_AGAIN cache", "cache", 0, message.ResolverDown},
		{"PSQLException: Connection to db:5432 refused.\n\tat a.B.c(B.java:12)\nCaused by: java.net.ConnectException: Connection refused\n\tat a.D.e(D.java:3)", "db", 5432, message.Unanswered},
		{"Caused by: java.net.UnknownHostException: db\n\tat a.D.e(D.java:3)", "db", 0, message.NoSuchHost},
		{"HTTPConnectionPool(host='api', port=8080): Max retries exceeded (Failed to establish a new connection: [Errno 111] Connection refused)", "api", 8080, message.Unanswered},
		{"Error 111 connecting to cache:6379. Connection refused.", "cache", 6379, message.Unanswered},
		{"ERROR 2003 (HY000): Can't connect to MySQL server on 'db:3306' (111)", "db", 3306, message.Unanswered},
		{"curl: (7) Failed to connect to api port 80 after 2 ms: Could not connect to server\nFATAL: giving up", "api", 80, message.Unanswered},
		{`nginx: [emerg] host not found in upstream "api" in /etc/nginx/nginx.conf:12`, "api", 0, message.NoSuchHost},
		{"connection to server at \"db\" (10.96.0.7), port 5432 failed: Connection refused\n\tIs the server running on that host and accepting TCP/IP connections?", "db", 5432, message.Unanswered},
		{"OperationalError: (2003, \"Can't connect to MySQL server on 'db' ([Errno 111] Connection refused)\")\n[ERROR] Reason: Worker failed to boot.", "db", 0, message.Unanswered},
		{`Get "http://api:8080/ready": context deadline exceeded`, "api", 8080, message.Unanswered},
		{"dial tcp [fd00:10:96::a1]:5432: connect: connection refused", "fd00:10:96::a1", 5432, message.Unanswered},
		{"waiting for db\nwaiting for db", "db", 0, message.Awaited},
	} {
		got, found := message.LastConnection("starting\n" + test.log + "\n")
		if !found || !slices.Contains(got.Hosts, test.host) || got.Port != test.port || got.Outcome != test.outcome || slices.Contains(got.Hosts, "10.96.0.10") {
			t.Errorf("%s\ngot %v, port %d and outcome %d", test.log, got.Hosts, got.Port, got.Outcome)
		}
	}
}

func TestAConnectionThatTheProgramGotPastIsNone(t *testing.T) {
	for _, after := range []string{
		"panic: unknown driver", "connected to db", "KeyError: 'DATABASE_URL'", "WARNING: continuing without it",
		"ModuleNotFoundError: No module named 'boto3'", "IllegalArgumentException: Could not resolve placeholder 'db.url'",
		"FATAL: invalid license key, exiting", "flag provided but not defined: -foo", "level=fatal msg=\"bind: address already in use\"",
	} {
		if got, found := message.LastConnection("dial tcp 10.96.0.7:5432: connect: connection refused\n" + after + "\n"); found {
			t.Errorf("before %q: %+v", after, got)
		}
	}
}
