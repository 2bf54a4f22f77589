package record

import (
	"iter"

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
