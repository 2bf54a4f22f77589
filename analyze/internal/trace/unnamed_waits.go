package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// unfinishedWorkloadsOf handles a timed-out wait that does not name its target, such as a polling loop or the rollout
// of a StatefulSet. It judges each of the test's unfinished workloads as if the test had waited for it.
func (r *Result) unfinishedWorkloadsOf(t *suite.Test) (findings []*cause.Finding) {
	i := slices.IndexFunc(t.Errors, func(e suite.Error) bool { return e.Waited && len(e.About) == 0 })
	if i < 0 {
		return nil
	}
	for _, o := range r.Index.Objects() {
		if !isUnfinishedWorkload(o) || t.TieToFault(o.Key, r.troubledSince(o)) == suite.Untied || o.IsInfrastructure() {
			continue
		}
		if f := cause.OfTestWait(r.Index, r.Units, o, t.Errors[i]); f.NamesFault() || f.WaitingFor != "" {
			findings = append(findings, f)
		}
	}
	return findings
}

func isUnfinishedWorkload(o *cluster.Object) bool {
	isWorkload := o.Living() && o.Row().Is(kinds.Workload) && o.Top() == o
	return isWorkload && !o.Deleting() && o.Unfinished() != ""
}
