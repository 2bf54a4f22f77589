// Package wording recognises what an error means by its words, whoever passes it on.
//
// table.go is the one table of wordings. Classify tries every row, on a text from any source.
// A rule that already knows what its text is, such as the scheduler's message, tries a single row.
package wording

import (
	"cmp"
	"slices"
	"strings"
)

// Wording is one meaning of an error, with all the phrases that programs and their versions use for it.
type Wording struct {
	// Cause is the code of the cause, as in docs/causes.md. Classify skips a row that has none.
	Cause string
	// Symptom marks an error that says that a call failed, but not why.
	// The cause is to be looked for in the server that was called.
	Symptom bool
	// Routine marks an error that is also common in a start that ends well, such as a probe that fails at first.
	// It counts only if nothing shows the state of the workload.
	Routine bool
	phrases []*phrase
	// context, if set, lists phrases of which Classify must also find one.
	// For example, "connection refused" means an unreachable registry only in an error about a pull.
	context []*phrase
}

// Match is a wording that was found in a text.
type Match struct {
	*Wording
	// Said is the part of the text that matched, and At is where it starts.
	Said string
	At   int
	// Captured holds the names that the wording gives, by the names of its groups in the table: "quota", "user", "webhook" and so on.
	Captured map[string]string
}

// Classify returns the most exact cause that a text shows. A mere timeout shows none: see TimedOut.
func Classify(text string) (Match, bool) {
	s := newSubject(text)
	for _, w := range table {
		if w.Cause == "" || len(w.context) > 0 && !slices.ContainsFunc(w.context, s.has) {
			continue
		}
		searched := s
		if slices.Contains(pullErrors, w) {
			searched = newSubject(withoutMirrors(text))
		}
		if m, found := w.find(searched); found {
			m.At += len(text) - len(searched.text)
			return m, true
		}
	}
	return Match{}, false
}

// First returns the first of some wordings that a text has, whatever its context.
func First(text string, wordings ...*Wording) (Match, bool) {
	s := newSubject(text)
	for _, w := range wordings {
		if m, found := w.find(s); found {
			return m, true
		}
	}
	return Match{}, false
}

// Find looks for one wording, whatever the text's context.
func (w *Wording) Find(text string) (Match, bool) { return w.find(newSubject(text)) }

// In reports whether a text has the wording.
func (w *Wording) In(text string) bool { return slices.ContainsFunc(w.phrases, newSubject(text).has) }

// find returns the phrase that stands first in the text.
func (w *Wording) find(s subject) (first Match, found bool) {
	for _, p := range w.phrases {
		if m, ok := p.find(s); ok && (!found || m.At < first.At) {
			m.Wording = w
			first, found = m, true
		}
	}
	return first, found
}

// OfPull says why a pull failed, given an error that is known to be about one.
func OfPull(text string) *Wording {
	m, _ := First(withoutMirrors(text), pullErrors...)
	return cmp.Or(m.Wording, PullFailed)
}

// withoutMirrors drops the errors of a registry's mirrors. CRI-O puts them before the registry's own, which is the one that counts.
func withoutMirrors(text string) string {
	if _, own, ok := strings.Cut(text, "]): "); ok && strings.Contains(text, "irrors also failed: ") {
		return own
	}
	return text
}

// All returns the rows of the table, in order of precedence.
func All() []*Wording { return slices.Clone(table) }

func add(cause string, expressions ...string) *Wording {
	w := &Wording{Cause: cause, phrases: phrasesOf(expressions)}
	table = append(table, w)
	return w
}

// detail adds a row that names no cause by itself.
func detail(expressions ...string) *Wording { return add("", expressions...) }

func symptom(cause string, expressions ...string) *Wording {
	w := add(cause, expressions...)
	w.Symptom = true
	return w
}

func routine(cause string, expressions ...string) *Wording {
	w := add(cause, expressions...)
	w.Routine = true
	return w
}

func (w *Wording) within(context ...string) *Wording {
	w.context = phrasesOf(context)
	return w
}

func pull(cause string, expressions ...string) *Wording {
	for i := range expressions {
		expressions[i] = "(?i)" + expressions[i]
	}
	w := add(cause, expressions...)
	w.context, pullErrors = aboutPull, append(pullErrors, w)
	return w
}
