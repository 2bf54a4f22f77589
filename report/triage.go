package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/inquest/inquest/analyze"
)

func triageSummary(t *analyze.Triage) string {
	failed := t.Runs - len(t.Healthy) - len(t.Inconclusive) - len(t.Unreadable)
	summary := fmt.Sprintf("%d of %s failed", failed, plural(t.Runs, "run"))
	if len(t.Groups) > 0 {
		summary += ", with " + plural(len(t.Groups), "signature")
	}
	return summary
}

// triageText writes the groups of a triage, most frequent first.
func triageText(w io.Writer, t *analyze.Triage, style Style) error {
	s := newScreen(style)
	s.WriteString(s.paint(bold, triageSummary(t)) + "\n")
	for _, group := range t.Groups {
		fmt.Fprintf(s, "\n%3d× ", len(group.Runs))
		s.heading(group.Root, string(group.Cause))
		s.paragraph("     ", "", group.Text, 2)
		s.paragraph("     runs: ", dim, strings.Join(group.Runs, ", "), 3)
	}
	if len(t.Healthy)+len(t.Inconclusive)+len(t.Unreadable) > 0 {
		s.WriteString("\n")
	}
	if len(t.Healthy) > 0 {
		s.paragraph("healthy: ", green, strings.Join(t.Healthy, ", "), 2)
	}
	if len(t.Inconclusive) > 0 {
		s.paragraph("inconclusive: ", yellow, strings.Join(t.Inconclusive, ", "), 3)
	}
	for _, run := range t.Unreadable {
		s.paragraph("unreadable: ", red, run.Error, 2)
	}
	return s.flush(w)
}
