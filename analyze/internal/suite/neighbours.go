package suite

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file recognises a cluster that a test shares with tests which are not part of its run.

// namespacesPerTest is how many generated namespaces one test is taken to use at most, as for a backup and its restore.
const namespacesPerTest = 2

// IsLostInACrowd reports whether a test is in a crowd, and kept its output. A test without output, as with the Go helper,
// had no chance to name its namespace, so a fault that only timing ties to it remains its best explanation.
func (t *Test) IsLostInACrowd() bool { return t.suite.ix.Evidence().Output != nil && t.IsInACrowd() }

// IsInACrowd reports whether a test names no namespace, and more generated namespaces were created while it ran than the
// tests of this run can account for. A command whose output was not kept may have run any number of tests.
func (t *Test) IsInACrowd() bool {
	mayBeMany := t.IsWholeCommand() && t.suite.ix.Evidence().Output == nil
	hasKnownPlace := len(t.Namespaces) > 0 || len(t.suite.shared) > 0 || t.Subject != nil
	if hasKnownPlace || mayBeMany {
		return false
	}
	stems := map[string]bool{}
	for _, namespace := range t.suite.ix.OfKind(kinds.Namespace) {
		if stem := GeneratedStem(namespace.Name); stem != "" && t.sawCreated(namespace) && !namespace.Deleting() {
			stems[stem] = true
		}
	}
	alongside := list.Where(t.suite.Tests, func(other *Test) bool {
		return !other.Span.Start.After(t.Span.End) && !other.Span.End.Before(t.Span.Start)
	})
	return len(stems) > namespacesPerTest*len(alongside)
}

// sawCreated reports whether an object was created while the test ran, or just before. Tests that are launched
// together do not start at quite the same time.
func (t *Test) sawCreated(o *cluster.Object) bool {
	const headStart = 3 * time.Second
	if o.Meta == nil {
		return false
	}
	created := o.Meta.CreationTimestamp.Time
	return t.Ran(created) || t.Ran(created.Add(headStart))
}

// SurelyCreated reports whether timing alone shows that an object is the test's: the test names no namespace, has times
// of its own, and was alone while the object was created.
func (t *Test) SurelyCreated(o *cluster.Object) bool {
	hasOwnTimes := t.hasTimes && !t.IsWholeCommand()
	wasCaptured := o != nil && o.Meta != nil
	if len(t.Namespaces) > 0 || !hasOwnTimes || !wasCaptured {
		return false
	}
	created := o.Meta.CreationTimestamp.Time
	ranToo := func(other *Test) bool {
		return other != t && other.hasTimes && other.Span.Start.Before(created) && other.Span.End.After(created)
	}
	return t.Ran(created) && !slices.ContainsFunc(t.suite.Tests, ranToo) && !t.IsInACrowd()
}

// MayBeAStrangers reports whether an object may belong to a test outside this run. That is so if it is in a generated
// namespace, at most timing links it to a failed test, and IsLostInACrowd holds for every failed test.
func (s *Suite) MayBeAStrangers(key cluster.Key) bool {
	isPlaced := func(t *Test) bool { return t.TieTo(key) > ByTime || !t.IsLostInACrowd() }
	return len(s.Failed) > 0 && isGenerated(namespaceOf(key)) && !slices.ContainsFunc(s.Failed, isPlaced)
}

// IsNewAndUnnamed reports whether a namespace was created during the run, and has nothing to do with those that the test names.
func (t *Test) IsNewAndUnnamed(namespace string) bool {
	o := t.suite.ix.Object(cluster.KeyOf(kinds.Namespace, "", namespace))
	canBeDated := o != nil && o.Meta != nil && !t.suite.began.IsZero()
	if !canBeDated || t.suite.IsOlderThanRun(o.Meta.CreationTimestamp.Time) {
		return false
	}
	isOwn := func(own string) bool { return strings.HasPrefix(namespace+"-", own+"-") }
	return len(t.Namespaces) > 0 && !slices.ContainsFunc(slices.Concat(t.Namespaces, t.suite.shared), isOwn)
}
