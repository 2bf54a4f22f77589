package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

const (
	// GitHub keeps ten errors of a step, and the runner needs one for the exit status.
	maxAnnotations = 9
	// The runner cuts a message at 4,096 UTF-16 units, which are never more than the bytes.
	maxAnnotationBytes = 4096
	maxAnnotationTitle = 200
)

var (
	annotationData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotations writes GitHub workflow commands: an error for each root, or for roots that share their cause;
// a warning if the verdict is inconclusive; and nothing if it is healthy.
func Annotations(w io.Writer, v *analyze.Verdict) error {
	var out strings.Builder
	annotate := func(level, title string, facts []fact) {
		title = elide(message.Inert(labelled(v, title)), maxAnnotationTitle)
		fmt.Fprintf(&out, "::%s title=%s::%s\n", level, annotationProperty.Replace(title), annotationData.Replace(annotationMessage(facts)))
	}
	if v.Outcome == analyze.Inconclusive {
		facts := slices.Concat([]fact{{text: v.Summary}}, doubtFacts(v), waiterFacts(v.Waiters, false))
		if failed := failedTests(v); len(failed) > 0 {
			facts = slices.Concat(facts, []fact{{label: testName(failed[0]), text: failed[0].Message}}, testFacts(failed[0], 3))
		}
		annotate("warning", "inquest: inconclusive", append(facts, gapFacts(v.Gaps)...))
	}
	groups := rootGroups(v.Roots)
	for i, group := range groups {
		if i == maxAnnotations-1 && len(groups) > maxAnnotations {
			annotate("error", "inquest: "+plural(countRoots(groups[i:]), "more root"), briefRootFacts(groups[i:]))
			break
		}
		facts := append([]fact{{text: group[0].Text}}, groupFacts(group, 2)...)
		if i == 0 {
			facts = append(append(facts, fact{label: "verdict", text: v.Summary}), waiterFacts(v.Waiters, false)...)
		}
		annotate("error", name(group[0].Ref)+": "+string(group[0].Cause), facts)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// labelled tells the runs of a matrix apart.
func labelled(v *analyze.Verdict, text string) string {
	if v.Label == "" {
		return text
	}
	return "[" + v.Label + "] " + text
}

func briefRootFacts(groups [][]analyze.Root) (facts []fact) {
	for _, group := range groups {
		for _, root := range group {
			facts = append(facts, fact{label: name(root.Ref), text: string(root.Cause)})
		}
	}
	return facts
}

// annotationMessage has a line for each fact. It shortens them all before it drops the last, which says what to do next.
func annotationMessage(facts []fact) string {
	var lines []string
	for _, limit := range []int{1000, 400, 200} {
		lines = lines[:0]
		for i, f := range facts {
			switch {
			case f.label != "":
				f.text = f.label + ": " + f.text
			case i > 0:
				f.text = "  " + f.text
			}
			lines = append(lines, elide(message.Inert(f.text), limit))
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
	return kept.String() + "and " + plural(len(lines), "more line")
}
