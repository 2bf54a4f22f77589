// Package lazy compiles a regular expression when it is first used. Compiling all of them would be
// most of the program's start-up, and any one input needs few.
package lazy

import (
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
)

// Pattern has the methods of regexp.Regexp that are in use.
type Pattern struct {
	compiled func() *regexp.Regexp
	// answers holds what MatchString returned for short texts, and answered counts them.
	answers  sync.Map
	answered atomic.Int32
}

// A pattern remembers its answers for up to mostAnswers texts of up to longestAnswered bytes.
const mostAnswers, longestAnswered = 256, 40

var declared struct {
	sync.Mutex
	expressions []string
}

// Regexp is regexp.MustCompile, for a package's variables.
func Regexp(expression string) *Pattern {
	declared.Lock()
	defer declared.Unlock()
	declared.expressions = append(declared.expressions, expression)
	return &Pattern{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

// Declared returns every expression, so that a test can find a bad one before an input does.
func Declared() []string {
	declared.Lock()
	defer declared.Unlock()
	return declared.expressions
}

// Find is that of regexp.Regexp.
func (p *Pattern) Find(b []byte) []byte { return p.compiled().Find(b) }

// FindIndex is that of regexp.Regexp.
func (p *Pattern) FindIndex(b []byte) []int { return p.compiled().FindIndex(b) }

// FindSubmatch is that of regexp.Regexp.
func (p *Pattern) FindSubmatch(b []byte) [][]byte { return p.compiled().FindSubmatch(b) }

// FindSubmatchIndex is that of regexp.Regexp.
func (p *Pattern) FindSubmatchIndex(b []byte) []int { return p.compiled().FindSubmatchIndex(b) }

// Match is that of regexp.Regexp.
func (p *Pattern) Match(b []byte) bool { return p.compiled().Match(b) }

// ReplaceAll is that of regexp.Regexp.
func (p *Pattern) ReplaceAll(b, with []byte) []byte { return p.compiled().ReplaceAll(b, with) }

// MatchString is that of regexp.Regexp. It matches a short text only once, because all objects of a kind
// repeat the same few field names, condition types and states.
func (p *Pattern) MatchString(s string) bool {
	if len(s) > longestAnswered {
		return p.compiled().MatchString(s)
	}
	if answer, isKnown := p.answers.Load(s); isKnown {
		return answer == true
	}
	matches := p.compiled().MatchString(s)
	if p.answered.Load() < mostAnswers {
		p.answered.Add(1)
		p.answers.Store(strings.Clone(s), matches) // s may be part of a long text
	}
	return matches
}

// FindString is that of regexp.Regexp.
func (p *Pattern) FindString(s string) string { return p.compiled().FindString(s) }

// FindStringIndex is that of regexp.Regexp.
func (p *Pattern) FindStringIndex(s string) []int { return p.compiled().FindStringIndex(s) }

// FindStringSubmatch is that of regexp.Regexp.
func (p *Pattern) FindStringSubmatch(s string) []string { return p.compiled().FindStringSubmatch(s) }

// FindStringSubmatchIndex is that of regexp.Regexp.
func (p *Pattern) FindStringSubmatchIndex(s string) []int {
	return p.compiled().FindStringSubmatchIndex(s)
}

// FindAllString is that of regexp.Regexp.
func (p *Pattern) FindAllString(s string, n int) []string { return p.compiled().FindAllString(s, n) }

// FindAllStringIndex is that of regexp.Regexp.
func (p *Pattern) FindAllStringIndex(s string, n int) [][]int {
	return p.compiled().FindAllStringIndex(s, n)
}

// FindAllStringSubmatch is that of regexp.Regexp.
func (p *Pattern) FindAllStringSubmatch(s string, n int) [][]string {
	return p.compiled().FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex is that of regexp.Regexp.
func (p *Pattern) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return p.compiled().FindAllStringSubmatchIndex(s, n)
}

// ReplaceAllString is that of regexp.Regexp.
func (p *Pattern) ReplaceAllString(s, with string) string {
	return p.compiled().ReplaceAllString(s, with)
}

// ReplaceAllLiteralString is that of regexp.Regexp.
func (p *Pattern) ReplaceAllLiteralString(s, with string) string {
	return p.compiled().ReplaceAllLiteralString(s, with)
}

// ReplaceAllStringFunc is that of regexp.Regexp.
func (p *Pattern) ReplaceAllStringFunc(s string, with func(string) string) string {
	return p.compiled().ReplaceAllStringFunc(s, with)
}

// SubexpNames is that of regexp.Regexp.
func (p *Pattern) SubexpNames() []string { return p.compiled().SubexpNames() }

// String returns the expression.
func (p *Pattern) String() string { return p.compiled().String() }
