// Package suite says what each test of a run did: when it ran, which errors ended it, and which objects are its own.
// It runs before the findings, so that a rule can ask whether a failed test gave up waiting for an object.
package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// WholeCommand is the name given to the test command when neither a report nor its output shows a failed test.
const WholeCommand = "the command"

const (
	// MaxExamined limits how many failed tests are examined.
	MaxExamined = 200
	// AssumedSpan is how far back a test is taken to have begun when nothing gives its start.
	AssumedSpan = 10 * time.Minute
)

// Suite holds the tests of one run. Nothing changes it once Read has returned.
type Suite struct {
	// Tests are in the order of the report or the output.
	Tests []*Test
	// Failed are the failed tests that were examined. It is empty if the run passed, or if its result is not known.
	Failed []*Test

	ix *cluster.Index
	// began is the start of the run, or zero. ended is its end, which is after the index's time if that shows an earlier state.
	began, ended time.Time
	passed       []*Test
	// shared holds the namespaces that the output names outside any test, as a suite's setup does, and those chosen with -n.
	shared []string
}

// Test is one test. Errors and FailedAt are set only for a test in Suite.Failed.
type Test struct {
	*bundle.Test
	// Span is when it ran. It is the whole run if the test has no times of its own.
	Span when.Interval
	// SpanIsAssumed is set if not even the start of the run is known.
	SpanIsAssumed bool
	// FailedAt is when it failed, before its cleanup if the output shows that.
	FailedAt time.Time
	// Headline is the error that ended it, if its report's message is all of its output or says nothing.
	Headline string
	// Errors are those that ended it, in order. An error that the test went on from is left out.
	Errors []Error
	// WentOnFrom is a refused request that the test seems to have carried on from, or nil.
	WentOnFrom *Error
	// Namespaces are those that the test names, and those of the objects that it names.
	Namespaces []string
	// Rivals are those of its Namespaces that fit equally well, as when it names only "front" and each has such an object.
	Rivals []string
	// Subject is set if it is not a real test, but stands for a user's question.
	Subject *Subject

	suite    *Suite
	lines    []line
	hasTimes bool
	// cameUpAt is when its last wait succeeded, or zero.
	cameUpAt time.Time
	// borrowed holds the generated namespaces that other tests name, if it names none itself.
	borrowed []string
	// named holds the objects that it names, and their owners. awaited holds those that it gave up waiting for.
	named   map[cluster.Key]Tie
	awaited map[cluster.Key]bool
	words   map[string]bool
}

// Read finds the tests of a run: those of its reports, or else those that its output shows, or else the whole command.
func Read(ix *cluster.Index) *Suite {
	s := &Suite{ix: ix, began: ix.Evidence().Began, ended: ix.Now()}
	if recording := ix.Evidence().Recording; recording != nil {
		_, until := recording.Span()
		s.ended = when.Latest(s.ended, until)
	}
	for _, test := range ix.Tests() {
		s.began = when.Earliest(s.began, test.SuiteStart)
		s.Tests = append(s.Tests, &Test{Test: test, suite: s})
	}
	if !ix.TestFailed() {
		return s
	}
	setup := s.addOutput(linesOf(ix.Evidence().Output))
	names := newDirectory(ix)
	s.shared = append(names.namespacesIn(setup), ChosenNamespaces(ix)...)
	s.findNamespaces(names)
	for _, t := range s.Tests {
		switch {
		case t.Status == bundle.TestPassed:
			t.findSpan()
			t.findObjects(names)
			s.passed = append(s.passed, t)
		case t.hasFailed() && len(s.Failed) < MaxExamined:
			t.findSpan()
			t.findErrors()
			t.findObjects(names)
			s.Failed = append(s.Failed, t)
		}
	}
	return s
}

// ChosenNamespaces returns the namespaces to which a collector was limited, or nil if it read all.
func ChosenNamespaces(ix *cluster.Index) (namespaces []string) {
	for _, read := range ix.Evidence().Reads {
		if read.What != kinds.Pod.Plural || read.Excerpt {
			continue
		}
		if read.Namespace == "" {
			return nil
		}
		namespaces = append(namespaces, read.Namespace)
	}
	return namespaces
}

func (t *Test) hasFailed() bool { return t.Status == bundle.TestFailed }

// IsWholeCommand reports whether the test stands for the whole command.
func (t *Test) IsWholeCommand() bool { return t.Name == WholeCommand }

