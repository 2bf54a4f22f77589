package analyze

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/compare"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/deployers"
	"github.com/inquest/inquest/analyze/internal/deploy/generic"
	"github.com/inquest/inquest/analyze/internal/health"
	"github.com/inquest/inquest/analyze/internal/infer"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/analyze/internal/notes"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/texts"
	"github.com/inquest/inquest/internal/model/analysis"
)

// Run reaches a verdict on the evidence, which it does not change.
func Run(evidence *bundle.Evidence) *Verdict {
	return judgeRun(evidence, nil).finished()
}

// judged is the result of all the phases for one cluster.
type judged struct {
	compare.Run
	verdict *Verdict
	// earlier holds the verdicts on the cluster as it was when tests failed. They have contributed to verdict.
	earlier []*earlierState
}

// judgeState runs the phases on one state of a cluster: infer, index, units, findings, edges and roots, verdict. None changes what an earlier one made.
func judgeState(evidence *bundle.Evidence, green []*trace.Result, awaited ...cluster.Key) judged {
	ix, units := readUnits(evidence)
	return judgeUnits(ix, units, green, awaited)
}

func readUnits(evidence *bundle.Evidence) (*cluster.Index, *deploy.Set) {
	return deploy.Read(cluster.New(infer.Resolve(evidence)), deployers.All, generic.Deployer{})
}

func judgeUnits(ix *cluster.Index, units *deploy.Set, green []*trace.Result, awaited []cluster.Key) judged {
	findings := map[*deploy.Unit]*cause.Finding{}
	for _, u := range units.All() {
		findings[u] = cause.Diagnose(ix, units, u)
	}
	return conclude(trace.Follow(ix, units, findings, green, awaited), green)
}

// conclude turns the trace of one cluster into its verdict.
func conclude(r *trace.Result, green []*trace.Result) judged {
	ix, evidence := r.Index, r.Index.Evidence()
	run := compare.Run{Result: r, Timeline: compare.Timeline(r), Tests: meanwhile.Tests(r, green)}
	v := &Verdict{
		Schema: verdictSchema, Time: cluster.Stamp(ix.Now()), Label: ix.Scrub(evidence.Label), TestStatus: evidence.TestStatus,
		Inputs: slices.Clone(evidence.Inputs), Edges: edges(r), Blocked: blocked(r), Gaps: gaps(r), Resources: weighResources(ix),
		Releases: releases(ix, run.Timeline), Waiters: waiters(r), Tests: tests(ix, run.Tests),
	}
	if evidence.Run != nil {
		v.Run = new(*evidence.Run)
	}
	run.Load = v.Resources.load()
	v.Roots, run.RootNotes = describeRoots(r, run.Tests, v.Resources)
	labelGuesses(r, v.Roots)
	run.Notes = slices.Concat(
		notes.OfOtherErrors(ix, run.RootNotes), notes.OfFailures(r), notes.OfCluster(r, v.Resources.shortage()),
		compare.Lateness(r, run.Timeline), notes.OfThePast(r),
	)
	v.Notes = findings(notes.OwnFirst(r, run.Notes))
	v.decide(r)
	run.Healthy = v.Outcome == Healthy
	return judged{Run: run, verdict: v}
}

// decide sets the outcome, the summary and the doubts.
func (v *Verdict) decide(r *trace.Result) {
	if len(v.Roots) > 0 {
		v.Outcome, v.Summary = Failed, withStaleness(r.Index, summarizeRoots(r))
		return
	}
	doubts := health.Doubts(r)
	if len(doubts) == 0 {
		v.Outcome, v.Summary = Healthy, withStaleness(r.Index, health.AllReady(r))
		return
	}
	v.Outcome, v.Summary = Inconclusive, doubts[0].Headline
	for _, doubt := range doubts {
		v.Doubts = append(v.Doubts, finding(doubt.Note))
	}
}

// withStaleness appends a warning to a statement if the evidence is out of date. The statement may be empty.
func withStaleness(ix *cluster.Index, statement string) string {
	staleness := health.Staleness(ix)
	if staleness == "" || statement == "" {
		return statement + staleness
	}
	return statement + "; " + staleness
}

// summarizeRoots returns a headline such as "1 root cause; 3 of 9 releases are blocked behind it".
func summarizeRoots(r *trace.Result) string {
	roots := r.Roots()
	members, noun := r.Members()
	summary := texts.Counted(len(roots), "root cause")
	if !slices.ContainsFunc(roots, func(n *trace.Node) bool { return !n.Finding.Is(cause.InProgress) }) {
		summary = "no failure shows, but " + texts.Counted(len(roots), noun) + " had not finished"
	}
	if blocked := len(list.Where(members, func(n *trace.Node) bool { return len(n.BlockedBy) > 0 })); blocked > 0 {
		verb, pronoun := "are", "it"
		if blocked == 1 {
			verb = "is"
		}
		if len(roots) > 1 {
			pronoun = "them"
		}
		summary += fmt.Sprintf("; %d of %s %s blocked behind %s", blocked, texts.Counted(len(members), noun), verb, pronoun)
	}
	if r.Index.TestPassed() {
		summary += "; the test passed all the same"
	}
	return summary
}

// Causes lists every cause, the most informative first.
func (internalAPI) Causes() []analysis.CauseInfo {
	var causes []analysis.CauseInfo
	for _, c := range cause.All() {
		causes = append(causes, analysis.CauseInfo{Code: c.Code, Family: c.Family, Meaning: c.Meaning, Next: c.Next, Final: c.Final})
	}
	return causes
}
