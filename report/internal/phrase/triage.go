package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
)

// RunOutcome returns how a triage counts a run. A run whose test failed counts as failed, even if its verdict is
// inconclusive about the cause.
func RunOutcome(run analyze.PastRun) analyze.Outcome {
	if len(run.Faults) > 0 {
		return analyze.Failed
	}
	return run.Outcome
}

// FailedRuns counts the runs that have a root or a failed test.
func FailedRuns(t *analyze.Triage) int {
	return t.Runs - len(t.Healthy) - len(UnexplainedRuns(t)) - len(t.Unreadable)
}

func TriageSummary(t *analyze.Triage) string {
	summary := fmt.Sprintf("%d of %s failed", FailedRuns(t), Plural(t.Runs, "run"))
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

// UnexplainedRuns returns the inconclusive runs that are in no group.
func UnexplainedRuns(t *analyze.Triage) (paths []string) {
	for _, run := range t.Order {
		if RunOutcome(run) == analyze.Inconclusive {
			paths = append(paths, run.Path)
		}
	}
	return paths
}

// Course describes a fault's history in a triage, such as "flaky, seen 3 March to 24 March".
func Course(h analyze.History) string {
	status := string(h.Status) + scopePhrase(h)
	if h.Status == analyze.New || h.Status == analyze.Persistent {
		return status + dated(" since ", *cmp.Or(h.Since, &h.FirstSeen)) + commitsPhrase(h)
	}
	if day(h.FirstSeen) == day(h.LastSeen) {
		return status + dated(", seen ", h.LastSeen)
	}
	return status + dated(", seen ", h.FirstSeen) + dated(" to ", h.LastSeen)
}

// VariantCourse is Course for a variant. If the variant's error is worded differently from run to run, it adds the
// number of wordings.
func VariantCourse(variant analyze.Variant) string {
	if variant.Wordings > 0 {
		return Course(variant.History) + ", in " + Plural(variant.Wordings, "wording")
	}
	return Course(variant.History)
}

// StripMark is one mark of a strip, and what it means. A strip has one mark for each run, as in "..x.x".
type StripMark struct{ Mark, Meaning string }

// StripLegend explains the marks that a triage's strips have.
func StripLegend(t *analyze.Triage) []StripMark {
	legend := []StripMark{{"x", "has it"}, {".", "lacks it"}, {"o", "has another error there"}, {"?", "did not get that far"}}
	return slices.DeleteFunc(legend, func(m StripMark) bool {
		isInStrip := func(v analyze.Variant) bool { return strings.Contains(v.Strip, m.Mark) }
		return !slices.ContainsFunc(t.Groups, func(g analyze.Group) bool { return slices.ContainsFunc(g.Variants, isInStrip) })
	})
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

// TriageRemarks lists the releases that are creeping towards their timeouts, and the known failures that have expired
// or match nothing.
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
	text := VariantCourse(variant) + ": " + variant.Text
	if variant.Known != nil {
		text += " (known: " + Known(*variant.Known) + ")"
	}
	return text
}
