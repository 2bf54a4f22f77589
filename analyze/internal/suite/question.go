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

// Ask puts a user's question in the place of the tests. The question ties its subject as a failed test would, and an
// object that is asked about counts as awaited. The suite must be that of evidence with no test.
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
