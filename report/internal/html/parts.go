package html

import (
	"cmp"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// The page types are what the templates in page/ read, which is why their fields are capitalised.

type pageHeadline struct {
	Tone          analyze.Outcome
	Word, Summary string
}

// pageLink leads to an element of the page, or nowhere if ID is empty.
type pageLink struct {
	ID, Text, Remark string
	// State is that of a dependency, and Holds is set if the release is waiting for it.
	State string
	Holds bool
}

type pageFact struct{ Label, Text string }

// IsCommand reports whether the fact is to be copied into a shell.
func (f pageFact) IsCommand() bool { return phrase.Fact{Label: f.Label}.IsCommand() }

func pageFacts(facts []phrase.Fact) (shown []pageFact) {
	for _, f := range facts {
		shown = append(shown, pageFact{f.Label, f.Text})
	}
	return shown
}

type pageFinding struct {
	Name, Code, Text string
	// Target is the ID of the object's evidence, or empty.
	Target   string
	Evidence []pageCitation
}

func (index *pageIndex) findings(findings ...analyze.Finding) (shown []pageFinding) {
	for _, f := range findings {
		shown = append(shown, pageFinding{phrase.Name(f.Ref), f.Code, phrase.Finding(f), cmp.Or(index.idOf(f.Ref), index.row[f.Ref]), index.citations(f.Evidence, f.Cluster)})
	}
	return shown
}

// pageShare is one part of the strip under a headline.
type pageShare struct {
	State, Text, X, Width string
	count                 int
}

// pageTally lays the shares end to end, and leaves out the empty ones.
func pageTally(shares ...pageShare) (shown []pageShare) {
	var total, before float64
	for _, share := range shares {
		total += float64(share.count)
	}
	for _, share := range shares {
		if share.count > 0 {
			share.X, share.Width = svgLength(before/total), svgLength(float64(share.count)/total)
			shown, before = append(shown, share), before+float64(share.count)
		}
	}
	return shown
}

// svgLength turns a fraction into an SVG length. Bars are SVG because the page's Content Security Policy forbids style
// attributes.
func svgLength(fraction float64) string {
	return strconv.FormatFloat(100*max(0, min(1, fraction)), 'f', 2, 64) + "%"
}

// pagePercent rounds down, as the verdict's own sentences do.
func pagePercent(part, whole int64) string {
	percent := int(100 * float64(part) / float64(whole))
	if percent == 0 && part > 0 {
		return "<1%"
	}
	return strconv.Itoa(percent) + "%"
}

func pageTime(t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04:05 UTC")
}

// pagePeriod formats a period. It gives only the first time if the last is unknown or is not later.
func pagePeriod(first, last metav1.Time) string {
	if first.IsZero() || !last.After(first.Time) {
		return pageTime(first)
	}
	return pageTime(first) + " to " + pageTime(last)
}
