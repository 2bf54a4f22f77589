package testreport

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
)

type span struct{ start, end time.Time }

// spans returns when each case ran, as closely as the report says.
func (s junitSuite) spans() []span {
	whole, inTurn := s.span()
	spans, next := make([]span, len(s.cases)), whole.start
	if s.stampsTheEnd() {
		next = whole.end.Add(-s.sumOfCases())
	}
	isStampedAfterwards := s.casesAreStampedAfterwards(whole)
	for i, c := range s.cases {
		took := duration(c)
		switch start, failed := s.timestamp(c), s.ginkgoFailure(c); {
		case isStampedAfterwards:
			spans[i] = whole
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

// span returns when a suite ran, and whether its cases ran one after another in the order of the report.
func (s junitSuite) span() (_ span, inTurn bool) {
	start, sum := s.timestamp(s.element), s.sumOfCases()
	took := cmp.Or(duration(s.element), sum)
	switch {
	case start.IsZero():
		return span{}, false
	case s.writer == chainsaw: // every suite has the start of the first
		return span{start, start.Add(max(took, duration(s.document.root)))}, false
	case s.stampsTheEnd():
		start = start.Add(-took)
	}
	const unaccounted = 2 * time.Second
	// The cases ran in turn if their durations add up to the suite's.
	// But gotestsum lists the failures first, so its order says nothing.
	return span{start, start.Add(took)}, (duration(s.element)-sum).Abs() <= unaccounted && s.writer != gotestsum
}

// stampsTheEnd reports whether the suite's timestamp is when it was done.
func (s junitSuite) stampsTheEnd() bool { return s.writer == bats || s.writer == goJUnitReport }

// casesAreStampedAfterwards reports whether all cases are stamped with the end of the suite. kuttl creates its steps'
// cases when the test is done, so only the suite's times are real.
func (s junitSuite) casesAreStampedAfterwards(whole span) bool {
	const moment = time.Second
	isEarlier := func(c *element) bool { return whole.end.Sub(s.timestamp(c)).Abs() > moment }
	return !whole.start.IsZero() && s.sumOfCases() < moment && !slices.ContainsFunc(s.cases, isEarlier)
}

func (s junitSuite) sumOfCases() (sum time.Duration) {
	for _, c := range s.cases {
		sum += duration(c)
	}
	return sum
}

// timestamp is zero for an element that has none.
func (s junitSuite) timestamp(e *element) time.Time {
	stamp := e.attribute("timestamp")
	if stamp == "" {
		return time.Time{}
	}
	if s.omitsTheZ() {
		return parseTime(stamp, time.UTC)
	}
	return parseTime(stamp, s.document.zone)
}

// omitsTheZ recognises the tools that write UTC with no zone: bats, jest-junit and mocha-junit-reporter.
// A project can rename Jest's report, but by default each case has its name as its class too.
func (s junitSuite) omitsTheZ() bool {
	if s.writer == bats || slices.Contains([]string{"jest tests", "Mocha Tests"}, s.document.root.attribute("name")) {
		return true
	}
	return len(s.cases) > 0 && s.cases[0].attribute("classname") == s.cases[0].attribute("name")
}

var ginkgoStamp = lazy.Regexp(`@ (\d\d/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)?)`)

func (s junitSuite) ginkgoFailure(c *element) (at time.Time) {
	if m := ginkgoStamp.FindStringSubmatch(c.textOf("failure", "error")); m != nil {
		at, _ = time.ParseInLocation("01/02/06 15:04:05", m[1], s.document.zone) // zero if it is no date
	}
	return at
}

func duration(e *element) time.Duration {
	const longest = 1e7
	seconds := strings.TrimSpace(e.attribute("time"))
	if value, err := strconv.ParseFloat(seconds, 64); err == nil && value > 0 && value < longest {
		return time.Duration(value * float64(time.Second))
	}
	return 0
}
