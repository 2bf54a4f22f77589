package phrase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
)

// diffSection is one of a diff's lists.
type diffSection struct {
	Title    string
	Findings []analyze.Finding
	// IsNews is set if the section lists how the run differs from the green ones.
	IsNews bool
}

func DiffSections(d *analyze.Diff) []diffSection {
	inBoth := "in both, so noise"
	if len(d.Warnings) > 0 {
		inBoth = "in both" // against a baseline that failed too, this may be the cause
	}
	return []diffSection{
		{"changed", d.Changed, true}, {"only in the failure", WithoutChanges(d, d.OnlyInFailure), true},
		{inBoth, d.InBoth, false}, {"only in the pass", WithoutChanges(d, d.OnlyInPass), false}, {"not comparable", d.NotComparable, false},
	}
}

// WithoutChanges drops the findings about a release that only one side has, if Diff.Changed already lists that
// release.
func WithoutChanges(d *analyze.Diff, findings []analyze.Finding) []analyze.Finding {
	isChanged := map[analyze.Ref]bool{}
	for _, change := range d.Changed {
		isChanged[change.Ref] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f analyze.Finding) bool { return f.Code == "release" && isChanged[f.Ref] })
}

// DiffRemarks says why a comparison is doubtful, and where the runs first differ.
func DiffRemarks(d *analyze.Diff) (facts []Fact) {
	if inputs := DiffInputs(d); inputs != "" {
		facts = append(facts, Fact{Label: "compared", Text: inputs})
	}
	for _, warning := range d.Warnings {
		facts = append(facts, Fact{Label: "warning", Text: warning})
	}
	if d.PartsWays != nil {
		facts = append(facts, Fact{Label: "parts ways at", Text: Finding(*d.PartsWays)})
	}
	return facts
}

// DiffInputs names the runs, as in "red.tgz with green.tgz". Several baselines are numbered, as warnings refer to them.
func DiffInputs(d *analyze.Diff) string {
	switch len(d.BaselineInputs) {
	case 0:
		return ""
	case 1:
		return d.Input + " with " + d.BaselineInputs[0]
	}
	var numbered []string
	for i, input := range d.BaselineInputs {
		numbered = append(numbered, fmt.Sprintf("%s (%d)", input, i+1))
	}
	return d.Input + " with " + strings.Join(numbered, ", ")
}

// DiffWord sums up a comparison in one word, and returns the outcome whose colour to show it in.
func DiffWord(d *analyze.Diff) (string, analyze.Outcome) {
	switch {
	case d.Differs():
		return "Different", analyze.Failed
	case d.Same():
		return "Same", analyze.Healthy
	}
	return "Incomplete", analyze.Inconclusive
}

func DiffHeadline(d *analyze.Diff) string {
	word, _ := DiffWord(d)
	return word + ": " + d.Summary
}
