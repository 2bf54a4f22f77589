package record

import (
	"strings"
	"unicode/utf8"

	"github.com/inquest/inquest/internal/kube/wording"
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
	text = squeezed(text)
	if width(text) <= limit {
		return text
	}
	cause := Innermost(text)
	clauses := strings.SplitAfter(text[:len(text)-len(cause)], ": ")
	clauses = clauses[:len(clauses)-1] // the text before the cause is empty, or ends in a separator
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

// Abridge puts a text on one line, and keeps up to limit characters each of its start and of its innermost cause.
// It suits a generous limit and a text of any form: a dump has its meaning at the start, and a wrapped error at the end.
func Abridge(text string, limit int) string {
	if text = squeezed(text); width(text) <= limit {
		return text
	}
	cause := Innermost(text)
	return squeezed(firstWords(text[:len(text)-len(cause)], limit) + " " + firstWords(cause, limit))
}

// Innermost returns the end of an error that says why: its last clause, or all from the clause that has a known wording.
func Innermost(text string) string {
	reach := len(text) - shortestCause
	// A routine wording, such as that of a failed mount, only introduces the reason.
	if m, isKnown := wording.Classify(text); isKnown && !m.Routine {
		reach = min(reach, m.At)
	}
	at := strings.LastIndex(text[:max(reach, 0)], ": ")
	// The API server names the object in the clause before: `pods "web" is forbidden: exceeded quota`.
	if before := text[:max(at, 0)]; strings.HasSuffix(before, " is forbidden") || strings.HasSuffix(before, " is invalid") {
		at = strings.LastIndex(before, ": ")
	}
	if at < 0 {
		return text
	}
	return text[at+len(": "):]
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

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func width(text string) int { return utf8.RuneCountInString(text) }
