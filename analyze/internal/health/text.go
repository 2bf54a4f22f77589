package health

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/message"
)

// textDoubts cites, for each text, the first line that no reader took and that may tell of a failure.
func textDoubts(ix *cluster.Index) (doubts []Doubt) {
	lastState, told := map[string]int{}, map[string]bool{}
	for o := range ix.Evidence().All() {
		lastState[o.Origin.Source] = max(lastState[o.Origin.Source], o.Origin.Line)
	}
	for _, revision := range ix.Evidence().Revisions {
		lastState[revision.Origin.Source] = max(lastState[revision.Origin.Source], revision.Origin.Line)
	}
	for _, passage := range ix.Evidence().Unread {
		source := passage.Origin.Source
		if told[source] {
			continue
		}
		// Below the last state of the cluster that a text shows, nothing answers for a line but the line itself.
		isBelow := lastState[source] > 0 && passage.Origin.Line > lastState[source]
		line, found := suspectLine(ix, passage, isBelow)
		if !found {
			continue
		}
		told[source] = true
		citation := cluster.Citation{Source: source, Text: ix.Quote(line)}
		doubts = append(doubts, doubt(cluster.Key{}, UnreadText, "what could be read is ready, but the text also has lines that may tell of a failure",
			`This line was not understood: "`+citation.Text+`"`, "run the test under `inquest run`, or give only the output of kubectl, flux or helm", citation))
	}
	return doubts
}

func suspectLine(ix *cluster.Index, passage bundle.Passage, isBelow bool) (string, bool) {
	isSuspect := message.ReportsFailure
	switch {
	case passage.Place == bundle.InTable:
		isSuspect = message.RowShowsTrouble
	case passage.Place == bundle.InPodLog:
		isSuspect = message.EndsJob // a pod that is ready has got over what it logged
	case passage.Place == bundle.Loose && isBelow:
		isSuspect = func(line string) bool { return !message.IsHarmless(line) }
	}
	if !slices.ContainsFunc(strings.Split(passage.Text, "\n"), isSuspect) {
		return "", false
	}
	// A secret of several lines is recognised only whole, so the line to quote is picked after scrubbing.
	lines := strings.Split(ix.Scrub(passage.Text), "\n")
	for _, test := range []func(string) bool{message.EndsJob, isSuspect} {
		if i := slices.IndexFunc(lines, test); i >= 0 {
			return lines[i], true
		}
	}
	return lines[0], true
}
