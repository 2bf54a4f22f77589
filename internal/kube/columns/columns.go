// Package columns pairs the cells of a table's row with the headings above them.
package columns

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	// Gap separates two cells. A single space does not, as in "Cluster in healthy state".
	Gap = lazy.Regexp(`\s{2,}|\t`)

	spacedWords = lazy.Regexp(`\S+( \S+)*`)
	word        = lazy.Regexp(`\S+`)
)

// Cell is what a row has under one heading.
type Cell struct {
	Heading, Text string
	// Misaligned is set if the text does not start where the heading does, and was given to the nearest one.
	Misaligned bool
}

// Cells are those of one row, in order. A heading can occur twice, as AVAILABLE does for a KubeadmControlPlane.
type Cells []Cell

// Get returns the text under the first of the headings that has any. kubectl's <none> is no text.
func (cells Cells) Get(headings ...string) string {
	for _, heading := range headings {
		i := slices.IndexFunc(cells, func(c Cell) bool { return c.Heading == heading })
		if i >= 0 && cells[i].Text != "" && cells[i].Text != "<none>" {
			return cells[i].Text
		}
	}
	return ""
}

// Filled counts the cells that are not empty.
func (cells Cells) Filled() (count int) {
	for _, cell := range cells {
		if cell.Text != "" {
			count++
		}
	}
	return count
}

// Split returns a cell for each heading. It pairs them in order if none is empty, and otherwise by where each starts.
// The last heading takes all that is left, which is often a message. With no header, no cell has a heading.
func Split(header, row string) Cells {
	header, row = strings.TrimSpace(header), strings.TrimSpace(row)
	pattern := spacedWords
	if header != "" && isSqueezed(header, row) {
		pattern = word
	}
	headings, spans := pattern.FindAllStringIndex(header, -1), pattern.FindAllStringIndex(row, -1)
	if len(headings) == 0 {
		var cells Cells
		for _, span := range spans {
			cells = append(cells, Cell{Text: row[span[0]:span[1]], Misaligned: true})
		}
		return cells
	}
	cells := make(Cells, len(headings))
	for i, heading := range headings {
		cells[i].Heading = header[heading[0]:heading[1]]
	}
	next := 0
	for i, span := range spans {
		at := min(next, len(headings)-1)
		// Each cell that is still to come needs a heading too.
		lastPossible := len(headings) - (len(spans) - i)
		for pattern == spacedWords && at < lastPossible && distance(headings[at+1], span) < distance(headings[at], span) {
			at++
		}
		cell := &cells[at]
		if cell.Text == "" {
			cell.Misaligned = len(spans) != len(headings) && distance(headings[at], span) > 0
		}
		cell.Text, next = strings.TrimSpace(cell.Text+" "+row[span[0]:span[1]]), at+1
	}
	return cells
}

// isSqueezed reports whether the cells are separated by single spaces.
// Rendered Markdown collapses all gaps, and a retyped table often loses some.
func isSqueezed(header, row string) bool {
	if !Gap.MatchString(header) {
		return true
	}
	hasMoreCells := len(Gap.FindAllStringIndex(row, -1)) > len(Gap.FindAllStringIndex(header, -1))
	return hasMoreCells && len(strings.Fields(row)) == len(strings.Fields(header))
}

func distance(a, b []int) int { return max(a[0]-b[0], b[0]-a[0]) }
