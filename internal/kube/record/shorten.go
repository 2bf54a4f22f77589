package record

import (
	"strings"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	// shortestCause keeps a last clause such as "EOF" or "unknown" from being all that is shown of the cause.
	shortestCause = 40
	// overrun is how many times the limit a quotation may take, to keep its innermost cause whole.
	overrun = 2
)

// Shorten fits an error into about limit characters. Errors wrap one another as "outer: middle: innermost",
// so it drops clauses from the middle. It never cuts inside a word, unless that word alone is too long.
func Shorten(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	if width(text) <= limit {
		return text
	}
	clauses := strings.SplitAfter(text, ": ")
	cause := ""
	for len(clauses) > 0 && width(cause) < shortestCause {
		cause, clauses = clauses[len(clauses)-1]+cause, clauses[:len(clauses)-1]
	}
	cause = firstWords(cause, overrun*limit)
	if len(clauses) == 0 {
		return cause
	}
	opening := ""
	if room := limit - width(cause) - width(ellipsis+" "); width(clauses[0]) <= room {
		opening, clauses = clauses[0], clauses[1:]
	}
	for len(clauses) > 0 && width(opening+ellipsis+" "+clauses[len(clauses)-1]+cause) <= limit {
		cause, clauses = clauses[len(clauses)-1]+cause, clauses[:len(clauses)-1]
	}
	if len(clauses) == 0 {
		return opening + cause
	}
	return opening + ellipsis + " " + cause
}

func firstWords(text string, limit int) string {
	if width(text) <= limit {
		return text
	}
	kept := string([]rune(text)[:limit])
	if end := strings.LastIndexByte(kept, ' '); end > 0 {
		kept = kept[:end+1]
	}
	return kept + ellipsis
}

func width(text string) int { return utf8.RuneCountInString(text) }
