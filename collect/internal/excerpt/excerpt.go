// Package excerpt reduces a log of any length to its errors, the lines around them and its end, in bounded memory.
package excerpt

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

const (
	// contextLines are kept before and after an error. A stack trace after it may take up to traceLines.
	contextLines, traceLines = 3, 60
	// marginBytes of the lines before a passage are scrubbed with it, because a private key or a printed
	// Secret is recognised by its first line.
	marginBytes = 6 << 10
	// errorBytes bounds all passages of one log, and passageBytes what follows the error in one of them.
	errorBytes, passageBytes = 96 << 10, 8 << 10
)

// Tail is how much of the end of a log is kept.
type Tail struct{ Lines, Bytes int }

// The two sizes of a log's end. The short one is for when the budget for logs runs low.
var (
	LongTail  = Tail{Lines: 200, Bytes: 32 << 10}
	ShortTail = Tail{Lines: 20, Bytes: 4 << 10}
)

// line is one line of a log, with the kubelet's timestamp and without its newline.
type line struct {
	number int
	text   string
}

// Excerpt is what is kept of one log. It is not safe for concurrent use.
type Excerpt struct {
	scrub func(string) string
	// recent holds the end of the log and a margin before it, not yet scrubbed.
	recent      []line
	recentBytes int
	errors      errorSet
	// open are the passages that still wait for the lines after their error.
	open              []*passage
	lines, errorLines int
}

// New returns an empty excerpt whose text goes through scrub.
func New(scrub func(string) string) *Excerpt { return &Excerpt{scrub: scrub} }

// Add takes the next line, with its timestamp. It reports whether the line is an error that was not seen before.
func (e *Excerpt) Add(text string) (isNewError bool) {
	e.lines++
	l := line{e.lines, text}
	_, said := message.SplitTimestamp(text)
	e.open = slices.DeleteFunc(e.open, func(p *passage) bool { return !p.extend(l, said) })
	e.remember(l)
	if shape, isError := errorShape(said); isError {
		e.errorLines++
		p := newPassage(e.recent)
		e.open = append(e.open, p)
		isNewError = e.errors.add(shape, p)
	}
	if e.errors.unscrubbed > maxUnscrubbed {
		e.errors.settle(e.scrub)
	}
	return isNewError
}

func (e *Excerpt) remember(l line) {
	e.recent, e.recentBytes = append(e.recent, l), e.recentBytes+len(l.text)
	for e.recentBytes-len(e.recent[0].text) > LongTail.Bytes+marginBytes {
		e.recentBytes -= len(e.recent[0].text)
		e.recent[0] = line{}
		e.recent = e.recent[1:]
	}
}

// Render returns the scrubbed text and its line counts. A marker line replaces each run of lines that is left out.
func (e *Excerpt) Render(tail Tail) (string, bundle.LogScan) {
	e.errors.settle(e.scrub)
	kept := map[int]string{}
	keep := func(lines []line) {
		for _, l := range lines {
			kept[l.number] = l.text
		}
	}
	for p := range e.errors.passages() {
		keep(p.scrubbed(e.scrub))
	}
	start := max(startOfLast(e.recent, tail.Bytes), len(e.recent)-tail.Lines)
	keep(scrubbedAfter(marginBefore(e.recent, start), e.recent[start:], e.scrub))

	var text strings.Builder
	previous := 0
	for _, number := range slices.Sorted(maps.Keys(kept)) {
		if left := number - previous - 1; left > 0 {
			text.WriteString(stampOf(kept[number]) + bundle.Omission(left) + "\n")
		}
		text.WriteString(kept[number] + "\n")
		previous = number
	}
	return text.String(), bundle.LogScan{Lines: e.lines, Errors: e.errorLines, LeftOut: e.lines - len(kept), ErrorsCut: e.errors.cut}
}

func stampOf(text string) string {
	at, _ := message.SplitTimestamp(text)
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339Nano) + " "
}

// startOfLast returns the index from which the lines fit into size bytes. The last line always counts as fitting.
func startOfLast(lines []line, size int) int {
	for i := len(lines) - 1; i >= 0; i-- {
		if size -= len(lines[i].text); size < 0 {
			return min(i+1, len(lines)-1)
		}
	}
	return 0
}

func marginBefore(lines []line, start int) []line {
	return lines[startOfLast(lines[:start], marginBytes):start]
}

// scrubbedAfter scrubs the margin and the lines as one text, so that a secret which starts in the margin is found. It
// returns only the lines.
func scrubbedAfter(margin, lines []line, scrub func(string) string) []line {
	var text strings.Builder
	for _, l := range slices.Concat(margin, lines) {
		text.WriteString(l.text)
		text.WriteByte('\n')
	}
	clean := strings.Split(strings.TrimSuffix(scrub(text.String()), "\n"), "\n")
	// One mask may replace several lines, so each line that is left is recognised by its timestamp.
	var result []line
	for _, text := range slices.Backward(clean) {
		if i := lastWithStamp(lines, text); i >= 0 {
			result, lines = append(result, line{lines[i].number, strings.Clone(text)}), lines[:i]
		}
	}
	slices.Reverse(result)
	return result
}

func lastWithStamp(lines []line, text string) int {
	stamp, _, _ := strings.Cut(text, " ")
	for i, l := range slices.Backward(lines) {
		if strings.HasPrefix(l.text, stamp) {
			return i
		}
	}
	return -1
}
