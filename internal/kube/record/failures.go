package record

import (
	"iter"
	"strings"

	"github.com/inquest/inquest/internal/kube/wording"
)

// IsFailure reports whether the record is an error, or has a known wording although its level is lower.
// For example, client-go logs a list that RBAC forbids as a warning.
func (r Record) IsFailure() bool {
	if r.IsError() {
		return true
	}
	if r.Level == Info && r.Error == "" {
		return false
	}
	_, isKnown := wording.Classify(r.Text())
	return isKnown
}

// Failures yields the records of a text for which IsFailure holds.
func Failures(text string) iter.Seq[Record] { return skim(text, Record.IsFailure) }

// Whole reads a text that is one statement however many lines it has, such as the message of an event or a condition.
// If it passes on a program's log, the result is the last error of that log.
func Whole(text string) Record {
	var said []string
	var logged *Record
	for r := range Split(text) {
		if r.isStructured && r.IsError() {
			logged = &r
		}
		said = append(said, r.Text())
	}
	if logged != nil {
		return *logged
	}
	return Record{Message: strings.Join(said, " "), Line: 1, Lines: strings.Count(text, "\n") + 1}
}
