package suite

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/internal/kube"
)

// Tie says how closely an object or a fault belongs to a test.
type Tie int

// Ties, from the weakest to the strongest.
const (
	Untied Tie = iota
	// ByTime is for a test that names no namespace: the object was created, or began to fail, during the run.
	ByTime
	// InNamespace means that the object is in a namespace that the test or the suite's setup names.
	InNamespace
	// Named means that the test's output names the object, its owner, or a Service in front of it.
	Named
	// InError means that an error which ended the test names it in one of those ways.
	InError
)

// TieTo returns the strongest tie of any failed test to an object.
func (s *Suite) TieTo(key cluster.Key) (tie Tie) {
	for _, t := range s.Failed {
		tie = max(tie, t.TieTo(key))
	}
	return tie
}

// IsTied reports whether an object is one of a failed test's objects.
func (s *Suite) IsTied(key cluster.Key) bool { return s.TieTo(key) > Untied }

// GaveUpOn reports whether a failed test gave up waiting for an object, or for its owner.
func (s *Suite) GaveUpOn(key cluster.Key) bool {
	return slices.ContainsFunc(s.Failed, func(t *Test) bool { return t.GaveUpOn(key) })
}

// GaveUpOn reports whether the test gave up waiting for an object, or for its owner.
func (t *Test) GaveUpOn(key cluster.Key) bool {
	for link := range t.suite.ix.Object(key).Lineage() {
		if t.awaited[link.Key] {
			return true
		}
	}
	return t.awaited[key]
}

// TimedOut reports whether the test gave up on a wait, even one whose object is not known.
func (t *Test) TimedOut() bool {
	return slices.ContainsFunc(t.Errors, func(e Error) bool { return e.Waited })
}

// TieTo says whether an object is one of the test's objects.
func (t *Test) TieTo(key cluster.Key) Tie {
	if tie := t.tieByName(key); tie > Untied {
		return tie
	}
	tie := t.tieByPlace(key)
	if o := t.suite.ix.Object(key); tie == ByTime && o != nil && !t.mayHaveTouched(o) {
		return Untied
	}
	return tie
}

// TieToFault is TieTo for a fault of an object that began at a time, which may be unknown. Unless the test names the
// object, a fault is not the test's if it is older than the run, began after the test, or was made by a test that passed.
func (t *Test) TieToFault(key cluster.Key, since time.Time) Tie {
	tie := t.tieByName(key)
	if tie > Untied {
		return tie
	}
	cameLater := since.After(t.Span.End.Add(time.Second))
	isOfPassedTest := !t.Ran(since) && t.suite.MadeOnPurpose(key, since) != nil
	if t.suite.IsOlderThanRun(since) || cameLater || isOfPassedTest {
		return Untied
	}
	return t.tieByPlace(key)
}

func (t *Test) tieByName(key cluster.Key) Tie {
	tie := t.named[key]
	for link := range t.suite.ix.Object(key).Lineage() {
		tie = max(tie, t.named[link.Key])
	}
	return tie
}

func (t *Test) tieByPlace(key cluster.Key) Tie {
	namespace := namespaceOf(key)
	switch {
	case t.Subject != nil && !t.Subject.Covers(key):
		return Untied
	case slices.Contains(t.Namespaces, namespace), slices.Contains(t.suite.shared, namespace) && !t.IsAnothers(namespace):
		return InNamespace
	case len(t.Namespaces) > 0, t.IsAnothers(namespace):
		return Untied
	}
	return ByTime
}

// mayHaveTouched reports whether an object was created or changed during the run, up to the end of the test.
func (t *Test) mayHaveTouched(o *cluster.Object) bool {
	if o.Meta == nil {
		return true
	}
	times := []time.Time{o.Meta.CreationTimestamp.Time}
	if o.Deleting() {
		times = append(times, o.Meta.DeletionTimestamp.Time)
	}
	for _, condition := range o.Conditions() {
		times = append(times, condition.LastTransitionTime.Time)
	}
	for _, manager := range o.Meta.ManagedFields {
		if manager.Time != nil {
			times = append(times, manager.Time.Time)
		}
	}
	return slices.ContainsFunc(times, func(at time.Time) bool {
		return !t.suite.IsOlderThanRun(at) && !at.After(t.Span.End.Add(time.Second))
	})
}

// IsOlderThanRun reports whether a time is known to lie before the start of the run.
func (s *Suite) IsOlderThanRun(at time.Time) bool {
	// A creationTimestamp is rounded down to the second, and the cluster's clock is not quite ours.
	const slack = 3 * time.Second
	return !at.IsZero() && !s.began.IsZero() && at.Before(s.began.Add(-slack))
}

// MadeOnPurpose returns a test that passed although the fault began while it ran, or nil. Such a test presumably
// caused the fault on purpose. A test that ended just after the fault began does not count, since it may not have
// noticed, as when one test installs and the next one checks.
func (s *Suite) MadeOnPurpose(key cluster.Key, since time.Time) *Test {
	const timeToNotice = 3 * time.Second
	for _, t := range s.passed {
		sawIt := t.hasTimes && t.Ran(since) && t.Span.End.Sub(since) >= timeToNotice
		if sawIt && (len(t.Namespaces) == 0 || slices.Contains(t.Namespaces, namespaceOf(key))) {
			return t
		}
	}
	return nil
}

// IsAnothers reports whether a namespace belongs to another test, of this run or of one that shares the cluster.
func (t *Test) IsAnothers(namespace string) bool {
	if namespace == "" || slices.Contains(t.Namespaces, namespace) {
		return false
	}
	isNamedBy := func(other *Test) bool { return slices.Contains(other.Namespaces, namespace) }
	isNamedByAnother := slices.ContainsFunc(t.suite.passed, isNamedBy) || slices.ContainsFunc(t.suite.Failed, isNamedBy)
	isOfAnotherRun := t.isForeign(namespace) && !slices.Contains(t.suite.shared, namespace)
	return isNamedByAnother && isGenerated(namespace) || isOfAnotherRun
}

// isForeign reports whether a namespace is generated, and the test is known to use a different generated one. A
// namespace that extends the name of the test's own, such as e2e-x7k2p-system for e2e-x7k2p, is not foreign.
func (t *Test) isForeign(namespace string) bool {
	known := slices.Concat(t.Namespaces, t.suite.shared, t.borrowed)
	extendsOwn := slices.ContainsFunc(t.Namespaces, func(own string) bool { return strings.HasPrefix(namespace, own+"-") })
	if extendsOwn || slices.Contains(known, namespace) {
		return false
	}
	return isGenerated(namespace) && slices.ContainsFunc(known, isGenerated)
}

func isGenerated(namespace string) bool { return GeneratedStem(namespace) != "" }

// GeneratedStem returns a namespace's name up to the end of its generated part, or "" if it has none.
// It is e2e-x7k2p for both e2e-x7k2p and e2e-x7k2p-system.
func GeneratedStem(namespace string) (stem string) {
	for name := namespace; strings.Contains(name, "-"); name = name[:strings.LastIndexByte(name, '-')] {
		if kube.StableNamespace(name) != name {
			stem = name
		}
	}
	return stem
}

// IsAnothers reports whether there are failed tests, and Test.IsAnothers holds for all of them.
func (s *Suite) IsAnothers(namespace string) bool {
	return len(s.Failed) > 0 && !slices.ContainsFunc(s.Failed, func(t *Test) bool { return !t.IsAnothers(namespace) })
}
