package phrase

import (
	"fmt"

	"github.com/inquest/inquest/analyze"
)

func TriageSummary(t *analyze.Triage) string {
	failed := t.Runs - len(t.Healthy) - len(t.Inconclusive) - len(t.Unreadable)
	for _, run := range t.Order {
		if run.Outcome == analyze.Inconclusive && len(run.Faults) > 0 {
			failed++
		}
	}
	summary := fmt.Sprintf("%d of %s failed", failed, Plural(t.Runs, "run"))
	if len(t.Groups) > 0 {
		summary += ", with " + Plural(len(t.Groups), "signature")
	}
	return summary
}

func TriagePeriod(t *analyze.Triage) string {
	if len(t.Order) == 0 || t.Order[0].Time.IsZero() || day(t.Order[0].Time) == day(t.Order[len(t.Order)-1].Time) {
		return ""
	}
	return ", from " + day(t.Order[0].Time) + " to " + day(t.Order[len(t.Order)-1].Time)
}

// UnexplainedRuns are the inconclusive ones that are in no group.
func UnexplainedRuns(t *analyze.Triage) (paths []string) {
	for _, run := range t.Order {
		if run.Outcome == analyze.Inconclusive && len(run.Faults) == 0 {
			paths = append(paths, run.Path)
		}
	}
	return paths
}

// Course describes a fault's history in a triage, such as "flaky, seen 3 March to 24 March".
func Course(h analyze.History) string {
	if h.Status == analyze.New || h.Status == analyze.Persistent {
		return string(h.Status) + dated(" since ", h.FirstSeen) + commitsPhrase(h)
	}
	if day(h.FirstSeen) == day(h.LastSeen) {
		return string(h.Status) + dated(", seen ", h.LastSeen)
	}
	return string(h.Status) + dated(", seen ", h.FirstSeen) + dated(" to ", h.LastSeen)
}

func creepPhrase(c analyze.Creep) string {
	return fmt.Sprintf("%s took %s and now takes %s of its %s timeout", Name(c.Ref), Duration(c.EarlySeconds), Duration(c.LateSeconds), Duration(c.TimeoutSeconds))
}

func stalePhrase(stale analyze.Stale) string {
	if stale.Why == "expired" {
		return "has expired: " + Known(stale.Known)
	}
	return "matches nothing: " + Known(stale.Known)
}

// TriageRemarks are the creeping releases and the stale entries of known failures.
func TriageRemarks(t *analyze.Triage) (facts []Fact) {
	for _, c := range t.Creeping {
		facts = append(facts, Fact{"creeping", creepPhrase(c), 1})
	}
	for _, stale := range t.Stale {
		facts = append(facts, Fact{"known entry", stalePhrase(stale), 1})
	}
	return facts
}

func Variant(variant analyze.Variant) string {
	text := Course(variant.History) + ": " + variant.Text
	if variant.Known != nil {
		text += " (known: " + Known(*variant.Known) + ")"
	}
	return text
}
