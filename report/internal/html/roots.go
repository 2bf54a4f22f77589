package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

type pageRoot struct {
	ID, Name, Text, Signature, Next string
	Cause                           analyze.Cause
	First                           *pageFailure
	Facts                           []pageFact
	Trail                           []pageLink
	// Shown are the first of Evidence.
	Shown, Evidence []pageCitation
	Objects         []*pageObject
	// Brief folds the facts away with the evidence.
	Brief bool
}

// pageFailure sets the first failure apart from what followed.
type pageFailure struct {
	Cited   pageCitation
	Title   string
	Retries []pageFact
}

func pageRoots(roots []analyze.Root, index *pageIndex) (shown []pageRoot) {
	const fullRoots = 3
	for i, group := range phrase.RootGroups(roots) {
		for j, root := range group {
			card := newPageRoot(root, index)
			card.Brief = i >= fullRoots || j > 0
			facts := append(phrase.LabelFacts(root.History, root.Known), phrase.CauseFacts(root, 0)...)
			if j == 0 {
				facts = phrase.WithOtherRoots(facts, group)
			}
			card.Facts = pageFacts(slices.DeleteFunc(facts, func(f phrase.Fact) bool { return f.Label == "next" || f.Label == "via" }))
			shown = append(shown, card)
		}
	}
	return shown
}

func newPageRoot(root analyze.Root, index *pageIndex) pageRoot {
	const quotes = 2
	card := pageRoot{
		ID: index.evidence[root.Ref], Name: phrase.Name(root.Ref), Text: root.Text, Signature: root.Signature, Cause: root.Cause,
		Next: strings.TrimSuffix(root.Next, "; "+root.Command), First: newPageFailure(root, index), Objects: index.take(root.Ref),
	}
	evidence := index.citations(root.Evidence)
	card.Shown, card.Evidence = evidence[:min(quotes, len(evidence))], evidence[min(quotes, len(evidence)):]
	for _, step := range root.Trail {
		card.Trail = append(card.Trail, pageLink{ID: index.idOf(step.Ref), Text: step.Kind + " " + phrase.Untagged(step.Name, root)})
	}
	return card
}

func newPageFailure(root analyze.Root, index *pageIndex) *pageFailure {
	first := root.FirstFailure
	if first == nil {
		return nil
	}
	failure := &pageFailure{Title: "First failure: " + first.Reason, Cited: index.citation(analyze.Citation{Source: first.Source, Time: first.Time, Text: first.Message})}
	failure.Cited.Words, failure.Cited.Ours = first.Message, ""
	if first.Message == "" {
		failure.Cited.Ours = first.Text
	}
	switch {
	case first.Lost:
		failure.Title = "The first failure is lost. The earliest left: " + first.Reason
	case first.Cause != root.Cause:
		failure.Title += ", for " + string(first.Cause) + ", which is not what stalls it now"
	}
	for _, retry := range root.Retries {
		failure.Retries = append(failure.Retries, pageFact{fmt.Sprintf("then %d× %s", retry.Count, retry.Reason), cmp.Or(retry.Text, "the error is not on record")})
	}
	return failure
}

type pageTest struct {
	ID, Name, Message, Detail, Remark string
	Facts                             []pageFact
	Leads                             []pageFinding
}

func pageTests(v *analyze.Verdict, index *pageIndex) (shown []pageTest) {
	const mostShown = 200
	failed := phrase.FailedTests(v)
	for _, test := range failed[:min(mostShown, len(failed))] {
		facts := append(phrase.TestRoots(v, test), phrase.LabelFacts(test.History, test.Known)...)
		if !test.Start.IsZero() {
			facts = append(facts, phrase.Fact{Label: "ran", Text: pageTime(test.Start) + " to " + pageTime(test.End)})
		}
		index.test[test.Name] = index.anchors.make("test", test.Name)
		detail := test.Detail
		if detail == "" && test.Error != "" {
			detail = test.Message
		}
		shown = append(shown, pageTest{index.test[test.Name], test.Name, phrase.TestMessage(test), detail, test.Remark, pageFacts(facts), index.findings(test.Meanwhile...)})
	}
	return shown
}
