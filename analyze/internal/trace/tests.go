package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file walks from each failed test to the faults that no unit reports by itself. It runs before the edges are
// drawn, so that what it finds is followed further like any other finding.

// A search returns findings that may explain a failed test. The Attempt of each has the unit that it is about.
type search func(*Result, *suite.Test) []*cause.Finding

var (
	// directSearches start from the test's own errors, and always run.
	directSearches = []search{
		(*Result).checksAwaitedBy,
		(*Result).refusalsOf,
		(*Result).operatorsAwaitedBy,
		(*Result).faultsAwaitedBy,
		(*Result).servicesCalledBy,
		(*Result).clientsBehindFailedCallOf,
		(*Result).checksNamedBy,
	}
	// widerSearches run in order, for as long as nothing that is tied to the test fails.
	widerSearches = []search{
		(*Result).operatorErrorsOf,
		(*Result).clientsOf,
		(*Result).faultsAmongObjectsOf,
		(*Result).otherErrorsOf,
		(*Result).policiesBehindCallOf,
		(*Result).checksBehindErrorsOf,
		(*Result).unreadyAwaitedBy,
		(*Result).checksAmongObjectsOf,
		(*Result).unfinishedWorkloadsOf,
		(*Result).neglectedResourcesOf,
	}
)

// addFaultsOfTests looks for the faults behind each failed test. It starts from what the test's errors name, and
// searches more widely only while the test is unexplained.
func (r *Result) addFaultsOfTests() {
	for _, t := range r.Units.Suite.Failed {
		if t.Subject != nil {
			r.addFaultsOfQuestion(t)
			continue
		}
		for _, search := range directSearches {
			r.adopt(t, search(r, t), suite.InError)
		}
		r.searchWider(t)
	}
}

// searchWider runs the wider searches until a test is explained. In a crowd, a fault that only timing ties to the test
// may be a neighbour's, so the search goes on in the other namespaces.
func (r *Result) searchWider(t *suite.Test) {
	isInACrowd := t.IsInACrowd()
	for _, search := range widerSearches {
		explained := map[string]bool{}
		for _, n := range r.Nodes {
			if !n.Fails() && n.Settled() {
				continue
			}
			switch tie, stem := r.ownTie(n, t), suite.GeneratedStem(n.Namespace); {
			case tie == suite.ByTime && isInACrowd && stem != "":
				explained[stem] = true
			case tie > suite.Untied:
				return
			}
		}
		isNews := func(f *cause.Finding) bool { return !explained[suite.GeneratedStem(f.Attempt.Unit.Namespace)] }
		r.adopt(t, list.Where(search(r, t), isNews), suite.ByTime)
	}
}

// adopt turns findings into failed nodes, with at least the given tie to a test. A release that has not settled keeps
// its own finding.
func (r *Result) adopt(t *suite.Test, findings []*cause.Finding, tie suite.Tie) {
	for _, f := range findings {
		u := f.Attempt.Unit
		n := r.Node(u.Key)
		if n == nil {
			n = r.add(u, f)
		}
		if n.Settled() || n.Finding == f {
			n.Finding, n.Standing = f, deploy.Failed
		}
		if n.foundBy == nil {
			n.foundBy = map[*suite.Test]suite.Tie{}
		}
		n.foundBy[t] = max(n.foundBy[t], tie)
	}
}

// refusalsOf returns findings for the test's requests that the API server rejected. It returns none if one of the
// test's releases has failed, since the release reports that error itself.
func (r *Result) refusalsOf(t *suite.Test) []*cause.Finding {
	if slices.ContainsFunc(r.Releases(), func(n *Node) bool { return n.hasFault() && !r.isAnothers(n, t) }) {
		return nil
	}
	return slices.DeleteFunc(r.otherErrorsOf(t), func(f *cause.Finding) bool { return !f.IsRefusal() })
}

// otherErrorsOf returns what the test's errors show by their words alone, such as a pull error that it quotes.
func (r *Result) otherErrorsOf(t *suite.Test) (findings []*cause.Finding) {
	for i, e := range t.Errors {
		// Every rejection counts, but of the other errors only the last. Earlier ones are often just a status that the
		// test printed.
		if f := cause.OfTestError(r.Index, r.Units, t, e); f != nil && (f.IsRefusal() || i == len(t.Errors)-1) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *Result) faultsAwaitedBy(t *suite.Test) []*cause.Finding {
	return slices.DeleteFunc(r.awaitedBy(t), func(f *cause.Finding) bool { return !f.NamesFault() })
}

// unreadyAwaitedBy returns the awaited objects that show no fault, but were visibly not ready.
func (r *Result) unreadyAwaitedBy(t *suite.Test) []*cause.Finding {
	return slices.DeleteFunc(r.awaitedBy(t), func(f *cause.Finding) bool { return f.WaitingFor == "" })
}

// awaitedBy judges the objects that a test gave up waiting for, unless their unit already reports a failure.
func (r *Result) awaitedBy(t *suite.Test) (findings []*cause.Finding) {
	for _, e := range t.Errors {
		for _, key := range e.About {
			o := r.Index.Living(key)
			isAwaitedObject := e.Waited && o != nil && !key.Row().Is(kinds.Release)
			if !isAwaitedObject || r.isOnFoundTrail(key) {
				continue
			}
			if e.Deleting || !r.isReported(o) {
				findings = append(findings, cause.OfTestWait(r.Index, r.Units, o, e))
			}
		}
	}
	return findings
}

// isReported reports whether an object's unit fails, or has not finished.
func (r *Result) isReported(o *cluster.Object) bool {
	isFailing := func(n *Node) bool { return n != nil && (n.Fails() || !n.Settled()) }
	return isFailing(r.Node(o.Key)) || isFailing(r.OwnerOf(o))
}

// servicesCalledBy returns the Services that the test could not call, if they lead to no pod.
func (r *Result) servicesCalledBy(t *suite.Test) (findings []*cause.Finding) {
	for _, e := range t.Errors {
		for _, key := range e.About {
			o := r.Index.Living(key)
			isService := o != nil && o.Service() != nil
			if !isService || !e.IsFailedCall() || r.isReported(o) {
				continue
			}
			if f := cause.OfService(r.Index, r.Units, o, &e); f != nil {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// faultsAmongObjectsOf applies the rules to each object of the test that is not a workload, such as a claim that no pod uses.
func (r *Result) faultsAmongObjectsOf(t *suite.Test) (findings []*cause.Finding) {
	for _, o := range r.Index.Objects() {
		isJudged := o.Row().Is(kinds.Workload) || o.Row().Is(kinds.Release) || r.Node(o.Key) != nil
		if isJudged || !o.Living() || t.TieTo(o.Key) == suite.Untied {
			continue
		}
		if f := cause.OfTestObject(r.Index, r.Units, o); f != nil && t.TieToFault(o.Key, r.troubledSince(o)) > suite.Untied {
			findings = append(findings, f)
		}
	}
	return findings
}
