// Package testreport reads JUnit XML and the output of go test -json.
package testreport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// ErrNoReport is returned for a file of any other kind.
var ErrNoReport = errors.New("neither JUnit XML nor the output of go test -json")

var errShortened = errors.New("too long for a log, so its middle was not read; give it a name that ends in .json or .xml")

// junitReach is how far into a file the first element of a JUnit report may be.
const junitReach = 16 << 10

var junitStart = lazy.Regexp(`(?s)\A(?:[^<\n]*\n){0,8}\s*(?:<[?!].*?>\s*)*<testsuites?[\s/>]`)

// IsJUnit reports whether a text starts as such a report does.
func IsJUnit(text []byte) bool {
	head := text[:min(len(text), junitReach)]
	return bytes.Contains(head, []byte("<testsuite")) && junitStart.Match(head)
}

// MayBeReport is a quick check that rules out most other files.
func MayBeReport(text []byte) bool { return IsJUnit(text) || bytes.Contains(text, actionKey) }

// Source describes the file that a report is read from.
type Source struct {
	Name string
	// Zone is the time zone assumed for a timestamp that has none.
	Zone *time.Location
	// Shortened says that the middle of the file is missing.
	Shortened bool
}

// Read returns the tests in a report. If the report is damaged, it returns those that it could read, and an error.
func Read(report io.Reader, source Source) (tests []*bundle.Test, err error) {
	text := bufio.NewReaderSize(report, junitReach)
	head, err := text.Peek(junitReach)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if IsJUnit(head) {
		tests, err = readJUnit(text, source.Zone)
	} else {
		tests, err = readGoTest(text, source)
	}
	if source.Shortened && !errors.Is(err, ErrNoReport) {
		err = errShortened
	}
	for _, test := range tests {
		test.Origin = bundle.Origin{Source: source.Name}
		test.Message = strings.TrimSpace(firstLines(test.Message, longestText))
		test.Detail = strings.TrimSpace(bothEnds(test.Detail, longestText))
	}
	return tests, err
}

// longestText bounds a message and a detail. Only whole lines are dropped, since half a secret is not recognised.
const longestText = 16 << 10

// firstLines returns the lines that start within the first size bytes.
func firstLines(text string, size int) string {
	if len(text) > size {
		if end := strings.IndexByte(text[size:], '\n'); end >= 0 {
			return text[:size+end+1]
		}
	}
	return text
}

// bothEnds drops the middle of a long text. A panic has its reason at the start, and a Python traceback at the end.
func bothEnds(text string, size int) string {
	if len(text) <= size {
		return text
	}
	head := firstLines(text, size/4)
	tailStart := strings.LastIndexByte(text[:len(text)-size*3/4], '\n') + 1
	if tailStart <= len(head) {
		return text
	}
	return head + "...\n" + text[tailStart:]
}

// parseTime reads a time as in RFC 3339, also with a space for the T, and with a shorter zone or none.
// It returns zero for any other text, and for the year 1, which Go programs write for a time that is not set.
func parseTime(text string, zone *time.Location) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	for _, offset := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700"} {
		if at, err := time.ParseInLocation("2006-01-02T15:04:05"+offset, text, cmp.Or(zone, time.UTC)); err == nil && at.Year() > 1 {
			return at
		}
	}
	return time.Time{}
}

func hasFailed(test *bundle.Test) bool { return test.Status == bundle.TestFailed }
