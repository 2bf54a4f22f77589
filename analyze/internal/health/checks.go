package health

import (
	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/trace"
)

// suspicions returns a doubt for each object that a check finds suspicious, such as a LoadBalancer whose address is
// pending.
func suspicions(r *trace.Result) (doubts []Doubt) {
	for _, c := range r.LooseChecks() {
		if c.Sign >= cause.Suspicion {
			doubts = append(doubts, notReady(c.Key(), c.Text, c.Evidence...))
		}
	}
	return doubts
}
