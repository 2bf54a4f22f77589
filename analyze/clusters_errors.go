package analyze

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
)

// This file works out which cluster a failed test's error is about. Each cluster is judged with the whole output, and an
// error seldom says where its request went.

// nodeBehind returns the node of a root, and the state of the cluster in which it was found. The node may be nil.
func (j judged) nodeBehind(root Root) (*trace.Node, judged) {
	for _, state := range j.earlier {
		if n := nodeOf(state.Result, root.Ref); n != nil && root.AsOf != nil && state.hasTestOf(root) {
			return n, state.judged
		}
	}
	return nodeOf(j.Result, root.Ref), j
}

// repeatsTheError reports whether a root only restates a test's error, such as a refused request, and this cluster has
// none of the objects that the root names.
func (j judged) repeatsTheError(root Root) bool {
	n, state := j.nodeBehind(root)
	if n == nil {
		return false
	}
	isItsSource := func(t *suite.Test) bool {
		return slices.ContainsFunc(t.Errors, func(e suite.Error) bool { return e.Origin == n.Origin })
	}
	isOnTrail := slices.ContainsFunc(root.Trail, func(step Step) bool { return state.hasNamesake(step.Ref) })
	isNamed := isOnTrail || state.hasNamesake(root.Ref) || state.hasNamesake(root.Culprit.Ref)
	return !isNamed && len(root.Blocks) == 0 && slices.ContainsFunc(state.Units.Suite.Failed, isItsSource)
}

// hasNamesake reports whether the cluster has an object, or a webhook, of that name.
func (j judged) hasNamesake(ref Ref) bool {
	for _, configuration := range j.Index.Evidence().Webhooks {
		for _, webhook := range configuration.Webhooks {
			if webhook.Name == ref.Name {
				return true
			}
		}
	}
	return j.Index.Living(j.Index.Resolve(ref)) != nil
}

// answersTheError reports whether a test's error leads to a root that names a fault in this cluster's objects. A
// resource that is merely not ready does not count, since it may be waiting for another cluster.
func (j judged) answersTheError(root Root) bool {
	n, _ := j.nodeBehind(root)
	if n == nil || n.StrongestTie() != suite.InError || j.repeatsTheError(root) {
		return false
	}
	return n.Finding.NamesFault() && root.Cause != CauseResourceNotReady
}

// dropRepeatedErrors removes duplicates of a root that only restates a test's error. Such a root is kept in one cluster
// at most, and is dropped altogether if another cluster has the fault behind the error.
func (run judgedRun) dropRepeatedErrors() {
	var explanations []Root
	for _, c := range run.clusters {
		explanations = append(explanations, list.Where(c.verdict.Roots, c.answersTheError)...)
	}
	// With no other evidence, the cluster that the test created last is the likeliest to have been in use.
	latestFirst := slices.Clone(run.clusters)
	slices.SortStableFunc(latestFirst, func(a, b judged) int { return b.firstSeen().Compare(a.firstSeen()) })
	for _, c := range latestFirst {
		own, count := list.Where(c.verdict.Roots, c.answersTheError), len(c.verdict.Roots)
		c.verdict.Roots = list.Where(c.verdict.Roots, func(root Root) bool {
			isElsewhere := func(other Root) bool {
				return root.isOfTheSameError(other) && !slices.ContainsFunc(own, other.isSameFault)
			}
			return !c.repeatsTheError(root) || !slices.ContainsFunc(explanations, isElsewhere)
		})
		explanations = append(explanations, list.Where(c.verdict.Roots, c.repeatsTheError)...)
		switch left := len(c.verdict.Roots); {
		case left == 0 && count > 0:
			c.verdict.decide(c.Result)
		case left < count:
			c.failWithItsRoots()
		}
	}
}

// untieBystanders handles a test whose own error leads to a fault in one cluster. It takes that test off the roots of the
// other clusters, unless the error leads to them too. An idle controller explains nothing, since it may run elsewhere.
func (run judgedRun) untieBystanders() {
	for _, home := range run.clusters {
		for _, root := range home.verdict.Roots {
			if root.Cause == CauseNotReconciled || !home.answersTheError(root) {
				continue
			}
			for _, test := range root.Tests {
				for _, other := range run.clusters {
					if other.verdict != home.verdict && home.isInErrorOf(root, test) {
						other.untieBystandersOf(test)
					}
				}
			}
		}
	}
}

func (j judged) untieBystandersOf(test string) {
	for i, root := range j.verdict.Roots {
		if !j.isInErrorOf(root, test) && len(root.Blocks) == 0 {
			j.verdict.Roots[i].Tests = list.Where(root.Tests, func(other string) bool { return other != test })
		}
	}
}

// isInErrorOf reports whether the error of a test, given by its name in the verdict, leads to a root.
func (j judged) isInErrorOf(root Root, test string) bool {
	n, state := j.nodeBehind(root)
	if n == nil {
		return true // it was made from the error, as for an API server that was down
	}
	return slices.ContainsFunc(state.Units.Suite.Failed, func(t *suite.Test) bool { return state.nameOf(t) == test && n.Ties[t] == suite.InError })
}

func (root Root) isOfTheSameError(other Root) bool {
	return root.isSameFault(other) || slices.ContainsFunc(root.Tests, func(test string) bool { return slices.Contains(other.Tests, test) })
}
