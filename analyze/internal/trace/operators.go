package trace

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file has the searches for faults that leave every pod Ready: those of operators, and those of Services that
// show only in a client's log.

// operatorsAwaitedBy explains the objects that a test waited for or did not find, and that an operator should have provided.
func (r *Result) operatorsAwaitedBy(t *suite.Test) (findings []*cause.Finding) {
	for _, e := range t.Errors {
		for _, key := range e.About {
			isMissing := r.Index.Living(key) == nil && !e.IsGuessed
			if (e.Waited || isMissing) && !key.Row().Is(kinds.Release) {
				findings = append(findings, cause.OfAwaited(r.Index, r.Units, key, t.Span))
			}
		}
	}
	return r.distinct(findings)
}

// operatorErrorsOf returns the errors that controllers still log about a test's custom resources.
func (r *Result) operatorErrorsOf(t *suite.Test) (findings []*cause.Finding) {
	for _, o := range r.resourcesOf(t) {
		findings = append(findings, cause.OfLoggedError(r.Index, r.Units, o, t.Span))
	}
	return r.distinct(findings)
}

// neglectedResourcesOf explains a test's custom resources on which no controller has acted, unless its errors are about other objects.
func (r *Result) neglectedResourcesOf(t *suite.Test) (findings []*cause.Finding) {
	for _, o := range r.resourcesOf(t) {
		tie := t.TieTo(o.Key)
		mayBeAwaited := tie == suite.InError || tie == suite.Named && t.TimedOut()
		if tie == suite.InError || !namesAnObject(t) {
			findings = append(findings, cause.OfNeglected(r.Index, r.Units, o, t.Span, mayBeAwaited))
		}
	}
	return r.distinct(findings)
}

func (r *Result) resourcesOf(t *suite.Test) []*cluster.Object {
	return list.Where(r.Index.Objects(), func(o *cluster.Object) bool {
		return o.IsCustom() && isTestsOwn(t, o) && t.TieToFault(o.Key, r.troubledSince(o)) > suite.Untied
	})
}

// isTestsOwn reports whether an object is tied to a test by more than time, or the test names no namespace.
func isTestsOwn(t *suite.Test, o *cluster.Object) bool {
	tie := t.TieTo(o.Key)
	return tie > suite.ByTime || tie == suite.ByTime && len(t.Namespaces) == 0
}

func namesAnObject(t *suite.Test) bool {
	return slices.ContainsFunc(t.Errors, func(e suite.Error) bool { return len(e.About) > 0 && !e.IsGuessed })
}

// clientsBehindFailedCallOf is clientsOf for a test that itself failed on a call, for example with a 502. It finds
// nothing if unknown tests share the cluster, because a pod's failed call could then be any test's. The wider search
// clientsOf covers that case, with a weaker tie.
func (r *Result) clientsBehindFailedCallOf(t *suite.Test) []*cause.Finding {
	if !slices.ContainsFunc(t.Errors, suite.Error.IsFailedCall) || t.IsLostInACrowd() {
		return nil
	}
	return r.clientsOf(t)
}

// clientsOf follows the failed calls that a test's Ready pods logged. It finds nothing if the test failed on an object
// that does not exist, since a failed call cannot explain that.
func (r *Result) clientsOf(t *suite.Test) (findings []*cause.Finding) {
	asksForAbsent := func(e suite.Error) bool {
		isAbsent := func(key cluster.Key) bool { return r.Index.Object(key) == nil }
		return !e.Waited && !e.IsFailedCall() && slices.ContainsFunc(e.About, isAbsent)
	}
	if slices.ContainsFunc(t.Errors, asksForAbsent) {
		return nil
	}
	for _, p := range r.Index.Pods() {
		if len(r.Index.Logs(p)) > 0 && isTestsOwn(t, p.Object) && !p.IsInfrastructure() {
			findings = append(findings, cause.OfFailedCall(r.Index, r.Units, p, t.Span))
		}
	}
	return r.distinct(findings)
}

// distinct drops nil findings, and keeps for each unit the one with the longest trail. If another unit already reports
// the same fault, that unit's finding is used instead, so that one fault makes one root.
func (r *Result) distinct(findings []*cause.Finding) (kept []*cause.Finding) {
	findings = slices.DeleteFunc(findings, func(f *cause.Finding) bool { return f == nil })
	slices.SortStableFunc(findings, func(a, b *cause.Finding) int { return cmp.Compare(len(b.Trail), len(a.Trail)) })
	for _, f := range findings {
		hasSameFault := func(other *cause.Finding) bool { return other.Cause == f.Cause && other.Culprit.Key == f.Culprit.Key }
		reportsIt := func(n *Node) bool {
			return n.Key != f.Attempt.Unit.Key && n.Fails() && hasSameFault(n.Finding)
		}
		if i := slices.IndexFunc(r.Nodes, reportsIt); i >= 0 {
			f = r.Nodes[i].Finding
		}
		isSame := func(other *cause.Finding) bool {
			return other.Attempt.Unit.Key == f.Attempt.Unit.Key || hasSameFault(other)
		}
		if !slices.ContainsFunc(kept, isSame) {
			kept = append(kept, f)
		}
	}
	return kept
}

// isOnFoundTrail reports whether an object is on the trail of a fault that an earlier search found.
func (r *Result) isOnFoundTrail(key cluster.Key) bool {
	return slices.ContainsFunc(r.Nodes, func(n *Node) bool {
		return len(n.foundBy) > 0 && slices.ContainsFunc(n.Finding.Steps(), func(step cause.Step) bool { return step.Key == key })
	})
}
