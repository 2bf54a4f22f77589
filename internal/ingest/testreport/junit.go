package testreport

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// junitSuite is a testsuite, or the testsuites around them. kuttl nests them further.
type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Seconds    string          `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Suites     []junitSuite    `xml:"testsuite"`
	Cases      []junitCase     `xml:"testcase"`
	// Failure is kuttl's, when it could not run its tests.
	Failure *junitResult `xml:"failure"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name      string       `xml:"name,attr"`
	Class     string       `xml:"classname,attr"`
	Timestamp string       `xml:"timestamp,attr"`
	Seconds   string       `xml:"time,attr"`
	Failure   *junitResult `xml:"failure"`
	Error     *junitResult `xml:"error"`
	Skipped   *junitResult `xml:"skipped"`
	Out       string       `xml:"system-out"`
	Err       string       `xml:"system-err"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// controls are colour codes and other characters that XML forbids, and that bats copies from a test's output.
var controls = regexp.MustCompile(`(?:\x1b|&#27;|&#x1[bB];)(?:\[[\d;]*[A-Za-z])?|[\x00-\x08\x0b\x0c\x0e-\x1f]`)

func readJUnit(text []byte, zone *time.Location) ([]*bundle.Test, error) {
	decoder := xml.NewDecoder(bytes.NewReader(controls.ReplaceAll(text, nil)))
	// Whatever it declares, it was made text when it was read.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var root junitSuite
	err := decoder.Decode(&root)
	if err != nil {
		err = fmt.Errorf("damaged JUnit XML: %w", err)
	}
	return junitReader{zone, duration(root.Seconds)}.tests(root), err
}

type junitReader struct {
	zone *time.Location
	// total is how long all suites took.
	total time.Duration
}

func (r junitReader) tests(suite junitSuite) (tests []*bundle.Test) {
	if suite.Failure != nil {
		suite.Cases = append(suite.Cases, junitCase{Name: cmp.Or(suite.Name, "the suite"), Failure: suite.Failure})
	}
	for i, span := range r.spans(suite) {
		// inquest's own report is no test's.
		if c := suite.Cases[i]; !strings.HasPrefix(c.Class, "inquest.") {
			test := suite.test(c)
			test.Start, test.End = span.start, span.end
			tests = append(tests, test)
		}
	}
	if suite.isOfGo() {
		tests = lastRuns(tests)
	}
	for _, inner := range suite.Suites {
		tests = append(tests, r.tests(inner)...)
	}
	return tests
}

func (s junitSuite) property(name string) string {
	if i := slices.IndexFunc(s.Properties, func(p junitProperty) bool { return p.Name == name }); i >= 0 {
		return s.Properties[i].Value
	}
	return ""
}

func (s junitSuite) isOfGo() bool     { return s.property("go.version") != "" }
func (s junitSuite) isOfGinkgo() bool { return s.property("RandomSeed") != "" }

// isOfChainsaw is true of a suite that stands for one test, with a case for each step.
func (s junitSuite) isOfChainsaw() bool { return s.property("namespace") != "" }

func (s junitSuite) nameOf(c junitCase) string {
	switch {
	case s.isOfGo():
		return goName(s.Name, c.Name)
	case s.isOfGinkgo():
		return strings.TrimPrefix(c.Name, "[It] ")
	case s.isOfChainsaw():
		return s.Name + ": " + c.Name
	case c.Class == "":
		return c.Name
	}
	return c.Class + ": " + c.Name
}

func (s junitSuite) test(c junitCase) *bundle.Test {
	test, failure := &bundle.Test{Name: s.nameOf(c), Status: bundle.TestPassed}, cmp.Or(c.Failure, c.Error)
	if failure == nil {
		if c.Skipped != nil {
			test.Status = bundle.TestSkipped
		}
		return test
	}
	test.Status, test.Message = bundle.TestFailed, cmp.Or(failure.Message, failure.Text)
	if s.isOfGo() {
		test.Message = goFailure(failure.Text)
	} else if strings.HasPrefix(failure.Message, "failed in step ") { // all that kuttl says there
		test.Message += ": " + failure.Text
	}
	test.Detail = strings.Join([]string{c.Out, c.Err, failure.Text, s.property("namespace")}, "\n")
	return test
}

type span struct{ start, end time.Time }

// spans returns when each case ran, as closely as the report says.
func (r junitReader) spans(suite junitSuite) []span {
	whole, inTurn := r.spanOf(suite)
	spans, next := make([]span, len(suite.Cases)), whole.start
	for i, c := range suite.Cases {
		took := duration(c.Seconds)
		switch start, failed := r.time(c.Timestamp), r.ginkgoFailure(c); {
		case !start.IsZero():
			spans[i] = span{start, start.Add(took)}
		case !failed.IsZero():
			spans[i] = span{failed.Add(-took), failed}
		case inTurn:
			spans[i] = span{next, next.Add(took)}
		default:
			spans[i] = whole
		}
		next = next.Add(took)
	}
	return spans
}

// spanOf returns when a suite ran, and whether its cases ran one after another in the order of the report.
func (r junitReader) spanOf(suite junitSuite) (_ span, inTurn bool) {
	start, took := r.time(suite.Timestamp), duration(suite.Seconds)
	switch {
	case start.IsZero():
		return span{}, false
	case suite.isOfChainsaw(): // every suite has the start of the first
		return span{start, start.Add(max(took, r.total))}, false
	case strings.HasSuffix(suite.Name, ".bats"): // stamped in UTC when the file is done
		start = junitReader{zone: time.UTC}.time(suite.Timestamp).Add(-took)
	}
	var sum time.Duration
	for _, c := range suite.Cases {
		sum += duration(c.Seconds)
	}
	const unaccounted = 2 * time.Second
	// gotestsum lists the failures first.
	return span{start, start.Add(cmp.Or(took, sum))}, (took-sum).Abs() <= unaccounted && !suite.isOfGo()
}

var ginkgoStamp = regexp.MustCompile(`@ (\d\d/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)?)`)

func (r junitReader) ginkgoFailure(c junitCase) (at time.Time) {
	if m := ginkgoStamp.FindStringSubmatch(cmp.Or(c.Failure, c.Error, &junitResult{}).Text); m != nil {
		at, _ = time.ParseInLocation("01/02/06 15:04:05", m[1], r.zone) // zero if it is no date
	}
	return at
}

// time is zero for a text that is no time.
func (r junitReader) time(text string) time.Time {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at
	}
	at, _ := time.ParseInLocation("2006-01-02T15:04:05", text, r.zone)
	return at
}

func duration(seconds string) time.Duration {
	const longest = 1e7
	if value, err := strconv.ParseFloat(seconds, 64); err == nil && value > 0 && value < longest {
		return time.Duration(value * float64(time.Second))
	}
	return 0
}
