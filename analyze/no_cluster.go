package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file words the verdict on a recorded run in which no cluster ever answered. Creating it is then probably what failed.

func (j judged) sawNoCluster() bool {
	evidence := j.Index.Evidence()
	wasRecorded := !evidence.Began.IsZero()
	showsCluster := j.Index.ShowsPods() || j.Index.Collected(kinds.Namespace.Plural)
	return wasRecorded && evidence.Recording == nil && !showsCluster
}

// leadWithTheOutput puts the test's own error in the summary. It reports once that no cluster was seen, instead of
// listing each kind that could not be read.
func (j judged) leadWithTheOutput() {
	v := j.verdict
	if v.Outcome == Inconclusive {
		v.Summary = "no cluster was ever seen" + j.whatTheTestSaid()
	}
	v.Doubts = list.Where(v.Doubts, func(doubt Finding) bool {
		return doubt.Code != health.NothingToJudge && doubt.Code != health.TestFailed
	})
	v.Doubts = slices.Insert(v.Doubts, 0, Finding{
		Code: health.NothingToJudge, Evidence: []Citation{},
		Text: "No cluster was ever seen. To settle it, name the test's kubeconfig with --kubeconfig FILE.",
	})
	saysWhy := slices.ContainsFunc(v.Gaps, func(gap Gap) bool { return gap.What == combine.ReadCluster })
	v.Gaps = list.Where(v.Gaps, func(gap Gap) bool {
		isRepeat := saysWhy && gap.What == readname.Journal
		return !isRepeat && (gap.Why != notCollected || gap.Detail != "")
	})
	for i := range v.Tests {
		v.Tests[i].Remark = ""
	}
}

// whatTheTestSaid returns the end of a sentence that quotes the first failed test, or "" if the test did not fail.
func (j judged) whatTheTestSaid() string {
	if !j.Index.TestFailed() {
		return ""
	}
	i := slices.IndexFunc(j.verdict.Tests, func(test Test) bool { return test.Status == bundle.TestFailed && test.Message != "" })
	switch {
	case j.Index.Evidence().Output == nil && len(j.Index.Tests()) == 0:
		return "; --keep-output would show why the test failed"
	case i < 0:
		return ", and the test failed"
	}
	return ", and the test failed: " + j.Index.Quote(j.verdict.Tests[i].Message)
}
