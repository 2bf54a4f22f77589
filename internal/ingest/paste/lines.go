package paste

import (
	"strings"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
)

// Line is one line of text. Time is when it was printed, if that is known; ages in it count back from then.
type Line struct {
	Text string
	Time time.Time
	// number is its place in the whole text, from 1.
	number int
	// trailing counts the spaces that were taken off its end.
	trailing int
	// isBold is set if the line starts with Markdown bold text.
	isBold bool
}

var (
	terminalEscape = lazy.Regexp(`\x1b(\[[0-9;?]*[ -/]*[@-~]|[\]_][^\x07\x1b]*(\x07|\x1b\\))`)
	quoteMarks     = lazy.Regexp(`^\s{0,3}(> ?)+`)
	boldMarks      = lazy.Regexp(`(^|\s)\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(\s|$)`)
	// openBold matches the marks of bold text that spans several lines.
	openBold   = lazy.Regexp(`^\*\*(\pL[^*]*)$|^([^*]*[^*\s/])\*\*$`)
	typography = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u200b", "", "\ufeff", "", "‘", "'", "’", "'", "“", `"`, "”", `"`)
)

// Lines splits text into lines.
// It accepts any line ending, removes colour codes and Markdown's quote and bold marks, and unfolds output that is held in JSON strings.
func Lines(data []byte) []Line {
	var lines []Line
	// inEntry is set after the "level" field of a log entry that jq has indented.
	// The message of such an entry must not be unfolded.
	inEntry := false
	for rest := splitLines(string(data)); len(rest) > 0; {
		if output, taken := unfoldTask(rest); taken > 0 {
			lines, rest = append(lines, output...), rest[taken:]
			continue
		}
		line := rest[0]
		rest = rest[1:]
		field := strings.TrimSpace(line.Text)
		inEntry = strings.HasPrefix(field, `"level":`) || inEntry && !strings.HasPrefix(field, "}") && indentOf(line.Text) > 0
		if inside := unfold(line.Text); inside != nil && !inEntry {
			lines = append(lines, inside...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

func splitLines(data string) []Line {
	var lines []Line
	for text := range strings.SplitSeq(typography.Replace(data), "\n") {
		if strings.Contains(text, "\x1b") {
			text = terminalEscape.ReplaceAllString(text, "")
		}
		if strings.Contains(text[:min(len(text), 4)], ">") {
			text = quoteMarks.ReplaceAllString(text, "")
		}
		isBold := strings.HasPrefix(text, "**") && boldMarks.MatchString(strings.TrimRight(text, ": "))
		if strings.Contains(text, "**") {
			text = openBold.ReplaceAllString(boldMarks.ReplaceAllString(text, "$1$2$3"), "$1$2")
		}
		trailing := len(text) - len(strings.TrimRight(text, " "))
		lines = append(lines, Line{Text: strings.TrimRight(withoutBar(text), " \t│"), trailing: trailing, isBold: isBold})
	}
	return lines
}

// withoutBar takes off the frame that k9s draws around what it shows, and the bar that Terraform puts before it.
func withoutBar(text string) string {
	if inner, framed := strings.CutPrefix(text, "│"); framed {
		return " " + inner
	}
	return text
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

var elision = lazy.Regexp(`^\s*(\.{3,}|…+|[\[(<]\s*(\.{3,}|…|snip\w*|truncated|omitted)\s*[\])>])`)

func isFence(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}
