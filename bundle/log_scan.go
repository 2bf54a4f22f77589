package bundle

import (
	"fmt"
	"strings"
	"time"
)

// LogScan says how much of a container's log a recorder searched for errors while the test ran.
// The recorder stores only the errors, the lines around them and the end of the log.
type LogScan struct {
	// From is zero if the search began at the container's first line. Otherwise older lines were not read.
	From time.Time `json:"from,omitzero"`
	// Until is the time up to which the log was read. Ended is set if the container stopped, and its last line was read.
	Until time.Time `json:"until,omitzero"`
	Ended bool      `json:"ended,omitempty"`
	// Interrupted is set if lines in between may have been missed, as when the kubelet rotated the file.
	Interrupted bool `json:"interrupted,omitempty"`
	// Lines and Errors count the lines that were read, and those of them that report an error.
	Lines  int `json:"lines"`
	Errors int `json:"errors,omitempty"`
	// LeftOut counts the lines that were read but not stored, including repeats of an error.
	LeftOut int `json:"leftOut,omitempty"`
	// ErrorsCut is set if there were so many different errors that some have no example in the text.
	ErrorsCut bool `json:"errorsCut,omitempty"`
}

// ShowsEveryError reports whether the stored log has an example of each error that was logged between two times.
// Only then does a log with no error prove that there was none.
func (s *LogScan) ShowsEveryError(from, until time.Time) bool {
	if s == nil || s.Interrupted || s.ErrorsCut {
		return false
	}
	return !s.From.After(from) && (s.Ended || !s.Until.Before(until))
}

const omissionPrefix = "[inquest: "

// Omission returns the line that stands in a stored log for lines that were left out.
func Omission(lines int) string { return fmt.Sprintf("%s%d line(s) left out]", omissionPrefix, lines) }

// IsOmission reports whether a line, without its timestamp, was written by Omission and not by the container.
func IsOmission(line string) bool { return strings.HasPrefix(line, omissionPrefix) }
