package paste

import (
	"regexp"
	"strings"
	"time"
)

// Line is one line of text. Time is when it was printed, if that is known; ages in it count back from then.
type Line struct {
	Text string
	Time time.Time
	// number is its place in the whole text, from 1.
	number int
}

var (
	terminalEscape = regexp.MustCompile(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)
	quoteMarks     = regexp.MustCompile(`^\s{0,3}(> ?)+`)
	boldMarks      = regexp.MustCompile(`(^|\s)\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(\s|$)`)
	typography     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\u200b", "", "\ufeff", "", "‘", "'", "’", "'", "“", `"`, "”", `"`)
)

// Lines splits text as people save it: in any line ending, with colour codes, or quoted and stressed in Markdown.
func Lines(data []byte) []Line {
	var lines []Line
	for text := range strings.SplitSeq(typography.Replace(string(data)), "\n") {
		if strings.Contains(text, "\x1b") {
			text = terminalEscape.ReplaceAllString(text, "")
		}
		if strings.Contains(text[:min(len(text), 4)], ">") {
			text = quoteMarks.ReplaceAllString(text, "")
		}
		if strings.Contains(text, "**") {
			text = boldMarks.ReplaceAllString(text, "$1$2$3")
		}
		// k9s draws a frame around what it shows, and Terraform a bar before it.
		if inner, framed := strings.CutPrefix(text, "│"); framed {
			text = " " + inner
		}
		lines = append(lines, Line{Text: strings.TrimRight(text, " \t│")})
	}
	return lines
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

var elision = regexp.MustCompile(`^\s*(\.{3,}|…+|[\[(<]\s*(\.{3,}|…|snip\w*|truncated|omitted)\s*[\])>])`)

func isFence(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}
