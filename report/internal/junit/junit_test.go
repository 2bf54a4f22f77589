package junit_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/reporttest"
)

type xmlElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr   `xml:",any,attr"`
	Children   []xmlElement `xml:",any"`
	Text       string       `xml:",chardata"`
}

// attributes fails on any that Jenkins' schema does not give the element.
func (e xmlElement) attributes(t *testing.T) map[string]string {
	t.Helper()
	allowed := map[string]string{
		"testsuite": " name tests failures errors skipped timestamp ", "testcase": " classname name time ",
		"failure": " type message ", "error": " type message ", "skipped": " type message ",
	}[e.XMLName.Local]
	values := map[string]string{}
	for _, a := range e.Attributes {
		if values[a.Name.Local] = a.Value; !strings.Contains(allowed, " "+a.Name.Local+" ") {
			t.Fatalf("<%s> has the attribute %s", e.XMLName.Local, a.Name.Local)
		}
	}
	return values
}

// junitTally checks the structure of a report and counts its cases.
func junitTally(t *testing.T, out string) string {
	t.Helper()
	var top xmlElement
	if err := xml.Unmarshal([]byte(out), &top); err != nil || top.XMLName.Local != "testsuites" || len(top.Children) != 1 {
		t.Fatalf("not one suite: %v\n%s", err, out)
	}
	suite, results, names := top.Children[0], map[string]int{}, map[string]bool{}
	for _, c := range suite.Children {
		a := c.attributes(t)
		if c.XMLName.Local != "testcase" || a["name"] == "" || names[a["classname"]+a["name"]] || len(c.Children) > 1 {
			t.Fatalf("a case is unnamed, repeated or has two results: %v", c)
		}
		names[a["classname"]+a["name"]] = true
		if len(c.Children) == 0 {
			results["passed"]++
		}
		for _, result := range c.Children {
			if results[result.XMLName.Local]++; result.attributes(t)["message"] == "" || result.Text == "" || len(result.Children) > 0 {
				t.Fatalf("a result lacks its message or text: %v", result)
			}
		}
	}
	a := suite.attributes(t)
	declared := strings.Join([]string{a["tests"], a["failures"], a["errors"], a["skipped"]}, " ")
	if counted := fmt.Sprint(len(names), results["failure"], results["error"], results["skipped"]); declared != counted || a["name"] == "" {
		t.Fatalf("suite %q declares %s and holds %s", a["name"], declared, counted)
	}
	return strings.TrimPrefix(fmt.Sprint(results), "map")
}

func TestJUnitResults(t *testing.T) {
	ready := []analyze.Release{{Ref: reporttest.ReleaseRef("a"), State: "ready"}, {Ref: reporttest.ReleaseRef("b"), State: "unknown"}}
	finding := analyze.Finding{Ref: reporttest.ReleaseRef("a"), Code: "event", Text: "It changed."}
	differs := &analyze.Diff{Summary: "differs", OnlyInFailure: []analyze.Finding{finding, finding}, InBoth: []analyze.Finding{finding}}
	for title, c := range map[string]struct{ out, want string }{
		"failed":             {reporttest.VerdictAs(t, "junit", reporttest.FixtureVerdict(t, "two-roots", "")), "[failure:2 passed:2 skipped:3]"},
		"healthy":            {reporttest.VerdictAs(t, "junit", &analyze.Verdict{Outcome: analyze.Healthy, Releases: ready[:1]}), "[passed:2]"},
		"inconclusive":       {reporttest.VerdictAs(t, "junit", &analyze.Verdict{Outcome: analyze.Inconclusive, Summary: "why", Releases: ready}), "[error:1 passed:1 skipped:1]"},
		"nothing read":       {reporttest.VerdictAs(t, "junit", &analyze.Verdict{Outcome: analyze.Inconclusive, Summary: "why"}), "[error:1]"},
		"diff of a red run":  {reporttest.DiffAs(t, "junit", &analyze.Verdict{Outcome: analyze.Failed, Summary: "why", Comparison: differs}), "[failure:3 skipped:1]"},
		"diff of green runs": {reporttest.DiffAs(t, "junit", &analyze.Verdict{Outcome: analyze.Healthy, Comparison: differs}), "[passed:1 skipped:3]"},
		"same failure":       {reporttest.DiffAs(t, "junit", &analyze.Verdict{Outcome: analyze.Failed, Summary: "why", Comparison: &analyze.Diff{}}), "[failure:1]"},
		"triage":             {reporttest.EveryKindAs(t, "junit", "plain")[2], "[error:2 failure:1 passed:1]"},
	} {
		if got := junitTally(t, c.out); got != c.want {
			t.Errorf("%s: %s, want %s", title, got, c.want)
		}
	}
	reporttest.WantAll(t, reporttest.VerdictAs(t, "junit", reporttest.FixtureVerdict(t, "two-roots", "")),
		`<failure type="config-missing"`, "v1:miloso-system/gateway:config-missing", ">blocked by miloso-system/gateway, miloso-system/storage<")
}

func TestJUnitKeepsTextInert(t *testing.T) {
	plain := reporttest.EveryKindAs(t, "junit", "plain")
	for _, text := range reporttest.HostileTexts {
		for i, out := range reporttest.EveryKindAs(t, "junit", text) {
			if got, want := junitTally(t, out), junitTally(t, plain[i]); got != want {
				t.Errorf("%q makes the cases %s, want %s", text, got, want)
			}
		}
	}
}
