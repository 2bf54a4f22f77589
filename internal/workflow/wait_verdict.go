package workflow

import (
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
)

// passingVerdict judges only the releases that were waited for, so that no other turns a test report red.
func (r WaitRequest) passingVerdict(evidence *bundle.Evidence) *analyze.Verdict {
	awaited := *evidence
	awaited.TestStatus = new(0)
	awaited.HelmReleases = slices.DeleteFunc(slices.Clone(evidence.HelmReleases), func(release *bundle.HelmRelease) bool { return !r.awaits(release) })
	awaited.Resources, awaited.Revisions, awaited.Workloads, awaited.Pods = nil, nil, nil, nil
	return analyze.Run(&awaited)
}

// verdict leads with why the wait failed: the roots behind its releases, or else what it lacked.
func (f waitFailure) verdict(evidence *bundle.Evidence) *analyze.Verdict {
	evidence.TestStatus = new(1)
	verdict := analyze.Run(evidence)
	behind := rootsBehind(verdict, f.unready)
	others := slices.DeleteFunc(verdict.Roots, func(root analyze.Root) bool {
		return slices.ContainsFunc(behind, func(b analyze.Root) bool { return b.Ref == root.Ref })
	})
	verdict.Roots = append(behind, others...)
	switch {
	case len(verdict.Roots) == 0:
		verdict.Summary = f.reason
	case len(behind) == 0:
		verdict.Summary = f.reason + ". Elsewhere in the cluster: " + verdict.Summary
	case f.lacking:
		verdict.Summary = f.reason + ". Also: " + verdict.Summary
	}
	return verdict
}
