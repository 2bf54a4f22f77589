package report

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/kube/message"
)

// Style is how text is laid out. The zero value is plain text, 100 columns wide.
type Style struct {
	Width int
	Color bool
	// Verbose lists every root, note and piece of evidence, uncut, instead of fitting one screen.
	Verbose bool
}

const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// screen accumulates wrapped, sanitised lines.
type screen struct {
	Style
	strings.Builder
}

func newScreen(style Style) *screen {
	style.Width = max(cmp.Or(style.Width, 100), 40)
	return &screen{Style: style}
}

func (s *screen) flush(w io.Writer) error {
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *screen) paint(color, text string) string {
	if !s.Color || color == "" || text == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// paragraph writes text after a label, wrapped with a hanging indent and cut to maxLines unless verbose.
// A cut keeps the end as well as the start, as errors put their cause last.
func (s *screen) paragraph(label, labelColor, text string, maxLines int) {
	indent := utf8.RuneCountInString(label)
	width := max(s.Width-indent, 20)
	text = message.Inert(text)
	lines := wrap(text, width)
	if !s.Verbose && len(lines) > maxLines {
		text = longWord.ReplaceAllString(text, "$1…$2")
		lines = wrap(text, width)
	}
	for keep := width * maxLines; !s.Verbose && len(lines) > maxLines && keep > width/2; keep -= 4 {
		lines = wrap(elide(text, keep), width)
	}
	for i, line := range lines {
		prefix := strings.Repeat(" ", indent)
		if i == 0 {
			prefix = s.paint(labelColor, label)
		}
		// GitHub runs a line that starts with "::", however it is indented.
		if strings.HasPrefix(line, "::") && (i > 0 || strings.TrimSpace(label) == "") {
			line = "·" + line
		}
		s.WriteString(prefix + line + "\n")
	}
}

// longWord matches a URL or an ID, which is the first thing to shorten.
var longWord = regexp.MustCompile(`(\S{24})\S{6,}(\S{18})`)

// elide shortens text to about limit characters by dropping whole words from its middle.
func elide(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	head, tail := string(runes[:limit*3/5]), string(runes[len(runes)-limit*2/5:])
	if cut := strings.LastIndexByte(head, ' '); cut > len(head)/2 {
		head = head[:cut]
	}
	if cut := strings.IndexByte(tail, ' '); cut >= 0 && cut < len(tail)/2 {
		tail = tail[cut+1:]
	}
	return head + " … " + tail
}

// wrap breaks text between words. A long word overflows instead, so that an image or a URL can be copied.
func wrap(text string, width int) []string {
	lines := []string{""}
	for _, word := range strings.Fields(text) {
		last := &lines[len(lines)-1]
		switch {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last)+1+utf8.RuneCountInString(word) <= width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
