package message

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/base/texts"
)

// Severity is how alarming a log line is.
type Severity int

// Severities, in rising order.
const (
	Plain Severity = iota
	Warning
	Problem
	Fatal
)

// Line is one line of a container's log.
type Line struct {
	Time     time.Time
	Text     string
	Severity Severity
}

var (
	fatalLine   = lazy.Regexp(`(?i)\b(fatal|panic|panicked|emerg|segmentation fault|exec format error|out of memory)\b|(?-i:^F\d{4} |^[\w.]*(Error|Exception): |^Exception in thread|^Caused by: )`)
	problemLine = lazy.Regexp(`(?i)\b(error|err|failed|failure|cannot|can't|could not|couldn't|unable to|denied|refused|not found|no such|invalid|exception)\b|(?-i:^E\d{4} )`)
	warningLine = lazy.Regexp(`(?i)\b(warn|warning)\b|(?-i:^W\d{4} )`)
	calmLine    = lazy.Regexp(`(?i)level"?[=:] ?"?(info|debug|trace)\b|(?-i:^I\d{4} |^(\S+\s+){0,2}\[?(INFO|DEBUG|TRACE)\b)|\b(0|no|without) (errors?|failures?|failed)\b|\b(errors?|err|failed|failures?)"?[=:] ?(0|null|nil|<nil>|false)\b`)
	stackFrame  = lazy.Regexp(`^(\s+(at |File "|/|\.\.\. )|goroutine \d+ |[\w./*()-]+\(.*\)$|Traceback )`)
	variable    = lazy.Regexp(`(?i)[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{7,}\b|-[bcdfghjklmnpqrstvwxz2-9]{5,10}\b|\d+(\.\d+)*([nµum]?s|[mh])?`)
)

// SplitTimestamp separates the kubelet's timestamp from a log line.
func SplitTimestamp(line string) (time.Time, string) {
	if texts.StartsLikeTimestamp(line) {
		stamp, rest, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
			return at, rest
		}
	}
	return time.Time{}, line
}

func severity(text string) Severity {
	switch {
	case stackFrame.MatchString(text), calmLine.MatchString(text):
		return Plain
	case fatalLine.MatchString(text):
		return Fatal
	case warningLine.MatchString(text):
		return Warning
	case problemLine.MatchString(text):
		return Problem
	}
	return Plain
}

// Lines returns the last limit non-empty lines of a log, rated.
func Lines(log string, limit int) []Line {
	const ratedBytes = 400
	lines := lastLines(log, limit)
	for i, line := range lines {
		lines[i].Text, lines[i].Severity = strings.TrimSpace(line.Text), severity(line.Text[:min(len(line.Text), ratedBytes)])
	}
	return lines
}

// lastLines returns the last limit non-empty lines of a log, with their indentation.
func lastLines(log string, limit int) []Line {
	var lines []Line
	for log != "" && len(lines) < limit {
		cut := strings.LastIndexByte(log, '\n')
		at, text := SplitTimestamp(strings.TrimRight(log[cut+1:], "\r "))
		log = log[:max(cut, 0)]
		if strings.TrimSpace(text) != "" {
			lines = append(lines, Line{Time: at, Text: text})
		}
	}
	slices.Reverse(lines)
	return lines
}

// Shape returns text without what varies between runs: numbers, addresses, IDs and generated suffixes.
func Shape(text string) string {
	return variable.ReplaceAllString(text, "#")
}

// IsStartOf reports whether a quotation begins with a line of a log.
// The quotation has its whitespace collapsed, and may span several lines or be cut off.
func IsStartOf(line, quote string) bool {
	line = strings.Join(strings.Fields(withoutMargin(line)), " ")
	holdsLine := line == quote || strings.HasPrefix(quote, line+" ")
	start, isCut := strings.CutSuffix(quote, "…")
	holdsStart := isCut && strings.HasPrefix(line, start)
	return line != "" && (holdsLine || holdsStart)
}
