package ingest

import (
	"bytes"
	"errors"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// What is read of a text. Each line costs a struct and a pass of every recogniser, however short it is.
const (
	maxTextLines = 200_000
	maxLineSize  = 1 << 20
)

// elided is a line that the readers know as a sign that rows are missing.
const elided = "...\n"

var errTooLong = errors.New("too long: only its start and its end were read")

func tooLong(path string) bundle.Read {
	return bundle.Read{What: path, Outcome: bundle.CutOff, Detail: errTooLong.Error(), Opaque: true}
}

// shorten keeps the first quarter and the last three quarters of the lines allowed, and the start of an overlong line.
func shorten(text []byte) (_ []byte, cut bool) {
	if len(text) <= maxTextLines {
		return text, false
	}
	// Every line ending becomes one, or a file of carriage returns would pass as a single line.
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
		text, cut = slices.Concat(text[:head], []byte(elided), text[tail+1:]), true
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
