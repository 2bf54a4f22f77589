package text

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
	"github.com/inquest/inquest/report/internal/phrase"
)

const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// screen accumulates wrapped, sanitised lines.
type screen struct {
	Layout
	strings.Builder
}

func newScreen(style Layout) *screen {
	style.Width = max(cmp.Or(style.Width, 100), 40)
	return &screen{Layout: style}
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
	lines := phrase.Wrap(text, width)
	if !s.Verbose && len(lines) > maxLines {
		text = longWord.ReplaceAllString(text, "$1$2…")
		lines, maxLines = phrase.Wrap(text, width), withRoomForCause(text, width, maxLines)
	}
	for keep := width * maxLines; !s.Verbose && len(lines) > maxLines && keep > width/2; keep -= 4 {
		lines = phrase.Wrap(phrase.Elide(text, keep), width)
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

// longWord matches a digest or an ID, which is the first thing to shorten, or a word too long to be a name, a host or an image.
var longWord = regexp.MustCompile(`([0-9a-f]{12})[0-9a-f]{20,}|(\S{100})\S{100,}`)

// withRoomForCause returns how many lines an error may take. It allows a little more than maxLines if that shows the
// whole error, or its first line and its innermost cause.
func withRoomForCause(text string, width, maxLines int) int {
	// A paragraph of fewer lines than linesOfQuotation is meant as a summary.
	const overrun, linesOfQuotation = 2, 3
	cause := record.Innermost(text)
	if cause == text {
		return maxLines
	}
	if maxLines >= linesOfQuotation && len(phrase.Wrap(text, width)) == maxLines+1 {
		return maxLines + 1
	}
	if needed := 1 + len(phrase.Wrap("… "+cause, width)); maxLines > 1 && needed <= maxLines+overrun {
		return max(maxLines, needed)
	}
	return maxLines
}

// Layout has the fields of report.Style, which describes them.
type Layout struct {
	Width   int
	Color   bool
	Verbose bool
}
