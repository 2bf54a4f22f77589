package html

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
)

// runPage is the page of a verdict or a diff, which differ only in what comes first.
type runPage struct {
	DiffFirst bool
	Sections  []pageLink
	Headline  pageHeadline
	About     []string
	Clusters  []analyze.Cluster
	Tally     []pageShare
	Roots     []pageRoot
	Waiters   []pageFact
	Tests     []pageTest
	Output    []*pageLine
	Waits     []pageCitation
	Inputs    []pageFact

	Comparison *pageComparison
	Graph      *pageGraph
	Timeline   *pageTimeline
	Resources  pageResources
	Objects    []*pageObject
	LeftOut    []pageFact
	Doubts     []pageFinding
	Notes      []pageFinding
	Gaps       []pageFact
}

type pageComparison struct {
	Inputs    string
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
	index, blocking := newPageIndex(v), cascade.Blocking(v)
	page := &runPage{
		DiffFirst:  diffFirst,
		Headline:   pageHeadline{v.Outcome, string(v.Outcome), v.Summary},
		About:      aboutRun(v),
		Clusters:   v.Clusters,
		Tally:      releaseTally(v.Releases),
		Roots:      pageRoots(v.Roots, index),
		Tests:      pageTests(v, index),
		Waiters:    pageFacts(phrase.WaiterFacts(v.Waiters, false)),
		Waits:      waitCitations(v.Waiters),
		Inputs:     pageFacts(phrase.InputFacts(v)),
		Comparison: newPageComparison(v.Comparison, diffFirst, index),
		Graph:      newPageGraph(v, blocking, index),
		Timeline:   newPageTimeline(v, blocking, index),
		Resources:  newPageResources(v.Resources),
		Doubts:     index.findings(v.Doubts...),
		Notes:      index.findings(v.Notes...),
		Gaps:       pageFacts(phrase.GapFacts(v.Gaps)),
	}
	page.Objects, page.Output, page.LeftOut = index.rest(), index.output, leftOutFacts(v, page.Timeline)
	section := func(present bool, id, title string) {
		if present {
			page.Sections = append(page.Sections, pageLink{ID: id, Text: title})
		}
	}
	section(diffFirst, "comparison", "Diff")
	section(true, "verdict", "Verdict")
	section(len(page.Tests) > 1, "tests", fmt.Sprintf("Failed tests (%d)", len(phrase.FailedTests(v))))
	section(len(page.Doubts) > 0, "doubts", fmt.Sprintf("Doubts (%d)", len(page.Doubts)))
	section(!diffFirst && page.Comparison != nil, "comparison", "Diff")
	section(page.Graph != nil && len(v.Roots) > 0, "graph", "Graph")
	section(page.Timeline != nil, "timeline", "Timeline")
	section(page.Graph != nil && len(v.Roots) == 0, "graph", "Graph")
	section(len(page.Notes) > 0, "notes", fmt.Sprintf("Notes (%d)", len(page.Notes)))
	section(len(page.Gaps) > 0, "gaps", fmt.Sprintf("Gaps (%d)", len(v.Gaps)))
	section(true, "nodes", "Nodes")
	section(len(page.Objects) > 0, "objects", "Other objects")
	section(true, "left-out", "Left out")
	return page
}

func aboutRun(v *analyze.Verdict) []string {
	about := []string{v.Label, pageTime(v.Time)}
	if v.Run != nil {
		about = append(about, phrase.JoinWords(v.Run.Job, v.Run.Branch, phrase.ShortCommit(v.Run.Commit)))
	}
	if v.TestStatus != nil {
		about = append(about, "the test exited with status "+strconv.Itoa(*v.TestStatus))
	}
	return slices.DeleteFunc(append(about, testTally(v)), func(text string) bool { return text == "" })
}

func releaseTally(releases []analyze.Release) []pageShare {
	counts := map[string]int{}
	for _, release := range releases {
		counts[release.State]++
	}
	shares := []pageShare{{State: "root", Text: phrase.Plural(counts["root"], "root"), count: counts["root"]}}
	for _, state := range []string{"blocked", "in-progress", "unknown", "ready"} {
		shares = append(shares, pageShare{State: state, Text: fmt.Sprintf("%d %s", counts[state], state), count: counts[state]})
	}
	return pageTally(shares...)
}

func waitCitations(waiters []analyze.Waiter) (citations []pageCitation) {
	for _, w := range waiters {
		citations = append(citations, pageCitation{Citation: analyze.Citation{Source: phrase.Clauses(w.Source, w.Text, w.Remark), Time: w.Time}, Words: w.Command})
	}
	return citations
}

func newPageComparison(d *analyze.Diff, diffFirst bool, index *pageIndex) *pageComparison {
	if d == nil {
		return nil
	}
	word, tone := phrase.DiffWord(d)
	c := &pageComparison{Headline: pageHeadline{tone, strings.ToLower(word), d.Summary}, Warnings: d.Warnings, Inputs: phrase.DiffInputs(d)}
	if d.PartsWays != nil {
		c.PartsWays = index.findings(*d.PartsWays)
	}
	for _, section := range phrase.DiffSections(d) {
		if len(section.Findings) > 0 {
			c.Lists = append(c.Lists, pageFindingList{section.Title, section.IsNews || diffFirst && len(section.Findings) <= 5, index.findings(section.Findings...)})
		}
	}
	return c
}
