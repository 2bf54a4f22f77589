package phrase

import (
	"slices"

	"github.com/inquest/inquest/analyze"
)

func FailedTests(v *analyze.Verdict) []analyze.Test {
	return slices.DeleteFunc(slices.Clone(v.Tests), func(test analyze.Test) bool { return !test.Failed() })
}

func TestName(test analyze.Test) string { return Elide(test.Name, 80) }

// TestFacts shows up to maxLeads of what happened meanwhile.
func TestFacts(test analyze.Test, maxLeads int) []Fact {
	facts := LabelFacts(test.History, test.Known)
	if !test.Start.IsZero() && !test.End.IsZero() {
		facts = append(facts, Fact{"ran", clock(test.Start) + " to " + clock(test.End), 1})
	}
	label := "meanwhile"
	for _, lead := range test.Meanwhile[:min(maxLeads, len(test.Meanwhile))] {
		facts, label = append(facts, Fact{label, leadPhrase(lead), 2}), ""
	}
	if hidden := len(test.Meanwhile) - maxLeads; hidden > 0 {
		facts, label = append(facts, Fact{label, "and " + Plural(hidden, "more lead"), 1}), ""
	}
	if test.Remark != "" {
		facts = append(facts, Fact{label, test.Remark, 2})
	}
	return facts
}

func leadPhrase(lead analyze.Finding) string {
	if len(lead.Evidence) == 0 {
		return Finding(lead)
	}
	return JoinWords(clock(lead.Evidence[0].Time), Finding(lead))
}
