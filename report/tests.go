package report

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

func failedTests(v *analyze.Verdict) []analyze.Test {
	return slices.DeleteFunc(slices.Clone(v.Tests), func(test analyze.Test) bool { return !test.Failed() })
}

func testName(test analyze.Test) string { return elide(test.Name, 80) }

// testFacts shows up to maxLeads of what happened meanwhile.
func testFacts(test analyze.Test, maxLeads int) []fact {
	facts := labelFacts(test.History, test.Known)
	if !test.Start.IsZero() && !test.End.IsZero() {
		facts = append(facts, fact{"ran", clock(test.Start) + " to " + clock(test.End), 1})
	}
	label := "meanwhile"
	for _, lead := range test.Meanwhile[:min(maxLeads, len(test.Meanwhile))] {
		facts, label = append(facts, fact{label, leadPhrase(lead), 2}), ""
	}
	if hidden := len(test.Meanwhile) - maxLeads; hidden > 0 {
		facts, label = append(facts, fact{label, "and " + plural(hidden, "more lead"), 1}), ""
	}
	if test.Remark != "" {
		facts = append(facts, fact{label, test.Remark, 2})
	}
	return facts
}

func leadPhrase(lead analyze.Finding) string {
	if len(lead.Evidence) == 0 {
		return findingPhrase(lead)
	}
	return joinWords(clock(lead.Evidence[0].Time), findingPhrase(lead))
}

// tests gives a root the room, if there is one.
func (s *screen) tests(v *analyze.Verdict, level detail) {
	failed := failedTests(v)
	if len(failed) == 0 {
		return
	}
	if len(v.Roots) > 0 && !s.Verbose {
		s.WriteString("\n")
		s.paragraph(plural(len(failed), "failed test")+": ", yellow, firstFew(failed, 3, testName), 2)
		return
	}
	shown := min(level.fullRoots, len(failed))
	for _, test := range failed[:shown] {
		fmt.Fprintf(s, "\n%s  %s\n", s.paint(bold, "Test: "+message.Inert(testName(test))), s.paint(red, "failed"))
		if test.Message != "" {
			s.paragraph("  ", "", test.Message, 3)
		}
		s.facts(testFacts(test, level.leads))
	}
	if rest := failed[shown:]; len(rest) > 0 {
		s.WriteString("\n")
		s.paragraph(plural(len(rest), "more failed test")+": ", yellow, firstFew(rest, level.briefRoots, testName), 2)
	}
}
