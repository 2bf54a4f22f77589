package message

import (
	"slices"
	"strings"
)

// This file groups the lines of a log into statements, for TellingLines to score.

// statement is one message of a program: a line, with the lines that continue it.
type statement struct {
	Line
	tone
	// aside marks an indented line, or a line of a usage text.
	aside bool
	// chained marks an exception that is chained to the one before it. innermost marks the original cause in such a chain.
	chained, innermost bool
	score              int
	// detailOf is the statement that this one explains, as PostgreSQL's "DETAIL:" does.
	detailOf *statement
}

const (
	linesSearched = 2000
	// longestDetail is how many lines may complete a statement.
	longestDetail = 3
)

// statementsOf returns what the end of a log says, without its stack frames, source excerpts and hints.
func statementsOf(log string) []*statement {
	r := logReader{lines: lastLines(log, linesSearched)}
	for i := range r.lines {
		r.lines[i].Text = withoutMargin(r.lines[i].Text)
	}
	for ; r.at < len(r.lines); r.at++ {
		r.read()
	}
	if len(r.statements) == 0 && len(r.lines) > 0 {
		last := r.lines[len(r.lines)-1]
		return []*statement{{Line: Line{Time: last.Time, Text: strings.TrimSpace(last.Text)}}}
	}
	return r.statements
}

type logReader struct {
	lines      []Line
	at         int
	statements []*statement
	inUsage    bool
	// inTraceback is set between Python's "Traceback" and its exception.
	inTraceback bool
	// thrown is the latest exception, and wraps says that the next was raised because of it.
	thrown *statement
	wraps  bool
}

func (r *logReader) text(i int) string {
	if i >= len(r.lines) {
		return ""
	}
	return r.lines[i].Text[:min(len(r.lines[i].Text), longestRated)]
}

func (r *logReader) read() {
	text := r.text(r.at)
	switch {
	case wordings().traceback.MatchString(text):
		r.inTraceback = true
	case wordings().raisedFromAbove.MatchString(text):
		r.wraps = true
	case r.inTraceback && isIndented(text), r.inUsage && (isIndented(text) || strings.HasSuffix(text, ":")), r.isNoise(r.at):
	default:
		r.add(text)
	}
}

// isNoise reports whether a line never says what went wrong.
func (r *logReader) isNoise(i int) bool {
	return wordings().noise.MatchString(r.text(i)) || wordings().caret.MatchString(r.text(i+1)) && !wordings().exception.MatchString(r.text(i))
}

func (r *logReader) add(text string) {
	s := &statement{Line: r.lines[r.at]}
	s.Text = strings.TrimSpace(s.Text)
	s.Severity, s.tone = rate(text)
	r.inUsage = r.inUsage && !s.levelled
	isCause := wordings().cause.MatchString(text)
	isDetail := isIndented(text) && !s.levelled
	isUsage := r.inUsage && r.at < len(r.lines)-1
	s.aside = !isCause && (isDetail || isUsage)
	if wordings().usage.MatchString(text) {
		s.Severity, s.tone, s.aside = Plain, tone{}, r.inUsage
		r.inUsage = true
	}
	endsTraceback := r.inTraceback && !s.levelled
	isThrown := isCause || endsTraceback || wordings().exception.MatchString(text)
	if isThrown {
		s.Severity = max(s.Severity, Problem)
	}
	if s.Severity >= Problem {
		r.complete(s)
	}
	if isThrown {
		r.link(s, isCause)
	}
	s.working = s.working && !s.aside && s.Severity == Plain
	r.inTraceback = false
	if len(r.statements) > 0 && strings.Contains(text, "DETAIL: ") {
		s.detailOf = r.statements[len(r.statements)-1]
	}
	r.statements = append(r.statements, s)
}

// complete appends to an error the lines that are indented under it, or that it introduces, as "3 errors occurred:" does.
func (r *logReader) complete(s *statement) {
	announces := wordings().announcement.MatchString(s.Text)
	for range longestDetail {
		next := r.text(r.at + 1)
		isNested := isIndented(next) && !s.aside
		isDetail := next != "" && (announces || isNested)
		if !isDetail || r.isNoise(r.at+1) || startsStatement(next) {
			return
		}
		r.at++
		s.Text += " " + strings.TrimSpace(r.lines[r.at].Text)
		_, detail := rate(next)
		s.hasReason, s.vague = s.hasReason || detail.hasReason, false
	}
}

func startsStatement(text string) bool {
	w := wordings()
	_, levelled := levelOf(text)
	return levelled || slices.ContainsFunc([]matcher{w.stamped, w.cause, w.usage, w.traceback, w.raisedFromAbove}, func(m matcher) bool { return m.MatchString(text) })
}

// link puts an exception into its chain. Java, Node, .NET, Ruby and Rust print the cause last, Python and PHP first.
func (r *logReader) link(s *statement, isCause bool) {
	previous := r.thrown
	s.crash = s.crash || r.inTraceback || isCause || wordings().frame.MatchString(r.text(r.at+1))
	followsDirectly := previous != nil && previous == r.statements[len(r.statements)-1]
	if wordings().rubyException.MatchString(s.Text) {
		s.crash, isCause = true, followsDirectly
	}
	switch {
	case previous != nil && (r.wraps || strings.HasPrefix(s.Text, "Next ")):
		s.chained, s.crash = true, true
		previous.innermost = previous.innermost || !previous.chained
	case isCause:
		s.chained, s.innermost = true, true
		if previous != nil {
			previous.innermost = false
		}
	}
	r.thrown, r.wraps = s, false
}

func isIndented(text string) bool {
	return strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t")
}

// withoutMargin drops colours, and the bar that Python draws beside a group of exceptions.
func withoutMargin(text string) string {
	if strings.Contains(text, "\x1b") {
		text = wordings().colour.ReplaceAllString(text, "")
	}
	if rest, found := strings.CutPrefix(strings.TrimLeft(text, " "), "| "); found && strings.HasPrefix(text, "  ") {
		if isIndented(rest) || wordings().traceback.MatchString(rest) || wordings().exception.MatchString(rest) {
			return rest
		}
	}
	return text
}
