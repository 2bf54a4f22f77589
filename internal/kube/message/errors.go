package message

import (
	"iter"
	"slices"
	"strings"
)

// errorStems are a quick check, on lower case, that rules out most lines before the slower patterns.
var errorStems = []string{"err", "fail", "fatal", "panic", "exception", "crit", "emerg", "severe", "refused", "denied", "cannot", "unable", "could not", "timed out", `":50`, `":60`, `"s":"e"`}

// ErrorLines yields the lines in which a running program reports an error, oldest first.
func ErrorLines(log string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for raw := range strings.Lines(log) {
			at, text := SplitTimestamp(strings.TrimRight(raw, "\r\n "))
			if line := (Line{Time: at, Text: text}); line.rateAsError() && !yield(line) {
				return
			}
		}
	}
}

func (l *Line) rateAsError() bool {
	head := l.Text[:min(len(l.Text), longestRated)]
	lower := strings.ToLower(head)
	isKlog := len(head) > 1 && (head[0] == 'E' || head[0] == 'F') && (head[1] == '0' || head[1] == '1')
	switch {
	case strings.Contains(head, " 50") && wordings().serverError.MatchString(head):
		l.Severity = Problem
	case !isKlog && !slices.ContainsFunc(errorStems, func(stem string) bool { return strings.Contains(lower, stem) }):
	case !isIndented(head) && !wordings().request.MatchString(head):
		l.Text = withoutMargin(l.Text)
		l.Severity, _ = rate(withoutMargin(head))
	}
	return l.Severity >= Problem
}

// HasErrorLine reports whether ErrorLines would yield any.
func HasErrorLine(log string) bool {
	for range ErrorLines(log) {
		return true
	}
	return false
}

var routineWarnings = []string{
	"Unhealthy", "FailedMount", "FailedScheduling", "FailedCreate", "FailedCreatePodSandBox", "NetworkNotReady", "FailedKillPod", "FailedSync",
	"FailedToUpdateEndpoint", "FailedToUpdateEndpointSlices", "FailedToCreateEndpoint", "FailedToRetrieveImagePullSecret", "InvalidDiskCapacity",
	"CgroupV1", "PossibleMemoryBackedVolumesOnDisk",
}

// IsRoutineWarning reports whether events of a reason come and go by chance in any start-up.
func IsRoutineWarning(reason string) bool { return slices.Contains(routineWarnings, reason) }

// SpeaksOfTimeout reports whether a test's words say that it gave up waiting.
func SpeaksOfTimeout(text string) bool {
	return containsAny(strings.ToLower(text), []string{"timed out", "timeout", "deadline exceeded"})
}
