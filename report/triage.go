package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

func triageSummary(t *analyze.Triage) string {
	failed := t.Runs - len(t.Healthy) - len(t.Inconclusive) - len(t.Unreadable)
	for _, run := range t.Order {
		if run.Outcome == analyze.Inconclusive && len(run.Faults) > 0 {
			failed++
		}
	}
	summary := fmt.Sprintf("%d of %s failed", failed, plural(t.Runs, "run"))
	if len(t.Groups) > 0 {
		summary += ", with " + plural(len(t.Groups), "signature")
	}
	return summary
}

func triagePeriod(t *analyze.Triage) string {
	if len(t.Order) == 0 || t.Order[0].Time.IsZero() || day(t.Order[0].Time) == day(t.Order[len(t.Order)-1].Time) {
		return ""
	}
	return ", from " + day(t.Order[0].Time) + " to " + day(t.Order[len(t.Order)-1].Time)
}

// triageDetail is how much of a triage is shown.
type triageDetail struct {
	groups, variants, remarks int
	paths, spaced             bool
}

// triageText writes the groups of a triage, the costliest first. It drops detail until they fit one screen.
func triageText(w io.Writer, t *analyze.Triage, style Style) error {
	levels := []triageDetail{
		{8, 4, 5, true, true}, {8, 4, 5, false, true}, {8, 4, 4, false, false}, {6, 3, 3, false, false}, {4, 2, 2, false, false}, {2, 2, 1, false, false},
	}
	if style.Verbose {
		levels = []triageDetail{{math.MaxInt, math.MaxInt, math.MaxInt, true, true}}
	}
	var s *screen
	for _, level := range levels {
		s = newScreen(style)
		if s.triage(t, level); strings.Count(s.String(), "\n") <= screenLines {
			break
		}
	}
	return s.flush(w)
}

func (s *screen) triage(t *analyze.Triage, level triageDetail) {
	s.WriteString(s.paint(bold, triageSummary(t)+triagePeriod(t)) + "\n")
	for _, group := range t.Groups[:min(level.groups, len(t.Groups))] {
		s.group(group, level)
	}
	s.WriteString("\n")
	s.more(len(t.Groups)-level.groups, "signature")
	remarks := triageRemarks(t)
	for _, remark := range remarks[:min(level.remarks, len(remarks))] {
		s.paragraph(remark.label+": ", yellow, remark.text, remark.lines)
	}
	s.more(len(remarks)-level.remarks, "remark")
	if len(t.Healthy) > 0 && level.paths {
		s.paragraph("healthy: ", green, strings.Join(t.Healthy, ", "), 2)
	}
	if unexplained := unexplainedRuns(t); len(unexplained) > 0 {
		s.paragraph("inconclusive: ", yellow, strings.Join(unexplained, ", "), 2)
	}
	for _, run := range t.Unreadable[:min(level.remarks, len(t.Unreadable))] {
		s.paragraph("unreadable: ", red, run.Error, 2)
	}
	s.more(len(t.Unreadable)-level.remarks, "unreadable run")
}

// unexplainedRuns are the inconclusive ones that are in no group.
func unexplainedRuns(t *analyze.Triage) (paths []string) {
	for _, run := range t.Order {
		if run.Outcome == analyze.Inconclusive && len(run.Faults) == 0 {
			paths = append(paths, run.Path)
		}
	}
	return paths
}

func (s *screen) more(hidden int, noun string) {
	if hidden > 0 {
		s.WriteString(s.paint(dim, plural(hidden, "more "+noun)+"; --verbose lists them") + "\n")
	}
}

func (s *screen) group(group analyze.Group, level triageDetail) {
	const indent = "     "
	if level.spaced {
		s.WriteString("\n")
	}
	fmt.Fprintf(s, "%3d× ", len(group.Runs))
	s.heading(group.Root, string(group.Cause))
	if len(group.Variants) == 0 {
		s.paragraph(indent, "", group.Text, 2)
	}
	for _, variant := range group.Variants[:min(level.variants, len(group.Variants))] {
		s.course(indent, variant.Strip, variant.History)
		s.paragraph(indent+"  ", "", variant.Text, 1)
		if variant.Known != nil {
			s.paragraph(indent+"  known: ", dim, knownPhrase(*variant.Known), 1)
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

// course writes the strip of the latest runs, and what it amounts to.
func (s *screen) course(indent, strip string, h analyze.History) {
	const shownRuns = 31
	if strip == "" {
		return
	}
	if len(strip) > shownRuns && !s.Verbose {
		strip = "…" + strip[len(strip)-shownRuns+1:]
	}
	s.paragraph(indent+message.Inert(strip)+"  ", dim, coursePhrase(h), 2)
}
