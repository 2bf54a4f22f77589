package meanwhile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/suite"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file decides which happenings are relevant to a failed test.

// subject is the failed test for which leads are sought.
type subject struct {
	*trace.Result
	test   *suite.Test
	window when.Interval
	// told holds the workloads that a root or a note already reports. A lead about them would add nothing.
	told map[cluster.Key]bool
	// quoted holds the evidence of the test's roots. hasRoot is set if there is one.
	quoted  []cluster.Citation
	hasRoot bool
}

// newSubject prepares a test for the search for leads. It notes the objects that the verdict already reports, so that
// no lead repeats them.
func newSubject(r *trace.Result, test *suite.Test) subject {
	// Test reports and events round times to the second, so the window is widened by that much.
	s := subject{Result: r, test: test, told: map[cluster.Key]bool{}}
	s.window = when.Interval{Start: test.Span.Start.Add(-time.Second), End: test.Span.End.Add(time.Second)}
	for _, n := range r.Nodes {
		if !n.IsRoot && (n.Aside == trace.NotAside || !n.Fails()) {
			continue
		}
		if culprit := r.Index.Object(n.Finding.Culprit.Key); culprit != nil {
			s.told[culprit.Top().Key] = true
		}
		for _, step := range n.Trail() {
			s.told[step.Key] = true
		}
		if n.IsRoot && n.Ties[test] > suite.Untied {
			s.quoted, s.hasRoot = append(s.quoted, n.Finding.Evidence...), true
		}
	}
	return s
}

// lead is a happening with only those occurrences that fall within one test.
type lead struct {
	*happening
	first   occurrence
	last    time.Time
	count   int
	isNamed bool
	// isElsewhere is set if the test has namespaces, and the lead is in none of them.
	isElsewhere bool
}

// leadFrom turns a happening into a lead, and reports whether it is relevant to the test.
func (s subject) leadFrom(h *happening) (lead, bool) {
	l := lead{happening: h, isNamed: s.names(h.about)}
	l.isElsewhere = len(s.test.Namespaces) > 0 && h.about.Namespace != "" && s.test.TieTo(h.about.Key) < suite.InNamespace
	predatesTest := false
	for _, o := range h.times {
		predatesTest = predatesTest || o.Start.Before(s.window.Start) && !o.isDuringStartUp
		if o.isDuringStartUp || o.End.Before(s.window.Start) || o.Start.After(s.window.End) {
			continue
		}
		if l.count == 0 || o.Start.Before(l.first.Start) {
			l.first = o
		}
		l.last, l.count = when.Latest(l.last, o.End), l.count+1
	}
	switch isOnlyAMessage := h.code == CodeWarning || h.code == CodeLogError; {
	case l.count == 0, s.told[h.about.Top().Key], slices.ContainsFunc(h.times, s.isQuotedByARoot):
		return l, false
	case s.test.IsAnothers(h.about.Namespace), s.hasRoot && s.test.IsNewAndUnnamed(h.about.Namespace):
		return l, false
	case isOnlyAMessage && predatesTest:
		return l, false // it was already occurring before the test began
	case isOnlyAMessage && h.about.IsInfrastructure():
		return l, s.test.Mentions(h.subject.Name) || h.about.Is(kinds.Node) || s.sharesNamespaceWith(l.first.text)
	}
	return l, true
}

// isQuotedByARoot reports whether a root already cites an occurrence. It compares prefixes, because a lead's quotation
// of a log line may end with extra fields.
func (s subject) isQuotedByARoot(o occurrence) bool {
	return slices.ContainsFunc(s.quoted, func(c cluster.Citation) bool {
		return c.Time.Equal(new(cluster.Stamp(o.Start))) && strings.HasPrefix(o.cite().Text, c.Text)
	})
}

func (s subject) names(o *cluster.Object) bool {
	return s.test.Mentions(o.Name) || s.test.Mentions(o.Top().Name) || s.test.Mentions(o.Namespace)
}

// sharesNamespaceWith reports whether a text names a namespace that the test mentions too.
func (s subject) sharesNamespaceWith(text string) bool {
	return slices.ContainsFunc(s.test.Namespaces, func(namespace string) bool { return strings.Contains(text, namespace) })
}

func (l lead) note(ix *cluster.Index) cause.Note {
	text := ix.Quote(l.first.text)
	if l.count > 1 {
		text += fmt.Sprintf(" (x%d)", l.count)
	}
	return cause.Note{Key: l.about.Top().Key, Code: l.code, Text: text, Evidence: []cluster.Citation{l.first.cite()}}
}
