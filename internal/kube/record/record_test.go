package record

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestParseKeepsTheMessageAndTheError(t *testing.T) {
	for _, c := range []struct {
		line  string
		level Level
		text  string
	}{
		{`{"level":"error","ts":1700000000.5,"msg":"Reconciler error","error":"quota exceeded","stacktrace":"main.main\n\tmain.go:1"}`, Error, "Reconciler error: quota exceeded"},
		{`{ "level": 50, "msg": "query failed", "err": {"message": "no table", "stack": "at x"} }`, Error, "query failed: no table"},
		{`{"level":"error","msg":"sync failed","error":"refused","stacktrace":"main.ma`, Error, "sync failed: refused"},
		{`{"level":"info","msg":"0 failed","error":null}`, Info, "0 failed"},
		{`time="2026-01-02T03:04:05Z" level=fatal msg="cannot start" error="port \"80\" is taken"`, Fatal, `cannot start: port "80" is taken`},
		{`E0102 03:04:05.000001       1 reflector.go:178] Failed to list *v1.Pod: forbidden`, Error, "Failed to list *v1.Pod: forbidden"},
		{`E0102 03:04:05.000001       1 c.go:9] "Sync failed" Widget={"name":"a","namespace":"b"} err="no room"`, Error, "Sync failed: no room"},
		{"2026-01-02T03:04:05Z\tERROR\tsetup\tmain.go:7\tproblem running manager\t{\"error\": \"lease lost\"}", Error, "problem running manager: lease lost"},
		{`2026-01-02T03:04:05Z    ERROR   Reconciler error    {"name": "a", "error": "no room"}`, Error, "Reconciler error: no room"},
		{`ERRO[0011] cannot pull                    error="not found"`, Error, "cannot pull: not found"},
		{`2026/01/02 03:04:05 [error] the server said: {"code":500}`, Error, `the server said: {"code":500}`},
		{`Error: no such host`, Unstated, "Error: no such host"},
		{`PROXY_PORT=15001`, Unstated, "PROXY_PORT=15001"},
	} {
		if got := Parse(c.line); got.Level != c.level || got.Text() != c.text {
			t.Errorf("%s\ngave level %d and %q, want %d and %q", c.line, got.Level, got.Text(), c.level, c.text)
		}
	}
}

func TestParseReadsTimesThatNameTheirZone(t *testing.T) {
	want := time.Date(2023, time.November, 14, 22, 13, 20, 0, time.UTC)
	for _, line := range []string{`{"ts":1700000000,"msg":"x"}`, `{"time":1700000000000,"msg":"x"}`, `ts=2023-11-14T23:13:20+01:00 msg=x`} {
		if got := Parse(line).Time; !got.Equal(want) {
			t.Errorf("%s gave %s", line, got)
		}
	}
	if got := Parse("2023/11/14 22:13:20 x").Time; !got.IsZero() {
		t.Errorf("a time with no zone gave %s", got)
	}
}

func TestErrorsTakeInTheLinesThatContinueThem(t *testing.T) {
	for text, want := range map[string][]string{
		"Error: values are invalid in:\ncart:\n- size: too large\n- port: missing\nBye":                {"Error: values are invalid in: cart: - size: too large - port: missing"},
		"[ ci ] error: 1 error occurred:\n\n[ ci ]   * no room\n[ ci ] done":                           {"error: 1 error occurred: * no room"},
		"ERROR boot failed\n\tat a.B(B.java:1)\nCaused by: a.C: no disk\n\tat a.C(C.java:2)\nINFO bye": {"boot failed: a.C: no disk"},
		"[ERROR] first\n[ERROR] second": {"first", "second"},
		"E0102 03:04:05.000001 1 c.go:9] \"Sync failed\" err=<\n\tno room\n\tat all\n > key=\"a\"": {"Sync failed: no room at all"},
		"panic: no config\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d":          {"panic: no config"},
		"Traceback (most recent call last):\n  File \"a.py\", line 1\n    x()\nOSError: no disk\n\nThe above exception was the direct cause of the following exception:\n\n" +
			"Traceback (most recent call last):\n  File \"b.py\", line 2\nRuntimeError: boot": {"OSError: no disk"},
		"starting\n  with 2 workers\nready": nil,
	} {
		var got []string
		for r := range Split(text) {
			if r.IsError() {
				got = append(got, r.Text())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for line, want := range map[string][]Name{
		`{"msg":"x","controllerGroup":"example.test","controllerKind":"Widget","Widget":{"name":"orders","namespace":"shop"},"namespace":"shop","name":"orders"}`: {
			{Kind: "Widget", Group: "example.test", Namespace: "shop", Name: "orders"},
		},
		`level=error msg=x backup-location=shop/default path=/healthz`:      {{Kind: "backup-location", Namespace: "shop", Name: "default"}},
		`error: timed out waiting for the condition on widgets/orders`:      {{Kind: "widgets", Name: "orders", Role: Mentioned}},
		`Error from server (NotFound): services "webb" not found`:           {{Kind: "services", Name: "webb", Role: Mentioned}},
		`timeout waiting for: [Deployment/shop/cart status: 'InProgress']`:  {{Kind: "Deployment", Namespace: "shop", Name: "cart", Role: Mentioned}},
		`User "system:serviceaccount:shop:cart" cannot list resource "x"`:   {{Kind: "ServiceAccount", Namespace: "shop", Name: "cart", Role: Caller}},
		`Get "http://db.shop.svc.cluster.local/": connection refused`:       {{Kind: "Service", Namespace: "shop", Name: "db", Role: Called}},
		`error when evicting pod "queue-0"`:                                 {{Kind: "pod", Name: "queue-0", Role: Mentioned}},
		`use apps/v1 and/or app.kubernetes.io/name from /var/lib/pods/cart`: nil,
	} {
		if diff := cmp.Diff(want, Names(Parse(line))); diff != "" {
			t.Errorf("%s\n%s", line, diff)
		}
	}
}

func TestShortenKeepsTheInnermostCause(t *testing.T) {
	const cause = `lookup payment.shop.svc.cluster.local on 10.96.0.10:53: no such host`
	long := "checkout failed: " + strings.Repeat("calling the next service: ", 9) + cause
	if got, want := Shorten(long, 100), "checkout failed: … "+cause; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Shorten(long, 50), "… "+cause; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Shorten(strings.Repeat("word ", 50), 10), "word word word word …"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
