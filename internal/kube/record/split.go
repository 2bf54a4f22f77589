package record

import (
	"iter"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// longestMessage bounds what the lines that continue a message can add to it.
const longestMessage = 4 << 10

var (
	colour = lazy.Regexp(`\x1b\[[\d;]*m`)
	// prefix matches what a tool puts before each line that it passes on: "[pod/web-0/main] ", "web-1  | " or "    logger.go:42: ".
	prefix = lazy.Regexp(`^\s*(?:\[[^\]]+\]|[\w./-]+ +\||\w+\.go:\d+:(?: \d\d:\d\d:\d\d \| \S+ \|)?)(?: |$)`)
	// blockEnd matches the line that ends a value that klog has written on several lines, and may hold more fields.
	blockEnd = lazy.Regexp(`^>(?:$| \w+=)`)
	bullet   = lazy.Regexp(`^\s*[-*•] `)
)

// line is a line of text without the kubelet's time, colours and a repeated prefix. It keeps its indentation.
type line struct {
	number int
	time   time.Time
	text   string
}

// Split yields the records of a text in order. An error takes in the lines that continue it, and its traceback.
func Split(text string) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		var open *entry
		for l := range lines(text) {
			if open != nil && open.absorb(l) {
				continue
			}
			if open != nil && !yield(open.Record) {
				return
			}
			open = newEntry(l)
		}
		if open != nil {
			yield(open.Record)
		}
	}
}

// lines yields the lines that are not blank. A prefix is taken off if the line before or after has it too,
// so that a lone "[ERROR] " stays.
func lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var held line
		var heldPrefix, earlierPrefix string
		release := func(nextPrefix string) bool {
			if heldPrefix == earlierPrefix || heldPrefix == nextPrefix {
				held.text = held.text[len(heldPrefix):]
			}
			return strings.TrimSpace(held.text) == "" || yield(held)
		}
		number := 0
		for raw := range strings.Lines(text) {
			number++
			at, rest := message.SplitTimestamp(strings.TrimRight(raw, "\r\n "))
			if strings.Contains(rest, "\x1b") {
				rest = colour.ReplaceAllString(rest, "")
			}
			if rest == "" {
				continue
			}
			own := prefixOf(rest)
			if !release(own) {
				return
			}
			held, heldPrefix, earlierPrefix = line{number, at, rest}, own, heldPrefix
		}
		release("")
	}
}

// prefixOf returns what may be a tool's prefix. A level in brackets is the program's own, however often it is repeated.
func prefixOf(text string) string {
	found := prefix.FindString(head(text))
	if levelNamed(strings.Trim(found, "[] ")) != Unstated {
		return ""
	}
	return found
}

// entry is a record that later lines may still continue.
type entry struct {
	Record
	indent  int
	isError bool
	// announces is set while the message ends in a colon, as in "3 errors occurred:".
	announces bool
	trace     traceback
}

func newEntry(l line) *entry {
	e := &entry{Record: Parse(l.text), indent: indentOf(l.text)}
	e.Line, e.Lines = l.number, 1
	if !l.time.IsZero() {
		e.Time = l.time
	}
	if e.trace.begins(e.Message) {
		e.Message, e.Level = "", max(e.Level, Error)
	}
	e.isError, e.announces = e.IsError() || message.IsCrossedOut(e.Message), strings.HasSuffix(e.Message, ":")
	return e
}

// absorb adds the line to the record if it continues it.
func (e *entry) absorb(l line) bool {
	// Java programs often log an error that they will retry as a warning, with its exception below.
	if e.Level == Warning && e.Lines <= 1 && javaException.MatchString(l.text) {
		e.isError = true
	}
	if !e.isError {
		return false
	}
	switch {
	case e.trace.absorb(l.text):
		if e.trace.innermost != "" {
			e.Error = e.trace.innermost
		}
	case e.isContinuedBy(l.text):
		e.extend(strings.TrimSpace(l.text))
	default:
		return false
	}
	e.Lines = l.number - e.Line + 1
	return true
}

func (e *entry) isContinuedBy(text string) bool {
	isListItem := e.Lines > 1 && bullet.MatchString(text)
	mayContinue := e.announces || isListItem || indentOf(text) > e.indent || strings.HasPrefix(text, "caused by: ")
	return mayContinue && !Parse(text).isStructured
}

func (e *entry) extend(text string) {
	e.announces = strings.HasSuffix(text, ":")
	// klog writes a value of several lines between "<" and ">".
	if e.Error == "<" {
		e.Error = text
		return
	}
	part := &e.Message
	if e.Error != "" {
		part = &e.Error
	}
	if len(*part) < longestMessage && !blockEnd.MatchString(text) {
		*part += " " + text
	}
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
