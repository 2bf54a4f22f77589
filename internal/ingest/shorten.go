package ingest

import (
	"bytes"
	"errors"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// These limit how much of a text is read. Each line costs a struct and a pass of every recogniser, however short it is.
const (
	maxTextLines = 200_000
	maxLineSize  = 1 << 20
)

// elided is a line that the readers know as a sign that rows are missing.
const elided = "...\n"

var errTooLong = errors.New("too long: of its middle, only what looks like a table or an error was read")

func tooLong(path string) bundle.Read {
	return bundle.Read{What: path, Outcome: bundle.CutOff, Detail: errTooLong.Error(), Opaque: true}
}

// marks are the words that make a passage worth keeping. Every table, description, object and error that paste reads has one near its start.
var marks = []string{"NAME", "Name:", "REVISION", "LAST SEEN", "apiVersion", "rror", "FAIL", "ailed", "Warning", "kubectl ", "helm ", "flux ", "argocd "}

// passagesOfNote returns the lines that have a mark, each with those that follow it. If there are too many, it keeps the last ones.
func passagesOfNote(text []byte) []byte {
	const linesAfterMark = 300
	kept, left := [][]byte{[]byte(elided)}, 0
	for line := range bytes.Lines(text) {
		if slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
			left = linesAfterMark
		}
		if left == 0 {
			continue
		}
		if kept, left = append(kept, line), left-1; left == 0 {
			kept = append(kept, []byte(elided))
		}
		if len(kept) > maxTextLines {
			kept = slices.Delete(kept, 1, len(kept)-maxTextLines/2)
		}
	}
	return bytes.Join(kept, nil)
}

// shorten cuts a text down to the limits.
// It keeps a quarter of maxTextLines from the start, three quarters from the end, and the passages of note in between.
// Of an overlong line it keeps only the start.
func shorten(text []byte) (_ []byte, cut bool) {
	if len(text) <= maxTextLines {
		return text, false
	}
	// All line endings become "\n". Otherwise a file that uses carriage returns would count as a single line.
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if bytes.Count(text, []byte("\n")) > maxTextLines {
		head, tail := 0, len(text)
		for range maxTextLines / 4 {
			head += bytes.IndexByte(text[head:], '\n') + 1
		}
		for range maxTextLines - maxTextLines/4 {
			tail = bytes.LastIndexByte(text[:tail], '\n')
		}
		text, cut = slices.Concat(text[:head], passagesOfNote(text[head:tail+1]), text[tail+1:]), true
	}
	var kept []byte
	from, at := 0, 0
	for line := range bytes.Lines(text) {
		if len(line) > maxLineSize {
			kept = append(append(kept, text[from:at]...), wholeWords(line, 4096)+"\n"+elided...)
			from = at + len(line)
		}
		at += len(line)
	}
	if from > 0 {
		return append(kept, text[from:]...), true
	}
	return text, cut
}
