package paste

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/ingest/text/describe"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// This file rejoins the lines that a terminal broke at its right edge.

const narrowestTerminal = 60

// A text with more lines than longestReport is a job's log, which no terminal has wrapped and no person has picked.
const longestReport = 2000

var usualWidths = []int{80, 100, 120}

// width returns the length of the line, including the trailing spaces that were removed.
func (l Line) width() int { return utf8.RuneCountInString(l.Text) + l.trailing }

// rejoin returns the lines as they were before the terminal broke them.
func rejoin(lines []Line) []Line {
	width := terminalWidth(lines)
	if width == 0 {
		return lines
	}
	joined := make([]Line, 0, len(lines))
	for i := 0; i < len(lines); i++ {
		whole, pieces := lines[i], []string{lines[i].Text}
		for ; i+1 < len(lines) && isBrokenAt(width, lines[i], whole, lines[i+1]); i++ {
			pieces = append(pieces, strings.Repeat(" ", width-utf8.RuneCountInString(lines[i].Text)), lines[i+1].Text)
		}
		whole.Text = strings.Join(pieces, "")
		joined = append(joined, whole)
	}
	return joined
}

// mendWordings joins two lines if a known error message spans the break between them. rejoin may miss such a break,
// because a single one is not enough to find the terminal's width.
func mendWordings(lines []Line) []Line {
	for i := 0; i+1 < len(lines) && len(lines) <= longestReport; i++ {
		if whole := acrossBreak(lines[i], lines[i+1]); whole != "" {
			lines[i].Text = whole
			lines = slices.Delete(lines, i+1, i+2)
		}
	}
	return lines
}

// acrossBreak returns the two lines joined if a known error message spans the break and neither line has one alone.
// Otherwise it returns "".
func acrossBreak(first, next Line) string {
	if first.width() < narrowestTerminal || !message.MayBeError(first.Text) || !mayContinue(first, next) {
		return ""
	}
	isKnown := func(text string) bool { _, found := wording.Classify(text); return found }
	for _, gap := range []string{"", " "} {
		whole := first.Text + gap + next.Text
		m, found := wording.Classify(whole)
		spansBreak := found && m.At < len(first.Text) && m.At+len(m.Said) > len(first.Text)
		if spansBreak && !isKnown(first.Text) && !isKnown(next.Text) {
			return whole
		}
	}
	return ""
}

// isBrokenAt reports whether a terminal of this width wrapped piece onto next. piece may be one
// short, because copying drops a space at the edge.
func isBrokenAt(width int, piece, first, next Line) bool {
	return (piece.width() == width || piece.width() == width-1) && mayContinue(first, next)
}

// mayContinue reports whether next can be the wrapped rest of first, and not a new row, field or command.
// Length cannot decide this, since the rows of a table are often equally long.
func mayContinue(first, next Line) bool {
	const sameStart = 12
	text := strings.TrimSpace(next.Text)
	if tables.IsHeader(first.Text) && text != strings.ToUpper(text) {
		return false
	}
	endsOutput := text == "" || isFence(text) || isTyped(text)
	startsOwnLine := tables.IsHeader(text) || message.FailsJob(text) || tables.EventIn(text) != nil
	if endsOutput || startsOwnLine {
		return false
	}
	if column := secondColumn(first.Text); column > 0 && column == secondColumn(next.Text) && indentOf(first.Text) == indentOf(next.Text) {
		return false
	}
	isNextField := indentOf(next.Text) > 0 && describe.IsField(text) || describe.IsTopField(next.Text)
	return !isNextField && !strings.HasPrefix(next.Text, first.Text[:min(sameStart, len(first.Text))])
}

// secondColumn returns where a row's second cell starts, or 0 if the text is no row.
func secondColumn(text string) int {
	if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
		return 0 // far quicker than the pattern
	}
	if gap := columns.Gap.FindStringIndex(strings.TrimLeft(text, " \t")); gap != nil {
		return gap[1]
	}
	return 0
}

// terminalWidth returns the width at which rows break off and go on below, with no longer line near them, or 0.
func terminalWidth(lines []Line) (width int) {
	breaks := map[int]int{}
	for len(lines) > 0 {
		end := slices.IndexFunc(lines, func(line Line) bool { return line.Text == "" || isFence(line.Text) })
		if end < 0 {
			end = len(lines)
		}
		countBreaks(lines[:end], breaks)
		lines = lines[min(end+1, len(lines)):]
	}
	for candidate, count := range breaks {
		isSure := count > 1 || slices.Contains(usualWidths, candidate)
		if isSure && (count > breaks[width] || count == breaks[width] && candidate > width) {
			width = candidate
		}
	}
	return width
}

func countBreaks(paragraph []Line, breaks map[int]int) {
	widest := 0
	for _, line := range paragraph {
		widest = max(widest, line.width())
	}
	for i := 0; i+1 < len(paragraph) && widest >= narrowestTerminal; i++ {
		first := paragraph[i]
		// A copy that pads every line to the edge shows no breaks.
		isPadded := first.trailing > 0 && paragraph[i+1].trailing > 0
		if first.width() != widest || isPadded {
			continue
		}
		isRowOrError := secondColumn(first.Text) > 0 || strings.Contains(first.Text, "rror")
		if isRowOrError && mayContinue(first, paragraph[i+1]) {
			breaks[widest]++
		}
	}
}
