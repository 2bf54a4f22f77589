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

// IsLostInACrowd reports whether a test's namespace cannot be guessed from timing. That is so if the test names no
// namespace, and more generated namespaces were created while it ran than the tests of this run can account for. It is
// false if no output was kept, as with the Go helper, since the number of tests is then unknown.
func (t *Test) IsLostInACrowd() bool {
	if len(t.Namespaces) > 0 || len(t.suite.shared) > 0 || t.suite.ix.Evidence().Output == nil {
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

// MayBeAStrangers reports whether an object may belong to a test outside this run. That is so if it is in a generated
// namespace, at most timing links it to a failed test, and IsLostInACrowd holds for every failed test.
func (s *Suite) MayBeAStrangers(key cluster.Key) bool {
	isPlaced := func(t *Test) bool { return t.TieTo(key) > ByTime || !t.IsLostInACrowd() }
	return len(s.Failed) > 0 && isGenerated(namespaceOf(key)) && !slices.ContainsFunc(s.Failed, isPlaced)
}

// IsNewAndUnnamed reports whether a namespace was created during the run, and has nothing to do with those that the test names.
func (t *Test) IsNewAndUnnamed(namespace string) bool {
	o := t.suite.ix.Object(cluster.KeyOf(kinds.Namespace, "", namespace))
	if o == nil || o.Meta == nil || t.suite.began.IsZero() || t.suite.IsOlderThanRun(o.Meta.CreationTimestamp.Time) {
		return false
	}
	isOwn := func(own string) bool { return strings.HasPrefix(namespace+"-", own+"-") }
	return len(t.Namespaces) > 0 && !slices.ContainsFunc(slices.Concat(t.Namespaces, t.suite.shared), isOwn)
}
