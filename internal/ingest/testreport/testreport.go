// Package testreport reads JUnit XML and the output of go test -json.
package testreport

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// ErrNoReport is returned for a file of any other kind.
var ErrNoReport = errors.New("neither JUnit XML nor the output of go test -json")

// IsJUnit reports whether a text starts as such a report does.
func IsJUnit(text []byte) bool {
	const reach = 1024
	return junitStart.Match(text[:min(len(text), reach)])
}

var junitStart = regexp.MustCompile(`(?s)\A(?:[^<\n]*\n){0,8}\s*(?:<[?!].*?>\s*)*<testsuites?[\s>]`)

// Read returns the tests in a report, also those before any damage. A time with no zone is taken to be in zone.
func Read(text []byte, source string, zone *time.Location) (tests []*bundle.Test, err error) {
	const reach = 64 << 10
	switch head := text[:min(len(text), reach)]; {
	case IsJUnit(text):
		tests, err = readJUnit(text, zone)
	case bytes.Contains(head, []byte(`"Action":"`)) && (bytes.Contains(head, []byte(`"Package":"`)) || bytes.Contains(head, []byte(`"Test":"`))):
		tests = readGoTest(text)
	default:
		return nil, ErrNoReport
	}
	for _, test := range tests {
		test.Origin = bundle.Origin{Source: source}
		test.Message, test.Detail = firstLines(test.Message), lastLines(test.Detail)
	}
	return withoutFailedParents(tests), err
}

// longestText bounds a message and a detail. Only whole lines are dropped, since half a secret is not recognised.
const longestText = 16 << 10

func firstLines(text string) string {
	if len(text) > longestText {
		if end := strings.IndexByte(text[longestText:], '\n'); end >= 0 {
			text = text[:longestText+end]
		}
	}
	return strings.TrimSpace(text)
}

func lastLines(text string) string {
	if len(text) > longestText {
		text = text[strings.LastIndexByte(text[:len(text)-longestText], '\n')+1:]
	}
	return strings.TrimSpace(text)
}

// withoutFailedParents drops a Go test that failed only because a subtest did.
func withoutFailedParents(tests []*bundle.Test) []*bundle.Test {
	parents := map[string]bool{}
	for _, test := range tests {
		for name := test.Name; test.Status == bundle.TestFailed && strings.Contains(name, "/"); {
			name = name[:strings.LastIndexByte(name, '/')]
			parents[name] = true
		}
	}
	return slices.DeleteFunc(tests, func(test *bundle.Test) bool { return parents[test.Name] })
}

// lastRuns keeps the last result of each test, as after gotestsum --rerun-fails.
func lastRuns(tests []*bundle.Test) []*bundle.Test {
	last := map[string]*bundle.Test{}
	for _, test := range tests {
		last[test.Name] = test
	}
	return slices.DeleteFunc(tests, func(test *bundle.Test) bool { return last[test.Name] != test })
}
