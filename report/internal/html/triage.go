package html

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

type triagePage struct {
	Sections []pageLink
	Headline pageHeadline
	Tally    []pageShare
	Legend   []pageCell
	Groups   []pageGroup
	Remarks  []pageFact
	Runs     []pageRun
	// Unreadable has each run with its error.
	Unreadable []pageFact
}

type pageRun struct {
	analyze.PastRun
	ID, About, Command string
	// State is how the run is counted, and JobURL its page in CI, if that is a web address.
	State  analyze.Outcome
	JobURL string
}

type pageVariant struct {
	Course, Text, Known string
	// LeftOut says which runs the strip does not have.
	LeftOut string
	Strip   []pageCell
	Runs    []pageLink
}

// pageCell is one run in a strip, which is the row of marks that shows in which runs an error occurred.
type pageCell struct{ Class, Target, Title string }

type pageGroup struct {
	analyze.Group
	Name, Share, Width string
	// Course is the history of all its variants together, and LeftOut counts those that are not shown.
	Course, LeftOut string
	Variants        []pageVariant
}

const latestRuns, mostVariants = 120, 20

// cellMeanings is the legend of a strip. Only a run that was healthy is green.
var cellMeanings = []pageCell{
	{Class: "failed", Title: "has this error"},
	{Class: "other-error", Title: "has another error in the same place"},
	{Class: "healthy", Title: "healthy"},
	{Class: "otherwise", Title: "lacks this error, but is not healthy"},
	{Class: "unknown", Title: "did not get that far"},
}

func cellOf(mark byte, run pageRun) pageCell {
	class := cmp.Or(map[byte]string{'x': "failed", 'o': "other-error", '.': "healthy"}[mark], "unknown")
	if class == "healthy" && run.State != analyze.Healthy {
		class = "otherwise"
	}
	meaning := cellMeanings[slices.IndexFunc(cellMeanings, func(cell pageCell) bool { return cell.Class == class })]
	return pageCell{class, run.ID, phrase.Clauses(run.Path, run.About, meaning.Title)}
}

func newPageRun(run analyze.PastRun, id string) pageRun {
	shown := pageRun{
		PastRun: run, ID: id, State: phrase.RunOutcome(run),
		About:   phrase.Clauses(pageTime(run.Time), phrase.JoinWords(run.Run.Job, run.Run.Branch, phrase.ShortCommit(run.Run.Commit))),
		Command: "inquest analyze -o html -- '" + strings.ReplaceAll(run.Path, "'", `'\''`) + "'",
	}
	if link, err := url.Parse(run.Run.URL); err == nil && link.Host != "" && (link.Scheme == "https" || link.Scheme == "http") {
		shown.JobURL = link.String()
	}
	return shown
}

func newTriagePage(t *analyze.Triage) *triagePage {
	page := &triagePage{Headline: pageHeadline{t.Outcome(), "triage", phrase.TriageSummary(t)}}
	if phrase.FailedRuns(t) > 0 {
		page.Headline.Tone = analyze.Failed
	}
	ids, runIDs := anchors{}, map[string]string{}
	for _, run := range t.Order {
		runIDs[run.Path] = ids.make("run", run.Path)
		page.Runs = append(page.Runs, newPageRun(run, runIDs[run.Path]))
	}
	for _, group := range t.Groups {
		runs := len(group.Runs)
		card := pageGroup{
			Group: group, Name: phrase.Name(group.Root), Share: pagePercent(int64(runs), int64(t.Runs)), Width: svgLength(float64(runs) / float64(t.Runs)),
			Variants: pageVariants(group, page.Runs, runIDs),
		}
		if len(group.Variants) > 1 {
			card.Course = phrase.Course(group.History)
		}
		if hidden := group.Variants[len(card.Variants):]; len(hidden) > 0 {
			card.LeftOut = "This page leaves out " + phrase.Plural(len(hidden), "older error") + ". The list of runs has each."
		}
		page.Groups = append(page.Groups, card)
	}
	page.Remarks = pageFacts(phrase.TriageRemarks(t))
	if len(t.Groups) > 0 {
		page.Sections, page.Legend = []pageLink{{ID: "signatures", Text: "Signatures"}}, cellMeanings
	}
	page.Sections = append(page.Sections, pageLink{ID: "runs", Text: "Runs"})
	for _, run := range t.Unreadable {
		page.Unreadable = append(page.Unreadable, pageFact{run.Run, run.Error})
	}
	share := func(state string, count int) pageShare {
		return pageShare{State: state, Text: fmt.Sprintf("%d %s", count, state), count: count}
	}
	page.Tally = pageTally(share("failed", phrase.FailedRuns(t)),
		share("inconclusive", len(phrase.UnexplainedRuns(t))), share("unreadable", len(t.Unreadable)), share("healthy", len(t.Healthy)))
	return page
}

func pageVariants(group analyze.Group, runs []pageRun, runIDs map[string]string) (shown []pageVariant) {
	for _, variant := range group.Variants[:min(mostVariants, len(group.Variants))] {
		card := pageVariant{Course: phrase.VariantCourse(variant), Text: variant.Text}
		if len(group.Variants) == 1 && card.Text == group.Text {
			card.Text = ""
		}
		if variant.Known != nil {
			card.Known = phrase.Known(*variant.Known)
		}
		first := max(0, len(runs)-latestRuns)
		if first > 0 {
			card.LeftOut = fmt.Sprintf("The latest %d of %d runs.", latestRuns, len(runs))
		}
		for i := first; i < min(len(runs), len(variant.Strip)); i++ {
			card.Strip = append(card.Strip, cellOf(variant.Strip[i], runs[i]))
		}
		for _, run := range variant.Runs {
			card.Runs = append(card.Runs, pageLink{ID: runIDs[run], Text: run})
		}
		shown = append(shown, card)
	}
	return shown
}
