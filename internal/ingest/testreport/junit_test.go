package testreport_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest/inquest/internal/ingest/testreport"
)

const (
	passes = `<testcase name="lists"/>`
	fails  = `<testcase name="pays"><failure message="got 500"/></testcase>`
	wasCut = "error: damaged JUnit XML: an element is never closed, so the file was cut short"
)

func suite(name, content string) string {
	return `<testsuite name="` + name + `">` + content + `</testsuite>`
}

func TestJoinedAndDamagedJUnit(t *testing.T) {
	const declaration, failed = `<?xml version="1.0"?>`, "b: pays failed got 500"
	expect(t, "joined", declaration+suite("a", passes)+"\n\ufeff"+declaration+suite("b", fails), "a: lists passed", failed)
	expect(t, "cut in a tag", `<testsuite name="b">`+fails+`<testcase name="li`, failed, wasCut)
	expect(t, "cut in a case", `<testsuite name="b"><testcase name="lists">`, wasCut)
	expect(t, "cut in a failure", "<testsuite><testcase name='pays'><failure>got 500\nwith the key hun", "pays failed got 500", wasCut)
	expect(t, "cut and joined", `<testsuite><testcase name="li`+declaration+suite("b", fails), failed, wasCut)
	expect(t, "a bare <", suite("b", `<system-out>1 < 2 & 3</system-out>`+fails), failed, "error: damaged JUnit XML: a tag is malformed or cut short")
	expect(t, "a failure that is only counted", `<testsuite errors="1">`+passes+`</testsuite>`, "lists passed", "error: it counts a failure or an error, but lists none")
}

func TestEveryCutOfAReportIsAnError(t *testing.T) {
	whole := `<testsuites>` + suite("a", passes+`<testcase name="b"><error><![CDATA[x]]></error></testcase>`) + `</testsuites>`
	for end := range len(whole) {
		if _, err := read(whole[:end]); err == nil {
			t.Errorf("%q gave no error", whole[:end])
		}
	}
}

