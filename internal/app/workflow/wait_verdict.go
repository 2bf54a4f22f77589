package workflow

import (
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
)

// verdict returns a verdict that begins with why the wait failed: the roots that block its objects, or else what was
// missing.
func (f waitFailure) verdict(evidence *bundle.Evidence) *analyze.Verdict {
	evidence.TestStatus = new(1)
	verdict, unready := analyze.Internal(analysis.Key).Await(evidence, f.unready)
	f.replaceTest(verdict)
	behind := rootsBehind(verdict, unready)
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

// replaceTest rewords a verdict that mentions a failed test. The analysis takes the wait's exit status for a test's,
// but no test has run.
func (f waitFailure) replaceTest(verdict *analyze.Verdict) {
	verdict.Tests = verdict.Tests[:0]
	for i, doubt := range verdict.Doubts {
		if doubt.Code == string(analyze.CauseTestFailed) {
			verdict.Doubts[i].Text = "The wait did not pass: " + f.reason + "."
		}
	}
}

// rootsBehind returns the roots that hold up any of the objects.
func rootsBehind(verdict *analyze.Verdict, unready []analysis.Unready) []analyze.Root {
	relevant := map[analyze.Ref]bool{}
	for _, object := range unready {
		for _, root := range object.Roots {
			relevant[root] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(verdict.Roots), func(root analyze.Root) bool { return !relevant[root.Ref] })
}
