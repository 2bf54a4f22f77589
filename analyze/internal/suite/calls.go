package suite

import "github.com/inquest/inquest/internal/base/lazy"

// This file has what a failed test's output shows of a call that it made.

// WithLineBefore returns the error after the line that precedes it. wget, for one, names its server only there.
func (e Error) WithLineBefore() string { return e.before + " " + e.Text }

var failedInAPod = lazy.Regexp(`command terminated with exit code`)

// RanACommandInAPod reports whether the test's output has kubectl's words for a command that failed in a container.
func (t *Test) RanACommandInAPod() bool {
	for _, l := range bothEnds(t.lines) {
		if failedInAPod.MatchString(l.text) {
			return true
		}
	}
	return failedInAPod.MatchString(t.Message + t.Detail)
}
