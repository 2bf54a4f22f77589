//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func TestTwoGreenInstallsDoNotDiffer(t *testing.T) {
	var bundles []string
	for _, name := range []string{"first", "second"} {
		// A subtest, so that the namespace is gone before it is made again.
		t.Run(name, func(t *testing.T) {
			namespace := newNamespace(t, "twice")
			helm(t, namespace, "steady", "", patience).must(t)
			helm(t, namespace, "shaky", shakyValues, patience).must(t)
			bundles = append(bundles, collect(t, name, 0).path)
		})
	}
	diff := decode[analyze.Diff](t, inquest(t, append([]string{"diff", "-o", "json"}, bundles...)...).must(t))
	if len(diff.OnlyInFailure) > 0 || !slices.ContainsFunc(diff.InBoth, func(f analyze.Finding) bool { return f.Code == "restarted" }) {
		t.Errorf("only in the second: %+v\nin both: %+v", diff.OnlyInFailure, diff.InBoth)
	}
}
