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

// This file answers a user's question about an object or a namespace. See suite.Ask.

// questionSearches replace a failed test's searches when the user asks a question. A question has no error to start
// from, so all of them run.
var questionSearches = []search{
	(*Result).workloadsAskedAbout,
	(*Result).checksAskedAbout,
	(*Result).operatorAskedAbout,
	(*Result).faultsAmongObjectsOf,
	(*Result).serviceAskedAbout,
	(*Result).operatorErrorsOf,
	(*Result).neglectedResourcesOf,
	(*Result).clientsOf,
	(*Result).callsToServiceAskedAbout,
}

func (r *Result) addFaultsOfQuestion(t *suite.Test) {
	for _, search := range questionSearches {
		counts := func(f *cause.Finding) bool {
			if f.Grade() < cause.Fault && len(t.Subject.Namespaces) > 0 {
				return false
			}
			n := r.Node(f.Attempt.Unit.Key)
			return n == nil || n.Finding == f || !r.isAbout(n, t.Subject)
		}
		r.adopt(t, list.Where(search(r, t), counts), suite.InError)
	}
}

// SubjectOf returns the subject of a question about one object, which need not exist.
func (r *Result) SubjectOf(key cluster.Key) suite.Subject {
	if key.Is(kinds.Namespace) {
		return suite.Subject{Object: key, Namespaces: []string{key.Name}}
	}
	heads := map[cluster.Key]bool{key: true}
	var parts []*cluster.Object
	if u := r.Units.Get(key); u != nil && u.IsRelease() {
		heads[u.Key], parts = true, u.Objects
	} else if o := r.Index.Living(key); o != nil && o.Service() != nil {
		parts = r.Index.Backends(o)
	}
	for _, routed := range r.Index.RoutedTo(key) {
		if service := r.Index.Living(routed); service != nil && service.Service() != nil {
			parts = slices.Concat(parts, []*cluster.Object{service}, r.Index.Backends(service))
		}
	}
	for _, part := range parts {
		heads[part.Key] = true
	}
	members := map[cluster.Key]bool{key: true}
	for _, o := range r.Index.Objects() {
		for link := range o.Lineage() {
			if heads[link.Key] {
				members[o.Key] = true
			}
		}
	}
	return suite.Subject{Object: key, Members: members}
}

// isAbout reports whether a node is failing or unfinished, and either belongs to the subject or has a trail that
// passes through it.
func (r *Result) isAbout(n *Node, subject *suite.Subject) bool {
	// Asking about a namespace does not mean waiting for each object in it, so a weak sign there is at most a doubt.
	if n.hasOnlyAWeakSign() && len(subject.Namespaces) > 0 {
		return false
	}
	isCovered := func(step cause.Step) bool { return subject.Covers(step.Key) }
	leadsThroughIt := subject.Covers(n.Finding.Culprit.Key) || slices.ContainsFunc(n.Finding.Steps(), isCovered)
	isAtFault := n.Fails() || n.IsRoot
	if subject.Covers(n.Key) {
		return isAtFault || !n.Settled() || n.Finding.GaveUp
	}
	return len(n.foundBy) > 0 || isAtFault && leadsThroughIt
}

func (n *Node) hasOnlyAWeakSign() bool { return n.Settled() && n.Finding.Grade() < cause.Fault }

// workloadsAskedAbout judges each workload of the subject by those of its pods that are in the subject. Its release is
// not enough, since that may report success or blame another workload.
func (r *Result) workloadsAskedAbout(t *suite.Test) (findings []*cause.Finding) {
	podsOf := map[cluster.Key][]*cluster.Pod{}
	for _, o := range r.Index.Objects() {
		isWorkload := o.Living() && o.MakesPods() && o.Top() == o
		if isWorkload && t.Subject.Covers(o.Key) {
			podsOf[o.Key] = nil
		}
	}
	for _, p := range r.Index.Pods() {
		if r.Index.Present(p) && t.Subject.Covers(p.Key) {
			podsOf[p.Top().Key] = append(podsOf[p.Top().Key], p)
		}
	}
	for _, key := range cluster.SortedKeys(podsOf) {
		workload := r.Index.Object(key)
		if owner := r.OwnerOf(workload); owner != nil && r.isAbout(owner, t.Subject) {
			if owner.Key == key {
				findings = append(findings, owner.Finding) // so that it is linked to what it lacks
			}
			continue
		}
		u := r.Units.StandInFor(workload, podsOf[key], deploy.Unreported)
		if !t.Subject.Covers(key) {
			// The question is about some of its pods, so the workload's own state does not count.
			u = &deploy.Unit{Key: key, Tool: u.Tool, Origin: u.Origin, State: u.State, Pods: u.Pods}
		}
		f := cause.Diagnose(r.Index, r.Units, u)
		if _, isOver := f.OverSince(); f.NamesFault() && !isOver {
			findings = append(findings, f)
		}
	}
	return findings
}

