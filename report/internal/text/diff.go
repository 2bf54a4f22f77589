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

// shownAbove returns a function that reports whether a finding of the comparison repeats what the verdict's roots or
// failed tests already show.
func shownAbove(v *analyze.Verdict) func(analyze.Finding) bool {
	type subject struct {
		analyze.Ref
		code string
	}
	isShown := map[subject]bool{}
	for _, root := range v.Roots {
		isShown[subject{root.Ref, string(root.Cause)}], isShown[subject{root.Ref, "retried"}] = true, true
	}
	if len(v.Roots) == 0 {
		for _, test := range v.Tests {
			for _, lead := range test.Meanwhile {
				isShown[subject{lead.Ref, lead.Code}] = true
			}
		}
	}
	return func(f analyze.Finding) bool { return f.Code == "blocked" || isShown[subject{f.Ref, f.Code}] }
}

// comparison ends a verdict with the other findings that the green runs do not have.
func (s *screen) comparison(v *analyze.Verdict, limit int) {
	d := v.Comparison
	if d == nil {
		return
	}
	news := slices.DeleteFunc(slices.Concat(d.Changed, phrase.WithoutChanges(d, d.OnlyInFailure)), shownAbove(v))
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
