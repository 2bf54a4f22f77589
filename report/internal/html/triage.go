package html

import (
	"fmt"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

type triagePage struct {
	Sections []pageLink
	Headline pageHeadline
	Tally    []pageShare
	Groups   []pageGroup
	Remarks  []pageFact
	Runs     []pageRun
	// Unreadable has each run with its error.
	Unreadable []pageFact
}

type pageRun struct {
	analyze.PastRun
	ID, About, Command string
}

type pageVariant struct {
	Course, Text, Known string
	Strip               []pageCell
	Runs                []pageLink
}

// pageCell is one run of a strip.
type pageCell struct{ Class, Target, Title string }

type pageGroup struct {
	analyze.Group
	Name, Share, Width string
	Variants           []pageVariant
}

func newTriagePage(t *analyze.Triage) *triagePage {
	page := &triagePage{Headline: pageHeadline{t.Outcome(), "triage", phrase.TriageSummary(t)}}
	ids, runIDs := anchors{}, map[string]string{}
	for _, run := range t.Order {
		runIDs[run.Path] = ids.make("run", run.Path)
		about := phrase.Clauses(pageTime(run.Time), phrase.JoinWords(run.Run.Job, run.Run.Branch, phrase.ShortCommit(run.Run.Commit)), run.Run.URL)
		page.Runs = append(page.Runs, pageRun{run, runIDs[run.Path], about, "inquest analyze -o html -- '" + strings.ReplaceAll(run.Path, "'", `'\''`) + "'"})
	}
	for _, group := range t.Groups {
		runs := len(group.Runs)
		page.Groups = append(page.Groups, pageGroup{
			group, phrase.Name(group.Root), pagePercent(int64(runs), int64(t.Runs)), svgLength(float64(runs) / float64(t.Runs)), pageVariants(group, page.Runs, runIDs),
		})
	}
	page.Remarks = pageFacts(phrase.TriageRemarks(t))
	if len(t.Groups) > 0 {
		page.Sections = []pageLink{{ID: "signatures", Text: "Signatures"}}
	}
	page.Sections = append(page.Sections, pageLink{ID: "runs", Text: "Runs"})
	for _, run := range t.Unreadable {
		page.Unreadable = append(page.Unreadable, pageFact{run.Run, run.Error})
	}
	share := func(state string, count int) pageShare {
		return pageShare{State: state, Text: fmt.Sprintf("%d %s", count, state), count: count}
	}
	unexplained := len(phrase.UnexplainedRuns(t))
	page.Tally = pageTally(share("failed", t.Runs-len(t.Healthy)-unexplained-len(t.Unreadable)),
		share("inconclusive", unexplained), share("unreadable", len(t.Unreadable)), share("healthy", len(t.Healthy)))
	return page
}

func pageVariants(group analyze.Group, runs []pageRun, runIDs map[string]string) (shown []pageVariant) {
	const latestRuns, mostVariants = 120, 20
	variants := group.Variants[:min(mostVariants, len(group.Variants))]
	if len(variants) == 0 {
		variants = []analyze.Variant{{Runs: group.Runs}}
	}
	for _, variant := range variants {
		card := pageVariant{Course: phrase.Course(variant.History), Text: variant.Text}
		if card.Text == group.Text {
			card.Text = ""
		}
		if variant.Known != nil {
			card.Known = phrase.Known(*variant.Known)
		}
		for i := max(0, len(runs)-latestRuns); i < min(len(runs), len(variant.Strip)); i++ {
			class := map[byte]string{'x': "failed", '.': "healthy", '?': "unknown"}[variant.Strip[i]]
			card.Strip = append(card.Strip, pageCell{class, runs[i].ID, phrase.Clauses(runs[i].Path, pageTime(runs[i].Time))})
		}
		for _, run := range variant.Runs {
			card.Runs = append(card.Runs, pageLink{ID: runIDs[run], Text: run})
		}
		shown = append(shown, card)
	}
	return shown
}
