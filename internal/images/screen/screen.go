// Package screen lays out the text of the image gates.
package screen

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/message"
)

// Style is how text is laid out. The zero value is plain and unwrapped, as a log or grep wants it.
type Style struct {
	Width int
	Color bool
	// Verbose lists what is otherwise only counted.
	Verbose bool
}

// Color is the parameter of a terminal's escape sequence.
type Color string

const (
	Plain  Color = ""
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "1;31"
	Green  Color = "1;32"
	Yellow Color = "1;33"
)

// Screen accumulates sanitised lines.
type Screen struct {
	Style
	out strings.Builder
}

// Blank writes an empty line.
func (s *Screen) Blank() { s.out.WriteString("\n") }

// Line writes text with no label.
func (s *Screen) Line(indent int, text string) { s.Labelled(indent, Plain, "", text) }

// Labelled writes a label, which ends in the spaces that set it off, and then text with a hanging indent.
func (s *Screen) Labelled(indent int, color Color, label, text string) {
	label, text = message.Inert(label), strings.TrimRight(message.Inert(text), " ")
	// GitHub's runner trims indentation, and would read a path that starts with :: as a command.
	if strings.HasPrefix(strings.TrimSpace(label+text), "::") {
		label = "./" + label
	}
	column := indent + utf8.RuneCountInString(label)
	hang := column
	if label == "" || column > s.Width/3 {
		hang = indent + 2
	}
	lines := Wrap(text, s.Width, column, hang)
	name := strings.TrimRight(label, " ")
	first := strings.Repeat(" ", indent) + s.paint(color, name) + label[len(name):] + lines[0]
	lines[0] = strings.TrimRight(first, " ")
	s.out.WriteString(strings.Join(lines, "\n"+strings.Repeat(" ", hang)) + "\n")
}

func (s *Screen) paint(color Color, text string) string {
	if !s.Color || color == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

// Flush writes all the lines at once.
func (s *Screen) Flush(w io.Writer) error {
	_, err := io.WriteString(w, s.out.String())
	return err
}

// spacedWord keeps a word that starts with :: with the one before it, so that it never starts a line.
var spacedWord = lazy.Regexp(` *[^ ]+(?: +::[^ ]*)*`)

// Wrap breaks text that starts at column into lines that start at hang, or not at all if width is 0.
// A long word overflows instead, so that a reference or a digest can be copied.
func Wrap(text string, width, column, hang int) []string {
	if width == 0 {
		return []string{text}
	}
	lines := []string{""}
	for _, word := range spacedWord.FindAllString(text, -1) {
		if bare := strings.TrimLeft(word, " "); column > hang && column+utf8.RuneCountInString(word) > width && !strings.HasPrefix(bare, "::") {
			lines, column, word = append(lines, ""), hang, bare
		}
		lines[len(lines)-1] += word
		column += utf8.RuneCountInString(word)
	}
	return lines
}
