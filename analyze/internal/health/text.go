package health

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/message"
)

// outline holds the first and last line of a text that show a cluster object.
type outline struct {
	firstState, lastState int
	// passed is set if the text ends with a CI runner's report of success.
	passed bool
}

// outlinesOf returns, for each file, the lines between which it shows objects, and whether it ends by saying that the
// job passed.
func outlinesOf(e *bundle.Evidence) map[string]outline {
	outlines := map[string]outline{}
	add := func(origin bundle.Origin) {
		o := outlines[origin.Source]
		if origin.Line > 0 && (o.firstState == 0 || origin.Line < o.firstState) {
			o.firstState = origin.Line
		}
		o.lastState = max(o.lastState, origin.Line)
		outlines[origin.Source] = o
	}
	for o := range e.All() {
		add(*o.Origin)
	}
	for _, revision := range e.Revisions {
		add(revision.Origin)
	}
	for _, passage := range e.Unread {
		o := outlines[passage.Origin.Source]
		o.passed = passage.Origin.Line > o.lastState && message.PassesJob(texts.LastLine(passage.Text))
		outlines[passage.Origin.Source] = o
	}
	return outlines
}

// textDoubts reports, for each text, the first line that was not understood and that may describe a failure.
func textDoubts(ix *cluster.Index) (doubts []Doubt) {
	if len(ix.Evidence().Unread) == 0 {
		return nil
	}
	outlines, reported := outlinesOf(ix.Evidence()), map[string]bool{}
	for _, passage := range ix.Evidence().Unread {
		source := passage.Origin.Source
		if reported[source] {
			continue
		}
		if i := slices.IndexFunc(strings.Split(passage.Text, "\n"), suspiciousLineCheck(passage, outlines[source])); i >= 0 {
			reported[source] = true
			doubts = append(doubts, unreadLine(ix, passage, i))
		}
	}
	return doubts
}

// suspiciousLineCheck returns the check for whether a line of a passage is suspicious. The check is stricter for later lines: an
// early error may have been fixed before the objects were printed, but an error after them may be the final state.
func suspiciousLineCheck(passage bundle.Passage, text outline) func(line string) bool {
	switch line := passage.Origin.Line; {
	case passage.Place == bundle.InTable:
		return func(row string) bool { return troubleInRow(passage.Header, row) != "" || message.ReportsFailure(row) }
	case passage.Place == bundle.InPodLog:
		// Errors in a ready pod's log are ignored. The last line is checked, because it may come from the script and
		// not from the pod.
		last := texts.LastLine(passage.Text)
		return func(line string) bool { return message.FailsJob(line) || line == last && message.ReportsFailure(line) }
	case passage.Place == bundle.InJob, text.passed, text.lastState == 0, line < text.firstState:
		return message.ReportsFailure
	case line < text.lastState:
		return message.MentionsFailure
	}
	return func(line string) bool { return !message.IsHarmless(line) }
}

// unreadLine builds the doubt about a line that was not understood. It quotes the line only if that mentions a
// failure, since any other line could be a printed password.
func unreadLine(ix *cluster.Index, passage bundle.Passage, index int) Doubt {
	const (
		headline = "what could be read is ready, but the text also has lines that may report a failure"
		settle   = "run the test under `inquest run`, or give only the tables and objects"
	)
	// A secret of several lines is recognised only whole, so the line to quote is picked after scrubbing.
	lines := strings.Split(ix.Scrub(passage.Text), "\n")
	for _, isQuotable := range []func(string) bool{message.FailsJob, message.ReportsFailure, message.MentionsFailure} {
		if i := slices.IndexFunc(lines, isQuotable); i >= 0 {
			citation := cluster.Citation{Source: passage.Origin.Source, Text: ix.Quote(lines[i])}
			return doubt(cluster.Key{}, UnreadText, headline, `This line was not understood: "`+citation.Text+`"`, settle, citation)
		}
	}
	shows := fmt.Sprintf("Line %d of %s was not understood", passage.Origin.Line+index, ix.Quote(passage.Origin.Source))
	if passage.Place == bundle.InTable {
		shows += ", but " + ix.Quote(troubleInRow(passage.Header, strings.Split(passage.Text, "\n")[index]))
	}
	return doubt(cluster.Key{}, UnreadText, headline, shows, settle)
}
