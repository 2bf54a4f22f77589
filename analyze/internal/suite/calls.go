package suite

import "github.com/inquest/inquest/internal/base/lazy"

// This file reads what a failed test's output shows about a network call that the test made.

// WithLineBefore returns the error's text, preceded by the line before it. Some tools, such as wget, name the server
// only on that line.
func (e Error) WithLineBefore() string { return e.before + " " + e.Text }

var failedInAPod = lazy.Regexp(`command terminated with exit code`)

// RanACommandInAPod reports whether the test's output has kubectl's message for a command that failed in a container,
// "command terminated with exit code".
func (t *Test) RanACommandInAPod() bool {
	for _, l := range bothEnds(t.lines) {
		if failedInAPod.MatchString(l.text) {
			return true
		}
	}
	return failedInAPod.MatchString(t.Message + t.Detail)
}
