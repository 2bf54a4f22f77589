package suite

import (
	"slices"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
)

// Subject is what a user asks about: an object with all that belongs to it, or whole namespaces.
type Subject struct {
	// Object is zero for namespaces.
	Object     cluster.Key
	Namespaces []string
	// Members holds the object, what it owns or deploys and, for a Service, the pods behind it.
	Members map[cluster.Key]bool
}

// Covers reports whether an object is part of the subject.
func (s Subject) Covers(key cluster.Key) bool {
	return s.Members[key] || slices.Contains(s.Namespaces, namespaceOf(key))
}

// Ask replaces the failed tests with a user's question. The question acts as a failed test that named its subject and
// gave up waiting for it. The suite must come from evidence that has no tests.
func (s *Suite) Ask(subject Subject, during when.Interval) {
	t := &Test{
		Test: &bundle.Test{Status: bundle.TestFailed}, Subject: &subject, Span: during, SpanIsAssumed: true, FailedAt: during.End,
		Namespaces: subject.Namespaces, suite: s, named: map[cluster.Key]Tie{}, awaited: map[cluster.Key]bool{},
	}
	for key := range subject.Members {
		t.named[key], t.awaited[key] = Named, true
	}
	s.Failed = []*Test{t}
}
