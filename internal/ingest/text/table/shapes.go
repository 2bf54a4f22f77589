package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads the rows of built-in kinds by the shapes of their cells. Pasting turns tabs into spaces,
// squeezes gaps and loses headers, so where a cell stands says less than what it looks like.

// shape matches the rows of one layout. Its first group is the name with any namespace, and each cell has one after that.
type shape struct {
	*kinds.Layout
	pattern *regexp.Regexp
}

var shapes = sync.OnceValue(func() (all []shape) {
	for _, layout := range kinds.Layouts() {
		if len(layout.Cells) > 0 {
			all = append(all, shape{layout, patternOf(layout)})
		}
	}
	return all
})

func patternOf(layout *kinds.Layout) *regexp.Regexp {
	cells := ""
	for i, cell := range slices.Backward(layout.Cells) {
		one := `\s+(` + cell.Shape + `)`
		if cell.MayBeEmpty {
			one = `(?:` + one + `)?`
		}
		if cells = one + cells; i >= layout.Needed {
			cells = `(?:` + cells + `)?`
		}
	}
	return regexp.MustCompile(`^([a-z0-9]\S*(?:\s+[a-z0-9]\S*)??)` + cells + `(?:\s|$)`)
}

// readByShape matches a row against the kinds that it may be: the kind in its name's prefix, the table's
// kind, and every kind whose rows look like no other's.
func (t *Table) readByShape(text string, line Line) bool {
	prefixed := prefixedKind(text)
	for _, s := range shapes() {
		isOfTable := s.Kind == t.kind.Name && output.Row(t.kind) != nil
		if !s.Evident && !isOfTable && s.Kind != prefixed {
			continue
		}
		m := s.pattern.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		ref, ok := RefIn(t.command, s.Kind, strings.Fields(m[1]))
		if !ok || ref.Kind != s.Kind {
			continue
		}
		cells := make(columns.Cells, len(s.Cells))
		for i, cell := range s.Cells {
			cells[i] = columns.Cell{Heading: cell.Heading, Text: m[i+2]}
		}
		t.List(ref)
		if holdsAll := record(t.store, ref, cells); !holdsAll {
			t.store.Leave(t.header, line)
		}
		return true
	}
	return false
}

// prefixedKind returns the built-in kind before a row's name, as kubectl get all prints it in "deployment.apps/web".
func prefixedKind(text string) string {
	before, _, found := strings.Cut(text, "/")
	if kind := kinds.Spelled(before[strings.LastIndexAny(before, " \t")+1:]); found && kind != nil {
		return kind.Name
	}
	return ""
}