// checksAskedAbout returns the checks' findings on the very object that is asked about. Only there does a suspicious
// or idle state count as a fault.
func (r *Result) checksAskedAbout(t *suite.Test) (findings []*cause.Finding) {
	for _, c := range r.LooseChecks() {
		if c.Sign > cause.Routine && c.Key() == t.Subject.Object {
			findings = append(findings, c.Finding)
		}
	}
	return findings
}

// operatorAskedAbout explains a custom resource that says it is not ready, or a missing object that an operator should have made.
func (r *Result) operatorAskedAbout(t *suite.Test) []*cause.Finding {
	key := t.Subject.Object
	o := r.Index.Living(key)
	isMissing := o == nil && key.Name != "" && r.Index.Lists(key)
	isUnready := o != nil && o.IsCustom() && o.IsTroubled()
	isDeleting := o != nil && o.Deleting()
	needsExplaining := isMissing || isUnready || isDeleting
	if key.Row().Is(kinds.Release) || !needsExplaining || r.isExplainedAsAsked(t) {
		return nil
	}
	return r.distinct([]*cause.Finding{cause.OfAwaited(r.Index, r.Units, key, t.Span)})
}

// serviceAskedAbout explains a Service that leads to no pod, although none of its pods is failing.
func (r *Result) serviceAskedAbout(t *suite.Test) []*cause.Finding {
	o := r.Index.Living(t.Subject.Object)
	if o == nil || o.Service() == nil || r.isExplainedAsAsked(t) {
		return nil
	}
	return r.distinct([]*cause.Finding{cause.OfService(r.Index, r.Units, o, nil)})
}

// callsToServiceAskedAbout explains the failed calls to a Service that looks fine, as when a NetworkPolicy drops them.
// They show only in the logs of its clients.
func (r *Result) callsToServiceAskedAbout(t *suite.Test) []*cause.Finding {
	if !t.Subject.Object.Is(kinds.Service) || r.isExplainedAsAsked(t) {
		return nil
	}
	isTheService := func(step cause.Step) bool { return step.Key == t.Subject.Object }
	leadsThroughIt := func(f *cause.Finding) bool { return slices.ContainsFunc(f.Steps(), isTheService) }
	return r.distinct(list.Where(cause.OfLoggedCalls(r.Index, r.Units), leadsThroughIt))
}

func (r *Result) isExplainedAsAsked(t *suite.Test) bool {
	return slices.ContainsFunc(r.Nodes, func(n *Node) bool { return r.isAbout(n, t.Subject) })
}

// narrowToQuestion replaces the roots of the cluster by those at which the trails from a question's subject end.
func (r *Result) narrowToQuestion() {
	i := slices.IndexFunc(r.Units.Suite.Failed, func(t *suite.Test) bool { return t.Subject != nil })
	if i < 0 {
		return
	}
	starts := map[*Node]bool{}
	for _, n := range r.Nodes {
		starts[n] = r.isAbout(n, r.Units.Suite.Failed[i].Subject)
	}
	reached := list.Where(r.Nodes, func(n *Node) bool {
		return starts[n] || slices.ContainsFunc(holding.Behind(n), func(behind *Node) bool { return starts[behind] })
	})
	candidates := list.Where(reached, func(n *Node) bool { return n.IsRoot || n.hasFault() || n.Fails() })
	if len(candidates) == 0 {
		candidates = reached
	}
	for _, n := range r.Nodes {
		n.IsRoot, n.BlockedBy, n.Aside = false, nil, NotAside
		if n.hasOnlyAWeakSign() && !slices.Contains(reached, n) {
			n.Aside = NotNeeded
		}
	}
	r.markRoots(holding.Roots(candidates, func(n *Node) bool { return n.inCycle || len(n.Missing) > 0 }))
}
