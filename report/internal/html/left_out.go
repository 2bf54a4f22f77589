package html

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// leftOutFacts says what the input or the verdict has and the page does not.
func leftOutFacts(v *analyze.Verdict, timeline *pageTimeline) (facts []pageFact) {
	add := func(label, text string) { facts = append(facts, pageFact{label, text}) }
	if failed := phrase.FailedTests(v); len(failed) > mostTestCards {
		add("failed tests", fmt.Sprintf("%d after the first %d. The JSON verdict has them all.", len(failed)-mostTestCards, mostTestCards))
	}
	if timeline != nil && timeline.testsLeftOut > 0 {
		add("timeline", phrase.Plural(timeline.testsLeftOut, "test")+", for lack of a time or of room.")
	}
	details := v.Details
	if details == nil {
		add("evidence", "This page was made from a verdict alone, so it holds no conditions, events or logs.")
		return facts
	}
	moments := details.MomentsLeftOut
	if timeline != nil {
		moments += len(slices.DeleteFunc(slices.Clone(details.Moments), timeline.axis.shows))
	}
	if moments > 0 {
		add("timeline", fmt.Sprintf("%d of the restarts and Warnings. They happened before or after it, or did not fit.", moments))
	}
	if details.LeftOut > 0 {
		add("objects", phrase.Plural(details.LeftOut, "object")+", for lack of room. The input has them.")
	}
	add("evidence", "The page has the releases, the workloads, their pods, and the objects that the verdict names. "+
		"Logs are cut to their ends and their cited lines, and long lists of events to their first and last. Each cut is marked.")
	return facts
}
