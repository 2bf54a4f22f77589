package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/describe"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file takes off what a logger or a runner puts before each line. No tool is known by name: whatever stands
// before text that always starts a line is a prefix, and is taken off every line that has it.

var (
	// blockStart begins a table or a description.
	blockStart = lazy.Regexp(`(?:^|\s)((?:NAMESPACE|NAME|REVISION|LAST SEEN)(?:\s+[A-Z][-A-Z()/_]*){2,}$|Name:\s{2,}[a-z0-9]\S*$|Type\s+Reason\s+Age\s)`)
	// lineStart matches text that usually begins a line.
	// That is weaker evidence than blockStart, so the prefix must also end as a logger's does: in a time, or in one of ] | : > and ).
	lineStart = lazy.Regexp(`^(.{0,200}?(?:[\]|:>)]|\d:\d\d[.,\d]*Z?))\s+(?:apiVersion: \S+$|(?:\++|\$) (?:kubectl|helm|flux) |Error: |error: |Error from server|` +
		`(?:Normal|Warning)\s+\w+\s+\d|(?:[a-z0-9][-a-z0-9.]*\s+){1,2}\d+/\d+\s+[A-Z]\w+\s+\d|\S+ condition met$)`)
	// otherColumn starts a header whose NAME is not its first column.
	otherColumn = lazy.Regexp(`^[A-Z][-A-Z ]+$`)
	gluedRow    = lazy.Regexp(`^(\s*NAME(?:SPACE)?(?:\s+[A-Z][-A-Z()/_]*)+)([a-z]\S*\s{2}.*)$`)
	gluedFence  = lazy.Regexp("^\\s*(```)(\\S+\\s+[^`]*)$")
)

// StripPrefixes returns the lines without the prefixes that they repeat.
// A prefix that appears only once, before a table or a description, is moved to a line of its own.
func StripPrefixes(lines []Line) []Line {
	prefixes := repeatedPrefixes(lines)
	stripped, told := make([]Line, 0, len(lines)), map[string]bool{}
	add := func(line Line, text string) {
		line.Text = text
		stripped = append(stripped, line)
	}
	for _, line := range lines {
		for _, prefix := range prefixes {
			rest, found := cutLike(line.Text, prefix)
			if !found {
				continue
			}
			// A level such as ERROR may be the only sign that something failed.
			if !told[prefix] && message.MentionsFailure(prefix) {
				add(line, prefix)
			}
			line.Text, told[prefix] = withoutBar(rest), true
			break
		}
		if before, after := splitGlued(line.Text); before != "" {
			add(line, before)
			line.Text = after
		}
		add(line, line.Text)
	}
	return stripped
}

// splitGlued separates two lines that were pasted without the break between them. It returns "" for any other line.
func splitGlued(text string) (before, after string) {
	if m := submatchIfAny(gluedRow, text, "NAME"); m != nil {
		return m[1], m[2]
	}
	if m := submatchIfAny(gluedFence, text, "```"); m != nil {
		return m[1], m[2]
	}
	if prefix := beforeBlock(text); prefix != "" {
		_, rest, _ := strings.Cut(text, prefix)
		return prefix, strings.TrimPrefix(rest, " ")
	}
	return "", ""
}

// repeatedPrefixes returns one example of each prefix that neighbouring lines share, the longest first.
func repeatedPrefixes(lines []Line) (prefixes []string) {
	const mostPrefixes, reach = 64, 2
	for i, line := range lines {
		hasIt := func(prefix string) bool { _, found := cutLike(line.Text, prefix); return found }
		prefix := beforeBlock(line.Text)
		if prefix == "" && !slices.ContainsFunc(prefixes, hasIt) {
			prefix = beforeLine(line.Text)
		}
		if prefix == "" || slices.ContainsFunc(prefixes, func(known string) bool { rest, found := cutLike(prefix, known); return found && rest == "" }) {
			continue
		}
		neighbours := slices.Concat(lines[max(0, i-reach):i], lines[i+1:min(len(lines), i+1+reach)])
		if slices.ContainsFunc(neighbours, func(other Line) bool { _, found := cutLike(other.Text, prefix); return found }) {
			prefixes = append(prefixes, prefix)
		}
		if len(prefixes) == mostPrefixes {
			break
		}
	}
	slices.SortStableFunc(prefixes, func(a, b string) int { return len(b) - len(a) })
	return prefixes
}

func beforeBlock(text string) string {
	const longestHeader = 500
	if len(text) > longestHeader {
		return ""
	}
	m := submatchIfAny(blockStart, text, "NAME", "REVISION", "LAST SEEN", "Name: ", " Reason ")
	if m == nil {
		return ""
	}
	prefix := strings.TrimSpace(text[:strings.Index(text, m[1])])
	// "Secret Name:" is one key of a description.
	isPartOfKey := strings.HasPrefix(m[1], "Name:") && describe.IsField(prefix+" Name:") && len(prefix) > 1
	if otherColumn.MatchString(prefix) || isPartOfKey || prefix == "-" {
		return ""
	}
	return prefix
}

func beforeLine(text string) string {
	m := submatchIfAny(lineStart, text, "apiVersion: ", " kubectl ", " helm ", " flux ", "rror", "Normal", "Warning", "0/", "1/", " condition met")
	// What ends in a word and a colon is a key, or an error that wraps another.
	if m == nil || wrapsOrNames.MatchString(m[1]) || strings.Contains(m[1], `"`) || tables.EventIn(strings.TrimSpace(text)) != nil {
		return ""
	}
	return strings.TrimSpace(m[1])
}

var wrapsOrNames = lazy.Regexp(`\pL:$|^\d{4}-\S+ (error|info) `)

// cutLike cuts a prefix and one space off a line.
// Numbers and the width of whitespace may differ, so "[10:01] " matches the prefix "[09:58]".
func cutLike(text, prefix string) (rest string, found bool) {
	const digits, gap = "0123456789", " \t"
	for text = strings.TrimLeft(text, gap); prefix != ""; {
		if text == "" {
			return "", false
		}
		switch {
		case isDigit(prefix[0]) && isDigit(text[0]):
			prefix, text = strings.TrimLeft(prefix, digits), strings.TrimLeft(text, digits)
		case isGap(prefix[0]) && isGap(text[0]):
			prefix, text = strings.TrimLeft(prefix, gap), strings.TrimLeft(text, gap)
		case prefix[0] == text[0]:
			prefix, text = prefix[1:], text[1:]
		default:
			return "", false
		}
	}
	if text == "" {
		return "", true
	}
	return text[1:], isGap(text[0])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isGap(c byte) bool   { return c == ' ' || c == '\t' }
