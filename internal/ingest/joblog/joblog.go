// Package joblog reads the log of a CI job: the waits in it, and what its commands printed.
package joblog

import (
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest/paste"
)

// Detect reports whether the lines are a job's log.
func Detect(lines []paste.Line) bool { return false }

// Read returns the evidence in a job's log, which may be none.
func Read(lines []paste.Line, source string) *bundle.Evidence { return paste.Read(lines, source) }
