package report

import (
	"slices"

	"github.com/inquest/inquest/analyze"
)

// doubtsWorthShowing leaves out a failed test, which the summary tells of when it stands alone.
func doubtsWorthShowing(v *analyze.Verdict) []analyze.Finding {
	if len(v.Doubts) == 1 && (v.TestStatus != nil || len(v.Tests) > 0) && v.Doubts[0].Code == "test-failed" {
		return nil
	}
	return v.Doubts
}

func (s *screen) doubts(doubts []analyze.Finding, limit int) {
	if len(doubts) == 0 {
		return
	}
	s.WriteString("\n")
	for _, doubt := range doubts[:min(limit, len(doubts))] {
		s.paragraph("doubt: ", yellow, findingPhrase(doubt), 4)
	}
	if hidden := len(doubts) - limit; hidden > 0 {
		s.WriteString(s.paint(dim, plural(hidden, "more doubt")+"; --verbose lists them") + "\n")
	}
}

// notesBesideDoubts leaves out the notes that a doubt repeats.
func notesBesideDoubts(v *analyze.Verdict) []analyze.Finding {
	return slices.DeleteFunc(slices.Clone(v.Notes), func(note analyze.Finding) bool {
		repeats := func(doubt analyze.Finding) bool { return doubt.Ref == note.Ref && doubt.Code == "not-ready" }
		return note.Code == "not-ready" && slices.ContainsFunc(v.Doubts, repeats)
	})
}

func doubtFacts(v *analyze.Verdict) (facts []fact) {
	for _, doubt := range doubtsWorthShowing(v) {
		facts = append(facts, fact{label: "doubt", text: findingPhrase(doubt)})
	}
	return facts
}
