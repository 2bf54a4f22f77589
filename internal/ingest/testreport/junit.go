package testreport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// largestXML bounds a report, which is held in memory.
const largestXML = 256 << 20

var errUnlistedFailure = errors.New("it counts a failure or an error, but lists none")

// readJUnit reads one report, or several that were joined as by cat.
func readJUnit(report io.Reader, zone *time.Location) (tests []*bundle.Test, err error) {
	text, err := io.ReadAll(io.LimitReader(report, largestXML+1))
	if len(text) > largestXML {
		err = fmt.Errorf("only its first %d MiB were read", largestXML>>20)
	}
	top, damage := parseXML(cleanXML(text))
	if damage != nil {
		err = cmp.Or(err, fmt.Errorf("damaged JUnit XML: %w", damage))
	}
	for _, root := range top.all("testsuites", "testsuite") {
		document := &junitDocument{root: root, zone: zone, labels: map[string]int{}, ranOnce: hasGoTestThatRanOnce(root)}
		tests = append(tests, document.tests(root, "")...)
		if hidesFailure(root) {
			err = cmp.Or(err, errUnlistedFailure)
		}
	}
	if len(top.all("testcase")) > 0 {
		err = cmp.Or(err, errors.New("damaged JUnit XML: a testcase is outside any testsuite"))
	}
	return tests, err
}

// hidesFailure reports whether a suite counts a failure that nothing in it describes.
func hidesFailure(e *element) bool {
	counts := func(attribute string) bool {
		n, _ := strconv.Atoi(e.attribute(attribute))
		return n > 0
	}
	if (counts("failures") || counts("errors")) && !describesFailure(e) {
		return true
	}
	return slices.ContainsFunc(e.all("testsuite", "testsuites"), hidesFailure)
}

// describesFailure reports whether an element or one below it shows a failure, including Surefire's for a test that
// failed and then passed.
func describesFailure(e *element) bool {
	return slices.Contains([]string{"failure", "error", "flakyFailure", "flakyError"}, e.name) || hasFailedStatus(e) ||
		slices.ContainsFunc(e.children, describesFailure)
}

func hasFailedStatus(c *element) bool {
	return slices.Contains([]string{"failed", "fail", "failure", "error"}, strings.ToLower(c.attribute("status")))
}

type junitDocument struct {
	root *element
	zone *time.Location
	// labels counts the suites that have each label.
	labels map[string]int
	// ranOnce says that some Go test ran only once, so go test had no -count.
	ranOnce bool
}

// junitSuite is a testsuite, or the testsuites around them. kuttl nests them further.
type junitSuite struct {
	*element
	document   *junitDocument
	writer     writer
	properties map[string]string
	cases      []*element
	// label tells the suite from the others in the document.
	label string
}

// writer is the tool that wrote a suite, where its habits matter.
type writer int

const (
	anyWriter writer = iota
	gotestsum
	goJUnitReport
	ginkgo
	chainsaw // a suite stands for one test, with a case for each step
	bats
)

// tests returns the tests of a suite and of the suites inside it.
func (d *junitDocument) tests(e *element, outerLabel string) (tests []*bundle.Test) {
	suite := d.suite(e, outerLabel)
	if suite.isOfGo() {
		tests = suite.goTests()
	} else {
		tests = suite.tests()
	}
	for _, inner := range e.all("testsuite", "testsuites") {
		tests = append(tests, d.tests(inner, suite.label)...)
	}
	if own := suite.ownFailure(slices.ContainsFunc(tests, hasFailed)); own != nil {
		tests = append(tests, own)
	}
	return tests
}

func (d *junitDocument) suite(e *element, outerLabel string) junitSuite {
	s := junitSuite{element: e, document: d, properties: map[string]string{}, label: outerLabel}
	for _, list := range e.all("properties") {
		for _, property := range list.all("property") {
			s.properties[property.attribute("name")] = property.attribute("value")
		}
	}
	for _, c := range e.all("testcase") {
		// Keep a truncated case only if it failed, since no other result is certain. Skip the cases of inquest's own JUnit report.
		if (c.isClosed || failureOf(c) != nil) && !strings.HasPrefix(c.attribute("classname"), "inquest.") {
			s.cases = append(s.cases, c)
		}
	}
	s.writer = s.findWriter()
	if e.name == "testsuite" {
		s.label = d.unique(joinNames(outerLabel, s.title()))
	}
	return s
}

// unique numbers a label from its second use on. Jest gives two files the same label if their describe blocks share a title.
func (d *junitDocument) unique(label string) string {
	d.labels[label]++
	return numbered(label, d.labels[label])
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s (%d)", name, n)
}

func joinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + ": " + inner
}

// findWriter recognises the program that wrote a suite, by the properties that each one sets.
func (s junitSuite) findWriter() writer {
	switch {
	case s.isOfGoJUnitReport():
		return goJUnitReport
	case s.properties["go.version"] != "":
		return gotestsum
	case s.properties["RandomSeed"] != "", s.properties["SuiteSucceeded"] != "":
		return ginkgo
	case s.properties["namespace"] != "":
		return chainsaw
	case strings.HasSuffix(s.attribute("name"), ".bats"):
		return bats
	}
	return anyWriter
}

// title names the suite.
// Ginkgo packages often share a description, so a Ginkgo suite is named by the end of its path, such as cart/e2e.
func (s junitSuite) title() string {
	if folder := s.attribute("package"); s.writer == ginkgo && folder != "" {
		return path.Join(path.Base(path.Dir(folder)), path.Base(folder))
	}
	return cmp.Or(s.attribute("file"), s.attribute("name"))
}

// tests returns each case once. A name that is repeated is a retry, unless it fails again with another message.
func (s junitSuite) tests() (tests []*bundle.Test) {
	places, failures, isTold := map[string]int{}, map[string]int{}, map[[2]string]bool{}
	for i, span := range s.spans() {
		test := s.test(s.cases[i], span)
		place, isKnown := places[test.FullName]
		if failure := [2]string{test.FullName, test.Message}; hasFailed(test) && !isTold[failure] {
			isTold[failure] = true
			failures[test.FullName]++
		} else if isKnown {
			continue
		}
		switch n := failures[test.FullName]; {
		case !isKnown:
			places[test.FullName], tests = len(tests), append(tests, test)
		case n == 1:
			tests[place] = test
		default:
			test.Name, test.FullName = numbered(test.Name, n), numbered(test.FullName, n)
			tests = append(tests, test)
		}
	}
	return tests
}

// nameOf returns a case's usual name, and a full name that tells it from a case of the same name in another suite.
func (s junitSuite) nameOf(c *element) (name, fullName string) {
	name, class := c.attribute("name"), c.attribute("classname")
	switch s.writer {
	case ginkgo:
		name, class = strings.TrimPrefix(name, "[It] "), ""
	case chainsaw:
		class = s.attribute("name")
	}
	label := joinNames(s.label, c.attribute("file"))
	if strings.HasSuffix(label, class) {
		return joinNames(class, name), joinNames(label, name)
	}
	return joinNames(class, name), joinNames(label, joinNames(class, name))
}

// failureOf returns the first failure or error of a case or a suite, or nil.
func failureOf(e *element) *element {
	if found := e.all("failure", "error"); len(found) > 0 {
		return found[0]
	}
	return nil
}

func statusOf(c *element) bundle.TestResult {
	switch {
	case failureOf(c) != nil, hasFailedStatus(c):
		return bundle.TestFailed
	case len(c.all("skipped")) > 0:
		return bundle.TestSkipped
	}
	return bundle.TestPassed
}

func (s junitSuite) test(c *element, ran span) *bundle.Test {
	test := &bundle.Test{Status: statusOf(c), Start: ran.start, End: ran.end}
	test.Name, test.FullName = s.nameOf(c)
	if hasFailed(test) {
		test.Message = messageOf(c)
		test.Detail = c.textOf("system-out", "system-err", "failure", "error") + "\n" + s.properties["namespace"]
	}
	return test
}

func messageOf(e *element) string {
	failure := failureOf(e)
	if failure == nil {
		return ""
	}
	message := failure.attribute("message")
	if strings.HasPrefix(message, "failed in step ") { // all that kuttl says there
		return message + ": " + failure.wholeText()
	}
	return cmp.Or(message, failure.wholeText())
}

// ownFailure returns a failure of the suite itself, outside any case, or nil. kuttl writes such a failure when it cannot run its tests.
// When a Ginkgo suite does not compile or runs out of time, only its properties say so.
func (s junitSuite) ownFailure(hasFailedTest bool) *bundle.Test {
	whole, _ := s.span()
	name := cmp.Or(s.attribute("name"), s.title(), "the suite")
	test := &bundle.Test{Name: name, FullName: cmp.Or(s.label, name), Status: bundle.TestFailed, Start: whole.start, End: whole.end}
	switch {
	case failureOf(s.element) != nil:
		test.Message, test.Detail = messageOf(s.element), s.textOf("failure", "error")
	case s.properties["SuiteSucceeded"] == "false" && !hasFailedTest:
		test.Message = cmp.Or(s.properties["SpecialSuiteFailureReason"], "the suite failed")
	default:
		return nil
	}
	return test
}
