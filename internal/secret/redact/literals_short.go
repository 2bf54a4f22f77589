package redact

import "strings"

const (
	// minShort is the length of a PIN.
	minShort = 4
	// minPlainWord is the shortest word of only letters that is taken for a secret without a key that says so.
	minPlainWord = 6
)

// nameGlue has the characters that join the words of a name, an address, a path or a version.
var nameGlue = charsOf(".-_/")

// shortLiterals are the secrets of fewer than minLiteral characters. They occur inside other words by chance,
// so they are masked only where they stand alone.
type shortLiterals struct {
	// starts marks their first two bytes.
	starts []bool
	words  map[string]bool
}

// isDistinctive reports whether a short secret is unlikely to be an ordinary word: "x9k2" is, and "admin" is not.
func isDistinctive(s string) bool {
	return len(s) >= minPlainWord || len(s) >= minShort && !letters.all(s)
}

func (x *shortLiterals) add(word string) {
	if x.words == nil {
		x.starts, x.words = make([]bool, 1<<16), map[string]bool{}
	}
	x.words[strings.Clone(word)] = true
	for second := range 1 << 8 {
		if len(word) == 1 || int(word[1]) == second {
			x.starts[int(word[0])<<8|second] = true
		}
	}
}

func (x *shortLiterals) find(s string, found func(start, end int)) {
	if x.words == nil {
		return
	}
	for start := range len(s) {
		if !x.starts[int(s[start])<<8|int(s[min(start+1, len(s)-1)])] || !startsWord(s, start) {
			continue
		}
		for end := start + 1; end < start+minLiteral && end <= len(s); end++ {
			word := s[start:end]
			if !x.words[word] || !standsAlone(s, start, end) {
				continue
			}
			if !isCommon(word) || standsAsPassword(s, start, end) {
				found(start, end)
			}
		}
	}
}

// standsAlone reports whether s[start:end] is a word of its own, and not part of a name, an address or a version. It is
// false for the 4821 in "db:4821", "10.0.4821" and "job-4821", and for the host in "cache:6379".
func standsAlone(s string, start, end int) bool {
	isNumber := digits.all(s[start:end])
	joins := func(glue, next int) bool {
		if next < 0 || next >= len(s) || !wordChars[s[next]] {
			return false
		}
		isBeforeNumber := next > glue && digits[s[next]]
		isHostOrPort := s[glue] == ':' && (isNumber || isBeforeNumber)
		return nameGlue[s[glue]] || isHostOrPort
	}
	endsWord := end == len(s) || !wordChars[s[end]]
	isJoined := joins(start-1, start-2) || joins(end, end+1)
	isScheme := strings.HasPrefix(s[end:], "://")
	return endsWord && !isJoined && !isScheme
}

// isPartOfAWord reports whether a password that is a plain word only starts another word or a URL,
// as "postgres" does in "postgresql" and "postgres://db".
func isPartOfAWord(s string, start, end int) bool {
	const longestWord = 12
	if end-start > longestWord || end == len(s) || !lowers.all(s[start:end]) {
		return false
	}
	return lowers[s[end]] && startsWord(s, start) || strings.HasPrefix(s[end:], "://")
}
