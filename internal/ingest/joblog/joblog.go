// Package joblog reads the log of a CI job: the waits in it, and what its commands printed.
package joblog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// Detect reports whether the lines are a job's log: they bear a runner's or a test harness's marks,
// or show a traced wait, or hold what kubectl wait prints at its deadline.
func Detect(lines []paste.Line) bool {
	entries, marked := unwrap(lines)
	return marked || slices.ContainsFunc(entries, func(e entry) bool {
		return e.kind == traced && parseWait(e.Text) != nil || blameLine.MatchString(e.Text) || isHarnessLine(e.Text)
	})
}

// Read returns the evidence in a job's log, which may be none.
func Read(lines []paste.Line, source string) *bundle.Evidence {
	entries, _ := unwrap(lines)
	entries = unwrapBats(unwrapCozytest(entries))
	entries, logs := takePreviousLogs(entries, source)

	evidence := paste.Read(plainLines(entries), source)
	evidence.Logs = append(evidence.Logs, logs...)

	scripts := splitScripts(entries)
	for _, s := range scripts {
		evidence.Waiters = append(evidence.Waiters, s.waiters(source)...)
	}
	if slices.ContainsFunc(evidence.Waiters, func(w bundle.Waiter) bool { return w.TimedOut }) {
		// The waiters say the same, and also whether it mattered.
		evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool { return read.Detail == paste.UnansweredWait })
	}
	if evidence.TestStatus = statedStatus(scripts); evidence.TestStatus != nil {
		// The test's own result speaks for the pods that it did not print.
		evidence.Reads = slices.DeleteFunc(evidence.Reads, func(read bundle.Read) bool { return read.Detail == paste.PodExcerpt })
	}
	if at := captureTime(evidence, entries); !at.IsZero() {
		evidence.Time = at
	}
	return evidence
}

// plainLines returns the log as a terminal would have shown it, less the names that kubectl wait lists
// when it blames several: only a lone one is sure to have been unready.
func plainLines(entries []entry) []paste.Line {
	lines := make([]paste.Line, 0, len(entries))
	for _, e := range entries {
		switch {
		case e.isCommand():
			e.Text = "+ " + e.Text
		case e.kind != output, blameLine.MatchString(e.Text) && !strings.HasPrefix(e.Text, "error: "):
			e.Text = ""
		default:
			e.Text = describeHeading.ReplaceAllString(e.Text, "+ kubectl describe hr $2 -n $1")
		}
		lines = append(lines, e.Line)
	}
	return lines
}

// captureTime is when the log last showed the cluster. A job can go on uploading for minutes after that.
func captureTime(evidence *bundle.Evidence, entries []entry) time.Time {
	var last time.Time
	see := func(origin bundle.Origin) {
		if origin.Seen.After(last) && origin.Seen.After(bundle.Undated) {
			last = origin.Seen
		}
	}
	for _, release := range evidence.HelmReleases {
		see(release.Origin)
	}
	for _, resource := range evidence.Resources {
		see(resource.Origin)
	}
	for _, pod := range evidence.Pods {
		see(pod.Origin)
	}
	for _, event := range evidence.Events {
		see(event.Origin)
	}
	for _, waiter := range evidence.Waiters {
		see(waiter.Origin)
	}
	if len(entries) == 0 {
		return last
	}
	return cmp.Or(last, entries[len(entries)-1].Time)
}
