package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

type pageRoot struct {
	// ID is that of its evidence, and CardID that of the whole card.
	ID, CardID                        string
	Name, Text, AsOf, Signature, Next string
	Cause                             analyze.Cause
	First                             *pageFailure
	Facts                             []pageFact
	Trail, Tests                      []pageLink
	// Shown are the first citations, which are always visible. Evidence has the rest.
	Shown, Evidence []pageCitation
	Objects         []*pageObject
	// Brief collapses the facts together with the evidence.
	Brief bool
}

// pageFailure shows the first failure separately from the retries that followed it.
type pageFailure struct {
	Cited   pageCitation
	Title   string
	Retries []pageRetry
}

type pageRetry struct {
	Label, Text string
	Times       pageLink
}

func pageRoots(roots []analyze.Root, index *pageIndex) (shown []pageRoot) {
	const fullRoots = 3
	hasOwnPlace := func(f phrase.Fact) bool { return slices.Contains([]string{"next", "via", "as of"}, f.Label) }
	for i, group := range phrase.RootGroups(roots) {
		for j, root := range group {
			card := newPageRoot(root, index)
			card.Brief = i >= fullRoots || j > 0
			facts := append(phrase.LabelFacts(root.History, root.Known), phrase.CauseFacts(root, 0)...)
			if j == 0 {
				facts = phrase.WithOtherRoots(facts, group)
			}
			card.Facts = pageFacts(slices.DeleteFunc(facts, hasOwnPlace))
			shown = append(shown, card)
		}
	}
	return shown
}

func newPageRoot(root analyze.Root, index *pageIndex) pageRoot {
	const quotes = 2
	card := pageRoot{
		ID: index.evidence[root.Ref], CardID: index.card[root.Ref],
		Name: phrase.Name(root.Ref), Text: root.Text, AsOf: asOfPhrase(root.AsOf), Signature: root.Signature, Cause: root.Cause,
		Next: strings.TrimSuffix(root.Next, "; "+root.Command), First: newPageFailure(root, index), Objects: index.take(root.Ref),
	}
	evidence := index.citations(root.Evidence, root.Cluster)
	card.Shown, card.Evidence = evidence[:min(quotes, len(evidence))], evidence[min(quotes, len(evidence)):]
	for _, step := range root.Trail {
		card.Trail = append(card.Trail, pageLink{ID: index.idOf(step.Ref), Text: step.Kind + " " + phrase.Untagged(step.Name, root)})
	}
	for _, test := range root.Tests {
		card.Tests = append(card.Tests, pageLink{ID: index.test[test], Text: test})
	}
	return card
}

func newPageFailure(root analyze.Root, index *pageIndex) *pageFailure {
	first := root.FirstFailure
	if first == nil {
		return nil
	}
	cited := index.citation(analyze.Citation{Source: first.Source, Time: first.Time, Text: first.Message}, root.Cluster)
	failure := &pageFailure{Title: "First failure: " + first.Reason, Cited: cited}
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
		failure.Retries = append(failure.Retries, pageRetry{
			Label: fmt.Sprintf("then %d× %s", retry.Count, retry.Reason), Text: cmp.Or(retry.Text, "the error is not on record"),
			Times: retryTimes(index.byTitle[titleOf(root.Ref)], retry.Reason, first),
		})
	}
	return failure
}

// retryTimes returns when the attempts after the first failed for a reason, and links to the list of them.
func retryTimes(o *pageObject, reason string, first *analyze.FirstFailure) pageLink {
	if o == nil {
		return pageLink{}
	}
	var times []metav1.Time
	for _, attempt := range o.Attempts {
		for _, at := range []metav1.Time{attempt.Time, attempt.Last} {
			if attempt.Label == reason && at.After(first.Time.Time) {
				times = append(times, at)
			}
		}
	}
	if len(times) == 0 {
		return pageLink{}
	}
	slices.SortFunc(times, func(a, b metav1.Time) int { return a.Compare(b.Time) })
	return pageLink{ID: o.AttemptsID, Text: pagePeriod(times[0], times[len(times)-1])}
}

// asOfPhrase says that the root and its evidence are not the state at the end of the run.
func asOfPhrase(asOf *analyze.AsOf) string {
	if asOf == nil {
		return ""
	}
	text := "Shown as it was at " + pageTime(asOf.Time) + ", when the test failed."
	if asOf.Deleted {
		text += " These objects were deleted afterwards."
	}
	return text
}
