package testreport_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/internal/ingest/testreport"
)

// events turns lines of "ACTION PACKAGE[.TEST] [OUTPUT]" into the output of go test -json. In the output, | is a line break.
func events(script string) string {
	var text bytes.Buffer
	for line := range strings.Lines(strings.TrimSpace(script)) {
		fields := append(strings.SplitN(strings.TrimSpace(line), " ", 3), "")
		pkg, test, _ := strings.Cut(fields[1], ".")
		_ = json.NewEncoder(&text).Encode(struct{ Time, Action, Package, Test, Output string }{
			"2026-03-01T10:00:00Z", fields[0], pkg, test, strings.ReplaceAll(fields[2], "|", "\n"),
		})
	}
	return text.String()
}

// results gives a line for each test, and a last one for the error.
func results(report io.Reader, source testreport.Source) (lines []string) {
	tests, err := testreport.Read(report, source)
	for _, test := range tests {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", test.FullName, test.Status, test.Message)), " "))
	}
	if err != nil {
		lines = append(lines, "error: "+err.Error())
	}
	return lines
}

func expect(t *testing.T, name, report string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, results(strings.NewReader(report), testreport.Source{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

const failsOnce = `
	start e2e
	run e2e.TestA
	output e2e.TestA |    a_test.go:4: order lost|
	fail e2e.TestA
`

func TestWhichGoFailuresStand(t *testing.T) {
	const lost = "e2e.TestA failed a_test.go:4: order lost"
	expect(t, "a namesake passes", events(failsOnce+"fail e2e\nrun pay/e2e.TestA\npass pay/e2e.TestA\npass pay/e2e"), lost, "pay/e2e.TestA passed")
	expect(t, "-count=2", events(failsOnce+"run e2e.TestA\npass e2e.TestA\nfail e2e"), lost)
	expect(t, "a rerun passes", events(failsOnce+"fail e2e\nstart e2e\nrun e2e.TestA\npass e2e.TestA\npass e2e"), "e2e.TestA passed")
	expect(t, "a rerun skips", events(failsOnce+"fail e2e\nstart e2e\nrun e2e.TestA\nskip e2e.TestA\npass e2e"), lost)
	expect(t, "a later run of another test", events(failsOnce+"fail e2e\nrun e2e.TestB\npass e2e.TestB\npass e2e"), lost, "e2e.TestB passed")
	expect(t, "a benchmark", events("run e2e.BenchmarkA\npass e2e"), "e2e.BenchmarkA passed")
}

func TestACutGoReportIsAnError(t *testing.T) {
	const cut = "error: the report ends before the tests of e2e do"
	expect(t, "between tests", events("start e2e\nrun e2e.TestA\npass e2e.TestA"), "e2e.TestA passed", cut)
	expect(t, "in a test", events("run e2e.TestA"), "e2e.TestA failed the test did not finish", cut)
	expect(t, "in an event", events("skip e2e")+`{"Action":"fail","Pack`, "error: an event of go test -json is damaged or cut short")

	shortened := results(strings.NewReader(events("run e2e.TestA\nfail e2e.TestB\nfail e2e")), testreport.Source{Shortened: true})
	if len(shortened) != 2 || shortened[0] != "e2e.TestB failed" {
		t.Errorf("a test whose result was in the missing middle is not known to have failed: %q", shortened)
	}
}

func TestGoMessages(t *testing.T) {
	expect(t, "a build error", `{"ImportPath":"e2e [e2e.test]","Action":"build-output","Output":"# e2e [e2e.test]\n"}
		{"ImportPath":"e2e [e2e.test]","Action":"build-output","Output":"a_test.go:3:2: undefined: refund\n"}
		{"Action":"output","Package":"e2e","Output":"FAIL\te2e [build failed]\n"}
		{"Action":"fail","Package":"e2e","FailedBuild":"e2e [e2e.test]"}`, "e2e.TestMain failed a_test.go:3:2: undefined: refund")

	const subtest = "run e2e.TestA\nrun e2e.TestA/b\noutput e2e.TestA/b |    a_test.go:5: paying|\nfail e2e.TestA/b\n"
	const panics = "output e2e.TestA panic: nil map||goroutine 7 [running]:|e2e.%s(0x1)|\nfail e2e.TestA\nfail e2e"
	expect(t, "a subtest panics", events(subtest+fmt.Sprintf(panics, "TestA.func1")), "e2e.TestA/b failed panic: nil map")
	expect(t, "its parent panics", events(subtest+fmt.Sprintf(panics, "TestA")), "e2e.TestA failed panic: nil map", "e2e.TestA/b failed a_test.go:5: paying")

	const timedOut = " failed panic: test timed out after 1m0s"
	expect(t, "a timeout", events(`
		run e2e.TestQueued
		pause e2e.TestQueued
		run e2e.TestA
		run e2e.TestB
		output e2e.TestB panic: test timed out after 1m0s|	running tests:|		TestA (1m0s)|		TestB (9s)|
		fail e2e`), "e2e.TestA"+timedOut, "e2e.TestB"+timedOut)

	for logged, want := range map[string]string{
		"paying|no receipt":                     "no receipt",
		"paying|order lost":                     "order lost",
		"paying|order lost|removing the cart":   "order lost removing the cart",
		"got 500, want 200|the logs are in out": "got 500, want 200 the logs are in out",
		"paying|failed to delete the cart":      "failed to delete the cart",
	} {
		output := strings.ReplaceAll("|"+logged, "|", "|    a_test.go:1: ")
		got := results(strings.NewReader(events("output e2e.TestA "+output+"\nfail e2e.TestA")), testreport.Source{})
		if message := strings.ReplaceAll(got[0], "a_test.go:1: ", ""); message != "e2e.TestA failed "+want {
			t.Errorf("of %q the message is %q", logged, message)
		}
	}
}

func TestGoEventsAreReadHoweverTheyAreSpaced(t *testing.T) {
	compact := events(failsOnce + "fail e2e")
	var indented bytes.Buffer
	array := "[" + strings.ReplaceAll(strings.TrimSpace(compact), "\n", ",") + "]"
	if err := json.Indent(&indented, []byte(array), "", "\t"); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"spaced":        strings.ReplaceAll(compact, `":"`, `" : "`),
		"on one line":   strings.ReplaceAll(compact, "\n", ""),
		"as an array":   array,
		"indented":      indented.String(),
		"prefixed":      strings.ReplaceAll(compact, `{"Time"`, `{job 1} | {"Time"`),
		"another time":  strings.ReplaceAll(compact, "T10:00:00Z", " 10:00:00+0000"),
		"after a build": strings.Repeat("compiling\n", 20_000) + compact,
	} {
		expect(t, name, text, "e2e.TestA failed a_test.go:4: order lost")
	}
	expect(t, "other JSON", `{"Action":"s3:GetObject","Package":"x"}`, "error: "+testreport.ErrNoReport.Error())
}

func TestALongGoReportIsReadToItsEnd(t *testing.T) {
	mebibyte := strings.Repeat(events("output e2e.TestA "+strings.Repeat("polling|", 2048)), 64)
	parts := []io.Reader{strings.NewReader(events("run e2e.TestA"))}
	for range 65 {
		parts = append(parts, strings.NewReader(mebibyte))
	}
	parts = append(parts, strings.NewReader(events("pass e2e.TestA\nrun e2e.TestB\nfail e2e.TestB")))
	if diff := cmp.Diff([]string{"e2e.TestA passed", "e2e.TestB failed"}, results(io.MultiReader(parts...), testreport.Source{})); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkManyFailedPackages(b *testing.B) {
	var script strings.Builder
	for i := range 48_000 {
		fmt.Fprintf(&script, "fail p%d.TestA\nfail p%[1]d\n", i)
	}
	report := events(script.String())
	for b.Loop() {
		results(strings.NewReader(report), testreport.Source{})
	}
}

func TestAPackageThatFailsToBuildInPlainTextIsAFailedTest(t *testing.T) {
	passes := events("run e2e.TestA\npass e2e.TestA\npass e2e")
	for _, stage := range []string{"build", "setup"} {
		report := "# pay\npay/a_test.go:3:2: undefined: refund\nFAIL\tpay [" + stage + " failed]\n" + passes
		expect(t, stage, report, "e2e.TestA passed", "pay.TestMain failed pay/a_test.go:3:2: undefined: refund")
	}
	quoted := events("run e2e.TestA\noutput e2e.TestA FAIL pay [build failed]|\npass e2e.TestA\npass e2e")
	expect(t, "a test prints those words", quoted, "e2e.TestA passed")
}
