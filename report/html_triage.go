package report

import (
	"fmt"
	"strings"

	"github.com/inquest/inquest/analyze"
)

type triagePage struct {
	Sections []pageLink
	Headline pageHeadline
	Tally    []pageShare
	Groups   []pageGroup
	Others   []pageRunList
}

type pageGroup struct {
	analyze.Group
	Name, Share, Width string
}

// pageRunList is the runs with one outcome other than failure. An unreadable run has its error as its text.
type pageRunList struct {
	ID, Title string
	Runs      []pageFact
}

func newTriagePage(t *analyze.Triage) *triagePage {
	page := &triagePage{Headline: pageHeadline{t.Outcome(), "triage", triageSummary(t)}}
	for _, group := range t.Groups {
		runs := len(group.Runs)
		page.Groups = append(page.Groups, pageGroup{group, name(group.Root), pagePercent(int64(runs), int64(t.Runs)), svgLength(float64(runs) / float64(t.Runs))})
	}
	if len(t.Groups) > 0 {
		page.Sections = []pageLink{{ID: "signatures", Text: "Signatures"}}
	}
	labelled := func(names []string) (runs []pageFact) {
		for _, run := range names {
			runs = append(runs, pageFact{Label: run})
		}
		return runs
	}
	var unreadable []pageFact
	for _, run := range t.Unreadable {
		unreadable = append(unreadable, pageFact{run.Run, run.Error})
	}
	share := func(state string, count int) pageShare {
		return pageShare{State: state, Text: fmt.Sprintf("%d %s", count, state), count: count}
	}
	shares := []pageShare{share("failed", t.Runs-len(t.Healthy)-len(t.Inconclusive)-len(t.Unreadable))}
	for _, list := range []pageRunList{
		{Title: "Inconclusive", Runs: labelled(t.Inconclusive)}, {Title: "Unreadable", Runs: unreadable}, {Title: "Healthy", Runs: labelled(t.Healthy)},
	} {
		if list.ID = strings.ToLower(list.Title); len(list.Runs) > 0 {
			page.Others = append(page.Others, list)
			page.Sections = append(page.Sections, pageLink{ID: list.ID, Text: list.Title})
			shares = append(shares, share(list.ID, len(list.Runs)))
		}
	}
	page.Tally = pageTally(shares...)
	return page
}
