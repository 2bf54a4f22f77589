package text

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/phrase"
)

// triageDetail is how much of a triage is shown.
type triageDetail struct {
	groups, variants, remarks int
	paths, spaced             bool
}

// Triage writes the groups of a triage, the costliest first. It drops detail until they fit one screen.
func Triage(w io.Writer, t *analyze.Triage, style Layout) error {
	levels := []triageDetail{
		{groups: 8, variants: 4, remarks: 5, paths: true, spaced: true},
		{groups: 8, variants: 4, remarks: 5, spaced: true},
		{groups: 8, variants: 4, remarks: 4},
		{groups: 6, variants: 3, remarks: 3},
		{groups: 4, variants: 2, remarks: 2},
		{groups: 2, variants: 2, remarks: 1},
	}
	if style.Verbose {
		levels = []triageDetail{{math.MaxInt, math.MaxInt, math.MaxInt, true, true}}
	}
	return writeOneScreen(w, style, levels, func(s *screen, level triageDetail) { s.triage(t, level) })
}

func (s *screen) triage(t *analyze.Triage, level triageDetail) {
	s.WriteString(s.paint(bold, phrase.TriageSummary(t)+phrase.TriagePeriod(t)) + "\n")
	for _, group := range t.Groups[:min(level.groups, len(t.Groups))] {
		s.group(group, level)
	}
	s.WriteString("\n")
	s.more(len(t.Groups)-level.groups, "signature")
	var legend []string
	for _, m := range phrase.StripLegend(t) {
		legend = append(legend, m.Mark+" "+m.Meaning)
	}
	if len(legend) > 1 {
		s.paragraph("each run, oldest first: ", dim, strings.Join(legend, ", "), 2)
	}
	remarks := phrase.TriageRemarks(t)
	for _, remark := range remarks[:min(level.remarks, len(remarks))] {
		s.paragraph(remark.Label+": ", yellow, remark.Text, remark.Lines)
	}
	s.more(len(remarks)-level.remarks, "remark")
	if len(t.Healthy) > 0 && level.paths {
		s.paragraph("healthy: ", green, strings.Join(t.Healthy, ", "), 2)
	}
	if unexplained := phrase.UnexplainedRuns(t); len(unexplained) > 0 {
		s.paragraph("inconclusive: ", yellow, strings.Join(unexplained, ", "), 2)
	}
	for _, run := range t.Unreadable[:min(level.remarks, len(t.Unreadable))] {
		s.paragraph("unreadable: ", red, run.Error, 2)
	}
	s.more(len(t.Unreadable)-level.remarks, "unreadable run")
}

func (s *screen) more(hidden int, noun string) {
	if hidden > 0 {
		s.WriteString(s.paint(dim, phrase.Plural(hidden, "more "+noun)+"; --verbose lists them") + "\n")
	}
}

func (s *screen) group(group analyze.Group, level triageDetail) {
	const indent = "     "
	if level.spaced {
		s.WriteString("\n")
	}
	fmt.Fprintf(s, "%3d× ", len(group.Runs))
	s.heading(group.Root, string(group.Cause))
	if len(group.Variants) > 1 && group.History.Status != group.Variants[0].History.Status {
		s.course(indent, group.Strip, "with any error, "+phrase.Course(group.History))
	}
	for _, variant := range group.Variants[:min(level.variants, len(group.Variants))] {
		s.course(indent, variant.Strip, phrase.VariantCourse(variant))
		s.paragraph(indent+"  ", "", cmp.Or(variant.Text, "It gave no message."), 1)
		if variant.Known != nil {
			s.paragraph(indent+"  known: ", dim, phrase.Known(*variant.Known), 1)
		}
	}
	if hidden := len(group.Variants) - level.variants; hidden > 0 {
		s.WriteString(indent)
		s.more(hidden, "variant")
	}
	if level.paths {
		s.paragraph(indent+"runs: ", dim, strings.Join(group.Runs, ", "), 3)
	}
}

// course writes a mark for each of the latest runs, such as "..x.x", followed by the fault's history in words.
func (s *screen) course(indent, strip, words string) {
	const shownRuns = 31
	if len(strip) > shownRuns && !s.Verbose {
		strip = "…" + strip[len(strip)-shownRuns+1:]
	}
	s.paragraph(indent+message.Inert(strip)+"  ", dim, words, 2)
}
