package analyze

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/meanwhile"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file cuts logs and the output of tests to size, and finds the line that each citation quotes.

const logPrefix = "log: "

func isOfLog(citation Citation) bool { return strings.HasPrefix(citation.Text, logPrefix) }

func linesOf(text string) []string { return strings.Split(strings.TrimRight(text, "\n"), "\n") }

// logEnd returns the last limit lines of a log, and a few lines around each that the verdict quotes.
func (in *inspector) logEnd(log *bundle.Log, limit int) LogEnd {
	const around = 5
	quotes, tail := in.quotes[log.Origin.Source], cluster.RawTail(log)
	raw, above := linesOf(in.Index.Tail(log)), strings.Count(log.Text[:len(log.Text)-len(tail)], "\n")
	quotedBy, foundAll := findQuoted(raw, quotes)
	if !foundAll && above > 0 {
		raw, above = linesOf(in.Index.Scrub(log.Text)), 0
		quotedBy, _ = findQuoted(raw, quotes)
	}
	isNearQuote := map[int]bool{}
	for at := range quotedBy {
		for i := at - around; i <= at+around; i++ {
			isNearQuote[i] = true
		}
	}
	end := LogEnd{Container: log.Container, Source: log.Origin.Source, Previous: log.Previous}
	if above > 0 {
		end.Lines = []Line{{Skipped: above}}
	}
	for i, text := range raw {
		if i < len(raw)-limit && !isNearQuote[i] {
			end.Lines = skip(end.Lines)
			continue
		}
		line := in.logLine(text)
		line.QuotedBy = quotedBy[i]
		end.Lines = append(end.Lines, line)
	}
	return end
}

// logLine converts a line of a log, and keeps its indentation. The line must have been scrubbed.
func (in *inspector) logLine(raw string) Line {
	const longest = 1000
	at, text := message.SplitTimestamp(strings.TrimRight(raw, "\r"))
	if len(text) > longest {
		text = record.Abridge(text, longest)
	}
	in.bytes += len(text) + lineCost
	return Line{Time: cluster.Stamp(at), Text: text}
}

// findQuoted maps the index of each quoted line to its citations. foundAll is true if every citation matched a line in
// both text and time.
func findQuoted(lines []string, citations []Citation) (quotedBy map[int][]Citation, foundAll bool) {
	quotedBy, foundAll = map[int][]Citation{}, true
	for _, citation := range citations {
		at, isExact := quotedLine(lines, citation)
		if at >= 0 {
			quotedBy[at] = append(quotedBy[at], citation)
		}
		foundAll = foundAll && isExact
	}
	return quotedBy, foundAll
}

// quotedLine finds the line that has a citation's words and its time. If no line has both, it returns the last with the words, or -1.
func quotedLine(lines []string, citation Citation) (index int, isExact bool) {
	index = -1
	for i, line := range slices.Backward(lines) {
		at, text := message.SplitTimestamp(strings.TrimRight(line, "\r"))
		if !hasWordsOf(citation, text) {
			continue
		}
		if citation.Time.IsZero() || at.Unix() == citation.Time.Unix() || record.Parse(text).Time.Unix() == citation.Time.Unix() {
			return i, true
		}
		index = max(index, i)
	}
	return index, false
}

// hasWordsOf reports whether a citation quotes a line. The citation of a test's own error may hold only part of the
// line, or add who printed it.
func hasWordsOf(citation Citation, line string) bool {
	const shortest = 20 // a shorter text could be part of any error
	if quote, isLog := strings.CutPrefix(citation.Text, logPrefix); isLog {
		return record.IsQuotedBy(line, quote)
	}
	opening, _, _ := strings.Cut(citation.Text, "…")
	line = strings.Join(strings.Fields(line), " ")
	return min(len(line), len(opening)) >= shortest && (strings.Contains(line, opening) || strings.Contains(opening, line))
}

// addMessages keeps the lines of each failed test's message, unless its detail repeats them. Some reports put the traceback there.
func (in *inspector) addMessages(tests []meanwhile.Test) {
	const mostLines = 150
	in.Messages = map[string][]Line{}
	for _, test := range tests {
		text := strings.TrimSpace(test.Message)
		isInDetail := test.Detail != test.Message && strings.Contains(test.Detail, text)
		if test.IsExamined && strings.Contains(text, "\n") && !isInDetail {
			in.Messages[in.Index.Quote(test.Name)] = firstAndLast(linesOf(in.Index.Scrub(text)), mostLines, in.logLine)
		}
	}
}
