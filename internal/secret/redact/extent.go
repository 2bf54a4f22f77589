package redact

import "strings"

// This file finds where a quoted or unquoted value ends.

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

// isInnerQuote reports whether s[i] is a quote inside the value that begins at start, as in pa"ss.
// A quote that closes a string is not followed by a word.
func isInnerQuote(s string, start, i int) bool {
	if s[i] != '"' || i <= start || i+1 == len(s) {
		return false
	}
	opensString := strings.ContainsRune(`=:,{[(`, rune(s[i-1]))
	valueContinues := wordChars[s[i+1]] || symbols[s[i+1]]
	return !opensString && valueContinues
}

// endsBareValue reports whether an escaped line break or the next pair, as in "&user=app", starts at offset i.
func endsBareValue(s string, i int) bool {
	switch s[i] {
	case '&', ';', ',':
		pair := window(s, i+1, maxKey)
		n := keyChars.skip(pair, 0)
		if n == 0 || n+1 >= len(pair) {
			return false
		}
		isBase64Padding := pair[n+1] == '='
		return (pair[n] == '=' || pair[n] == ':') && !isBase64Padding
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
