package phrase

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze"
)

func FailedTests(v *analyze.Verdict) []analyze.Test {
	return slices.DeleteFunc(slices.Clone(v.Tests), func(test analyze.Test) bool { return !test.Failed() })
}

func TestName(test analyze.Test) string { return Elide(test.Name, 80) }

// TestMessage is the error that ended a test.
func TestMessage(test analyze.Test) string { return cmp.Or(test.Error, test.Message) }

// TestRoots names the roots that a test leads to. It is empty if there are none.
func TestRoots(v *analyze.Verdict, test analyze.Test) []Fact {
	roots := slices.DeleteFunc(slices.Clone(v.Roots), func(root analyze.Root) bool { return !slices.Contains(root.Tests, test.Name) })
	if len(roots) == 0 {
		return nil
	}
	withCause := func(root analyze.Root) string { return Name(root.Ref) + " (" + string(root.Cause) + ")" }
	return []Fact{{"root", FirstFew(roots, 2, withCause), 2}}
}

// TestInBrief gives a failed test's roots and its best lead. If it has neither, its remark says why.
func TestInBrief(v *analyze.Verdict, test analyze.Test) []Fact {
	facts := TestRoots(v, test)
	if len(test.Meanwhile) > 0 {
		facts = append(facts, Fact{"meanwhile", leadPhrase(test.Meanwhile[0]), 2})
	}
	if len(facts) == 0 && test.Remark != "" {
		facts = append(facts, Fact{"no root", test.Remark, 2})
	}
	return facts
}

// TestFacts shows a test's roots, and up to maxLeads of what happened meanwhile.
func TestFacts(v *analyze.Verdict, test analyze.Test, maxLeads int) []Fact {
	facts := append(TestRoots(v, test), LabelFacts(test.History, test.Known)...)
	if !test.Start.IsZero() && !test.End.IsZero() {
		facts = append(facts, Fact{"ran", clock(test.Start) + " to " + clock(test.End), 1})
	}
	// A single lead is often the answer, so it gets room for a whole error.
	label, leadLines := "meanwhile", 2
	if len(test.Meanwhile) == 1 {
		leadLines = 4
	}
	for _, lead := range test.Meanwhile[:min(maxLeads, len(test.Meanwhile))] {
		facts, label = append(facts, Fact{label, leadPhrase(lead), leadLines}), ""
	}
	if hidden := len(test.Meanwhile) - maxLeads; hidden > 0 {
		facts, label = append(facts, Fact{label, "and " + Plural(hidden, "more lead"), 1}), ""
	}
	if test.Remark != "" {
		facts = append(facts, Fact{label, test.Remark, 3})
	}
	return facts
}

func leadPhrase(lead analyze.Finding) string {
	if len(lead.Evidence) == 0 {
		return Finding(lead)
	}
	return JoinWords(clock(lead.Evidence[0].Time), Finding(lead))
}
