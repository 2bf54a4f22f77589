package redact

import (
	"regexp"
	"strings"
)

var (
	authSchemes  = wordSet(`bearer basic token digest negotiate ntlm apikey oauth aws4-hmac-sha256`)
	userPassword = regexp.MustCompile(`^[ =]\\*["']?[\w.@-]+:([^\s"'\\]+)`)
	pairGlue     = charsOf(" \t\r\n\"'\\,:=")
	flagGlue     = charsOf(" \t\"'\\,")
)

// assignment is a secret-like key in a text, with what is needed to find the end of its value.
type assignment struct {
	key       string
	kind      keyKind
	keyStart  int
	separator byte // '=', ':', or ' ' after a flag
	spaced    bool
	value     int
}

// findAssignments finds key=value, key: value, and JSON members at any depth of escaping.
func (sc *scanner) findAssignments() {
	for _, separator := range []string{"=", ":"} {
		sc.each(separator, func(at int) int {
			if a, ok := sc.assignmentAt(at); ok {
				return sc.maskValue(a)
			}
			return at
		})
	}
}

func (sc *scanner) assignmentAt(at int) (assignment, bool) {
	s := sc.text
	keyEnd := quoteChars.skipBack(s, beforeColour(s, blanks.skipBack(s, at, 16)), 8)
	keyStart := keyChars.skipBack(s, keyEnd, maxKey)
	if keyStart > 0 && keyStart < keyEnd && s[keyStart-1] == '\\' && strings.IndexByte("nrt", s[keyStart]) >= 0 {
		keyStart++
	}
	if code := colourChars.skip(s[:keyEnd], keyStart); code < keyEnd && beforeColour(s, code+1) < keyStart {
		keyStart = code + 1
	}
	key := s[keyStart:keyEnd]
	if len(key) == len("value") && strings.EqualFold(key, "value") {
		key = nameBefore(s, keyStart)
	}
	kind := classifyKey(key)
	if kind == plainKey {
		return assignment{}, false
	}
	after := at + 1
	if strings.HasPrefix(s[at:], "=>") || strings.HasPrefix(s[at:], ":=") {
		after++
	}
	value := blanks.skip(s, after)
	if s[at] == '=' && value > after && keyEnd == at {
		return assignment{}, false // "password= user=x" has an empty value
	}
	return assignment{key, kind, keyStart, s[at], value > after, value}, value < len(s)
}

// nameBefore returns N if the text before offset i ends like `name: N`, the first half of an env entry.
func nameBefore(s string, i int) string {
	end := pairGlue.skipBack(s, beforeTimestamp(s, pairGlue.skipBack(s, i, 64)), 8)
	if strings.HasSuffix(s[:end], `\n`) {
		end = pairGlue.skipBack(s, end-1, 8)
	}
	start := keyChars.skipBack(s, end, maxKey)
	if label := s[:pairGlue.skipBack(s, start, 16)]; !strings.HasSuffix(label, "name") && !strings.HasSuffix(label, "Name") {
		return ""
	}
	return s[start:end]
}

// findFlags finds the argument after a secret-like flag, on a command line or in a printed list.
func (sc *scanner) findFlags() {
	s := sc.text
	sc.each("-", func(at int) int {
		if at > 0 && !flagGlue[s[at-1]] && s[at-1] != '[' && s[at-1] != '\n' {
			return at
		}
		end := keyChars.skip(s, at)
		flag := s[at:end]
		if flag == "-u" || flag == "--user" {
			sc.addMatchAt(end, userPassword, func(password string) bool { return !digits.all(password) })
		}
		kind := secretFlag(flag)
		if value := argumentAfter(s, end); kind != plainKey && value > end && value < len(s) && s[value] != '-' {
			return sc.maskValue(assignment{flag, kind, at, ' ', true, value})
		}
		return end
	})
}

