package phrase

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
)

func day(t metav1.Time) string { return t.UTC().Format("2 January") }

// dated returns the words followed by the day, or "" if the day is not known.
func dated(words string, t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return words + day(t)
}

func ShortCommit(commit string) string { return commit[:min(len(commit), 7)] }

func commitsPhrase(h analyze.History) string {
	switch {
	case h.FirstBad == "":
		return ""
	case h.LastGood == "":
		return ", first bad " + ShortCommit(h.FirstBad)
	}
	return ", last good " + ShortCommit(h.LastGood) + ", first bad " + ShortCommit(h.FirstBad)
}

// historyPhrase describes a fault's history in a verdict, such as "flaky: 3 of the last 30". The verdict's own run is
// not counted.
func historyPhrase(h analyze.History) string {
	often := fmt.Sprintf("%s: %d of the last %d", h.Status, h.Count, h.Of)
	switch {
	case h.Status == analyze.New:
		return "new: not in the last " + Plural(h.Of, "run") + commitsPhrase(h)
	case h.Count == 0:
		return string(h.Status) + ": the same commit has passed before"
	case h.Status == analyze.Gone:
		return often + dated(", last seen ", h.LastSeen) + ", and not since on that branch"
	}
	return often + dated(", first seen ", h.FirstSeen) + commitsPhrase(h)
}

func Known(known analyze.Known) string { return Clauses(known.Note, known.Link) }

func LabelFacts(history *analyze.History, known *analyze.Known) (facts []Fact) {
	if history != nil {
		facts = append(facts, Fact{"history", historyPhrase(*history), 2})
	}
	if known != nil {
		facts = append(facts, Fact{"known", Known(*known), 2})
	}
	return facts
}
