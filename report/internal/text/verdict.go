// Package text writes results for a terminal, on one screen unless asked for more.
package text

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/phrase"
)

// screenLines is how many lines count as one screen.
const screenLines = 25

// writeOneScreen writes the first level of detail that fits on a screen, or else the last.
func writeOneScreen[Level any](w io.Writer, style Layout, levels []Level, write func(*screen, Level)) error {
	var s *screen
	for _, level := range levels {
		s = newScreen(style)
		if write(s, level); strings.Count(s.String(), "\n") <= screenLines {
			break
		}
	}
	return s.flush(w)
}

// detail is how much of a verdict is shown.
type detail struct{ fullRoots, briefRoots, evidence, notes, leads, tests int }

// Verdict writes a verdict for a person to read. It drops detail until the verdict fits one screen.
func Verdict(w io.Writer, v *analyze.Verdict, style Layout) error {
	levels := []detail{
		{fullRoots: 3, briefRoots: 6, evidence: 3, notes: 8, leads: 6, tests: 5},
		{fullRoots: 3, briefRoots: 6, evidence: 2, notes: 3, leads: 3, tests: 5},
		{fullRoots: 2, briefRoots: 6, evidence: 1, notes: 1, leads: 2, tests: 5},
		{fullRoots: 1, briefRoots: 6, evidence: 2, notes: 1, leads: 3, tests: 4},
		{fullRoots: 1, briefRoots: 3, evidence: 1, notes: 0, leads: 2, tests: 3},
		{fullRoots: 1, briefRoots: 3, evidence: 1, notes: 0, leads: 2, tests: 1},
	}
	// When a test failed, most notes are about other tests. So drop notes before dropping evidence.
	if len(phrase.FailedTests(v)) > 0 {
		levels = slices.Insert(levels, 1,
			detail{fullRoots: 3, briefRoots: 6, evidence: 3, notes: 3, leads: 6, tests: 5},
			detail{fullRoots: 3, briefRoots: 6, evidence: 3, notes: 1, leads: 3, tests: 5},
		)
	}
	if style.Verbose {
		levels = []detail{{math.MaxInt, 0, math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt}}
	}
	return writeOneScreen(w, style, levels, func(s *screen, level detail) { s.verdict(v, level) })
}

func (s *screen) verdict(v *analyze.Verdict, level detail) {
	color := map[analyze.Outcome]string{analyze.Failed: red, analyze.Healthy: green, analyze.Inconclusive: yellow}[v.Outcome]
	s.paragraph(strings.ToUpper(string(v.Outcome))+"  ", color, phrase.Labelled(v, v.Summary), 3)
	s.clusters(v, level.fullRoots+level.briefRoots)
	s.roots(phrase.RootGroups(v.Roots), level)
	s.tests(v, level)
	s.doubts(phrase.DoubtsWorthShowing(v), level.fullRoots)
	s.waiters(v.Waiters)
	s.comparison(v, level.notes)
	s.notes(phrase.NotesBesideDoubts(v), level.notes)
	if facts := append(phrase.InputFacts(v), phrase.GapFacts(v.Gaps)...); len(facts) > 0 {
		s.WriteString("\n")
		for _, gap := range facts {
			s.paragraph(gap.Label+": ", dim, gap.Text, gap.Lines)
		}
	}
}

// clusters lists the clusters of a run that has several.
func (s *screen) clusters(v *analyze.Verdict, limit int) {
	facts := phrase.ClusterFacts(v)
	for _, f := range facts[:min(limit, len(facts))] {
		s.paragraph("  "+f.Label+" ", dim, f.Text, f.Lines)
	}
	if hidden := len(facts) - limit; hidden > 0 {
		s.WriteString(s.paint(dim, "  "+phrase.Plural(hidden, "more cluster")+"; --verbose lists them") + "\n")
	}
}

func (s *screen) heading(ref analyze.Ref, code string) {
	s.WriteString(s.paint(bold, strings.TrimLeft(message.Inert(phrase.Name(ref)), ": ")) + "  " + s.paint(red, code) + "\n")
}

func (s *screen) facts(facts []phrase.Fact) {
	for _, f := range facts {
		if label := fmt.Sprintf("  %-14s ", f.Label); f.IsCommand() {
			s.WriteString(s.paint(dim, label) + message.Inert(f.Text) + "\n")
		} else {
			s.paragraph(label, dim, f.Text, f.Lines)
		}
	}
}

