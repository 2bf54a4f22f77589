package redact

import "strings"

// quotedAt returns the contents of the string literal that opens at i. Its quotes may be escaped
// any number of times, as in JSON inside JSON. A string that is not closed ends with its line.
func quotedAt(s string, i int) (start, end int, ok bool) {
	quote := i
	for quote < len(s) && s[quote] == '\\' {
		quote++
	}
	if quote == len(s) || s[quote] != '"' && s[quote] != '\'' {
		return 0, 0, false
	}
	depth, slashes := quote-i, 0
	start = quote + 1
	for end = start; end < len(s) && lineChars[s[end]]; end++ {
		// Each level of escaping doubles the backslashes of the contents and adds to those of the quote.
		if s[end] == s[quote] && slashes%(2*depth+2) == depth {
			return start, end - depth, true
		}
		if s[end] == '\\' {
			slashes++
		} else {
			slashes = 0
		}
	}
	return start, end, true
}

// bareEnd returns the end of the unquoted value at i. Punctuation counts as part of a password,
// unless it closes the value or opens the next pair.
func bareEnd(s string, i int) int {
	end := i
	for end < len(s) && (bareChars[s[end]] || isInnerQuote(s, i, end)) && !endsBareValue(s, end) {
		end++
	}
	for end > i && strings.IndexByte(`,;)]}'\`, s[end-1]) >= 0 && !strings.HasSuffix(s[i:end], Mask) {
		end--
	}
	return end
}

// isInnerQuote reports whether s[i] is a quote inside the value that begins at start: no word follows one that closes a string.
func isInnerQuote(s string, start, i int) bool {
	return s[i] == '"' && i > start && !strings.ContainsRune(`=:,{[(`, rune(s[i-1])) && i+1 < len(s) && (wordChars[s[i+1]] || symbols[s[i+1]])
}

func endsBareValue(s string, i int) bool {
	switch s[i] {
	case '&', ';', ',':
		pair := window(s, i+1, maxKey)
		n := keyChars.skip(pair, 0)
		return n > 0 && n+1 < len(pair) && (pair[n] == '=' || pair[n] == ':') && pair[n+1] != '='
	case '\\':
		return strings.HasPrefix(s[i:], `\n`) || strings.HasPrefix(s[i:], `\u0026`)
	}
	return false
}

var phraseChars = charsExcept("\r\n\"'\\")

// phraseEnd returns the end of the line at i, or of the quoted string that i is in.
func phraseEnd(s string, i int) int {
	return phraseChars.skip(s, i)
}