// addOutput gives each test its lines, and adds the tests that only the output shows. It returns the lines that belong
// to no test.
func (s *Suite) addOutput(output []line) (setup []line) {
	sections, setup := split(output)
	switch {
	case slices.ContainsFunc(s.Tests, (*Test).hasFailed):
		return s.matchReports(sections, setup)
	case len(sections) == 0:
		s.addWholeCommand(output)
		return nil
	}
	isReported := len(s.Tests) > 0
	for _, section := range sections {
		if test := section.Test; !isReported || test.Status == bundle.TestFailed {
			test.Origin = s.ix.Evidence().Output.Origin
			s.Tests = append(s.Tests, &Test{Test: &test, suite: s, lines: section.lines})
		}
	}
	return setup
}

func (s *Suite) addWholeCommand(output []line) {
	evidence := s.ix.Evidence()
	test := &bundle.Test{Name: WholeCommand, Status: bundle.TestFailed, Start: evidence.Began, End: s.ended}
	if evidence.Output != nil {
		test.Origin = evidence.Output.Origin
	}
	s.Tests = append(s.Tests, &Test{Test: test, suite: s, lines: output})
}

// matchReports gives each reported test the section of the output that has its name. If the output shows no tests,
// a test gets the lines that were printed while it alone ran.
func (s *Suite) matchReports(sections []*section, rest []line) (setup []line) {
	byName := map[string]*section{}
	for _, section := range sections {
		byName[lastPart(section.Name)] = section
	}
	for _, t := range s.Tests {
		if section := byName[lastPart(t.Name)]; section != nil {
			test := *t.Test
			test.Start, test.End = when.FirstKnown(test.Start, section.Start), when.FirstKnown(test.End, section.End)
			t.Test, t.lines = &test, section.lines
		}
	}
	if len(sections) > 0 || len(s.Tests) > MaxExamined {
		return rest
	}
	for _, l := range rest {
		running := list.Where(s.Tests, func(t *Test) bool { return l.time.After(t.Start) && l.time.Before(t.End) })
		if len(running) == 1 {
			running[0].lines = append(running[0].lines, l)
		} else {
			setup = append(setup, l)
		}
	}
	return setup
}

// lastPart returns the end of a test's name, on which a report and the output agree: test_pay for tests/test_cart.py::test_pay.
func lastPart(name string) string {
	return strings.TrimSpace(strings.TrimPrefix(name[strings.LastIndexAny(name, "/.:")+1:], "[It] "))
}

// findSpan takes the whole run if the test has no times, or if they lie outside the run, as happens when the report
// uses another time zone.
func (t *Test) findSpan() {
	began, end := t.suite.ix.Evidence().Began, t.suite.ended
	isInRun := t.Start.Before(end.Add(when.Grace)) && t.End.After(t.suite.earliestTime().Add(-when.Grace))
	switch {
	case !t.Start.IsZero() && isInRun:
		t.Span, t.hasTimes = when.Interval{Start: t.Start, End: t.End}, true
	case !began.IsZero() && isInRun:
		t.Span = when.Interval{Start: began, End: t.End}
	case !began.IsZero():
		t.Span = when.Interval{Start: began, End: end}
	default:
		t.Span, t.SpanIsAssumed = when.Interval{Start: end.Add(-AssumedSpan), End: end}, true
	}
}

func (s *Suite) earliestTime() time.Time {
	first := s.began
	if !first.IsZero() {
		return first
	}
	for _, p := range s.ix.Pods() {
		first = when.Earliest(first, p.Born())
	}
	return first
}

// Ran reports whether a time lies in the test's span. Reports and events round times to the second, so the span is
// widened by that much.
func (t *Test) Ran(at time.Time) bool {
	return !at.Before(t.Span.Start.Add(-time.Second)) && !at.After(t.Span.End.Add(time.Second))
}

// Mentions reports whether a word is in the test's name or output.
func (t *Test) Mentions(word string) bool { return t.words[word] }

// withMessage returns the test with a message, if its report gave it none.
func (t *Test) withMessage(message string) *bundle.Test {
	test := *t.Test
	test.Message = cmp.Or(test.Message, message)
	if status := t.suite.ix.Evidence().TestStatus; test.Message == "" && t.IsWholeCommand() {
		test.Message = fmt.Sprintf("it exited with status %d", *status)
	}
	return &test
}
