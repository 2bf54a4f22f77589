package phrase

import (
	"slices"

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
	return []diffSection{
		{"changed", d.Changed, true}, {"only in the failure", WithoutChanges(d, d.OnlyInFailure), true},
		{"in both, so noise", d.InBoth, false}, {"only in the pass", WithoutChanges(d, d.OnlyInPass), false}, {"not comparable", d.NotComparable, false},
	}
}

// WithoutChanges drops the findings about a release that only one side has, if Diff.Changed already lists that
// release.
func WithoutChanges(d *analyze.Diff, findings []analyze.Finding) []analyze.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f analyze.Finding) bool {
		return f.Code == "release" && slices.ContainsFunc(d.Changed, func(change analyze.Finding) bool { return change.Ref == f.Ref })
	})
}

// DiffRemarks says why a comparison is doubtful, and where the runs first differ.
func DiffRemarks(d *analyze.Diff) (facts []Fact) {
	for _, warning := range d.Warnings {
		facts = append(facts, Fact{Label: "warning", Text: warning})
	}
	if d.PartsWays != nil {
		facts = append(facts, Fact{Label: "parts ways at", Text: Finding(*d.PartsWays)})
	}
	return facts
}

func DiffHeadline(d *analyze.Diff) string {
	if !d.Differs() {
		return "Same: " + d.Summary
	}
	return "Different: " + d.Summary
}
