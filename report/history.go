package report

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
)

func day(t metav1.Time) string { return t.UTC().Format("2 January") }

// dated is the words and the day, or empty if that is not known.
func dated(words string, t metav1.Time) string {
	if t.IsZero() {
		return ""
	}
	return words + day(t)
}

func shortCommit(commit string) string { return commit[:min(len(commit), 7)] }

func commitsPhrase(h analyze.History) string {
	switch {
	case h.FirstBad == "":
		return ""
	case h.LastGood == "":
		return ", first bad " + shortCommit(h.FirstBad)
	}
	return ", last good " + shortCommit(h.LastGood) + ", first bad " + shortCommit(h.FirstBad)
}

// historyPhrase is for a verdict, whose own run is not counted.
func historyPhrase(h analyze.History) string {
	often := fmt.Sprintf("%s: %d of the last %d", h.Status, h.Count, h.Of)
	switch {
	case h.Status == analyze.New:
		return "new: not in the last " + plural(h.Of, "run") + commitsPhrase(h)
	case h.Count == 0:
		return string(h.Status) + ": the same commit has passed before"
	case h.Status == analyze.Gone:
		return often + dated(", last seen ", h.LastSeen) + ", and not since on that branch"
	}
	return often + dated(", first seen ", h.FirstSeen) + commitsPhrase(h)
}

// coursePhrase is for a triage.
func coursePhrase(h analyze.History) string {
	if h.Status == analyze.New || h.Status == analyze.Persistent {
		return string(h.Status) + dated(" since ", h.FirstSeen) + commitsPhrase(h)
	}
	if day(h.FirstSeen) == day(h.LastSeen) {
		return string(h.Status) + dated(", seen ", h.LastSeen)
	}
	return string(h.Status) + dated(", seen ", h.FirstSeen) + dated(" to ", h.LastSeen)
}

func knownPhrase(known analyze.Known) string { return clauses(known.Note, known.Link) }

func labelFacts(history *analyze.History, known *analyze.Known) (facts []fact) {
	if history != nil {
		facts = append(facts, fact{"history", historyPhrase(*history), 2})
	}
	if known != nil {
		facts = append(facts, fact{"known", knownPhrase(*known), 2})
	}
	return facts
}

func creepPhrase(c analyze.Creep) string {
	return fmt.Sprintf("%s took %s and now takes %s of its %s timeout", name(c.Ref), duration(c.EarlySeconds), duration(c.LateSeconds), duration(c.TimeoutSeconds))
}

func stalePhrase(stale analyze.Stale) string {
	if stale.Why == "expired" {
		return "has expired: " + knownPhrase(stale.Known)
	}
	return "matches nothing: " + knownPhrase(stale.Known)
}

// triageRemarks are the creeping releases and the stale entries of known failures.
func triageRemarks(t *analyze.Triage) (facts []fact) {
	for _, c := range t.Creeping {
		facts = append(facts, fact{"creeping", creepPhrase(c), 1})
	}
	for _, stale := range t.Stale {
		facts = append(facts, fact{"known entry", stalePhrase(stale), 1})
	}
	return facts
}

func variantPhrase(variant analyze.Variant) string {
	text := coursePhrase(variant.History) + ": " + variant.Text
	if variant.Known != nil {
		text += " (known: " + knownPhrase(*variant.Known) + ")"
	}
	return text
}
