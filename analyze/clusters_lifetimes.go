package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file deals with clusters that a test creates and destroys itself.

// firstSeen returns when the recording of a cluster began, or zero if there is none.
func (j judged) firstSeen() (from time.Time) {
	if recording := j.Index.Evidence().Recording; recording != nil {
		from, _ = recording.Span()
	}
	return from
}

// lastSeen returns the time of the latest evidence of a cluster.
func (j judged) lastSeen() time.Time {
	if recording := j.Index.Evidence().Recording; recording != nil {
		_, until := recording.Span()
		return until
	}
	return j.Index.Now()
}

// isOfAnEarlierStage reports whether a cluster was gone before another appeared. The test then went on without it.
func (run judgedRun) isOfAnEarlierStage(c judged) bool {
	isGone := slices.ContainsFunc(c.verdict.Gaps, func(gap Gap) bool { return gap.What == readname.ClusterGone })
	return isGone && slices.ContainsFunc(run.clusters, func(other judged) bool { return other.firstSeen().After(c.lastSeen()) })
}

// rank returns a sort key for a cluster, which is higher if the cluster is worse off. Between clusters with the same
// outcome, one that the test had finished with ranks lower. After that, a cluster with the fault that the test's error
// names ranks higher, however severe the faults of another are.
func (run judgedRun) rank(c judged) []int {
	flag := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	tie := suite.Untied
	for _, root := range c.Roots() {
		if slices.ContainsFunc(c.verdict.Roots, func(kept Root) bool { return kept.Ref == root.Ref }) {
			tie = max(tie, root.StrongestTie())
		}
	}
	return []int{
		flag(len(c.verdict.Roots) > 0), flag(c.verdict.Outcome == Failed), flag(c.verdict.Outcome != Healthy),
		flag(!run.isOfAnEarlierStage(c)), flag(slices.ContainsFunc(c.verdict.Roots, c.answersTheError)), c.severity(), int(tie),
	}
}

// excuseEmptyClusters drops the doubt about a recorded cluster that runs nothing, such as a bare control plane, if the
// run has something to judge elsewhere.
func (run judgedRun) excuseEmptyClusters() {
	hasMembers := func(c judged) bool {
		members, _ := c.Members()
		return len(members) > 0
	}
	for _, c := range run.clusters {
		isWatched := c.Index.Evidence().Recording != nil && c.Index.Collected(kinds.Pod.Plural)
		if isWatched && slices.ContainsFunc(run.clusters, hasMembers) {
			c.verdict.dropDoubt(func(doubt Finding) bool { return doubt.Code == health.NothingToJudge })
		}
	}
}

// dropDoubt removes the first doubt that matches. If no doubt is left, the outcome becomes healthy.
func (v *Verdict) dropDoubt(matches func(Finding) bool) {
	i := slices.IndexFunc(v.Doubts, matches)
	if i < 0 {
		return
	}
	if v.Doubts = slices.Delete(v.Doubts, i, i+1); len(v.Doubts) == 0 {
		v.Outcome, v.Summary = Healthy, "nothing is failing"
	} else if i == 0 {
		// The summary was that of the dropped doubt.
		v.Summary, _, _ = strings.Cut(v.Doubts[0].Text, ". To settle it")
	}
}

// disownLeftOutClusters clears the Cluster of each gap about a cluster that was not recorded. Such a gap belongs to the
// whole run.
func (j judged) disownLeftOutClusters() {
	for i, gap := range j.verdict.Gaps {
		isLeftOut := func(read bundle.Read) bool { return read.What == gap.What && read.Outcome == bundle.NotCollected }
		if slices.ContainsFunc(j.Index.Evidence().Reads, isLeftOut) {
			j.verdict.Gaps[i].Cluster = ""
		}
	}
}
