package excerpt

import (
	"slices"
	"strings"
)

// passage is one error with the lines around it.
type passage struct {
	lines []line
	// margin holds the lines just before the passage. They are scrubbed with it, in case a secret starts there, and
	// then dropped.
	margin []line
	// following and followingBytes count the lines and bytes after the error. plain counts the unindented lines since
	// the last indented one. An indented line is taken for part of a stack trace.
	following, followingBytes, plain int
	isComplete, isScrubbed           bool
}

// newPassage starts a passage whose error is the last of the recent lines.
func newPassage(recent []line) *passage {
	last := len(recent) - 1
	start := max(last-contextLines, startOfLast(recent, passageBytes))
	return &passage{lines: slices.Clone(recent[start:]), margin: slices.Clone(marginBefore(recent, start))}
}

// extend adds a line that follows the error, and reports whether the passage needs more. said is the line without its
// timestamp.
func (p *passage) extend(l line, said string) bool {
	p.lines = append(p.lines, l)
	p.following, p.followingBytes, p.plain = p.following+1, p.followingBytes+len(l.text), p.plain+1
	if strings.HasPrefix(said, " ") || strings.HasPrefix(said, "\t") {
		p.plain = 0
	}
	p.isComplete = p.plain >= contextLines || p.following >= traceLines || p.followingBytes >= passageBytes
	return !p.isComplete
}

// scrubbed returns the lines with their secrets masked. Once the passage is complete, it keeps the result.
func (p *passage) scrubbed(scrub func(string) string) []line {
	if p.isScrubbed {
		return p.lines
	}
	lines := scrubbedAfter(p.margin, p.lines, scrub)
	if p.isComplete {
		p.lines, p.margin, p.isScrubbed = lines, nil, true
	}
	return lines
}

func (p *passage) size() (bytes int) {
	for _, l := range p.lines {
		bytes += len(l.text)
	}
	return bytes
}