// roots writes the first roots in full and the next ones briefly, and counts the rest.
func (s *screen) roots(groups [][]analyze.Root, level detail) {
	for i, group := range groups {
		root := group[0]
		switch {
		case i < level.fullRoots:
			s.WriteString("\n")
			s.heading(root.Ref, string(root.Cause))
			s.paragraph("  ", "", root.Text, 3)
			s.facts(phrase.GroupFacts(group, level.evidence))
			s.sources(root.Evidence)
		case i-level.fullRoots < level.briefRoots:
			if i == level.fullRoots {
				s.WriteString("\n")
			}
			s.heading(root.Ref, string(root.Cause))
			s.paragraph("  ", "", root.Text, 1)
		default:
			fmt.Fprintf(s, "and %s; --verbose lists them\n", phrase.Plural(phrase.CountRoots(groups[i:]), "more root"))
			return
		}
	}
}

func (s *screen) sources(evidence []analyze.Citation) {
	seen := map[string]bool{}
	for _, citation := range evidence {
		if s.Verbose && !citation.Inferred && !seen[citation.Source] {
			seen[citation.Source] = true
			s.facts([]phrase.Fact{{Label: "source", Text: citation.Source, Lines: 2}})
		}
	}
}

func (s *screen) notes(notes []analyze.Finding, limit int) {
	if len(notes) == 0 {
		return
	}
	s.WriteString("\n")
	for _, note := range notes[:min(limit, len(notes))] {
		s.paragraph("note: ", yellow, phrase.Finding(note), 2)
	}
	if hidden := len(notes) - limit; hidden > 0 {
		noun := "more note"
		if limit == 0 {
			noun = "note"
		}
		s.WriteString(s.paint(dim, phrase.Plural(hidden, noun)+"; --verbose lists them") + "\n")
	}
}

func (s *screen) doubts(doubts []analyze.Finding, limit int) {
	if len(doubts) == 0 {
		return
	}
	s.WriteString("\n")
	for _, doubt := range doubts[:min(limit, len(doubts))] {
		s.paragraph("doubt: ", yellow, phrase.Finding(doubt), 4)
	}
	if hidden := len(doubts) - limit; hidden > 0 {
		s.WriteString(s.paint(dim, phrase.Plural(hidden, "more doubt")+"; --verbose lists them") + "\n")
	}
}

// tests shows each failed test with its error. If the verdict has a root, and for all but the first few tests, it adds
// only the test's roots and its best lead.
func (s *screen) tests(v *analyze.Verdict, level detail) {
	failed := phrase.FailedTests(v)
	shown := min(level.tests, len(failed))
	for i, test := range failed[:shown] {
		isBrief := !s.Verbose && (len(v.Roots) > 0 || i >= level.fullRoots)
		if i == 0 || !isBrief {
			s.WriteString("\n")
		}
		fmt.Fprintf(s, "%s  %s\n", s.paint(bold, "Test: "+message.Inert(phrase.TestName(test))), s.paint(red, "failed"))
		facts, messageLines := phrase.TestFacts(v, test, level.leads), 3
		if isBrief {
			facts, messageLines = phrase.TestInBrief(v, test), min(level.evidence, 2)
		}
		if text := phrase.TestMessage(test); text != "" {
			s.paragraph("  ", "", text, messageLines)
		}
		s.facts(facts)
	}
	if rest := failed[shown:]; len(rest) > 0 {
		s.paragraph(phrase.Plural(len(rest), "more failed test")+": ", yellow, phrase.FirstFew(rest, level.briefRoots, phrase.TestName), 2)
	}
}

func (s *screen) waiters(waiters []analyze.Waiter) {
	facts := phrase.WaiterFacts(waiters, s.Verbose)
	if len(facts) > 0 {
		s.WriteString("\n")
	}
	for _, f := range facts {
		s.paragraph(f.Label+": ", yellow, f.Text, f.Lines)
	}
}

// WithFacts returns a paragraph and its facts, wrapped but uncut and without colour, for use inside another format.
func WithFacts(paragraph string, facts []phrase.Fact) string {
	s := newScreen(Layout{Verbose: true})
	s.paragraph("", "", paragraph, 0)
	s.facts(facts)
	return strings.TrimSpace(s.String())
}
