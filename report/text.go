package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

var textFormat = format{name: "text", verdict: verdictText, diff: diffText, triage: triageText}

const screenLines = 25

// detail is how much of a verdict is shown.
type detail struct{ fullRoots, briefRoots, evidence, notes, leads int }

// verdictText writes a verdict for a person to read. It drops detail until the verdict fits one screen.
func verdictText(w io.Writer, v *analyze.Verdict, style Style) error {
	levels := []detail{{3, 6, 3, 8, 6}, {3, 6, 2, 3, 3}, {2, 6, 1, 1, 2}, {1, 6, 2, 1, 3}, {1, 3, 1, 0, 2}}
	if style.Verbose {
		levels = []detail{{math.MaxInt, 0, math.MaxInt, math.MaxInt, math.MaxInt}}
	}
	var s *screen
	for _, level := range levels {
		s = newScreen(style)
		if s.verdict(v, level); strings.Count(s.String(), "\n") <= screenLines {
			break
		}
	}
	return s.flush(w)
}

func (s *screen) verdict(v *analyze.Verdict, level detail) {
	color := map[analyze.Outcome]string{analyze.Failed: red, analyze.Healthy: green, analyze.Inconclusive: yellow}[v.Outcome]
	summary := v.Summary
	if v.Label != "" {
		summary = "[" + v.Label + "] " + summary
	}
	s.paragraph(strings.ToUpper(string(v.Outcome))+"  ", color, summary, 3)
	s.roots(rootGroups(v.Roots), level)
	s.tests(v, level)
	s.doubts(doubtsWorthShowing(v), level.fullRoots)
	s.waiters(v.Waiters)
	s.comparison(v, level.notes)
	s.notes(notesBesideDoubts(v), level.notes)
	if facts := append(inputFacts(v), gapFacts(v.Gaps)...); len(facts) > 0 {
		s.WriteString("\n")
		for _, gap := range facts {
			s.paragraph(gap.label+": ", dim, gap.text, gap.lines)
		}
	}
}

func (s *screen) heading(ref analyze.Ref, code string) {
	s.WriteString(s.paint(bold, strings.TrimLeft(message.Inert(name(ref)), ": ")) + "  " + s.paint(red, code) + "\n")
}

func (s *screen) facts(facts []fact) {
	for _, f := range facts {
		if label := fmt.Sprintf("  %-14s ", f.label); f.label == commandLabel {
			s.WriteString(s.paint(dim, label) + message.Inert(f.text) + "\n")
		} else {
			s.paragraph(label, dim, f.text, f.lines)
		}
	}
}

func (s *screen) roots(groups [][]analyze.Root, level detail) {
	for i, group := range groups {
		root := group[0]
		switch {
		case i < level.fullRoots:
			s.WriteString("\n")
			s.heading(root.Ref, string(root.Cause))
			s.paragraph("  ", "", root.Text, 3)
			s.facts(groupFacts(group, level.evidence))
			s.sources(root.Evidence)
		case i-level.fullRoots < level.briefRoots:
			if i == level.fullRoots {
				s.WriteString("\n")
			}
			s.heading(root.Ref, string(root.Cause))
			s.paragraph("  ", "", root.Text, 1)
		default:
			fmt.Fprintf(s, "and %s; --verbose lists them\n", plural(countRoots(groups[i:]), "more root"))
			return
		}
	}
}

func countRoots(groups [][]analyze.Root) (n int) {
	for _, group := range groups {
		n += len(group)
	}
	return n
}

func (s *screen) sources(evidence []analyze.Citation) {
	seen := map[string]bool{}
	for _, citation := range evidence {
		if s.Verbose && !citation.Inferred && !seen[citation.Source] {
			seen[citation.Source] = true
			s.facts([]fact{{"source", citation.Source, 2}})
		}
	}
}

func (s *screen) notes(notes []analyze.Finding, limit int) {
	if len(notes) == 0 {
		return
	}
	s.WriteString("\n")
	for _, note := range notes[:min(limit, len(notes))] {
		s.paragraph("note: ", yellow, name(note.Ref)+": "+note.Text, 2)
	}
	if hidden := len(notes) - limit; hidden > 0 {
		noun := "more note"
		if limit == 0 {
			noun = "note"
		}
		s.WriteString(s.paint(dim, plural(hidden, noun)+"; --verbose lists them") + "\n")
	}
}
