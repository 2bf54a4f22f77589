package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

// A chain of this many releases, each with only the next behind it, is written as a column instead of a staircase.
const treeChainLength = 8

// Tree writes each root with what it blocks, or without a root the dependencies of all releases.
// It starts with an empty line, as it follows the text verdict.
func Tree(w io.Writer, v *analyze.Verdict, style Style) error {
	s := newScreen(style)
	s.WriteString("\n")
	g := blockingGraph(v)
	if len(g.nodes) == 0 {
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

// treeWriter starts every line with a mark of its own, so no name can start a command or close a fence.
type treeWriter struct {
	*screen
	// continued are the limbs whose children were too deep for the width, and start again at the margin.
	continued []*limb
	hasChain  bool
}

func (s *screen) tree(g *graph) {
	t := &treeWriter{screen: s}
	for _, top := range g.forest() {
		mark := "• "
		if top.root != nil {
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

func (t *treeWriter) limb(l *limb, lead, indent string) {
	if len(l.children) > 0 && utf8.RuneCountInString(indent) > t.Width*2/5 {
		t.continued = append(t.continued, l)
		t.line(l, lead, fmt.Sprintf("continued at [%d]", len(t.continued)))
		return
	}
	t.line(l, lead, "")
	t.children(l, indent)
}

func (t *treeWriter) children(l *limb, indent string) {
	if startsChain(l) {
		for len(l.children) == 1 {
			l = l.children[0]
			t.line(l, indent+"↳ ", "")
		}
		indent, t.hasChain = indent+"  ", true
	}
	for i, child := range l.children {
		if i < len(l.children)-1 {
			t.limb(child, indent+"├─ ", indent+"│  ")
		} else {
			t.limb(child, indent+"└─ ", indent+"   ")
		}
	}
}

func startsChain(l *limb) bool {
	for range treeChainLength - 1 {
		if len(l.children) != 1 {
			return false
		}
		l = l.children[0]
	}
	return true
}

func (t *treeWriter) line(l *limb, lead, continued string) {
	title, status := message.Inert(name(l.Ref)), ""
	if l.state != analyze.StateBlocked && l.state != analyze.StateReady {
		status = "  " + message.Inert(l.status())
	}
	var inferred, below string
	if l.via != nil && l.via.inferred {
		inferred = "inferred"
		if t.Verbose && l.via.why != "" {
			inferred += ": " + l.via.why
		}
	}
	if l.size > 4 && (l.via == nil || len(l.children) > 1) {
		below = fmt.Sprintf("%d below", l.size-1)
	}
	remarks := clauses(inferred, below, continued)
	room := t.Width - utf8.RuneCountInString(lead+title+status+remarks+"  (; )")
	if remarks = clauses(remarks, t.otherWaits(l, room)); remarks != "" {
		remarks = "  (" + message.Inert(remarks) + ")"
	}
	color := yellow
	if l.root != nil {
		title, color = t.paint(bold, title), red
	}
	t.WriteString(t.paint(dim, lead) + title + t.paint(color, status) + t.paint(dim, remarks) + "\n")
}

// otherWaits names the dependencies that the limb's place does not show. If they do not fit it counts the plain ones.
func (t *treeWriter) otherWaits(l *limb, room int) string {
	var all, marked []string
	for _, e := range l.waitsOn {
		if e == l.via {
			continue
		}
		text := e.to.Name
		if remark := e.remark(); remark != "" {
			text += " [" + remark + "]"
			marked = append(marked, text)
		}
		all = append(all, text)
	}
	if len(all) == 0 {
		return ""
	}
	verb := "waits on "
	if l.via != nil {
		verb = "also on "
	}
	if text := verb + strings.Join(all, ", "); t.Verbose || len(marked) == len(all) || utf8.RuneCountInString(text) <= room {
		return text
	}
	return verb + strings.Join(append(marked, plural(len(all)-len(marked), "other")), ", ")
}
