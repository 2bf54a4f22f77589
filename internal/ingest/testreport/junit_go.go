package testreport

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

var goTestName = lazy.Regexp(`^(?:Test|Example|Fuzz|Benchmark)[\pL\d_]*(?:/\S*)?$`)

// What go-junit-report writes as the message of a case that stands for the package, and of a test with no result.
const (
	goBuildError   = "Build error"
	goRuntimeError = "Runtime error"
	goNoResult     = "No test result found"
)

func isOfGoPackage(c *element) bool {
	message := messageOf(c)
	return message == goBuildError || message == goRuntimeError
}

// isOfGoJUnitReport recognises version 2, which numbers its suites and names each after its package.
func (s junitSuite) isOfGoJUnitReport() bool {
	isOfAnotherTool := func(c *element) bool {
		isGoTest := goTestName.MatchString(c.attribute("name")) && c.attribute("classname") == s.attribute("name")
		return !isGoTest && !isOfGoPackage(c)
	}
	return s.attribute("id") != "" && len(s.cases) > 0 && !slices.ContainsFunc(s.cases, isOfAnotherTool)
}

func (s junitSuite) isOfGo() bool { return s.writer == gotestsum || s.writer == goJUnitReport }

func (s junitSuite) goTests() []*bundle.Test {
	var cases []goCase
	packageOutput := s.textOf("system-out")
	stack := panickedStack(packageOutput)
	for i, ran := range s.spans() {
		c, pkg := s.cases[i], s.attribute("name")
		name, output := c.attribute("name"), c.textOf("failure", "error")
		test := &bundle.Test{Name: goName(pkg, name), FullName: goFullName(pkg, name), Status: statusOf(c), Start: ran.start, End: ran.end}
		if s.properties["go.version"] == "" { // stored verdicts know these tests by their class
			test.Name = joinNames(c.attribute("classname"), name)
		}
		if isOfGoPackage(c) {
			packageOutput += output
		}
		if output == "" && !slices.Contains([]string{"Failed", goNoResult}, messageOf(c)) {
			output = messageOf(c)
		}
		// go-junit-report files a panic under the package. Its stack names the test, as in par.TestPay.func1.
		if hasFailed(test) && (strings.Contains(stack, "."+name+"(") || strings.Contains(stack, "."+name+".")) {
			output += "\n" + s.textOf("system-out")
		}
		cases = append(cases, goCase{Test: test, name: name, output: output, isUnfinished: messageOf(c) == goNoResult})
	}
	if s.writer == gotestsum && s.document.ranOnce {
		cases = withoutRerunFailures(cases)
	}
	return goTests(withoutPaused(cases), packageOutput)
}

// withoutPaused drops the parallel tests that were still waiting when another test ended the run. gotestsum lists them as failed.
func withoutPaused(cases []goCase) []goCase {
	ran := slices.DeleteFunc(slices.Clone(cases), func(c goCase) bool { return strings.HasSuffix(c.output, "=== PAUSE "+c.name+"\n") })
	if !slices.ContainsFunc(ran, goCase.hasFailed) {
		return cases
	}
	return ran
}

// hasGoTestThatRanOnce looks only at top-level tests, because a subtest may have another name in each run.
func hasGoTestThatRanOnce(e *element) bool {
	runs := map[string]int{}
	for _, c := range e.all("testcase") {
		runs[c.attribute("name")]++
	}
	for name, n := range runs {
		if n == 1 && name != goMain && !strings.Contains(name, "/") {
			return true
		}
	}
	return slices.ContainsFunc(e.all("testsuite"), hasGoTestThatRanOnce)
}

// withoutRerunFailures drops the failures of a test that gotestsum --rerun-fails repeated until it passed.
// It drops nothing if a test passed twice without failing, which shows that -count repeated the tests.
// Nor does it after a panic, which may be followed by no rerun.
func withoutRerunFailures(cases []goCase) []goCase {
	passes, failures := map[string]int{}, map[string]int{}
	for _, c := range cases {
		switch {
		case goPanic.MatchString(c.output):
			return cases
		case c.hasFailed():
			failures[c.name]++
		case c.Status == bundle.TestPassed:
			passes[c.name]++
		}
	}
	for name, n := range passes {
		if n > 1 && failures[name] == 0 {
			return cases
		}
	}
	return slices.DeleteFunc(cases, func(c goCase) bool { return c.hasFailed() && passes[c.name] > 0 })
}
