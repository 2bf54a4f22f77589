package cluster

import (
	"slices"

	"github.com/inquest/inquest/bundle"
)

// indexTests keeps one result for each name. Of two reports, the one in which a test failed counts.
func (ix *Index) indexTests() {
	places := map[string]int{}
	for _, test := range ix.evidence.Tests {
		i, isKnown := places[test.Name]
		switch {
		case !isKnown:
			places[test.Name], ix.tests = len(ix.tests), append(ix.tests, test)
		case test.Status == bundle.TestFailed && ix.tests[i].Status != bundle.TestFailed:
			ix.tests[i] = test
		}
	}
	ix.reportsFailure = slices.ContainsFunc(ix.tests, func(test *bundle.Test) bool { return test.Status == bundle.TestFailed })
}

// Tests returns the cases of the test reports.
func (ix *Index) Tests() []*bundle.Test { return ix.tests }

// TestPassed reports whether the test is known to have passed. A report of a failure overrules its status.
func (ix *Index) TestPassed() bool {
	return ix.evidence.TestStatus != nil && !ix.TestFailed()
}

// TestFailed reports whether the test is known to have failed.
func (ix *Index) TestFailed() bool {
	return ix.reportsFailure || ix.evidence.TestStatus != nil && *ix.evidence.TestStatus != 0
}
