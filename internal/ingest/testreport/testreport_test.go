package testreport_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/internal/ingest/testreport"
)

// The reports are model-written, in the shapes that the named versions write.
var reports = map[string]struct {
	text string
	want []string
}{
	"Ginkgo 2.37": {`<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="3" time="90"><testsuite name="Shop" time="90" timestamp="2026-03-01T11:00:00">
    <properties><property name="RandomSeed" value="1"></property></properties>
    <testcase name="[It] cart adds" classname="Shop" status="passed" time="80"></testcase>
    <testcase name="[It] cart pays" classname="Shop" status="failed" time="5"><failure message="Expected 500&#xA;to equal 200" type="failed">[FAILED] Expected&#xA;In [It] at: /e2e/cart_test.go:9 @ 03/01/26 11:00:30.25</failure></testcase>
    <testcase name="[It] cart ships" classname="Shop" status="pending" time="0"><skipped message="pending"></skipped></testcase>
  </testsuite></testsuites>`, []string{"cart adds passed 10:00:00-10:01:30", "cart pays failed 10:00:25-10:00:30 Expected 500 to equal 200", "cart ships skipped 10:00:00-10:01:30"}},
	"Chainsaw 0.2, by step": {`<testsuites name="chainsaw-report" time="60.0"><testsuite name="orders" time="20.0" timestamp="2026-03-01T10:00:00Z">
    <properties><property name="namespace" value="chainsaw-calm-elk"></property></properties>
    <testcase name="step-1" classname="" time="20.0"><failure message="status.phase: Invalid value"></failure></testcase></testsuite></testsuites>`,
		[]string{"orders: step-1 failed 10:00:00-10:01:00 status.phase: Invalid value"}},
	"kuttl 0.22": {`<testsuites name="" time="40"><testsuite timestamp="2026-03-01T10:00:00Z" time="40" name="e2e"><testsuite time="30" name="scale">
    <testcase classname="scale" name="step 1-grow" timestamp="2026-03-01T10:00:10.5Z" time="30.000"><failure message="failed in step 1-grow">replicas: value mismatch</failure></testcase>
    </testsuite></testsuite></testsuites>`, []string{"scale: step 1-grow failed 10:00:10-10:00:40 failed in step 1-grow: replicas: value mismatch"}},
	"bats 1.8, which stamps the end in UTC": {`<testsuites time="9"><testsuite name="smoke.bats" time="9" timestamp="2026-03-01T10:00:09">
    <testcase classname="smoke.bats" name="up" time="4" />
    <testcase classname="smoke.bats" name="serves" time="5"><failure type="failure">(in test file smoke.bats, line 7)&#10;&#27;[31mcurl: (22)&#27;[0m</failure></testcase></testsuite></testsuites>`,
		[]string{"smoke.bats: up passed 10:00:00-10:00:04", "smoke.bats: serves failed 10:00:04-10:00:09 (in test file smoke.bats, line 7) curl: (22)"}},
	"pytest 8": {`<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" time="7.2" timestamp="2026-03-01T12:00:00.1+02:00">
    <testcase classname="test_api" name="test_a" time="3.0" /><testcase classname="test_api" name="test_b" time="4.0"><error message="failed on setup">def db():</error></testcase></testsuite></testsuites>`,
		[]string{"test_api: test_a passed 10:00:00-10:00:03", "test_api: test_b failed 10:00:03-10:00:07 failed on setup"}},
	"gotestsum 1.13, with a rerun": {`<testsuites><testsuite time="9" name="example.test/e2e" timestamp="2026-03-01T10:00:00Z"><properties><property name="go.version" value="go1.26"/></properties>
    <testcase classname="example.test/e2e" name="TestPay/card" time="2"><failure message="Failed">=== RUN   TestPay/card&#xA;    pay_test.go:8: paying&#xA;    pay_test.go:12: got 500&#xA;--- FAIL: TestPay/card (2.00s)&#xA;</failure></testcase>
    <testcase classname="example.test/e2e" name="TestPay" time="2"><failure message="Failed">--- FAIL: TestPay (2.00s)</failure></testcase>
    <testcase classname="example.test/e2e" name="TestFlaky" time="2"><failure message="Failed"></failure></testcase>
    <testcase classname="example.test/e2e" name="TestFlaky" time="3"></testcase></testsuite></testsuites>`,
		[]string{"e2e.TestPay/card failed 10:00:00-10:00:09 pay_test.go:12: got 500", "e2e.TestFlaky passed 10:00:00-10:00:09"}},
	"go test -json, to a timeout": {`go: downloading example.test/lib v1.0.0
{"Time":"2026-03-01T10:00:00Z","Action":"start","Package":"x/e2e"}
{"Time":"2026-03-01T10:00:01Z","Action":"run","Package":"x/e2e","Test":"TestA"}
{"Time":"2026-03-01T10:00:02Z","Action":"pass","Package":"x/e2e","Test":"TestA"}
{"Time":"2026-03-01T10:00:02Z","Action":"run","Package":"x/e2e","Test":"TestB"}
{"Time":"2026-03-01T10:10:00Z","Action":"output","Package":"x/e2e","Test":"TestB","Output":"panic: test timed out after 10m0s\n"}
{"Time":"2026-03-01T10:10:00Z","Action":"fail","Package":"x/e2e"}`,
		[]string{"e2e.TestA passed 10:00:01-10:00:02", "e2e.TestB failed 10:00:02-10:10:00 panic: test timed out after 10m0s"}},
	"go test -json, when TestMain fails": {`{"Time":"2026-03-01T10:00:00Z","Action":"output","Package":"x/e2e","Output":"no cluster\nFAIL\tx/e2e\t0.1s\n"}
{"Time":"2026-03-01T10:00:01Z","Action":"fail","Package":"x/e2e"}`, []string{"e2e.TestMain failed 10:00:00-10:00:01 no cluster"}},
	"inquest's own": {`<testsuites><testsuite name="inquest"><testcase classname="inquest.verdict" name="outcome"><error/></testcase></testsuite></testsuites>`, nil},
}

func read(text string) (lines []string, err error) {
	tests, err := testreport.Read(strings.NewReader(text), testreport.Source{Name: "report", Zone: time.FixedZone("", 3600)})
	for _, test := range tests {
		line := fmt.Sprintf("%s %s %s-%s %s", test.Name, test.Status, test.Start.UTC().Format(time.TimeOnly), test.End.UTC().Format(time.TimeOnly), test.Message)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines, err
}

func TestReports(t *testing.T) {
	for name, report := range reports {
		for _, text := range []string{report.text, "The report:\r\n\r\n" + strings.ReplaceAll(report.text, "\n", "\r\n")} {
			got, err := read(text)
			if diff := cmp.Diff(report.want, got); diff != "" || err != nil {
				t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	whole := reports["pytest 8"].text
	if got, err := read(whole[:len(whole)-len("</testsuites>")]); err == nil || len(got) != 2 {
		t.Errorf("a report that was cut gave %q and %v", got, err)
	}
	if _, err := read(`<project><testsuite/></project>`); !errors.Is(err, testreport.ErrNoReport) {
		t.Errorf("another XML file gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, report := range reports {
		f.Add(report.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tests, _ := testreport.Read(strings.NewReader(text), testreport.Source{Zone: time.UTC})
		for _, test := range tests {
			if test.Status == "" {
				t.Errorf("%q has no status", test.Name)
			}
		}
	})
}
