// Package dot writes results for Graphviz.
package dot

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
)

const (
	maxDOTPhrase = 300
	// maxDOTFindings is how many findings one box lists.
	maxDOTFindings = 8
)

// dotLooks has the style of each state. A word in the label goes with it, so colour is never the only sign. Any other
// state is drawn with dotDoubtful.
var dotLooks = map[string]string{
	"root":    `fillcolor="#ffebe9", color="#cf222e", penwidth=3`,
	"blocked": `fillcolor="#f6f8fa"`,
	"ready":   `fillcolor="#dafbe1", color="#1a7f37"`,
	"missing": `style=dashed, color="#cf222e"`,
}

const dotDoubtful = `fillcolor="#fff8c5", color="#9a6700"`

// dotEscapes escapes a label. Graphviz interprets backslash escapes and HTML entities, and copies U+FFFE and U+FFFF
// into SVG although XML forbids them.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD")

// dotLabel quotes paragraphs, wrapped and flush left, on one line of the file.
func dotLabel(width int, paragraphs ...string) string {
	var label strings.Builder
	for _, paragraph := range paragraphs {
		for _, line := range phrase.Wrap(phrase.Elide(message.Inert(paragraph), maxDOTPhrase), width) {
			label.WriteString(dotEscapes.Replace(line) + `\l`)
		}
	}
	return `"` + label.String() + `"`
}

// dotFile is a digraph being written. Its node IDs are generated, so text from the cluster appears only in labels.
type dotFile struct{ strings.Builder }

func newDOTFile(title ...string) *dotFile {
	f := &dotFile{}
	fmt.Fprintf(f, `digraph inquest {
  graph [label=%s, labelloc=t, labeljust=l, rankdir=LR, nodesep=0.12, ranksep=0.6, pad=0.2, fontname=Helvetica, fontsize=16];
  node [shape=box, style="rounded,filled", color="#8c959f", height=0.3, fontname=Helvetica, fontsize=11];
  edge [color="#6e7781", arrowsize=0.7, fontname=Helvetica, fontsize=10];
`, dotLabel(100, append(title, "")...))
	return f
}

func (f *dotFile) box(id, state string, paragraphs ...string) {
	look, known := dotLooks[state]
	if !known {
		look = dotDoubtful
	}
	fmt.Fprintf(f, "  %s [label=%s, %s];\n", id, dotLabel(48, paragraphs...), look)
}

func (f *dotFile) flush(w io.Writer) error {
	_, err := io.WriteString(w, f.String()+"}\n")
	return err
}

// graph draws the nodes, each with its remarks, and an arrow to whatever waits on it.
func (f *dotFile) graph(g *cascade.Graph, remarks map[analyze.Ref][]string) {
	for _, n := range g.Nodes {
		// A line each for namespace and name keeps a long chain from making the drawing too wide.
		paragraphs := strings.SplitAfterN(phrase.Name(n.Ref), "/", 2)
		if n.Root != nil {
			paragraphs = []string{phrase.Name(n.Ref), "root: " + n.Status(), n.Root.Text}
		} else if n.State != analyze.StateBlocked && n.State != analyze.StateReady {
			paragraphs = append(paragraphs, n.State)
		}
		f.box(fmt.Sprint("n", n.Index), n.State, append(paragraphs, firstFindings(remarks[n.Ref])...)...)
	}
	for _, n := range g.Nodes {
		for _, e := range n.Blocks {
			fmt.Fprintf(f, "  n%d -> n%d", n.Index, e.From.Index)
			if e.Inferred {
				fmt.Fprintf(f, " [label=%s, style=dashed]", dotLabel(32, e.Remark(), e.Why))
			} else if e.Remark() != "" {
				fmt.Fprintf(f, ` [label=%q, color="#cf222e"]`, e.Remark())
			}
			f.WriteString(";\n")
		}
	}
}

func firstFindings(findings []string) []string {
	if len(findings) <= maxDOTFindings {
		return findings
	}
	return append(slices.Clone(findings[:maxDOTFindings]), fmt.Sprintf("and %d more", len(findings)-maxDOTFindings))
}

func dotHeadline(v *analyze.Verdict) string {
	return strings.ToUpper(string(v.Outcome)) + ": " + phrase.Labelled(v, v.Summary)
}

func Verdict(w io.Writer, v *analyze.Verdict) error {
	f := newDOTFile(dotHeadline(v), cascade.ArrowLegend)
	f.graph(cascade.Blocking(v), nil)
	return f.flush(w)
}

// Diff draws the blocking graph. Each finding that only this run has goes in the box of its release, or in a separate
// box if that release is not drawn.
func Diff(w io.Writer, v *analyze.Verdict) error {
	d, g := v.Comparison, cascade.Blocking(v)
	title := []string{phrase.DiffHeadline(d), dotHeadline(v)}
	for _, remark := range phrase.DiffRemarks(d) {
		title = append(title, remark.Label+": "+remark.Text)
	}
	f := newDOTFile(append(firstFindings(title), cascade.ArrowLegend)...)
	remarks := map[analyze.Ref][]string{}
	var elsewhere []string
	for _, finding := range slices.Concat(d.Changed, phrase.WithoutChanges(d, d.OnlyInFailure)) {
		switch n := g.ByRef[finding.Ref]; {
		case n == nil:
			elsewhere = append(elsewhere, "• "+phrase.Finding(finding))
		case n.Root != nil && finding.Code == n.Status():
			remarks[n.Ref] = append(remarks[n.Ref], "• a root only in this run")
		default:
			remarks[n.Ref] = append(remarks[n.Ref], "• only in this run: "+finding.Text)
		}
	}
	f.graph(g, remarks)
	if len(elsewhere) > 0 {
		f.box("elsewhere", "", append([]string{"Also only in this run"}, firstFindings(elsewhere)...)...)
	}
	return f.flush(w)
}

// Triage draws a box for each signature and each other outcome, with arrows to the runs that had it.
func Triage(w io.Writer, t *analyze.Triage) error {
	f := newDOTFile(phrase.TriageSummary(t))
	runIDs := map[string]string{}
	group := func(id, state string, runs []string, paragraphs ...string) {
		if len(runs) > 0 {
			f.box(id, state, append(paragraphs, phrase.Plural(len(runs), "run"))...)
		}
		for _, run := range runs {
			if runIDs[run] == "" {
				runIDs[run] = fmt.Sprint("run", len(runIDs))
				f.box(runIDs[run], "blocked", run)
			}
			fmt.Fprintf(f, "  %s -> %s;\n", id, runIDs[run])
		}
	}
	for i, g := range t.Groups {
		group(fmt.Sprint("signature", i), "root", g.Runs, phrase.Name(g.Root), string(g.Cause))
	}
	var unreadable []string
	for _, run := range t.Unreadable {
		unreadable = append(unreadable, run.Run)
	}
	group("unreadable", "missing", unreadable, "unreadable")
	group("inconclusive", "", t.Inconclusive, "inconclusive")
	group("healthy", "ready", t.Healthy, "healthy")
	return f.flush(w)
}
