package trace

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file decides what becomes of the checks' findings on single objects. A fault becomes a node, like any failing
// workload. A weaker sign, such as a Service without an address, does so only if a failed test leads to it. Otherwise
// it is left for a doubt or a note.

// addCheckedFaults checks every object, and makes a node of each fault that no unit reports yet. It adds none if the
// test passed.
func (r *Result) addCheckedFaults() {
	r.checks = cause.CheckAll(r.Index, r.Units)
	if r.Index.TestPassed() {
		return
	}
	for _, c := range r.LooseChecks() {
		switch n := r.Node(c.Key()); {
		case c.Sign < cause.Fault:
		case n == nil:
			r.add(c.Attempt.Unit, c.Finding)
		case n.Finding.Grade() < cause.Fault:
			n.Finding = c.Finding
		}
	}
}

// LooseChecks returns what the checks found, except where a failing node already covers the object.
func (r *Result) LooseChecks() []*cause.Checked {
	covered := map[cluster.Key]bool{}
	for _, n := range r.Nodes {
		if n.IsRoot || n.Fails() && n.Finding.Grade() == cause.Fault {
			covered[n.Key], covered[n.Finding.Culprit.Key] = true, true
		}
	}
	return list.Where(r.checks, func(c *cause.Checked) bool { return !covered[c.Key()] })
}

// checksAwaitedBy returns the findings on objects that a test gave up waiting for, such as a Service without an address.
func (r *Result) checksAwaitedBy(t *suite.Test) []*cause.Finding {
	return r.checksThatFit(t, func(c *cause.Checked, e suite.Error) bool { return !e.IsGuessed && waitedFor(e, c.Key()) })
}

// waitedFor reports whether an error is that of a wait for an object's state. A call to a Service that timed out is not.
func waitedFor(e suite.Error, key cluster.Key) bool {
	awaitsState := e.Waited && !e.Deleting && !e.IsFailedCall()
	return awaitsState && slices.Contains(e.About, key)
}

// waitedForAPartOf is waitedFor for an object or anything that it owns, such as a StatefulSet's pod.
func (r *Result) waitedForAPartOf(e suite.Error, owner cluster.Key) bool {
	for _, key := range e.About {
		for link := range r.Index.Object(key).Lineage() {
			if link.Key == owner && waitedFor(e, key) {
				return true
			}
		}
	}
	return false
}

// checksNamedBy returns the findings that would cause an error of a test, on the objects that the error names.
func (r *Result) checksNamedBy(t *suite.Test) []*cause.Finding {
	return r.checksThatFit(t, func(c *cause.Checked, e suite.Error) bool {
		isNamed := !e.IsGuessed && slices.Contains(e.About, c.Key())
		if isNamed && c.CouldCause(e.Text) {
			return true
		}
		// Tests that run side by side often use the same hosts.
		return c.CouldCauseByAlias(e.Text) && !t.IsAnothers(c.Key().Namespace)
	})
}

// checksBehindErrorsOf returns the findings on a test's objects that would cause its errors, although those do not name them.
func (r *Result) checksBehindErrorsOf(t *suite.Test) []*cause.Finding {
	named := r.checksThatFit(t, func(c *cause.Checked, e suite.Error) bool {
		isCalledUnready := e.SaysNotReady() && !e.IsFailedCall() && !c.Key().Is(kinds.Service) && slices.Contains(e.About, c.Key())
		return c.Sign > cause.Routine && (r.waitedForAPartOf(e, c.Key()) || waitedFor(e, c.Affects) || isCalledUnready)
	})
	if len(named) > 0 {
		return named
	}
	return r.closestChecks(t, suite.ByTime, func(c *cause.Checked) bool {
		return c.CouldCause(t.Message) || slices.ContainsFunc(t.Errors, func(e suite.Error) bool { return c.CouldCause(e.Text) })
	})
}

// checksAmongObjectsOf returns the findings in a test's namespaces or on the objects that it created, if the test gives
// no reason for its failure or says only that it timed out.
func (r *Result) checksAmongObjectsOf(t *suite.Test) []*cause.Finding {
	saysMore := func(e suite.Error) bool { return !e.Waited || e.IsFailedCall() || len(e.About) > 0 }
	if slices.ContainsFunc(t.Errors, saysMore) {
		return nil
	}
	return r.closestChecks(t, suite.ByTime, func(c *cause.Checked) bool {
		isOwn := t.TieTo(c.Key()) >= suite.InNamespace || t.SurelyCreated(r.Index.Object(c.Key()))
		return c.Sign > cause.Routine && isOwn
	})
}

func (r *Result) checksThatFit(t *suite.Test, fits func(*cause.Checked, suite.Error) bool) (findings []*cause.Finding) {
	for _, c := range r.LooseChecks() {
		if slices.ContainsFunc(t.Errors, func(e suite.Error) bool { return fits(c, e) }) {
			findings = append(findings, c.Finding)
		}
	}
	return findings
}

// closestChecks returns the matching findings that are most strongly tied to a test. It ignores ties below weakest.
func (r *Result) closestChecks(t *suite.Test, weakest suite.Tie, fits func(*cause.Checked) bool) (findings []*cause.Finding) {
	for _, c := range list.Where(r.LooseChecks(), fits) {
		tie := max(t.TieTo(c.Key()), t.TieToFault(c.Key(), c.Since))
		if tie > weakest {
			findings, weakest = nil, tie
		}
		if tie == weakest {
			findings = append(findings, c.Finding)
		}
	}
	return findings
}

// policiesBehindCallOf asks whether the NetworkPolicies explain a call that a test made from inside one of its pods.
func (r *Result) policiesBehindCallOf(t *suite.Test) (findings []*cause.Finding) {
	if !t.RanACommandInAPod() {
		return nil
	}
	clients := list.Where(r.Index.Pods(), func(p *cluster.Pod) bool {
		isOwn := t.TieTo(p.Key) > suite.Untied && !p.IsInfrastructure()
		return isOwn && p.Ready() && len(p.Containers) > 0
	})
	for _, e := range t.Errors {
		if f := cause.OfCallFromAPod(r.Index, r.Units, clients, e); f != nil {
			findings = append(findings, f)
		}
	}
	return findings
}
