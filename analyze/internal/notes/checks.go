package notes

import (
	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/trace"
)

// ofChecks returns a note for each object in which a check found a problem, unless that is reported as a root or a
// doubt.
func ofChecks(r *trace.Result) (notes []cause.Note) {
	raisesDoubts := !r.Index.TestPassed() && len(r.Roots()) == 0
	for _, c := range r.LooseChecks() {
		isDoubt := c.Sign >= cause.Suspicion && raisesDoubts
		// OfCluster quotes the status of a troubled resource.
		if c.Sign > cause.Routine && !isDoubt && !r.Index.Object(c.Key()).IsTroubled() {
			notes = append(notes, c.Note(c.Key(), c.Cause.Code, ""))
		}
	}
	return notes
}
