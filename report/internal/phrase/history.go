package phrase

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
)

// This file words how often a fault has occurred in earlier runs.

func day(t metav1.Time) string { return t.UTC().Format("2 January") }

// dated returns the words followed by the day, or "" if the day is not known.
func dated(words string, t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return words + day(t)
}

func ShortCommit(commit string) string { return commit[:min(len(commit), 7)] }

// commitsPhrase names the commits between which a fault began, as in ", last good 1a2b3c4, first bad 5d6e7f8".
func commitsPhrase(h analyze.History) string {
	switch {
	case h.FirstBad == "":
		return ""
	case h.LastGood == "":
		return ", first bad " + ShortCommit(h.FirstBad)
	case h.LastGood == h.FirstBad:
		return ", on commit " + ShortCommit(h.FirstBad) + ", which passed before"
	}
	return ", last good " + ShortCommit(h.LastGood) + ", first bad " + ShortCommit(h.FirstBad)
}

// scopePhrase says which runs a history is about, such as " in e2e-arm64 on main".
func scopePhrase(h analyze.History) (scope string) {
	if h.Job != "" {
		scope += " in " + h.Job
	}
	if h.Branch != "" {
		scope += " on " + h.Branch
	}
	return scope
}

// historyPhrase describes a fault's history in a verdict, such as "flaky: 3 of the last 30". The verdict's own run is
// not counted.
func historyPhrase(h analyze.History) string {
	often := fmt.Sprintf("%s: %d of the last %d", h.Status, h.Count, h.Of) + scopePhrase(h)
	switch {
	case h.Status == analyze.New:
		often = "new: not in the last " + Plural(h.Of, "run") + scopePhrase(h) + commitsPhrase(h)
	case h.Count == 0:
		return string(h.Status) + ": the same commit has passed before"
	case h.Status == analyze.Gone:
		often += dated(", last seen ", h.LastSeen) + ", and not since on that branch"
	case h.Since != nil:
		often += dated(", each run since ", *h.Since) + commitsPhrase(h)
	default:
		often += dated(", first seen ", h.FirstSeen) + commitsPhrase(h)
	}
	if h.OtherErrors > 0 {
		often += fmt.Sprintf("; %d failed with another error", h.OtherErrors)
	}
	if h.Unknown > 0 {
		often += fmt.Sprintf("; %d did not get that far", h.Unknown)
	}
	return often
}

// Known formats the note and the link of a known failure.
func Known(known analyze.Known) string { return Clauses(known.Note, known.Link) }

// LabelFacts returns the lines for a fault's history and for its entry among the known failures. Either may be nil.
func LabelFacts(history *analyze.History, known *analyze.Known) (facts []Fact) {
	if history != nil {
		facts = append(facts, Fact{"history", historyPhrase(*history), 2})
	}
	if known != nil {
		facts = append(facts, Fact{"known", Known(*known), 2})
	}
	return facts
}
