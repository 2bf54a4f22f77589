package cluster

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// indexTests keeps one result for each test. If a test is in two reports, the one in which it failed counts. Tests of
// different packages or suites that share a name get their full names.
func (ix *Index) indexTests() {
	firstFullName, hasNamesake := map[string]string{}, map[string]bool{}
	for _, test := range ix.evidence.Tests {
		firstFullName[test.Name] = cmp.Or(firstFullName[test.Name], test.FullName)
		if test.FullName != "" && test.FullName != firstFullName[test.Name] {
			hasNamesake[test.Name] = true
		}
	}
	places := map[string]int{}
	for _, test := range ix.evidence.Tests {
		if hasNamesake[test.Name] && test.FullName != "" {
			renamed := *test
			renamed.Name = test.FullName
			test = &renamed
		}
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

// TestPassed reports whether the test is known to have passed. A failure in a test report overrides an exit status of
// 0.
func (ix *Index) TestPassed() bool {
	return ix.evidence.TestStatus != nil && !ix.TestFailed()
}

// TestFailed reports whether the test is known to have failed.
func (ix *Index) TestFailed() bool {
	return ix.reportsFailure || ix.evidence.TestStatus != nil && *ix.evidence.TestStatus != 0
}
