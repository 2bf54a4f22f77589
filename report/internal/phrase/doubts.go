package phrase

import (
	"slices"

	"github.com/inquest/inquest/analyze"
)

// DoubtsWorthShowing returns the verdict's doubts. If the only one is that the test failed it returns none, since the
// summary already says so.
func DoubtsWorthShowing(v *analyze.Verdict) []analyze.Finding {
	summaryNamesTest := v.TestStatus != nil || len(v.Tests) > 0
	if summaryNamesTest && len(v.Doubts) == 1 && v.Doubts[0].Code == "test-failed" {
		return nil
	}
	return v.Doubts
}

// NotesBesideDoubts leaves out the notes that a doubt repeats.
func NotesBesideDoubts(v *analyze.Verdict) []analyze.Finding {
	return slices.DeleteFunc(slices.Clone(v.Notes), func(note analyze.Finding) bool {
		repeats := func(doubt analyze.Finding) bool { return doubt.Ref == note.Ref && doubt.Code == "not-ready" }
		return note.Code == "not-ready" && slices.ContainsFunc(v.Doubts, repeats)
	})
}

func DoubtFacts(v *analyze.Verdict) (facts []Fact) {
	for _, doubt := range DoubtsWorthShowing(v) {
		facts = append(facts, Fact{Label: "doubt", Text: Finding(doubt)})
	}
	return facts
}
