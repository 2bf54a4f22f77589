// Package paste reads what kubectl, flux and helm print, mixed with prompts and prose.
// All that it yields is marked partial, but for whole objects in JSON or YAML.
package paste

import (
	"strings"

	"github.com/inquest/inquest/bundle"
)

// reader goes through the lines once, offering each to its recognisers in turn.
type reader struct {
	lines  []Line
	source string
	// at is the index of the current line.
	at int
	// command is the last one typed, which often holds the only mention of a name.
	command command
	// subject is the object last described, to which fragments belong.
	subject bundle.Ref
	table   *table
	found   *findings
	clocks  *clocks
}

// Read returns the evidence in the lines, which may be none.
func Read(lines []Line, source string) *bundle.Evidence {
	r := &reader{lines: lines, source: source, found: newFindings(), clocks: &clocks{}}
	// Each returns how many lines it took, or 0 if the line is not its own.
	recognisers := []func(string) int{r.readJSON, r.readYAML, r.readDescription, r.readEvent, r.readHeader, r.readRow, r.readMessage, r.readCommand}
	for r.at < len(lines) {
		text, taken := strings.TrimSpace(lines[r.at].Text), 0
		switch {
		case text == "":
		case elision.MatchString(text):
			r.table.markIncomplete()
		case isFence(text):
			r.closeTable()
		default:
			for i := 0; taken == 0 && i < len(recognisers); i++ {
				taken = recognisers[i](text)
			}
		}
		r.at += max(taken, 1)
	}
	r.closeTable()
	r.found.placeStrayEvents(r.origin())
	r.clocks.settle(r.found)
	return r.found.evidence()
}

func (r *reader) origin() bundle.Origin { return bundle.Origin{Source: r.source, Partial: true} }
