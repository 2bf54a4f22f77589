package html_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/report"
	"github.com/inquest/inquest/report/internal/reporttest"
)

// element is a part of a parsed page.
type element struct{ *html.Node }

type pageRenderer[T any] func(io.Writer, string, T, report.Style) error

func pageSource[T any](t testing.TB, render pageRenderer[T], value T) string {
	t.Helper()
	var out strings.Builder
	if err := render(&out, "html", value, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func parsePage(t testing.TB, source string) element {
	t.Helper()
	document, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return element{document}
}

func pageOf(t testing.TB, v *analyze.Verdict) element {
	t.Helper()
	return parsePage(t, pageSource(t, report.Verdict, v))
}

func (e element) attr(key string) string {
	for _, attr := range e.Attr {
		if attr.Key == key {
			return attr.Val
		}
	}
	return ""
}

// all returns the elements inside e that have a tag or a class, or every one for "*".
func (e element) all(name string) (found []element) {
	for n := range e.Descendants() {
		if n.Type == html.ElementNode && (name == "*" || n.Data == name || slices.Contains(strings.Fields(element{n}.attr("class")), name)) {
			found = append(found, element{n})
		}
	}
	return found
}

func (e element) text() string {
	var words []string
	for n := range e.Descendants() {
		if n.Type == html.TextNode {
			words = append(words, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func (e element) want(t *testing.T, name string, want ...string) {
	t.Helper()
	var got []string
	for _, found := range e.all(name) {
		got = append(got, found.text())
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// skeleton is all of a page but its text and the values of its attributes.
func (e element) skeleton() (tags []string) {
	for _, found := range e.all("*") {
		tags = append(tags, found.Data)
		for _, attr := range found.Attr {
			tags = append(tags, "@"+attr.Key)
		}
	}
	return tags
}

// filledWith returns a value with the text in every string and an item in every list, so that a new field is covered too.
func filledWith[T any](text string) *T {
	var fill func(reflect.Value)
	fill = func(value reflect.Value) {
		switch {
		case !value.CanSet():
		case value.Type() == reflect.TypeFor[metav1.Time]():
			value.Set(reflect.ValueOf(metav1.Unix(1_800_000_000, 0)))
		case value.Kind() == reflect.String:
			value.SetString(text)
		case value.CanInt():
			value.SetInt(1)
		case value.Kind() == reflect.Pointer:
			value.Set(reflect.New(value.Type().Elem()))
			fill(value.Elem())
		case value.Kind() == reflect.Slice:
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			fill(value.Index(0))
		case value.Kind() == reflect.Struct:
			for _, field := range value.Fields() {
				fill(field)
			}
		}
	}
	value := new(T)
	fill(reflect.ValueOf(value).Elem())
	return value
}

func everyPageWith(t *testing.T, text string) map[string]string {
	return map[string]string{
		"cascade": pageSource(t, report.Verdict, reporttest.HostileVerdict(text)),
		"verdict": pageSource(t, report.Verdict, filledWith[analyze.Verdict](text)),
		"diff":    pageSource(t, report.Diff, filledWith[analyze.Verdict](text)),
		"triage":  pageSource(t, report.Triage, filledWith[analyze.Triage](text)),
	}
}

func TestHTMLKeepsClusterTextAsText(t *testing.T) {
	plain := everyPageWith(t, "plain")
	for _, text := range []string{reporttest.Hostile, `"><img src=x>`, "' autofocus='", "</title></style></noscript><!--", "{{.}}", "\xe2\x80", "\n<details"} {
		for name, source := range everyPageWith(t, text) {
			reporttest.CheckInert(t, source)
			if !utf8.ValidString(source) {
				t.Errorf("%s with %q is not UTF-8", name, text)
			}
			if diff := cmp.Diff(parsePage(t, plain[name]).skeleton(), parsePage(t, source).skeleton()); diff != "" {
				t.Errorf("%q changes the elements of %s:\n%s", text, name, diff)
			}
		}
	}
	pageOf(t, reporttest.HostileVerdict(reporttest.Hostile)).want(t, "claim", "x ::error::pwned ## [group]y \\x1b[2J\\u202e </script><b>*z*</b> \"q\" \uFFFD\uFFFD | `c`")
}

func TestHTMLIsSelfContained(t *testing.T) {
	for name, source := range everyPageWith(t, "https://example.test/x") {
		page := parsePage(t, source)
		policy := page.all("meta")[1].attr("content")
		if !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: the policy is %q", name, policy)
		}
		for _, tag := range []string{"style", "script"} {
			sum := sha256.Sum256([]byte(page.all(tag)[0].FirstChild.Data))
			if want := fmt.Sprintf("%s-src 'sha256-%s';", tag, base64.StdEncoding.EncodeToString(sum[:])); !strings.Contains(policy, want) {
				t.Errorf("%s: the policy lacks %s", name, want)
			}
		}
		checkPageLinks(t, page)
	}
}

// checkPageLinks wants every link to lead to one place on the page, or to a job in CI.
func checkPageLinks(t *testing.T, page element) {
	t.Helper()
	ids := map[string]int{}
	for _, e := range page.all("*") {
		ids["#"+e.attr("id")]++
	}
	for _, e := range page.all("*") {
		if e.attr("class") == "job" && strings.HasPrefix(e.attr("href"), "https://") {
			continue
		}
		if href := e.attr("href"); href != "" && href != "data:," && ids[href] != 1 || e.attr("src")+e.attr("style") != "" {
			t.Errorf("<%s> with %v leads off the page or breaks its policy", e.Data, e.Attr)
		}
	}
}

func TestHTMLPutsFirstWhatWasAskedFor(t *testing.T) {
	v := reporttest.HostileVerdict("x")
	v.Comparison = &analyze.Diff{Summary: "nothing is new", Warnings: []string{"the green run failed"}}
	pageOf(t, v).want(t, "h1", "failed 1 root cause")
	diff := parsePage(t, pageSource(t, report.Diff, v))
	diff.want(t, "h1", "same nothing is new")
	diff.want(t, "outcome", "same", "failed")
	diff.want(t, "warning", "warning: the green run failed")
}

func TestHTMLHasEvidenceOfEveryRoot(t *testing.T) {
	v := &analyze.Verdict{}
	for _, name := range []string{"a", "b", "c", "d"} {
		v.Roots = append(v.Roots, analyze.Root{
			Ref: pageRef(name), Evidence: []analyze.Citation{{Source: name + ".log", Text: "log: " + name, Inferred: name == "d"}},
		})
	}
	v.Roots[0].FirstFailure = &analyze.FirstFailure{Reason: "InstallFailed", Text: "gist", Message: "all of it", Source: "events.json"}
	page := pageOf(t, v)
	page.want(t, "quote", "a", "all of it", "b", "c", "d")
	page.want(t, "source", "observed a.log", "observed events.json", "observed b.log", "observed c.log", "inferred d.log")
}

func TestHTMLShowsWaitersAndGaps(t *testing.T) {
	page := pageOf(t, &analyze.Verdict{
		Waiters: []analyze.Waiter{{Command: "kubectl wait hr/a", OwnsExit: true, Source: "job.log:7"}},
		Gaps:    []analyze.Gap{{What: "log", Why: "forbidden"}, {What: "events", Why: "cut-off"}},
	})
	page.want(t, "dl", "exit caused by kubectl wait hr/a", "forbidden logs cut off events")
	page.want(t, "source", "observed job.log:7")
}

func TestHTMLNeverShowsMissingFiguresAsZero(t *testing.T) {
	page := pageOf(t, &analyze.Verdict{Resources: analyze.Resources{Nodes: []analyze.NodeResources{
		{Name: "a", Ready: true, Allocatable: analyze.Amount{MilliCPU: 2000, MemoryBytes: 4 << 30}, Requests: &analyze.Amount{MemoryBytes: 8 << 20}},
		{Name: "b", Pressure: []string{"DiskPressure"}, Allocatable: analyze.Amount{MilliCPU: 1000}, Usage: &analyze.Amount{MilliCPU: 1500, MemoryBytes: 3 << 29}},
	}}})
	page.want(t, "h3", "a", "b not ready DiskPressure")
	page.want(t, "meter",
		"CPU requests 0% 0m of 2000m", "CPU usage not collected", "memory requests <1% 8 MiB of 4 GiB", "memory usage not collected",
		"CPU requests not collected", "CPU usage 150% 1500m of 1000m", "memory requests not collected", "memory usage 1.5 GiB; allocatable not collected")
	if bars := len(page.all("rect")); bars != 3 {
		t.Errorf("%d bars for 3 known figures", bars)
	}
}

func TestHTMLTriage(t *testing.T) {
	triage := analyze.Internal(analysis.Key).NewTriage()
	parsePage(t, pageSource(t, report.Triage, triage.Triage)).want(t, "h1", "triage 0 of 0 runs failed")
	triage.Add("one", reporttest.HostileVerdict("x"), nil)
	triage.Add("two", reporttest.HostileVerdict("x"), nil)
	triage.Add("green", &analyze.Verdict{Outcome: analyze.Healthy}, nil)
	triage.Add("torn", nil, errors.New("unexpected EOF"))
	triage.Finish(strings.Clone)
	page := parsePage(t, pageSource(t, report.Triage, triage.Triage))
	page.want(t, "count", "2× 50% of runs")
	page.want(t, "runs", "one , two")
	page.all("list")[0].want(t, "summary", "healthy green verdict", "failed one verdict", "failed two verdict")
	if findings := page.all("finding"); findings[len(findings)-1].text() != "unreadable torn unexpected EOF" {
		t.Errorf("the last run reads %q", findings[len(findings)-1].text())
	}
	checkPageLinks(t, page)
}
