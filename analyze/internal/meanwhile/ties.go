package meanwhile

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file decides which happenings are relevant to a failed test.

// subject is the failed test for which leads are sought.
type subject struct {
	*trace.Result
	window when.Interval
	// mentioned holds the words of the test's name and failure output. ownNamespace is set if one of them is a
	// generated namespace, such as e2e-x7k2p.
	mentioned    map[string]bool
	ownNamespace bool
}

func newSubject(r *trace.Result, test *bundle.Test, window when.Interval) subject {
	// Test reports and events round times to the second, so the window is widened by that much.
	s := subject{Result: r, window: when.Interval{Start: window.Start.Add(-time.Second), End: window.End.Add(time.Second)}, mentioned: map[string]bool{}}
	isSeparator := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(test.Name+" "+test.Message+" "+test.Detail), isSeparator) {
		s.mentioned[word] = true
	}
	s.ownNamespace = slices.ContainsFunc(r.Index.Pods(), func(p *cluster.Pod) bool { return s.mentioned[p.Namespace] && isGeneratedNamespace(p.Namespace) })
	return s
}

func isGeneratedNamespace(namespace string) bool { return kube.StableNamespace(namespace) != namespace }

// isInfrastructure reports whether an object is part of the cluster itself or of a deployer. These log errors even in
// green runs.
func isInfrastructure(o *cluster.Object) bool {
	isSystem := strings.HasPrefix(o.Namespace, "kube-") || strings.HasPrefix(o.Namespace, "openshift-")
	return o.Is(kinds.Node) || isSystem ||
		slices.Contains([]string{"local-path-storage", "flux-system", "argocd"}, o.Namespace)
}

// lead is a happening with only those occurrences that fall within one test.
type lead struct {
	*happening
	first   occurrence
	last    time.Time
	count   int
	isNamed bool
}

// leadFrom turns a happening into a lead, and reports whether it is relevant to the test.
func (s subject) leadFrom(h *happening) (lead, bool) {
	l := lead{happening: h, isNamed: s.names(h.about)}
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
	case l.count == 0:
		return l, false
	case s.ownNamespace && isGeneratedNamespace(h.about.Namespace) && !s.mentioned[h.about.Namespace]:
		return l, false // the namespace belongs to another test
	case isOnlyAMessage && predatesTest:
		return l, false // it was already occurring before the test began
	case isOnlyAMessage && isInfrastructure(h.about):
		return l, s.mentioned[h.subject.Name] || h.about.Is(kinds.Node) || s.sharesNamespaceWith(l.first.text)
	}
	return l, true
}

func (s subject) names(o *cluster.Object) bool {
	return s.mentioned[o.Name] || s.mentioned[o.Top().Name] || s.mentioned[o.Namespace]
}

// sharesNamespaceWith reports whether a text names a namespace that the test mentions too.
func (s subject) sharesNamespaceWith(text string) bool {
	return slices.ContainsFunc(s.Index.Pods(), func(p *cluster.Pod) bool {
		return s.mentioned[p.Namespace] && !isInfrastructure(p.Object) && strings.Contains(text, p.Namespace)
	})
}

func (l lead) note(ix *cluster.Index) cause.Note {
	text := ix.Quote(l.first.text)
	if l.count > 1 {
		text += fmt.Sprintf(" (x%d)", l.count)
	}
	return cause.Note{Key: l.about.Top().Key, Code: l.code, Text: text, Evidence: []cluster.Citation{l.first.cite()}}
}
