package record

import (
	"slices"
	"strings"
	"testing"
)

func TestAQuotationDropsTheEnvelopeAndLeadsBackToItsLine(t *testing.T) {
	for _, c := range []struct{ format, line, want string }{
		{
			"zap JSON", `{"level":"error","ts":1.7e9,"msg":"cannot connect","addr":"db:5432","error":"connection refused","stacktrace":"main.run"}`,
			"cannot connect: connection refused (addr=db:5432)",
		},
		{"zap console", "2026-03-09T08:19:07Z\tERROR\tsetup\tcannot start\t{\"error\": \"no config\"}", "cannot start: no config"},
		{"JSON that was cut off", `{"level":"error","msg":"cannot start","error":"no config in …`, "cannot start: no config in …"},
		{"slog", `time=2026-03-09T08:19:07Z level=ERROR source=main.go:9 msg="cannot start" err="no config"`, "cannot start: no config"},
		{"logrus", `FATA[0000] cannot start                error="no config"`, "cannot start: no config (level=fatal)"},
		{"logfmt with no quotes", `level=fatal msg=cannot open "a.yaml": no such file`, `cannot open "a.yaml": no such file (level=fatal)`},
		{"logfmt that was cut off", `level=error msg=stopping err="no config in`, "stopping: no config in"},
		{
			"an error in another field", `level=error msg="git ended" a=11 b=12 d=13 e=14 f=15 stderr="fatal: no such ref"`,
			"git ended (stderr=fatal: no such ref a=11 b=12 d=13 e=14)",
		},
		{"klog", `E0309 08:19:07.402913       1 main.go:17] "Cannot start" err="no config"`, "Cannot start: no config"},
		{"klog's lines, joined", `E0309 08:19:07.402913       1 main.go:17] "Cannot start" err=< no config >`, "Cannot start: no config"},
		{"pino", `{"level":50,"time":1773044347402,"pid":1,"err":{"message":"no config","stack":"Error: no config\n    at a.js:1:2"},"msg":"cannot start"}`, "cannot start: no config"},
		{"nginx", `2026/03/09 08:19:07 [emerg] 1#1: host not found in upstream "api"`, `[emerg] host not found in upstream "api"`},
		{"PostgreSQL", `2026-03-09 08:19:07.402 UTC [31] FATAL: role "app" does not exist`, `FATAL: role "app" does not exist`},
		{"Spring Boot", `2026-03-09T08:19:07.402Z ERROR 1 --- [shop] [  main] o.s.boot.SpringApplication   : Application run failed`, "ERROR Application run failed"},
		{"Redis", `1:M 09 Mar 2026 08:19:07.402 # Can't open the append-only file`, "Can't open the append-only file"},
		{"Rust", `thread 'main' panicked at m.rs:1:5: the queue is full`, `thread 'main' panicked at m.rs:1:5: the queue is full`},
	} {
		if got := Quote(c.line); got != c.want || !IsQuotedBy(c.line, got) || IsQuotedBy(`level=info msg=ready`, got) {
			t.Errorf("%s: got %q, want %q, which only that line gives", c.format, got, c.want)
		}
	}
}

func TestAbridgeKeepsTheStartAndTheInnermostCause(t *testing.T) {
	const cause = `lookup payment.shop.svc.cluster.local on 10.96.0.10:53: no such host`
	line := "checkout failed: " + strings.Repeat("calling the next service: ", 9) + cause
	want := "checkout failed: calling the next service: calling the next service: calling … " + cause
	if got := Abridge(line, 80); got != want || !IsQuotedBy(line, got) {
		t.Errorf("got %q, want %q, which leads back to its line", got, want)
	}
}

func TestTheInnermostCauseKeepsWhatWasRefused(t *testing.T) {
	const want = `pods is forbidden: User "ci" cannot list resource "pods" in API group ""`
	if got := Innermost("cannot start: " + want); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSkimmingFindsWhatSplittingFinds(t *testing.T) {
	text := strings.Repeat("ready\n\nERROR it broke:\n  badly\nready\nready\n[pod/a] ok\n[pod/a] E0309 08:19:07.402913 1 a.go:1] gone\nready\nFTL down\npanic: boom\n\ngoroutine 1 [running]:\nmain.main()\n", 3)
	want := slices.DeleteFunc(slices.Collect(Split(text)), func(r Record) bool { return !r.IsError() })
	isSame := func(a, b Record) bool { return a.Line == b.Line && a.Lines == b.Lines && a.Text() == b.Text() }
	if got := slices.Collect(skim(text, Record.IsError)); len(got) != 12 || !slices.EqualFunc(got, want, isSame) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func BenchmarkFailuresInABusyLog(b *testing.B) {
	const served = `2025-01-01T10:00:00.000000000Z {"level":"info","ts":1735725600.1,"msg":"served","path":"/orders/17","status":200,"took":"3ms"}` + "\n"
	block := strings.Repeat(served, 999) + `{"level":"error","msg":"cannot connect","error":"connection refused"}` + "\n"
	log := strings.Repeat(block, 100<<20/len(block))
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		for range Failures(log) {
		}
	}
}
