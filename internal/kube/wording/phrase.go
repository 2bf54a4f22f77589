package wording

import (
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/inquest/inquest/internal/base/lazy"
)

// phrase is one regular expression of the table.
type phrase struct {
	pattern *lazy.Pattern
	// stem is text, in lower case, that every match has. Looking for it first spares most phrases from being compiled and run.
	stem func() string
}

func phrasesOf(expressions []string) (phrases []*phrase) {
	for _, expression := range expressions {
		phrases = append(phrases, &phrase{lazy.Regexp(expression), sync.OnceValue(func() string { return longestLiteral(expression) })})
	}
	return phrases
}

// longestLiteral returns "webhook " for `webhook (\S+) (denied|failed)`.
func longestLiteral(expression string) (longest string) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return "" // compiling it reports the error
	}
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && len(part.Rune) > len(longest) {
			longest = string(part.Rune)
		}
	}
	return strings.ToLower(longest)
}

// subject is a text that is being searched.
type subject struct{ text, lower string }

func newSubject(text string) subject { return subject{text, strings.ToLower(text)} }

func (s subject) has(p *phrase) bool {
	return strings.Contains(s.lower, p.stem()) && p.pattern.MatchString(s.text)
}

func (p *phrase) find(s subject) (Match, bool) {
	if !strings.Contains(s.lower, p.stem()) {
		return Match{}, false
	}
	at := p.pattern.FindStringSubmatchIndex(s.text)
	if at == nil {
		return Match{}, false
	}
	m := Match{Said: s.text[at[0]:at[1]], At: at[0], Captured: map[string]string{}}
	for i, name := range p.pattern.SubexpNames() {
		if name != "" && at[2*i] >= 0 {
			m.Captured[name] = s.text[at[2*i]:at[2*i+1]]
		}
	}
	return m, true
}
