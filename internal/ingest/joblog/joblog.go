// Package joblog reads the log of a CI job: the waits in it, and what its commands printed.
package joblog

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// Detect reports whether the lines are a CI job's log. They are if they have the markers of a runner or a test harness,
// a wait that set -x printed, or kubectl wait's timeout message.
func Detect(lines []paste.Line) bool {
	entries, marked := unwrap(lines)
	return marked || slices.ContainsFunc(entries, func(e entry) bool {
		isTracedWait := e.kind == traced && parseWait(e.Text) != nil
		return isTracedWait || timeoutLine.MatchString(e.Text) || isHarnessLine(e.Text)
	})
}

func readJob(lines []paste.Line, source string) *bundle.Evidence {
	entries, byRunner := unwrap(lines)
	entries = unwrapBats(unwrapCozytest(entries))
	entries, logs := takePreviousLogs(entries, source)

	evidence := paste.Read(plainLines(entries), source)
	evidence.Logs = append(evidence.Logs, logs...)
	for i, passage := range evidence.Unread {
		if byRunner && passage.Place == bundle.Loose {
			evidence.Unread[i].Place = bundle.InJob
		}
	}
	for i, err := range evidence.Errors {
		if byRunner && err.Place == bundle.Loose {
			evidence.Errors[i].Place = bundle.InJob
		}
	}
	for _, e := range entries {
		if e.flagged {
			evidence.Unread = append(evidence.Unread, bundle.Passage{Text: "##[error]" + e.Text, Origin: bundle.Origin{Source: source, Partial: true}})
		}
	}
	scripts := splitScripts(entries)
	for _, s := range scripts {
		evidence.Waiters = append(evidence.Waiters, s.waiters(source)...)
	}
	evidence.TestStatus = statedStatus(scripts)
	if at := captureTime(evidence.Waiters, entries); !at.IsZero() {
		evidence.Time = at
	}
	return evidence
}

// plainLines returns the log as a terminal would have shown it. It leaves out the list of objects that kubectl wait prints
// when it times out on several: that list includes ready objects which kubectl had not yet looked at.
func plainLines(entries []entry) []paste.Line {
	lines := make([]paste.Line, 0, len(entries))
	for _, e := range entries {
		switch {
		case e.isCommand():
			e.Text = "+ " + e.Text
		case strings.HasPrefix(e.Text, "ERROR: Job failed (system failure)"): // the runner says why it could not run the job
		case e.kind != output, timeoutLine.MatchString(e.Text) && !strings.HasPrefix(e.Text, "error: "):
			e.Text = ""
		default:
			e.Text = describeHeading.ReplaceAllString(e.Text, "+ kubectl describe hr $2 -n $1")
		}
		lines = append(lines, e.Line)
	}
	return lines
}

// captureTime returns when the last wait ended, or else when the log did. A job can go on uploading for minutes after
// its test.
func captureTime(waiters []bundle.Waiter, entries []entry) (last time.Time) {
	for _, waiter := range waiters {
		if waiter.Origin.Seen.After(last) {
			last = waiter.Origin.Seen
		}
	}
	if last.IsZero() && len(entries) > 0 {
		return entries[len(entries)-1].Time
	}
	return last
}
