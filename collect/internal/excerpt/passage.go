package excerpt

import (
	"slices"
	"strings"
)

// passage is one error with the lines around it.
type passage struct {
	lines []line
	// margin precedes the lines, and is dropped once they are scrubbed.
	margin []line
	// following and followingBytes measure what came after the error, and plain counts the last lines that were no stack frames.
	following, followingBytes, plain int
	isComplete, isScrubbed           bool
}

// newPassage starts a passage whose error is the last of the recent lines.
func newPassage(recent []line) *passage {
	last := len(recent) - 1
	start := max(last-contextLines, startOfLast(recent, passageBytes))
	return &passage{lines: slices.Clone(recent[start:]), margin: slices.Clone(marginBefore(recent, start))}
}

// extend adds a line that follows the error, and reports whether the passage wants more.
func (p *passage) extend(l line, said string) bool {
	p.lines = append(p.lines, l)
	p.following, p.followingBytes, p.plain = p.following+1, p.followingBytes+len(l.text), p.plain+1
	if strings.HasPrefix(said, " ") || strings.HasPrefix(said, "\t") {
		p.plain = 0
	}
	p.isComplete = p.plain >= contextLines || p.following >= traceLines || p.followingBytes >= passageBytes
	return !p.isComplete
}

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