func TestJUnitCharacters(t *testing.T) {
	report := func(declaration, message string) string {
		return declaration + `<testsuite><testcase name="a"><failure>` + message + `</failure></testcase></testsuite>`
	}
	declares := func(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` }
	expect(t, "Latin-1", report(declares("ISO-8859-1"), "d\xe9j\xe0"), "a failed déjà")
	expect(t, "Shift JIS", report(declares("Shift_JIS"), "\x8e\xb8\x94\x73"), "a failed 失敗")
	expect(t, "UTF-16 that was converted", report(declares("UTF-16"), "déjà"), "a failed déjà")
	expect(t, "a raw byte", report("", "x\xffy"), "a failed x\ufffdy")
	expect(t, "forbidden characters", report("", "x&#0;&#x8;&#xFFFF;\x01&#99999999999;y&#33;"), "a failed x\ufffdy!")
	expect(t, "XML 1.1", report(`<?xml version="1.1"?>`, "x"), "a failed x")
}

func TestFailuresOfASuite(t *testing.T) {
	expect(t, "its own error", suite("a", `<error message="no database"/>`+passes), "a: lists passed", "a failed no database")
	const properties = `<properties><property name="SuiteSucceeded" value="false"/><property name="SpecialSuiteFailureReason" value="Failed to compile"/></properties>`
	expect(t, "Ginkgo could not run it", `<testsuite package="/src/cart/e2e">`+properties+`</testsuite>`, "cart/e2e failed Failed to compile")
	expect(t, "a spec of Ginkgo failed", suite("a", properties+fails), "a: pays failed got 500")
}

func TestJUnitNames(t *testing.T) {
	expect(t, "a slash outside Go", suite("", fails+strings.Replace(fails, "pays", "pays/twice", 1)), "pays failed got 500", "pays/twice failed got 500")
	expect(t, "nested suites", "<testsuites>"+suite("a", suite("c", fails))+suite("b", suite("c", fails))+"</testsuites>",
		"a: c: pays failed got 500", "b: c: pays failed got 500")
	expect(t, "suites of one name", "<testsuites>"+suite("a", fails)+suite("a", fails)+"</testsuites>", "a: pays failed got 500", "a (2): pays failed got 500")
	expect(t, "one name in a suite", suite("", `<testcase name="pays"/>`+fails+fails+strings.Replace(fails, "500", "404", 1)),
		"pays failed got 500", "pays (2) failed got 404")
	expect(t, "Surefire's rerun", `<testsuite failures="1"><testcase name="a"><flakyFailure message="x"/></testcase></testsuite>`, "a passed")
}

func TestGoInJUnit(t *testing.T) {
	const (
		version = `<properties><property name="go.version" value="go1.26"/></properties>`
		flaky   = `<testcase name="TestA"><failure message="Failed">order lost</failure></testcase><testcase name="TestA"/>`
		steady  = `<testcase name="TestB"/>`
	)
	expect(t, "-count=2", suite("e2e", version+flaky+steady+steady), "e2e.TestA failed order lost", "e2e.TestB passed")
	expect(t, "-count=2 or a rerun", suite("e2e", version+flaky), "e2e.TestA failed order lost")
	expect(t, "a rerun", suite("e2e", version+flaky+steady), "e2e.TestA passed", "e2e.TestB passed")
	expect(t, "a timeout", suite("e2e", version+`
		<testcase name="TestMain"><failure>panic: test timed out after 2s&#xA;&#x9;running tests:&#xA;&#x9;&#x9;TestA (2s)&#xA;</failure></testcase>
		<testcase name="TestQueued"><failure>=== PAUSE TestQueued&#xA;</failure></testcase>
		<testcase name="TestA"><failure message="Failed"/></testcase>`), "e2e.TestA failed panic: test timed out after 2s")
	expect(t, "go-junit-report has the panic apart", `<testsuite name="e2e" id="0">
		<testcase classname="e2e" name="TestA"><failure message="Failed"/></testcase>
		<testcase classname="e2e" name="TestA/b"><failure message="Failed"/></testcase>
		<system-out>panic: nil map&#xA;goroutine 7 [running]:&#xA;e2e.TestA.func1(0x1)</system-out></testsuite>`, "e2e.TestA/b failed panic: nil map")
}

func TestJUnitTimes(t *testing.T) {
	for report, want := range map[string]string{
		`<testsuite timestamp="2026-03-01T10:00:00Z" time="120"><testcase classname="scale" name="step 1" timestamp="2026-03-01T10:02:00Z" time="0.000"/></testsuite>`: "scale: step 1 passed 10:00:00-10:02:00",

		`<testsuite name="x/e2e" id="0" timestamp="2026-03-01T10:00:09Z" time="7.02"><testcase classname="x/e2e" name="TestA" time="7">
			<failure message="Failed">    a_test.go:3: no receipt</failure></testcase></testsuite>`: "x/e2e: TestA failed 10:00:02-10:00:09 a_test.go:3: no receipt",

		`<testsuites name="jest tests"><testsuite timestamp="2026-03-01T10:00:00" time="5"><testcase name="pays" time="5"/></testsuite></testsuites>`: "pays passed 10:00:00-10:00:05",
	} {
		got, err := read(report)
		if diff := cmp.Diff([]string{want}, got); diff != "" || err != nil {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func TestALongFailureKeepsBothEnds(t *testing.T) {
	traceback := "Traceback\n" + strings.Repeat("  in pay\n", 10_000) + "KeyError"
	tests, err := testreport.Read(strings.NewReader(suite("a", `<testcase><error message="x">`+traceback+`</error></testcase>`)), testreport.Source{})
	if err != nil {
		t.Fatal(err)
	}
	if detail := tests[0].Detail; !strings.HasPrefix(detail, "Traceback") || !strings.HasSuffix(detail, "KeyError") || len(detail) > 17<<10 {
		t.Errorf("the detail has %d bytes: %.40q", len(detail), detail)
	}
}
