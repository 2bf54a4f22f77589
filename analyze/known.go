package analyze

import (
	"slices"
	"time"

	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/model/analysis"
)

// This file matches a verdict's roots, notes and tests against the user's list of known failures.

// Known holds the link and the note that a user attached to a known failure.
type Known struct {
	Link string `json:"link"`
	Note string `json:"note"`
}

// testFailed stands in for the cause of a failed test.
const testFailed Cause = "test-failed"

func hasExpired(k analysis.KnownFailure, now time.Time) bool {
	return !k.Until.IsZero() && !now.Before(k.Until.AddDate(0, 0, 1))
}

func matchesCauseAndText(k analysis.KnownFailure, cause Cause, texts []string) bool {
	hasCause := k.Cause == "" || k.Cause == string(cause)
	hasText := k.Text == nil || slices.ContainsFunc(texts, k.Text.MatchString)
	return hasCause && hasText
}

func matchesRoot(k analysis.KnownFailure, root Root) bool {
	texts := []string{root.Text}
	if first := root.FirstFailure; first != nil {
		texts = append(texts, first.Text, first.Message)
	}
	for _, citation := range root.Evidence {
		texts = append(texts, citation.Text)
	}
	return k.Test == nil && namesObject(k, root.Ref) && matchesCauseAndText(k, root.Cause, texts)
}

func namesObject(k analysis.KnownFailure, ref Ref) bool {
	// A namespace may have a suffix that differs in each run.
	isNamedInAnotherRun := kube.WithoutAnyRun(k.Root) == kube.StableNamespace(ref.Namespace)+"/"+ref.Name
	return slices.Contains([]string{"", ref.Name, ref.String()}, k.Root) || isNamedInAnotherRun
}

// matchesNote reports whether an entry excuses a note from --fail-on.
func matchesNote(k analysis.KnownFailure, note Finding) bool {
	texts := []string{note.Text}
	for _, citation := range note.Evidence {
		texts = append(texts, citation.Text)
	}
	matchesAs := func(code string) bool { return matchesCauseAndText(k, Cause(code), texts) }
	return k.Test == nil && namesObject(k, note.Ref) && slices.ContainsFunc(note.codes(), matchesAs)
}

func matchesTest(k analysis.KnownFailure, test Test) bool {
	isNamed := k.Root == "" && (k.Test == nil || k.Test.MatchString(test.Name))
	return test.Failed() && isNamed && matchesCauseAndText(k, testFailed, []string{test.Message})
}

// LabelKnown gives each root and failed test the first entry that matches it and has not expired at the run's own time.
func (internalAPI) LabelKnown(v *Verdict, entries []analysis.KnownFailure) { labelKnown(v, entries) }

// labelKnown returns, for each entry, whether it matches anything.
func labelKnown(v *Verdict, entries []analysis.KnownFailure) (used []bool) {
	used = make([]bool, len(entries))
	for i, entry := range slices.Backward(entries) {
		label := func(known **Known) {
			if used[i] = true; !hasExpired(entry, v.Time.Time) {
				*known = new(knownOf(entry))
			}
		}
		used[i] = slices.ContainsFunc(v.gated(), func(note Finding) bool { return matchesNote(entry, note) })
		for j := range v.Roots {
			if matchesRoot(entry, v.Roots[j]) {
				label(&v.Roots[j].Known)
			}
		}
		for j := range v.Tests {
			if matchesTest(entry, v.Tests[j]) {
				label(&v.Tests[j].Known)
			}
		}
	}
	return used
}

func knownOf(entry analysis.KnownFailure) Known { return Known{Link: entry.Link, Note: entry.Note} }
