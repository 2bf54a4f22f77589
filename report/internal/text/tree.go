package text

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
)

// A chain of this many releases, each with only the next behind it, is written as a column instead of a staircase.
const treeChainLength = 8

// Tree does the work of report.Tree.
func Tree(w io.Writer, v *analyze.Verdict, style Layout) error {
	s := newScreen(style)
	s.WriteString("\n")
	g := cascade.Blocking(v)
	if len(g.Nodes) == 0 {
		s.WriteString("no graph: the evidence has no release or workload\n")
		return s.flush(w)
	}
	s.paragraph(treeTitle(v)+": ", bold, "each is listed once, below what it waits on", 2)
	s.tree(g)
	return s.flush(w)
}

func treeTitle(v *analyze.Verdict) string {
	if len(v.Roots) == 0 {
		return "dependencies"
	}
	return "cascade"
}

// treeWriter draws the tree. Every line starts with one of its own marks, so an object's name can never start a CI
// command or close a Markdown code fence.
type treeWriter struct {
	*screen
	// continued are the limbs whose children were too deep for the width, and start again at the margin.
	continued []*cascade.Limb
	hasChain  bool
}

// tree draws each root with what waits on it. Branches that were cut off follow under their numbers.
func (s *screen) tree(g *cascade.Graph) {
	t := &treeWriter{screen: s}
	for _, top := range g.Forest() {
		mark := "• "
		if top.Root != nil {
			mark = "✗ "
		}
		t.limb(top, mark, "  ")
	}
	for i := 0; i < len(t.continued); i++ {
		fmt.Fprintf(t, "[%d]\n", i+1)
		t.children(t.continued[i], "  ")
	}
	if t.hasChain {
		t.WriteString(t.paint(dim, "↳ marks what waits on the line above") + "\n")
	}
}

func (t *treeWriter) limb(l *cascade.Limb, lead, indent string) {
	if len(l.Children) > 0 && utf8.RuneCountInString(indent) > t.Width*2/5 {
		t.continued = append(t.continued, l)
		t.line(l, lead, fmt.Sprintf("continued at [%d]", len(t.continued)))
		return
	}
	t.line(l, lead, "")
	t.children(l, indent)
}

// children draws what waits on a limb. A chain without branches is drawn flat, so that it does not drift to the right.
func (t *treeWriter) children(l *cascade.Limb, indent string) {
	if startsChain(l) {
		for len(l.Children) == 1 {
			l = l.Children[0]
			t.line(l, indent+"↳ ", "")
		}
		indent, t.hasChain = indent+"  ", true
	}
	for i, child := range l.Children {
		if i < len(l.Children)-1 {
			t.limb(child, indent+"├─ ", indent+"│  ")
		} else {
			t.limb(child, indent+"└─ ", indent+"   ")
		}
	}
}

func startsChain(l *cascade.Limb) bool {
	for range treeChainLength - 1 {
		if len(l.Children) != 1 {
			return false
		}
		l = l.Children[0]
	}
	return true
}

// line writes one node of the tree, with its state and remarks. lead is the indentation before it.
func (t *treeWriter) line(l *cascade.Limb, lead, continued string) {
	title, status := message.Inert(phrase.Name(l.Ref)), ""
	if l.State != analyze.StateBlocked && l.State != analyze.StateReady {
		status = "  " + message.Inert(l.Status())
	}
	var inferred, below string
	if l.Via != nil && l.Via.Inferred {
		inferred = "inferred"
		if t.Verbose && l.Via.Why != "" {
			inferred += ": " + l.Via.Why
		}
	}
	const easilyCounted = 4
	if l.Size > easilyCounted && (l.Via == nil || len(l.Children) > 1) {
		below = fmt.Sprintf("%d below", l.Size-1)
	}
	remarks := phrase.Clauses(inferred, below, continued)
	room := t.Width - utf8.RuneCountInString(lead+title+status+remarks+"  (; )")
	if remarks = phrase.Clauses(remarks, t.otherWaits(l, room)); remarks != "" {
		remarks = "  (" + message.Inert(remarks) + ")"
	}
	color := yellow
	if l.Root != nil {
		title, color = t.paint(bold, title), red
	}
	t.WriteString(t.paint(dim, lead) + title + t.paint(color, status) + t.paint(dim, remarks) + "\n")
}

// otherWaits names a limb's dependencies other than its parent. If they do not fit in room, it names only those with a
// remark, such as "cycle", and counts the rest.
func (t *treeWriter) otherWaits(l *cascade.Limb, room int) string {
	var all, marked []string
	for _, e := range l.WaitsOn {
		if e == l.Via {
			continue
		}
		text := e.To.Name
		if remark := e.Remark(); remark != "" {
			text += " [" + remark + "]"
			marked = append(marked, text)
		}
		all = append(all, text)
	}
	if len(all) == 0 {
		return ""
	}
	verb := "waits on "
	if l.Via != nil {
		verb = "also on "
	}
	if text := verb + strings.Join(all, ", "); t.Verbose || len(marked) == len(all) || utf8.RuneCountInString(text) <= room {
		return text
	}
	return verb + strings.Join(append(marked, phrase.Plural(len(all)-len(marked), "other")), ", ")
}

// TreeLines returns the tree of a graph without colour, for a code block in another format.
func TreeLines(g *cascade.Graph, width int) []string {
	s := newScreen(Layout{Width: width})
	s.tree(g)
	return strings.Split(strings.TrimSuffix(s.String(), "\n"), "\n")
}