// argumentAfter returns the start of the argument after a flag that ends at i, or i if there is none.
func argumentAfter(s string, i int) int {
	next := quoteChars.skip(s, i)
	if strings.HasPrefix(s[next:], "\n") {
		if item := blanks.skip(s, afterTimestamp(s, next+1)); strings.HasPrefix(s[item:], "- ") {
			return item + 2
		}
		return i
	}
	if next > i && strings.HasPrefix(s[next:], ",") {
		if next = blanks.skip(s, next+1); strings.HasPrefix(s[next:], "\n") { // indented JSON
			return blanks.skip(s, afterTimestamp(s, next+1))
		}
		return next
	}
	if value := blanks.skip(s, next); value > next {
		return value
	}
	return i
}

// maskValue masks the value of a, unless it is plainly no secret, and returns how far it has read.
func (sc *scanner) maskValue(a assignment) int {
	s := sc.text
	if s[a.value] == '[' && a.value+1 < len(s) && !strings.HasPrefix(s[a.value:], Mask) {
		a.value++ // a header map prints its values as lists
	}
	if start, end, ok := quotedAt(s, a.value); ok {
		if sc.isSecret(a.key, a.kind, s[start:end]) {
			sc.add(start, end)
			return end
		}
		return start
	}
	// A value is judged by its start, so that one endless line of keys is not read once per key.
	end := bareEnd(s[:min(len(s), a.value+maxName)], a.value)
	word := s[a.value:end]
	switch key := strings.ToLower(a.key); {
	case word == "" || opensStructure(a, word):
		return a.value
	case a.separator == ':' && len(word) <= 2 && (word[0] == '|' || word[0] == '>'):
		return sc.maskBlock(a.keyStart, end)
	case strings.HasSuffix(key, "authorization") && authSchemes[strings.ToLower(word)]:
		return sc.maskCredentials(word, blanks.skip(s, end))
	case strings.HasSuffix(key, "cookie") && strings.Contains(word, "="):
		end = phraseEnd(s, a.value)
	case sc.isProse(a, end) || !sc.isSecret(a.key, a.kind, word):
		return a.value
	case a.separator == ':' && a.spaced && a.kind == passwordKey && startsLine(s, a.keyStart):
		end = lineChars.skip(s, end) // a YAML scalar may contain spaces
	default:
		end = bareEnd(s, a.value)
	}
	sc.add(a.value, end)
	return end
}

// opensStructure reports whether word starts a nested object, whose own keys are judged in turn.
// ODBC quotes a password with braces, so "Pwd={x}" is none.
func opensStructure(a assignment, word string) bool {
	if word[0] == '{' {
		return a.separator != '=' || a.kind != passwordKey || word == "{"
	}
	return strings.HasPrefix(word, "map[") || strings.HasPrefix(word, "&{")
}

// maskCredentials masks what follows the scheme of an Authorization header.
func (sc *scanner) maskCredentials(scheme string, start int) int {
	end := bareEnd(sc.text, start)
	if word := strings.ToLower(sc.text[start:end]); errorWords[word] || word == "token" {
		return start
	}
	if scheme = strings.ToLower(scheme); scheme == "digest" || scheme == "oauth" || strings.HasPrefix(scheme, "aws") {
		end = lineChars.skip(sc.text, start)
	}
	sc.add(start, end)
	return end
}

// maskBlock masks the lines of a YAML block scalar: those after offset i that are indented deeper than its key.
func (sc *scanner) maskBlock(keyStart, i int) int {
	s := sc.text
	margin := blanks.skipBack(s, keyStart, maxKey)
	indent := keyStart - margin
	if beforeTimestamp(s, margin) < margin {
		indent-- // the space after a timestamp
	}
	for strings.HasPrefix(s[i:], "\n") || strings.HasPrefix(s[i:], "\r\n") {
		line := afterTimestamp(s, i+strings.IndexByte(s[i:], '\n')+1)
		start := blanks.skip(s, line)
		if start-line <= indent {
			break
		}
		i = lineChars.skip(s, start)
		sc.add(start, i)
	}
	return i
}
