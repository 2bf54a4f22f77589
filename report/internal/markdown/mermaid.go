package markdown

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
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
	named map[*cascade.Node]bool
	// box is the ID of the box that stands for each node.
	box    map[*cascade.Node]string
	lines  []string
	folded bool
}

// mermaidBlock returns a fenced diagram and its legend.
func mermaidBlock(g *cascade.Graph) string {
	tops := g.Forest()
	d := &mermaidDiagram{named: mostBlocking(tops, len(g.Nodes)), box: map[*cascade.Node]string{}}
	d.boxes(tops, "more")
	drawn := map[string]bool{}
	for _, n := range g.Nodes {
		for _, e := range n.WaitsOn {
			from, to := d.box[e.To], d.box[n]
			arrow := from + " " + mermaidArrow(e) + " " + to
			// Draw an arrow to a box of folded nodes only from its ancestor, and from any root that blocks a node in
			// it.
			isWanted := d.named[n] || e.To.Root != nil || to == from+"more"
			if d.named[e.To] && isWanted && !drawn[arrow] {
				drawn[arrow], d.lines = true, append(d.lines, arrow)
			}
		}
	}
	legend := cascade.ArrowLegend
	if d.folded {
		legend += " Rounded boxes stand for releases that only the tree below names."
	}
	return "```mermaid\nflowchart TD\n  " + strings.Join(d.lines, "\n  ") +
		"\n  classDef cause fill:#ffebe9,stroke:#cf222e,stroke-width:3px,color:#82071e\n```\n\n" + legend + "\n"
}

// mostBlocking picks the roots, then the nodes with the most below them. A parent always comes before its children.
func mostBlocking(tops []*cascade.Limb, total int) map[*cascade.Node]bool {
	limit := mermaidNamed
	if total <= mermaidWhole {
		limit = total
	}
	named, candidates := map[*cascade.Node]bool{}, slices.Clone(tops)
	for len(named) < limit {
		best := slices.MaxFunc(candidates, func(a, b *cascade.Limb) int {
			switch {
			case a.Root != nil && b.Root == nil:
				return 1
			case a.Root == nil && b.Root != nil:
				return -1
			}
			return cmp.Compare(a.Size, b.Size)
		})
		named[best.Node] = true
		candidates = append(slices.DeleteFunc(candidates, func(l *cascade.Limb) bool { return l == best }), best.Children...)
	}
	return named
}

// boxes draws the siblings that are to be named. It folds the others, with all below them, into one box called foldID.
func (d *mermaidDiagram) boxes(siblings []*cascade.Limb, foldID string) {
	rest := slices.DeleteFunc(slices.Clone(siblings), func(l *cascade.Limb) bool { return d.named[l.Node] })
	if len(rest) == 1 && rest[0].Size == 1 { // a name takes no more room than "1 more"
		d.named[rest[0].Node], rest = true, nil
	}
	for _, l := range siblings {
		if d.named[l.Node] {
			id := fmt.Sprint("n", l.Index)
			d.box[l.Node] = id
			d.lines = append(d.lines, mermaidNode(id, l.Node)...)
			d.boxes(l.Children, id+"more")
		}
	}
	for i := 0; i < len(rest); i++ {
		d.box[rest[i].Node], rest = foldID, append(rest, rest[i].Children...)
	}
	if len(rest) > 0 {
		d.lines, d.folded = append(d.lines, fmt.Sprintf(`%s(["%d more"])`, foldID, len(rest))), true
	}
}

func mermaidNode(id string, n *cascade.Node) []string {
	label := mermaidText(phrase.Name(n.Ref))
	if n.State != analyze.StateBlocked && n.State != analyze.StateReady {
		label += "<br>" + mermaidText(n.Status())
	}
	if n.Root != nil {
		return []string{id + `{{"` + label + `"}}`, "class " + id + " cause"} // Mermaid gives the class "root" to the whole diagram
	}
	return []string{id + `["` + label + `"]`}
}

func mermaidArrow(e *cascade.Edge) string {
	switch {
	case e.Remark() == "":
		return "-->"
	case e.Inferred:
		return `-.->|"` + e.Remark() + `"|`
	}
	return `-->|"` + e.Remark() + `"|`
}

// mermaidSpecial includes the space, as Mermaid reads "direction TB" as a statement even between quotes.
var mermaidSpecial = regexp.MustCompile(`[^A-Za-z0-9./-]`)

func mermaidText(text string) string {
	text = strings.ReplaceAll(text, ":fa-", ": fa-") // or it would become an icon
	return mermaidSpecial.ReplaceAllStringFunc(phrase.Elide(cmp.Or(message.Inert(text), " "), mermaidLabel), func(char string) string {
		r, _ := utf8.DecodeRuneInString(char)
		// Even when escaped, a dollar sign starts a formula. Mermaid uses the other two characters internally, to mark
		// the ends of an entity.
		if strings.ContainsRune("$ﬂ¶", r) {
			r = utf8.RuneError
		}
		return fmt.Sprintf("#%d;", r)
	})
}
