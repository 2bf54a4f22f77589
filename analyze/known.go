package analyze

import (
	"regexp"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/kube"
)

// Known is what a user has noted of a failure.
type Known struct {
	Link string `json:"link"`
	Note string `json:"note"`
}

// KnownFailure labels the failures that match all of its conditions which are set.
type KnownFailure struct {
	Known
	// Root is NAMESPACE/NAME, or NAME in any namespace.
	Root       string
	Cause      Cause
	Test, Text *regexp.Regexp
	// Until is the last day on which it counts, or zero.
	Until time.Time
}

// testFailed stands in for the cause of a failed test.
const testFailed Cause = "test-failed"

func (k KnownFailure) hasExpired(now time.Time) bool {
	return !k.Until.IsZero() && !now.Before(k.Until.AddDate(0, 0, 1))
}

func (k KnownFailure) matches(cause Cause, texts []string) bool {
	return (k.Cause == "" || k.Cause == cause) && (k.Text == nil || slices.ContainsFunc(texts, k.Text.MatchString))
}

func (k KnownFailure) matchesRoot(root Root) bool {
	texts := []string{root.Text}
	if first := root.FirstFailure; first != nil {
		texts = append(texts, first.Text, first.Message)
	}
	for _, citation := range root.Evidence {
		texts = append(texts, citation.Text)
	}
	isNamed := k.Root == "" || k.Root == root.Name || k.Root == root.String() || kube.WithoutAnyRun(k.Root) == kube.StableNamespace(root.Namespace)+"/"+root.Name
	return k.Test == nil && isNamed && k.matches(root.Cause, texts)
}

func (k KnownFailure) matchesTest(test Test) bool {
	return test.Failed() && k.Root == "" && (k.Test == nil || k.Test.MatchString(test.Name)) && k.matches(testFailed, []string{test.Message})
}

// LabelKnown gives each root and failed test the first entry that matches it and has not expired at the run's own time.
// It returns, for each entry, whether it matches anything.
func (v *Verdict) LabelKnown(entries []KnownFailure) (used []bool) {
	used = make([]bool, len(entries))
	for i, entry := range slices.Backward(entries) {
		label := func(known **Known) {
			if used[i] = true; !entry.hasExpired(v.Time.Time) {
				*known = &entry.Known
			}
		}
		for j := range v.Roots {
			if entry.matchesRoot(v.Roots[j]) {
				label(&v.Roots[j].Known)
			}
		}
		for j := range v.Tests {
			if entry.matchesTest(v.Tests[j]) {
				label(&v.Tests[j].Known)
			}
		}
	}
	return used
}
