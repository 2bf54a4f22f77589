package health

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// withFailedTest adds the doubt that a test failed, and drops the doubts that have nothing to do with that test.
func withFailedTest(r *trace.Result, doubts []Doubt) []Doubt {
	own := list.Where(doubts, func(d Doubt) bool { return !isBesideThePoint(r, d) })
	othersFail := len(own) < len(doubts)
	return append(own, failedTest(r, othersFail))
}

// isBesideThePoint reports whether a doubt is irrelevant to the failed tests, because it is about an object that is
// not linked to any of them. A cluster without workloads is irrelevant too, if the test's output was kept.
func isBesideThePoint(r *trace.Result, d Doubt) bool {
	if d.Code == NothingToJudge {
		return r.Index.Collected(kinds.Pod.Plural) && r.Index.Evidence().Output != nil
	}
	if n := r.Node(d.Key); n != nil && (n.Aside != trace.NotAside || n.IsRelease()) {
		isAnotherTests := r.Units.Suite.IsAnothers(n.Namespace) && r.Units.Suite.IsAnothers(n.TargetNamespace())
		return n.Aside != trace.NotAside || isAnotherTests
	}
	isOfAnObject := d.Code == NotReady || d.Code == Restarting || d.Code == OldFailure
	isElsewhere := (d.Namespace != "" || d.Is(kinds.Namespace)) && !r.Units.Suite.IsTied(d.Key)
	return isOfAnObject && (isElsewhere || r.Units.Suite.MayBeAStrangers(d.Key))
}

// failedTest returns the doubt for a test that failed while no root explains that.
func failedTest(r *trace.Result, othersFail bool) Doubt {
	tests := list.Where(r.Units.Suite.Tests, func(t *suite.Test) bool { return !t.IsWholeCommand() })
	failed := len(list.Where(tests, func(t *suite.Test) bool { return t.Status == bundle.TestFailed }))
	outcome := fmt.Sprintf("%d of %s failed", failed, texts.Counted(len(tests), "test"))
	if failed == 0 {
		outcome = fmt.Sprintf("the test exited with status %d", *r.Index.Evidence().TestStatus)
	}
	headline := outcome + ", but " + AllReady(r) + " and nothing is failing"
	isSetAside := func(n *trace.Node) bool { return n.Aside != trace.NotAside }
	if members, _ := r.Members(); othersFail || len(members) == 0 || slices.ContainsFunc(r.Nodes, isSetAside) {
		headline = outcome + ", and no fault of the cluster is known to explain that"
	}
	return doubt(cluster.Key{}, TestFailed, headline, words.Capitalized(outcome), "read the test's own output")
}
