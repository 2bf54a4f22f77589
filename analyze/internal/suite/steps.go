package suite

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the step in which a test failed, when the test went on to print more.

// splitAtFailedStep returns the lines after the last step that succeeded, and those before them.
// A script may note a failure, run its other tests and exit with no further word. So if the whole command ends without
// an error, the failed step is the last one that gave up a wait or printed a line such as "FAIL: restore".
func (t *Test) splitAtFailedStep(lines []line) (earlier, step []line) {
	earlier, step = splitAtLastProgress(lines)
	if !t.IsWholeCommand() || len(t.errorsIn(step)) > 0 {
		return earlier, step
	}
	for i, l := range slices.Backward(earlier) {
		isFailure := ownVerdict.MatchString(l.text) || isWait(l.text) && !wasGotOver(lines[i:])
		if !isFailure {
			continue
		}
		if before, failed := splitAtLastProgress(lines[:i+1]); len(t.errorsIn(failed)) > 0 {
			return before, failed
		}
	}
	return earlier, step
}

// wasGotOver reports whether the test expected a wait to time out, or waited again and succeeded. lines starts at the
// timeout.
func wasGotOver(lines []line) bool {
	i := slices.IndexFunc(lines, func(l line) bool { return progress.MatchString(l.text) })
	return i >= 0 && (cameUp.MatchString(lines[i].text) || asExpected.MatchString(lines[i].text))
}

var asExpected = lazy.Regexp(`(?i)\bas expected\b|\bcorrectly\b|^\s*(?:ok|pass(?:ed)?|✓|✔)(?:[: ]|$)`)

// diagnostics matches the heading under which a script gathers evidence after a failure.
var diagnostics = lazy.Regexp(`(?i)^\W*(?:(?:collecting|dumping|gathering) .*(?:logs|state|info|diagnostics|evidence|artifacts|events)|diagnostics\W*$|debug info)`)

// untilDiagnostics cuts a step off where it begins to gather evidence of an error.
func untilDiagnostics(step []line) []line {
	failure := slices.IndexFunc(step, func(l line) bool { return isWait(l.text) || ownFailure.MatchString(l.text) })
	for i := failure + 1; failure >= 0 && i < len(step); i++ {
		if diagnostics.MatchString(step[i].text) {
			return step[:i]
		}
	}
	return step
}

var (
	// failedLookup matches the error of a command that only reads, such as kubectl get, logs or top.
	failedLookup = lazy.Regexp(`NotFound|" not found|doesn't have a resource type|cannot (?:get|list|watch) resource|\(BadRequest\)|[Mm]etrics (?:API )?not available`)
	// brokenWebhook matches an error that no test provokes, unlike a webhook's refusal.
	brokenWebhook = lazy.Regexp(`failed calling webhook`)
)

// withoutLaterLookups drops the failed reads that follow a timeout or a broken webhook. Commands that gather evidence
// after a failure often ask for something that is not there.
func withoutLaterLookups(errors []Error) []Error {
	for i, e := range slices.Backward(errors) {
		if e.Waited || brokenWebhook.MatchString(e.Text) {
			return errors[:i+1]
		}
		if !failedLookup.MatchString(e.Text) {
			break
		}
	}
	return errors
}

// retriedUntil returns the error that a test kept getting until it gave up without naming an object, or "".
func retriedUntil(errors []Error) string {
	n := len(errors)
	if n < 3 {
		return ""
	}
	last, retried := errors[n-1], errors[n-2].Text
	gaveUpNamingNothing := last.Waited && len(spelled(last.Text)) == 0
	if !gaveUpNamingNothing || retried != errors[n-3].Text {
		return ""
	}
	return retried
}

// untilTeardown cuts a step off at the point where, after a wait timed out, the test deleted something or lost its
// cluster. Later errors come from the cleanup, as when a finalizer holds a namespace.
func (t *Test) untilTeardown(step []line) []line {
	step = untilDiagnostics(step)
	failure := slices.IndexFunc(step, func(l line) bool { return isWait(l.text) })
	if failure < 0 {
		return step
	}
	for i := failure + 1; i < len(step); i++ {
		beganBetween := func(outage bundle.APIOutage) bool {
			return !step[failure].time.IsZero() && outage.Start.After(step[failure].time) && outage.Start.Before(step[i].time)
		}
		if strings.Contains(step[i].text, `" deleted`) || slices.ContainsFunc(t.suite.ix.Evidence().APIOutages, beganBetween) {
			return step[:i]
		}
	}
	return step
}
