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

// This file decides whether a happening has a tie to a failed test.

// subject is a failed test.
type subject struct {
	*trace.Result
	window when.Interval
	// said holds the words of its name and its failure, and ownNamespace whether one is a namespace that was made for a test.
	said         map[string]bool
	ownNamespace bool
}

func newSubject(r *trace.Result, test *bundle.Test, window when.Interval) subject {
	// Reports and events round to the second.
	s := subject{Result: r, window: when.Interval{Start: window.Start.Add(-time.Second), End: window.End.Add(time.Second)}, said: map[string]bool{}}
	isSeparator := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(test.Name+" "+test.Message+" "+test.Detail), isSeparator) {
		s.said[word] = true
	}
	s.ownNamespace = slices.ContainsFunc(r.Index.Pods(), func(p *cluster.Pod) bool { return s.said[p.Namespace] && isMadeForATest(p.Namespace) })
	return s
}

func isMadeForATest(namespace string) bool { return kube.StableNamespace(namespace) != namespace }

// isInfrastructure reports whether an object runs the cluster or deploys to it. These have errors of their own in any run.
func isInfrastructure(o *cluster.Object) bool {
	return o.Is(kinds.Node) || strings.HasPrefix(o.Namespace, "kube-") || strings.HasPrefix(o.Namespace, "openshift-") ||
		slices.Contains([]string{"local-path-storage", "flux-system", "argocd"}, o.Namespace)
}

// lead is a happening as one test saw it.
type lead struct {
	*happening
	first   occurrence
	last    time.Time
	count   int
	isNamed bool
}

func (s subject) leadFrom(h *happening) (lead, bool) {
	l := lead{happening: h, isNamed: s.names(h.about)}
	wasUsual := false
	for _, o := range h.times {
		wasUsual = wasUsual || o.Start.Before(s.window.Start) && !o.isOfStartUp
		if o.isOfStartUp || o.End.Before(s.window.Start) || o.Start.After(s.window.End) {
			continue
		}
		if l.count == 0 || o.Start.Before(l.first.Start) {
			l.first = o
		}
		l.last, l.count = when.Latest(l.last, o.End), l.count+1
	}
	switch isMere := h.code == codeWarning || h.code == codeLogError; {
	case l.count == 0:
		return l, false
	case s.ownNamespace && isMadeForATest(h.about.Namespace) && !s.said[h.about.Namespace]:
		return l, false // it is another test's
	case isMere && wasUsual:
		return l, false // it went on before the test began
	case isMere && isInfrastructure(h.about):
		return l, s.said[h.subject.Name] || h.about.Is(kinds.Node) || s.isSpokenOfIn(l.first.text)
	}
	return l, true
}

func (s subject) names(o *cluster.Object) bool {
	return s.said[o.Name] || s.said[o.Top().Name] || s.said[o.Namespace]
}

// isSpokenOfIn reports whether a text names a namespace of the test's.
func (s subject) isSpokenOfIn(text string) bool {
	return slices.ContainsFunc(s.Index.Pods(), func(p *cluster.Pod) bool {
		return s.said[p.Namespace] && !isInfrastructure(p.Object) && strings.Contains(text, p.Namespace)
	})
}

func (l lead) note(ix *cluster.Index) cause.Note {
	text := ix.Quote(l.first.text)
	if l.count > 1 {
		text += fmt.Sprintf(" (x%d)", l.count)
	}
	return cause.Note{Key: l.about.Top().Key, Code: l.code, Text: text, Evidence: []cluster.Citation{l.first.cite()}}
}
