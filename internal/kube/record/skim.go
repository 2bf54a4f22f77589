package record

import (
	"iter"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds the failures in a long log quickly, by parsing only the lines that may be errors.

// rareStems are the levels and wordings that message.MayBeError does not look for, and klog's header after a prefix.
var rareStems = []string{"FTL", "FATA", "EROR", "eror", "alert", "ALERT", " E0", " E1", " F0", " F1", `:"E"`, `:"F"`, "quota", "nodes are", "BackOff", "ack-off", "no matches", "in progress"}

// mayFail is true of every line that starts an error, and of many others.
func mayFail(line string) bool {
	// MayBeError looks only at the start of a text. The pieces overlap, so that no stem is cut in two.
	const piece, overlap = 800, 20
	_, line = message.SplitTimestamp(line)
	for at := 0; at < len(line); at += piece - overlap {
		if message.MayBeError(line[at:]) {
			return true
		}
	}
	return slices.ContainsFunc(rareStems, func(stem string) bool { return strings.Contains(line, stem) })
}

// cursor is the start of a line in a text.
type cursor struct {
	text       string
	at, number int
	// before is the start of the line before.
	before int
}

func (c *cursor) line() string {
	line, _, _ := strings.Cut(c.text[c.at:], "\n")
	return line
}

func (c *cursor) advance() {
	c.before, c.at, c.number = c.at, min(c.at+len(c.line())+1, len(c.text)), c.number+1
}

// skim yields the records for which passes is true. passes must accept only failures,
// because a line that mayFail rejects is never parsed.
func skim(text string, passes func(Record) bool) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for c := (cursor{text: text, number: 1}); c.at < len(text); c.advance() {
			if !mayFail(c.line()) {
				continue
			}
			for r := range c.series() {
				if passes(r) && !yield(r) {
					return
				}
			}
		}
	}
}

// series yields the records from the cursor on for as long as they may be failures, and leaves
// the cursor on the last line that it examined. It starts splitting one line earlier, which shows whether a prefix is repeated.
func (c *cursor) series() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		first, skipped, last := c.number, max(c.number-2, 0), c.number
		for r := range Split(c.text[c.before:]) {
			if r.Line += skipped; r.Line < first {
				continue
			}
			c.moveTo(r.Line)
			if !mayFail(c.line()) || !yield(r) {
				return
			}
			last = r.Line + r.Lines - 1
		}
		c.moveTo(last)
	}
}

func (c *cursor) moveTo(number int) {
	for c.number < number {
		c.advance()
	}
}
