package testreport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// goEvent is a line of go test -json, as in go doc test2json.
type goEvent struct {
	Time                          time.Time
	Action, Package, Test, Output string
}

type goTest struct {
	bundle.Test
	pkg    string
	output strings.Builder
}

var goResults = map[string]bundle.TestResult{"pass": bundle.TestPassed, "fail": bundle.TestFailed, "skip": bundle.TestSkipped}

func readGoTest(text []byte) (tests []*bundle.Test) {
	var all []*goTest
	current, last := map[[2]string]*goTest{}, time.Time{}
	for line := range bytes.Lines(text) {
		var e goEvent
		// The compiler's words, and a runner's prefix, may stand between the events.
		if start := bytes.IndexByte(line, '{'); start < 0 || json.Unmarshal(line[start:], &e) != nil || e.Package+e.Test == "" {
			continue
		}
		key := [2]string{e.Package, e.Test}
		if current[key] == nil || e.Action == "run" {
			current[key] = &goTest{Test: bundle.Test{Name: e.Test, Start: e.Time}, pkg: e.Package}
			all = append(all, current[key])
		}
		current[key].take(e)
		last = e.Time
	}
	for _, test := range all {
		whole := current[[2]string{test.pkg, ""}]
		if test.Status == "" { // a panic, a timeout or the end of the log came first
			test.Status, test.End = bundle.TestFailed, last
			if whole != nil && whole != test {
				test.End = cmp.Or(whole.End, last)
			}
		}
		if test.Name != "" || test.failedByItself(all) {
			tests = append(tests, test.finished())
		}
	}
	return lastRuns(tests)
}

func (t *goTest) take(e goEvent) {
	if e.Action == "cont" && !strings.Contains(t.output.String(), ".go:") {
		t.Start = e.Time // a parallel test begins when it is let go
	}
	t.output.WriteString(e.Output)
	if result, ends := goResults[e.Action]; ends {
		t.Status, t.End = result, e.Time
	}
}

// failedByItself reports whether a package failed outside its tests: in TestMain, or to build.
func (t *goTest) failedByItself(all []*goTest) bool {
	return t.Status == bundle.TestFailed && !slices.ContainsFunc(all, func(other *goTest) bool {
		return other.pkg == t.pkg && other.Name != "" && (other.Status == bundle.TestFailed || other.Status == "")
	})
}

func (t *goTest) finished() *bundle.Test {
	test := t.Test
	test.Name = goName(t.pkg, cmp.Or(t.Name, "TestMain"))
	if test.Status == bundle.TestFailed {
		test.Detail = t.output.String()
		test.Message = goFailure(test.Detail)
	}
	return &test
}

func goName(pkg, test string) string {
	if pkg == "" {
		return test
	}
	return path.Base(pkg) + "." + test
}

var (
	goFrame = regexp.MustCompile(`(?m)^\s*(?:=== [A-Z]+ |--- [A-Z]+: |(?:FAIL|PASS|ok)(?:$|\s)|exit status \d+$).*\n?`)
	goPanic = regexp.MustCompile(`(?m)^panic: .*`)
	goEntry = regexp.MustCompile(`(?m)^\s+\S+\.go:\d+: `)
	testify = regexp.MustCompile(`(?s)Error Trace:.*?\n\s*Error:\s*`)
)

// goFailure picks the failure from a test's output. An error looks like any line of t.Log, but is most often the last.
func goFailure(output string) string {
	if panicked := goPanic.FindString(output); panicked != "" {
		return panicked
	}
	output = goFrame.ReplaceAllString(output, "")
	if entries := goEntry.FindAllStringIndex(output, -1); entries != nil {
		output = output[entries[len(entries)-1][0]:]
	}
	return testify.ReplaceAllString(output, "")
}
