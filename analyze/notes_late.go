package analyze

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// lateNotes explains a failed test in which nothing broke: the releases were ready too late, or the chain was long.
func (q *inquiry) lateNotes(v *Verdict) (notes []Finding) {
	unfinished := len(v.Roots) > 0 && !slices.ContainsFunc(v.Roots, func(r Root) bool { return r.Cause != inProgress.Code })
	if !unfinished && (len(v.Roots) > 0 || !q.testFailed()) {
		return nil
	}
	chain := filter(v.Releases, func(r Release) bool { return r.Critical && !r.Created.IsZero() })
	if len(chain) == 0 {
		return nil
	}
	slices.SortStableFunc(chain, func(a, b Release) int { return a.DependenciesReady.Compare(b.DependenciesReady.Time) })
	last := chain[len(chain)-1]
	if ago := (interval{last.Ready.Time, q.now}).length(); !last.Ready.IsZero() && ago <= 2*grace {
		notes = append(notes, Finding{
			Ref: last.Ref, Code: "ready-late", Text: "It became Ready only " + span(ago) + " before the capture, perhaps after the test's deadline.",
			Evidence: []Citation{q.cite(q.unitByRef[last.Ref].origin, last.Ref, last.Ready.Time, "became Ready")},
		})
	}
	if took := (interval{chain[0].Created.Time, firstKnown(last.Ready.Time, q.now)}).length(); len(chain) > 1 && took >= grace {
		slices.SortStableFunc(chain, func(a, b Release) int { return int(b.WorkingSeconds - a.WorkingSeconds) })
		var slowest []string
		for _, r := range chain[:min(3, len(chain))] {
			slowest = append(slowest, r.Name+" "+span(time.Duration(r.WorkingSeconds)*time.Second))
		}
		notes = append(notes, Finding{
			Ref: last.Ref, Code: "slow-chain",
			Text:     fmt.Sprintf("It ends a chain of %d releases that took %s, one after another; the slowest: %s.", len(chain), span(took), strings.Join(slowest, ", ")),
			Evidence: []Citation{q.infer(last.Ref, "from the releases' start and Ready times")},
		})
	}
	return notes
}
