package analyze

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
)

// judgeWorstCluster judges each cluster that a text shows by itself, so that one's health cannot hide another's failure.
// It returns the one that fares worst, with a gap that names the others.
func judgeWorstCluster(evidence *bundle.Evidence, green []*trace.Result) judged {
	var runs []judged
	for _, cluster := range evidence.PerCluster() {
		runs = append(runs, judge(cluster, green))
	}
	if len(runs) == 1 {
		return runs[0]
	}
	worst := slices.MaxFunc(runs, func(a, b judged) int { return a.severity() - b.severity() })
	var outcomes []string
	for _, run := range runs {
		outcomes = append(outcomes, cmp.Or(run.verdict.Label, "the default")+" is "+string(run.verdict.Outcome))
	}
	worst.verdict.Gaps = append(worst.verdict.Gaps, Gap{
		What: "clusters", Why: string(bundle.CutOff), Detail: "the text is of several clusters, and only the worst is told: " + words.Listed(outcomes, 4),
	})
	return worst
}

// severity rises from healthy to a failure with a cause.
func (j judged) severity() int {
	roots := j.Roots()
	tests := []bool{
		!j.Healthy,
		len(roots) > 0,
		slices.ContainsFunc(roots, func(n *trace.Node) bool { return n.Finding.Attempt.Failure != nil || n.Fails() }),
		slices.ContainsFunc(roots, (*trace.Node).Fails),
	}
	return len(list.Where(tests, func(holds bool) bool { return holds }))
}
