package phrase

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze"
)

// WaiterFacts describes at most two waits in a job log. The first is the wait whose failure ended the job, or the
// likeliest one if that is not settled. The second is the other timed-out wait that named the most objects. If all is
// set, it lists every wait that did not pass.
func WaiterFacts(waiters []analyze.Waiter, all bool) (facts []Fact) {
	var owners, open, loud []analyze.Waiter
	for _, w := range waiters {
		switch {
		case w.OwnsExit:
			owners = append(owners, w)
		case !w.Settled:
			open = append(open, w)
		case w.TimedOut:
			loud = append(loud, w)
		}
	}
	slices.SortStableFunc(loud, func(a, b analyze.Waiter) int { return b.Blamed - a.Blamed })
	slices.Reverse(open) // the last is nearest to the exit
	if !all {
		if len(owners) > 0 {
			open = nil
		}
		owners, open, loud = owners[:min(1, len(owners))], open[:min(1, len(open))], loud[:min(1, len(loud))]
	}
	for _, w := range owners {
		facts = append(facts, Fact{"exit", Clauses("caused by "+waitPhrase(w), w.Remark, blamePhrase(w)), 3})
	}
	for _, w := range open {
		facts = append(facts, Fact{"exit not settled", Clauses(waitPhrase(w), w.Text, w.Remark, blamePhrase(w)), 3})
	}
	for _, w := range loud {
		facts = append(facts, Fact{"also timed out", Clauses(waitPhrase(w), w.Text, blamePhrase(w)), 2})
	}
	return facts
}

// waitPhrase describes a wait by its target and the chain from there to the root. Without a target, it returns the
// wait's command.
func waitPhrase(w analyze.Waiter) string {
	if w.Target.Name == "" {
		return w.Command
	}
	text := "the wait for " + Name(w.Target)
	for _, ref := range w.Chain[min(1, len(w.Chain)):] {
		text += " → " + ref.Name
	}
	return text
}

func blamePhrase(w analyze.Waiter) string {
	if w.Blamed < 2 {
		return ""
	}
	return fmt.Sprintf("it lists %d as timed out, but some may be ready", w.Blamed)
}
