package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file keeps the lines that no recogniser took, and tells typed commands from output.

var (
	// prompt matches a shell prompt followed by a command.
	// A bare # does not count, since it just as often starts a heading or a comment.
	prompt        = lazy.Regexp(`^(\++|(\S*[@~]\S*( \S+){0,3}? ?|PS \S+|\pL\S*\d)?[$%❯>]|\S+@\S+( \S+)?#|➜ +\S+( git:\S+( ✗)?)?) +\S`)
	bareCommand   = lazy.Regexp(`^[#➜ ]*(sudo )?(kubectl|k|oc|flux|helm) [-a-z]`)
	saysHowItWent = lazy.Regexp(` (failed|timed out|exited|returned)\b`)
	eventsHeading = lazy.Regexp(`^(Events:(\s+<none>)?|Type\s+Reason\s+Age\s.*)$`)
)

// percentHeading matches output that begins like zsh's prompt, such as the "% Total" of curl's progress meter.
var percentHeading = lazy.Regexp(`^% +[A-Z][a-z]`)

// isTyped reports whether a line is a command that someone typed, and not output that only mentions one.
func isTyped(text string) bool {
	if strings.ContainsAny(text, "+$%❯>#➜") && prompt.MatchString(text) && !percentHeading.MatchString(text) {
		return !message.FailsJob(text)
	}
	return bareCommand.MatchString(text) && !strings.Contains(text, ": ") && !saysHowItWent.MatchString(text)
}

// isAboutLog reports whether a line is kubectl's, and only says which log it prints or that there is no earlier one.
func isAboutLog(text string) bool {
	return strings.HasPrefix(text, "Defaulted container ") || strings.HasPrefix(text, "Error from server (BadRequest): ") && strings.Contains(text, "previous terminated")
}

// isTraceInLog reports whether a line is a command that a container's script traced with set -x. It does not end that log.
func (r *reader) isTraceInLog(text string) bool {
	return r.command.log != nil && !r.command.isTraced && strings.HasPrefix(text, "+") && !typedCommand.MatchString(text)
}

// endLog ends a pod's log at a fence, unless the fence opens it.
func (r *reader) endLog() {
	if n := len(r.unread); n > 0 && r.unread[n-1].log == r.command.log {
		r.command.log = nil
	}
}

// passage is a run of lines that no recogniser took.
type passage struct {
	lines  []Line
	place  bundle.Place
	header string
	// log is set if the passage is part of a pod's log.
	log *bundle.Log
}

func (r *reader) leaveRow(t *table, row Line) {
	r.addPassage(passage{lines: []Line{row}, place: bundle.InTable, header: t.header})
	if slices.ContainsFunc(strings.Split(columns.Gap.ReplaceAllString(row.Text, "\t"), "\t"), isErrorCell) {
		r.addToOutput(row)
	}
}

// isErrorCell reports whether a cell is a sentence about a failure, as opposed to a name such as error-pages.
func isErrorCell(cell string) bool {
	const fewestWords = 3
	return len(strings.Fields(cell)) >= fewestWords && message.ShowsError(cell)
}

func (r *reader) leaveUnread(lines []Line) {
	next := passage{lines: slices.Clone(lines)}
	if isKubectls := strings.HasPrefix(lines[0].Text, "Error from server"); r.command.log != nil && !isKubectls {
		next.place, next.log = bundle.InPodLog, r.command.log
	}
	r.addPassage(next)
}

func (r *reader) addPassage(next passage) {
	if n := len(r.unread); n > 0 && next.continues(r.unread[n-1]) {
		r.unread[n-1].lines = append(r.unread[n-1].lines, next.lines...)
		return
	}
	r.unread = append(r.unread, next)
}

func (p passage) continues(last passage) bool {
	if p.place != last.place || p.log != last.log {
		return false
	}
	return p.log != nil || last.lines[len(last.lines)-1].number+1 == p.lines[0].number
}

// WarningsIn returns the last warnings that a program logged, whatever their words. They are all there is to quote of a text with no error.
func WarningsIn(passages []bundle.Passage) (warnings []bundle.TextError) {
	for _, passage := range passages {
		for rec := range record.Split(passage.Text) {
			if origin := passage.Origin; rec.Level == record.Warning && rec.Text() != "" {
				origin.Line += rec.Line - 1
				warnings = append(warnings, bundle.TextError{Text: rec.Text(), Voice: bundle.AsWarning, Origin: origin})
			}
		}
	}
	return warnings[max(0, len(warnings)-mostErrors):]
}

// fileUnread adds the unread passages to the evidence. A passage from a pod's log is also added as a log.
func (r *reader) fileUnread() {
	for _, p := range r.unread {
		text, origin := joinLines(p.lines, 0), bundle.Origin{Source: r.source, Partial: true, Line: p.lines[0].number}
		r.found.Unread = append(r.found.Unread, bundle.Passage{Text: strings.TrimSuffix(text, "\n"), Place: p.place, Header: p.header, Origin: origin})
		if p.log != nil && p.log.Pod != "" {
			log := *p.log
			log.Namespace, log.Text, log.Origin = cmp.Or(log.Namespace, r.found.pods.namespaceOf(kinds.Pod.Name, log.Pod)), text, origin
			r.found.Logs = append(r.found.Logs, &log)
		}
	}
}
