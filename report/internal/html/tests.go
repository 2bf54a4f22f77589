package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/report/internal/phrase"
)

// mostTestCards is how many failed tests get a card.
const mostTestCards = 200

type pageTest struct {
	ID, Name, Message, Remark string
	// Detail is the test's traceback and output. Open expands it, and is set for the first test if no root explains
	// that test.
	Detail []*pageLine
	Open   bool
	Roots  []pageLink
	Facts  []pageFact
	Leads  []pageFinding
}

func testsWithCards(v *analyze.Verdict) []analyze.Test {
	failed := phrase.FailedTests(v)
	return failed[:min(mostTestCards, len(failed))]
}

func pageTests(v *analyze.Verdict, index *pageIndex) (shown []pageTest) {
	isPlaced := map[string]bool{}
	for i, test := range testsWithCards(v) {
		card := pageTest{
			ID: index.test[test.Name], Name: test.Name, Message: phrase.TestMessage(test), Remark: test.Remark,
			Detail: pageLines(testDetail(test, v.Details), ""), Facts: pageFacts(phrase.LabelFacts(test.History, test.Known)), Leads: index.findings(test.Meanwhile...),
		}
		if isPlaced[test.Name] { // a test that was run again, or that ran in several clusters
			card.ID = index.anchors.make("test", test.Name)
		}
		isPlaced[test.Name] = true
		if !test.Start.IsZero() {
			card.Facts = append(card.Facts, pageFact{"ran", pagePeriod(test.Start, test.End)})
		}
		for _, root := range v.Roots {
			if slices.Contains(root.Tests, test.Name) {
				card.Roots = append(card.Roots, pageLink{ID: index.card[root.Ref], Text: phrase.Name(root.Ref), Remark: string(root.Cause)})
			}
		}
		card.Open = i == 0 && len(card.Roots) == 0
		shown = append(shown, card)
	}
	return shown
}

// testDetail returns all that a test's report says beyond the one line of its error.
func testDetail(test analyze.Test, details *analyze.Details) (lines []analyze.Line) {
	if details != nil {
		lines = slices.Clone(details.Messages[test.Name])
	}
	for line := range strings.Lines(test.Detail) {
		lines = append(lines, analyze.Line{Text: strings.TrimRight(line, "\r\n")})
	}
	if len(lines) == 0 && test.Error != "" && test.Message != test.Error {
		return []analyze.Line{{Text: test.Message}}
	}
	return lines
}

// testTally reads, for example, "2 of 40 tests failed". It is empty unless there are several tests.
func testTally(v *analyze.Verdict) string {
	if len(v.Tests) < 2 {
		return ""
	}
	counts := map[bundle.TestResult]int{}
	for _, test := range v.Tests {
		counts[test.Status]++
	}
	text := fmt.Sprintf("%d of %d tests failed", counts[bundle.TestFailed], len(v.Tests))
	if skipped := counts[bundle.TestSkipped]; skipped > 0 {
		text += fmt.Sprintf(", %d skipped", skipped)
	}
	return text
}
