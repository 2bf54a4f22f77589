package lazy

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Sieve is a pattern that is tried on every line of a long log, and matches few of them. It first looks for the
// words that a match must contain, which is many times quicker than running an expression with many alternatives.
type Sieve struct {
	*Pattern
	// stems are in lower case. Every match contains one of them.
	stems func() []string
}

// NewSieve is Regexp for a Sieve.
func NewSieve(expression string) *Sieve {
	return &Sieve{Regexp(expression), sync.OnceValue(func() []string { return stemsOf(expression) })}
}

// Admits reports whether a text may match. The text must be in lower case.
func (s *Sieve) Admits(lower string) bool {
	return slices.ContainsFunc(s.stems(), func(stem string) bool { return strings.Contains(lower, stem) })
}

// MatchString is that of regexp.Regexp.
func (s *Sieve) MatchString(text string) bool {
	return s.Admits(strings.ToLower(text)) && s.Pattern.MatchString(text)
}

// stemsOf returns the longest fixed text on each way through an expression: "fail" and " denied" for `fail\w*|\w+ denied`.
func stemsOf(expression string) (stems []string) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return []string{""} // compiling it reports the error
	}
	ways := interrupted(follow(parsed, []way{{}}))
	slices.SortStableFunc(ways, func(a, b way) int { return len(a.longest) - len(b.longest) })
	for _, w := range ways {
		if !slices.ContainsFunc(stems, func(shorter string) bool { return strings.Contains(w.longest, shorter) }) {
			stems = append(stems, w.longest)
		}
	}
	return stems
}

// way is one choice among the alternatives so far. current is the fixed text that it ends in, and longest the longest before that.
type way struct{ longest, current string }

// follow returns the ways after one more part of an expression.
func follow(part *syntax.Regexp, ways []way) (after []way) {
	switch part.Op {
	case syntax.OpLiteral:
		return extended(ways, string(part.Rune))
	case syntax.OpEmptyMatch, syntax.OpWordBoundary, syntax.OpBeginText, syntax.OpEndText:
		return ways
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range part.Sub {
			ways = follow(sub, ways)
		}
		return ways
	case syntax.OpAlternate:
		for _, sub := range part.Sub {
			after = append(after, follow(sub, ways)...)
		}
		return after
	case syntax.OpQuest:
		return slices.Concat(ways, follow(part.Sub[0], ways))
	case syntax.OpCharClass:
		for _, c := range fewMembers(part.Rune) {
			after = append(after, extended(ways, string(c))...)
		}
	default:
	}
	if after == nil {
		return interrupted(ways)
	}
	return after
}

// fewMembers returns the characters of a small class, given as pairs of first and last, or nil for a larger one.
func fewMembers(ranges []rune) (members []rune) {
	const most = 4
	for pair := range slices.Chunk(ranges, 2) {
		for c := pair[0]; c <= pair[1]; c++ {
			if members = append(members, c); len(members) > most {
				return nil
			}
		}
	}
	return members
}

func extended(ways []way, text string) (after []way) {
	for _, w := range ways {
		after = append(after, way{w.longest, w.current + strings.ToLower(text)})
	}
	return after
}

// interrupted returns the ways after a part that is not fixed text.
func interrupted(ways []way) (after []way) {
	for _, w := range ways {
		if len(w.current) > len(w.longest) {
			w.longest = w.current
		}
		after = append(after, way{longest: w.longest})
	}
	return slices.Compact(after)
}
