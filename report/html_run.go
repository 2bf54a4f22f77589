package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/inquest/inquest/analyze"
)

// runPage is the page of a verdict or a diff, which differ only in what comes first.
type runPage struct {
	DiffFirst bool
	Sections  []pageLink
	Headline  pageHeadline
	About     []string
	Tally     []pageShare
	Roots     []pageRoot
	Waiters   []pageFact
	Waits     []analyze.Citation
	Inputs    []pageFact

	Comparison *pageComparison
	Graph      *pageGraph
	Timeline   *pageTimeline
	Resources  pageResources
	Doubts     []pageFinding
	Notes      []pageFinding
	Gaps       []pageFact
}

type pageRoot struct {
	ID, Name, Text, Signature string
	Cause                     analyze.Cause
	Facts                     []pageFact
	Evidence                  []analyze.Citation
	// Brief folds the facts away with the evidence.
	Brief bool
}

type pageComparison struct {
	Headline  pageHeadline
	Warnings  []string
	PartsWays []pageFinding
	Lists     []pageFindingList
}

type pageFindingList struct {
	Title    string
	Open     bool
	Findings []pageFinding
}

func newRunPage(v *analyze.Verdict, diffFirst bool) *runPage {
	index, blocking := newPageIndex(v), blockingGraph(v)
	page := &runPage{
		DiffFirst:  diffFirst,
		Headline:   pageHeadline{v.Outcome, string(v.Outcome), v.Summary},
		About:      aboutRun(v),
		Tally:      releaseTally(v.Releases),
		Roots:      pageRoots(v.Roots, index),
		Waiters:    pageFacts(waiterFacts(v.Waiters, false)),
		Waits:      waitCitations(v.Waiters),
		Inputs:     pageFacts(inputFacts(v)),
		Comparison: newPageComparison(v.Comparison, diffFirst),
		Graph:      newPageGraph(v, blocking, index),
		Timeline:   newPageTimeline(v, blocking, index),
		Resources:  newPageResources(v.Resources),
		Doubts:     pageFindings(v.Doubts...),
		Notes:      pageFindings(v.Notes...),
		Gaps:       pageFacts(gapFacts(v.Gaps)),
	}
	section := func(present bool, id, title string) {
		if present {
			page.Sections = append(page.Sections, pageLink{ID: id, Text: title})
		}
	}
	section(diffFirst, "comparison", "Diff")
	section(true, "verdict", "Verdict")
	section(len(page.Doubts) > 0, "doubts", fmt.Sprintf("Doubts (%d)", len(page.Doubts)))
	section(!diffFirst && page.Comparison != nil, "comparison", "Diff")
	section(page.Graph != nil && len(v.Roots) > 0, "graph", "Graph")
	section(page.Timeline != nil, "timeline", "Timeline")
	section(page.Graph != nil && len(v.Roots) == 0, "graph", "Graph")
	section(true, "nodes", "Nodes")
	section(len(page.Notes) > 0, "notes", fmt.Sprintf("Notes (%d)", len(page.Notes)))
	section(len(page.Gaps) > 0, "gaps", fmt.Sprintf("Gaps (%d)", len(v.Gaps)))
	return page
}

func aboutRun(v *analyze.Verdict) []string {
	about := []string{v.Label, pageTime(v.Time)}
	if v.TestStatus != nil {
		about = append(about, "the test exited with status "+strconv.Itoa(*v.TestStatus))
	}
	return slices.DeleteFunc(about, func(text string) bool { return text == "" })
}

func releaseTally(releases []analyze.Release) []pageShare {
	counts := map[string]int{}
	for _, release := range releases {
		counts[release.State]++
	}
	shares := []pageShare{{State: "root", Text: plural(counts["root"], "root"), count: counts["root"]}}
	for _, state := range []string{"blocked", "in-progress", "unknown", "ready"} {
		shares = append(shares, pageShare{State: state, Text: fmt.Sprintf("%d %s", counts[state], state), count: counts[state]})
	}
	return pageTally(shares...)
}

func pageRoots(roots []analyze.Root, index *pageIndex) (shown []pageRoot) {
	const fullRoots, quotes = 3, 2
	for i, group := range rootGroups(roots) {
		for j, root := range group {
			card := pageRoot{
				ID: index.evidence[root.Ref], Name: name(root.Ref), Text: root.Text, Signature: root.Signature, Cause: root.Cause,
				Evidence: rootCitations(root), Brief: i >= fullRoots || j > 0,
			}
			if card.Brief {
				card.Facts = pageFacts(rootFacts(root, 0))
			} else {
				card.Facts = pageFacts(groupFacts(group, quotes))
			}
			shown = append(shown, card)
		}
	}
	return shown
}

// rootCitations adds the first failure's whole message, of which the facts have only the gist.
func rootCitations(root analyze.Root) []analyze.Citation {
	first := root.FirstFailure
	if first == nil || first.Message == "" {
		return root.Evidence
	}
	return append(slices.Clone(root.Evidence), analyze.Citation{Source: first.Source, Time: first.Time, Text: first.Reason + ": " + first.Message})
}

func waitCitations(waiters []analyze.Waiter) (citations []analyze.Citation) {
	for _, w := range waiters {
		citations = append(citations, analyze.Citation{Source: clauses(w.Source, w.Text, w.Remark), Time: w.Time, Text: w.Command})
	}
	return citations
}

func newPageComparison(d *analyze.Diff, diffFirst bool) *pageComparison {
	if d == nil {
		return nil
	}
	c := &pageComparison{Headline: pageHeadline{analyze.Failed, "different", d.Summary}, Warnings: d.Warnings}
	if !d.Differs() {
		c.Headline = pageHeadline{analyze.Healthy, "same", d.Summary}
	}
	if d.PartsWays != nil {
		c.PartsWays = pageFindings(*d.PartsWays)
	}
	for _, section := range diffSections(d) {
		if len(section.findings) > 0 {
			c.Lists = append(c.Lists, pageFindingList{section.title, section.isNews || diffFirst && len(section.findings) <= 5, pageFindings(section.findings...)})
		}
	}
	return c
}
