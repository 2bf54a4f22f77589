package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
)

// These keep a diagram legible in a comment, and far below Mermaid's 500 edges and 50,000 characters.
const (
	// mermaidWhole is the most nodes that are drawn without folding.
	mermaidWhole = 16
	// mermaidNamed is how many of a larger graph's nodes keep their names.
	mermaidNamed = 7
	mermaidLabel = 80
)

// mermaidDiagram draws some nodes by name and the others as one box below their nearest named ancestor.
type mermaidDiagram struct {
	named map[*node]bool
	// box is the ID of the box that stands for each node.
	box    map[*node]string
	lines  []string
	folded bool
}

// mermaidBlock returns a fenced diagram and its legend.
func mermaidBlock(g *graph) string {
	tops := g.forest()
	d := &mermaidDiagram{named: mostBlocking(tops, len(g.nodes)), box: map[*node]string{}}
	d.boxes(tops, "more")
	drawn := map[string]bool{}
	for _, n := range g.nodes {
		for _, e := range n.waitsOn {
			from, to := d.box[e.to], d.box[n]
			arrow := from + " " + mermaidArrow(e) + " " + to
			// A box of folded nodes hangs on its ancestor, and on any root that blocks part of it.
			if d.named[e.to] && (d.named[n] || e.to.root != nil || to == from+"more") && !drawn[arrow] {
				drawn[arrow], d.lines = true, append(d.lines, arrow)
			}
		}
	}
	legend := arrowLegend
	if d.folded {
		legend += " Rounded boxes stand for releases that only the tree below names."
	}
	return "```mermaid\nflowchart TD\n  " + strings.Join(d.lines, "\n  ") +
		"\n  classDef cause fill:#ffebe9,stroke:#cf222e,stroke-width:3px,color:#82071e\n```\n\n" + legend + "\n"
}

// mostBlocking picks the roots, then the nodes with the most below them. A parent always comes before its children.
func mostBlocking(tops []*limb, total int) map[*node]bool {
	limit := mermaidNamed
	if total <= mermaidWhole {
		limit = total
	}
	named, candidates := map[*node]bool{}, slices.Clone(tops)
	for len(named) < limit {
		best := slices.MaxFunc(candidates, func(a, b *limb) int {
			switch {
			case a.root != nil && b.root == nil:
				return 1
			case a.root == nil && b.root != nil:
				return -1
			}
			return cmp.Compare(a.size, b.size)
		})
		named[best.node] = true
		candidates = append(slices.DeleteFunc(candidates, func(l *limb) bool { return l == best }), best.children...)
	}
	return named
}

func (d *mermaidDiagram) boxes(siblings []*limb, foldID string) {
	rest := slices.DeleteFunc(slices.Clone(siblings), func(l *limb) bool { return d.named[l.node] })
	if len(rest) == 1 && rest[0].size == 1 { // a name takes no more room than "1 more"
		d.named[rest[0].node], rest = true, nil
	}
	for _, l := range siblings {
		if d.named[l.node] {
			id := fmt.Sprint("n", l.index)
			d.box[l.node] = id
			d.lines = append(d.lines, mermaidNode(id, l.node)...)
			d.boxes(l.children, id+"more")
		}
	}
	for i := 0; i < len(rest); i++ {
		d.box[rest[i].node], rest = foldID, append(rest, rest[i].children...)
	}
	if len(rest) > 0 {
		d.lines, d.folded = append(d.lines, fmt.Sprintf(`%s(["%d more"])`, foldID, len(rest))), true
	}
}

func mermaidNode(id string, n *node) []string {
	label := mermaidText(name(n.Ref))
	if n.state != analyze.StateBlocked && n.state != analyze.StateReady {
		label += "<br>" + mermaidText(n.status())
	}
	if n.root != nil {
		return []string{id + `{{"` + label + `"}}`, "class " + id + " cause"} // Mermaid gives the class "root" to the whole diagram
	}
	return []string{id + `["` + label + `"]`}
}

func mermaidArrow(e *edge) string {
	switch {
	case e.remark() == "":
		return "-->"
	case e.inferred:
		return `-.->|"` + e.remark() + `"|`
	}
	return `-->|"` + e.remark() + `"|`
}

// mermaidSpecial includes the space, as Mermaid reads "direction TB" as a statement even between quotes.
var mermaidSpecial = regexp.MustCompile(`[^A-Za-z0-9./-]`)

func mermaidText(text string) string {
	text = strings.ReplaceAll(text, ":fa-", ": fa-") // or it would become an icon
	return mermaidSpecial.ReplaceAllStringFunc(elide(cmp.Or(message.Inert(text), " "), mermaidLabel), func(char string) string {
		r, _ := utf8.DecodeRuneInString(char)
		// Even escaped, dollars start a formula, and the other two are Mermaid's stand-ins for an entity's ends.
		if strings.ContainsRune("$ﬂ¶", r) {
			r = utf8.RuneError
		}
		return fmt.Sprintf("#%d;", r)
	})
}
