package text

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// Diff writes a comparison on one screen, or in two lines if it found nothing.
func Diff(w io.Writer, v *analyze.Verdict, style Layout) error {
	var s *screen
	for _, limit := range []int{12, 8, 6, 4, 3, 2} {
		if style.Verbose {
			limit = math.MaxInt
		}
		s = newScreen(style)
		if s.diff(v.Comparison, limit); style.Verbose || strings.Count(s.String(), "\n") <= screenLines {
			break
		}
	}
	return s.flush(w)
}

func (s *screen) diff(d *analyze.Diff, limit int) {
	switch {
	case d.Differs():
		s.paragraph("DIFFERENT  ", red, d.Summary, 2)
	case d.Same():
		s.paragraph("SAME  ", green, d.Summary+countedSections(d), 2)
	default:
		s.paragraph("INCOMPLETE  ", yellow, d.Summary+countedSections(d), 2)
	}
	if inputs := phrase.DiffInputs(d); inputs != "" {
		s.paragraph("compared: ", dim, inputs, 3)
	}
	for _, warning := range d.Warnings {
		s.paragraph("warning: ", yellow, warning, 2)
	}
	if !d.Differs() && !s.Verbose && len(d.Warnings) == 0 {
		s.findings(d.NotComparable, limit)
		return
	}
	if d.PartsWays != nil {
		s.paragraph("parts ways at: ", dim, phrase.Finding(*d.PartsWays), 2)
	}
	for _, section := range phrase.DiffSections(d) {
		if len(section.Findings) == 0 {
			continue
		}
		s.WriteString("\n" + s.paint(bold, section.Title) + "\n")
		if !section.IsNews && !s.Verbose {
			s.findings(section.Findings, max(1, limit/3))
		} else {
			s.findings(section.Findings, limit)
		}
	}
}

// countedSections reads " (2 in both, 1 not comparable)", or is empty.
func countedSections(d *analyze.Diff) string {
	var counts []string
	for _, section := range phrase.DiffSections(d) {
		if n := len(section.Findings); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, strings.TrimSuffix(section.Title, ", so noise")))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return " (" + strings.Join(counts, ", ") + ")"
}

func (s *screen) findings(findings []analyze.Finding, limit int) {
	shown, codeWidth := findings[:min(limit, len(findings))], 16
	for _, f := range shown {
		codeWidth = max(codeWidth, len(f.Code))
	}
	for _, f := range shown {
		s.paragraph(fmt.Sprintf("  %-*s ", codeWidth, f.Code), dim, phrase.Finding(f), 3)
	}
	if hidden := len(findings) - limit; hidden > 0 {
		s.WriteString(s.paint(dim, fmt.Sprintf("  and %d more; --verbose lists them", hidden)) + "\n")
	}
}

// isShownAbove reports whether a finding of the comparison repeats what the verdict's roots or failed tests already show.
func isShownAbove(v *analyze.Verdict, f analyze.Finding) bool {
	if f.Code == "blocked" {
		return true
	}
	if len(v.Roots) > 0 {
		return slices.ContainsFunc(v.Roots, func(r analyze.Root) bool {
			return r.Ref == f.Ref && (f.Code == string(r.Cause) || f.Code == "retried")
		})
	}
	isSame := func(lead analyze.Finding) bool { return lead.Ref == f.Ref && lead.Code == f.Code }
	return slices.ContainsFunc(v.Tests, func(test analyze.Test) bool { return slices.ContainsFunc(test.Meanwhile, isSame) })
}

// comparison ends a verdict with the other findings that the green runs do not have.
func (s *screen) comparison(v *analyze.Verdict, limit int) {
	d := v.Comparison
	if d == nil {
		return
	}
	news := slices.DeleteFunc(slices.Concat(d.Changed, phrase.WithoutChanges(d, d.OnlyInFailure)), func(f analyze.Finding) bool {
		return isShownAbove(v, f)
	})
	s.WriteString("\n")
	for _, warning := range d.Warnings {
		s.paragraph("warning: ", yellow, warning, 2)
	}
	heading := "Only in this run:"
	if len(news) == 0 {
		heading = "Nothing else is only in this run."
	}
	s.paragraph("baseline: ", bold, fmt.Sprintf("%d in both, %d not comparable. %s", len(d.InBoth), len(d.NotComparable), heading), 1)
	s.findings(news, max(limit, 2))
}
