package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file decides whether the text after a secret-like key is a secret, or only the rest of a sentence or of a name.

var (
	// errorWords start the next part of a wrapped error, as in "reading password: permission denied".
	errorWords = wordSet(`a an the no not none is was must cannot can't could couldn't unable failed failure error err eof
		invalid unexpected unauthorized unauthenticated forbidden denied missing required empty expired unknown bad wrong
		incorrect open read dial get post head put rpc context timeout timed connection permission access authentication
		authorization too illegal request requested received response inappropriate i/o got`)
	// errorNouns start the next part of an error only if more words follow. On its own, "secret" may be a password.
	errorNouns = wordSet(`secret secrets key field value server status operation input string`)
	// flagProse has the words that follow a flag in a sentence, as in "--password is required".
	flagProse = wordSet(`is was must cannot not required flag option argument and or to for in via with instead string value`)
	// placeholder matches what stands in for a secret: a boolean, a variable such as $TOKEN, or another tool's mask.
	placeholder = lazy.Regexp(`^(?i:true|false|yes|no|on|off|null|nil|none|<nil>|<none>|<set|<redacted>|redacted|\*+` +
		`|\$\{[\w.]+\}?|\$\(\w+\)?|\{\{.*|\$\{\{.*)$|^\$[A-Z_]+$`)
	imageTag   = lazy.Regexp(`^(?:latest|stable|main|v?\d+(?:\.\d+)+[\w.-]*|v?\d{1,5})(?:$|[/@:])`)
	objectPath = lazy.Regexp(`^[a-z0-9-]+/[a-z0-9.-]+$`)
	linePrefix = lazy.Regexp(`^(?:\d{4}-\d\d-\d\dT\S+)?[ \t]*(?:- +)?(?:[a-z0-9.-]+/)?$`)
)

func isPlaceholder(s string) bool {
	const longestWord = len("<redacted>")
	if s == "" || len(s) > maxName {
		return false
	}
	isLongWord := len(s) > longestWord && wordChars[s[0]] // spares most values the regular expression
	return !isLongWord && placeholder.MatchString(s)
}

// isSecret reports whether a value under a secret-like key needs masking.
func (sc *scanner) isSecret(key string, kind keyKind, value string) bool {
	isDigest := strings.HasPrefix(value, "sha") && digest.MatchString(value)
	if value == "" || isPlaceholder(value) || isDigest {
		return false
	}
	if kind == passwordKey {
		return true
	}
	namesObject := strings.HasSuffix(strings.ToLower(key), "secret") && (sc.public[value] || isObjectPath(value))
	return !namesObject && !isSmallNumber(value) && !IsImageReference(value)
}

// isProse reports whether an unquoted value that ends at end is the rest of a sentence or of a name.
func (sc *scanner) isProse(a assignment, end int) bool {
	s := sc.text
	word := s[a.value:end]
	switch {
	case a.separator == '=':
		return false
	case a.separator == ' ':
		return flagProse[strings.TrimSuffix(word, ":")] || isUsagePlaceholder(a.key, word)
	case strings.EqualFold(a.key, "pass") && !quoteChars[s[a.keyStart+len(a.key)]] && a.spaced:
		return a.key != "pass" || !startsLine(s, a.keyStart) // a test result, unless it is YAML
	case !a.spaced:
		return sc.isImageOrAddress(a, end)
	}
	hasMoreWords := end+1 < len(s) && blanks[s[end]] && lineChars[s[end+1]]
	if startsLine(s, a.keyStart) && !hasMoreWords {
		return false
	}
	lower := strings.ToLower(strings.TrimRight(word, ":."))
	leadsOn := errorNouns[lower] || s[end-1] == ':'
	continuesError := errorWords[lower] || hasMoreWords && leadsOn
	if continuesError || strings.Contains(word, "://") {
		return true
	}
	keyIsAName := strings.Contains(a.key, "-") && !endsInSecretWord(a.key) // such as "token-refresher"
	if keyIsAName || isComplaint(window(s, a.value, maxName)) {
		return true
	}
	if !startsLine(s, a.keyStart) && namesSomething(a, strings.TrimRight(word, "."), s[lineChars.skipBack(s, a.keyStart, maxKey):a.keyStart]) {
		return true
	}
	if strings.Contains(a.key, " ") && !looksChosen(word) { // "non-existent secret key: tls.crt"
		return true
	}
	// A generated token is never a plain word, but a password may be.
	inPath := a.keyStart > 0 && s[a.keyStart-1] == '/'
	cannotBePassword := a.kind == tokenKey || inPath
	return cannotBePassword && hasMoreWords && isPlainWord(word)
}

// isPlainWord is true of "refreshed" and "Refreshed", but not of a word with a digit or a second capital.
func isPlainWord(word string) bool {
	const longest = 16
	return len(word) <= longest && letters[word[0]] && lowers.skip(word, 1) == len(word)
}

// isUsagePlaceholder recognises "--password PASSWORD" and "--token <token>".
func isUsagePlaceholder(flag, word string) bool {
	isBracketed := word[0] == '<' && word[len(word)-1] == '>' && !digits.any(word)
	return isBracketed || word == strings.ToUpper(strings.ReplaceAll(strings.TrimLeft(flag, "-"), "-", "_"))
}

// isImageOrAddress is true of "vault-token:8200" and "example/secret:v1", but not of "{Password:hunter2}".
func (sc *scanner) isImageOrAddress(a assignment, end int) bool {
	s := sc.text
	if a.keyStart > 0 && strings.IndexByte("/:@", s[a.keyStart-1]) >= 0 || sc.public[s[a.keyStart:end]] {
		return true
	}
	if quoteChars[s[a.value-2]] {
		return false
	}
	named := a.kind == tokenKey || strings.ContainsAny(a.key, "-.")
	return named && (!endsInSecretWord(a.key) || imageTag.MatchString(window(s[:end], a.value, maxName)))
}

func startsLine(s string, i int) bool {
	const maxPrefix = 80
	start := lineChars.skipBack(s, i, maxPrefix)
	return i-start < maxPrefix && linePrefix.MatchString(s[start:i])
}
