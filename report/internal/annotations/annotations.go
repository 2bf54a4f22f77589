// Package annotations writes a verdict as GitHub workflow commands.
package annotations

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/phrase"
)

const (
	// GitHub keeps ten errors of a step, and the runner needs one for the exit status.
	maxAnnotations = 9
	// The runner cuts a message at 4,096 UTF-16 units. A text never has more of those than bytes, so counting bytes is
	// safe.
	maxAnnotationBytes = 4096
	maxAnnotationTitle = 200
)

var (
	annotationData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Write writes GitHub workflow commands: an error for each root, or for roots that share their cause;
// a warning if the verdict is inconclusive; and nothing if it is healthy.
func Write(w io.Writer, v *analyze.Verdict) error {
	var out strings.Builder
	annotate := func(level, title string, facts []phrase.Fact) {
		title = phrase.Elide(message.Inert(phrase.Labelled(v, title)), maxAnnotationTitle)
		fmt.Fprintf(&out, "::%s title=%s::%s\n", level, annotationProperty.Replace(title), annotationData.Replace(annotationMessage(facts)))
	}
	if v.Outcome == analyze.Inconclusive {
		facts := slices.Concat([]phrase.Fact{{Text: v.Summary}}, phrase.DoubtFacts(v), phrase.WaiterFacts(v.Waiters, false))
		annotate("warning", "inquest: inconclusive", slices.Concat(facts, testFacts(v), phrase.GapFacts(v.Gaps)))
	}
	groups := phrase.RootGroups(v.Roots)
	for i, group := range groups {
		if i == maxAnnotations-1 && len(groups) > maxAnnotations {
			annotate("error", "inquest: "+phrase.Plural(phrase.CountRoots(groups[i:]), "more root"), briefRootFacts(groups[i:]))
			break
		}
		facts := append([]phrase.Fact{{Text: group[0].Text}}, phrase.GroupFacts(group, 2)...)
		if i == 0 {
			facts = slices.Concat(facts, []phrase.Fact{{Label: "verdict", Text: v.Summary}}, testFacts(v), phrase.WaiterFacts(v.Waiters, false))
		}
		annotate("error", phrase.Name(group[0].Ref)+": "+string(group[0].Cause), facts)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// testFacts lists the first few failed tests, each with its message, its roots and its best lead. If the verdict has no
// root, the first test is shown in more detail.
func testFacts(v *analyze.Verdict) (facts []phrase.Fact) {
	const mostTests, leadsOfFirst = 5, 3
	failed := phrase.FailedTests(v)
	for i, test := range failed[:min(mostTests, len(failed))] {
		more := phrase.TestInBrief(v, test)
		if i == 0 && len(v.Roots) == 0 {
			more = phrase.TestFacts(v, test, leadsOfFirst)
		}
		facts = slices.Concat(facts, []phrase.Fact{{Label: phrase.TestName(test), Text: phrase.TestMessage(test)}}, more)
	}
	if hidden := len(failed) - mostTests; hidden > 0 {
		facts = append(facts, phrase.Fact{Text: "and " + phrase.Plural(hidden, "more failed test")})
	}
	return facts
}

func briefRootFacts(groups [][]analyze.Root) (facts []phrase.Fact) {
	for _, group := range groups {
		for _, root := range group {
			facts = append(facts, phrase.Fact{Label: phrase.Name(root.Ref), Text: string(root.Cause)})
		}
	}
	return facts
}

// annotationMessage has a line for each fact. If they do not fit, it shortens every line before it drops any, since the
// last lines say what to do next.
func annotationMessage(facts []phrase.Fact) string {
	var lines []string
	for _, limit := range []int{1000, 400, 200} {
		lines = lines[:0]
		for i, f := range facts {
			switch {
			case f.Label != "":
				f.Text = f.Label + ": " + f.Text
			case i > 0:
				f.Text = "  " + f.Text
			}
			lines = append(lines, phrase.Elide(message.Inert(f.Text), limit))
		}
		if text := strings.Join(lines, "\n"); len(text) <= maxAnnotationBytes {
			return text
		}
	}
	var kept strings.Builder
	for kept.Len()+len(lines[0]) < maxAnnotationBytes-len("\nand 1000000 more lines") {
		kept.WriteString(lines[0] + "\n")
		lines = lines[1:]
	}
	return kept.String() + "and " + phrase.Plural(len(lines), "more line")
}
