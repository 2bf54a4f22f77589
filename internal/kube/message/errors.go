package message

import (
	"slices"
	"strings"
)

// errorStems are a quick check, on lower case, that rules out most lines before the slower patterns.
var errorStems = []string{
	"err", "fail", "fatal", "panic", "exception", "crit", "emerg", "severe",
	"refused", "denied", "cannot", "unable", "could not", "timed out", `":50`, `":60`, `"s":"e"`,
}

// HasErrorLine reports whether a running program reports an error in any line of a log.
func HasErrorLine(log string) bool {
	for raw := range strings.Lines(log) {
		if _, text := SplitTimestamp(strings.TrimRight(raw, "\r\n ")); isErrorLine(text[:min(len(text), longestRated)]) {
			return true
		}
	}
	return false
}

func isErrorLine(line string) bool {
	if strings.Contains(line, " 50") && wordings().serverError.MatchString(line) {
		return true
	}
	hasStem := startsLikeKlog(line, "EF") || containsAny(strings.ToLower(line), errorStems)
	if !hasStem || isIndented(line) || wordings().request.MatchString(line) {
		return false
	}
	severity, _ := rate(withoutMargin(line))
	return severity >= Problem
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
