package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	authSchemes  = wordSet(`bearer basic token digest negotiate ntlm apikey oauth aws4-hmac-sha256`)
	userPassword = lazy.Regexp(`^[ =]\\*["']?[\w.@-]+:([^\s"'\\]+)`)
	// pairGlue has the characters that may stand between a key and its value.
	pairGlue = charsOf(" \t\r\n\"'\\,:=")
	// beforeFlag has the characters after which a dash starts a flag.
	beforeFlag = charsOf(" \t\n\"'\\,[")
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

// assignmentAt reads the key before the = or : at an offset. It reports false unless the key names a secret and a value
// follows.
func (sc *scanner) assignmentAt(at int) (assignment, bool) {
	s := sc.text
	keyEnd := quoteChars.skipBack(s, beforeColour(s, blanks.skipBack(s, at, 16)), 8)
	key, keyStart := keyBefore(s, beforeIndex(s, keyEnd))
	if len(key) >= len("value") && strings.EqualFold(key[len(key)-len("value"):], "value") {
		key = nameOfValue(s, key, keyStart, at)
	}
	kind := classifyKey(key)
	if kind == plainKey {
		if mayNameSecret(key) {
			sc.maskWord(blanks.skip(s, at+1), looksGenerated, looksGenerated)
		}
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
	spaced := value > after
	if s[at] == ':' && value < len(s) && !lineChars[s[value]] {
		value = valueBelow(s, keyStart, value)
	}
	return assignment{key, kind, keyStart, s[at], spaced || value > after, value}, value < len(s)
}

// keyBefore returns the key that ends at offset end, and its start. Of "API key" it returns both words.
func keyBefore(s string, end int) (key string, start int) {
	start = keyChars.skipBack(s, end, maxKey)
	followsBackslash := start > 0 && start < end && s[start-1] == '\\'
	if followsBackslash && strings.IndexByte("nrt", s[start]) >= 0 {
		start++ // the n of an escaped line break is no part of the key
	}
	if code := colourChars.skip(s[:end], start); code < end && beforeColour(s, code+1) < start {
		start = code + 1
	}
	followsWord := start > 1 && s[start-1] == ' '
	if followsWord && end-start == len("key") && strings.EqualFold(s[start:end], "key") {
		if first := letters.skipBack(s, start-1, maxKey); keyQualifiers[strings.ToLower(s[first:start-1])] {
			start = first
		}
	}
	return s[start:end], start
}

// beforeIndex steps back over an index that ends at offset i, and returns where the key ends. It handles
// data[password], env["TOKEN"], tokens[0] and "Unseal Key 1".
func beforeIndex(s string, i int) int {
	if i > 0 && s[i-1] == ']' {
		i = quoteChars.skipBack(s, i-1, 8)
		if number := digits.skipBack(s, i, 3); number > 0 && s[number-1] == '[' {
			return number - 1
		}
		return i
	}
	if number := digits.skipBack(s, i, 2); number < i && strings.HasSuffix(s[:number], "ey ") {
		return number - 1
	}
	return i
}

var (
	nameLabels = []string{"name", "Name", "key", "Key"}
	// nameAfter matches the rest of a JSON env entry that has its value before its name, and captures the name.
	nameAfter = lazy.Regexp(`^: ?\\*"[^"]*",\s*\\*"(?:name|key)\\*": ?\\*"([\w.-]+)`)
)

// nameOfValue returns the name that goes with the key "value" at offset start: that of an env entry, or the
// field in the API server's `field: Invalid value: "x"`. Without one it returns the key.
func nameOfValue(s, key string, start, separator int) string {
	for _, refusal := range []string{": Invalid ", ": Unsupported ", ": Duplicate "} {
		if field, refused := strings.CutSuffix(s[:start], refusal); refused {
			if from, to, _ := quotedAt(s, blanks.skip(s, separator+1)); from == to || valueTypes[s[from:to]] {
				return key
			}
			name, _ := keyBefore(s, beforeIndex(s, len(field)))
			return name
		}
	}
	end := pairGlue.skipBack(s, beforeTimestamp(s, pairGlue.skipBack(s, start, 64)), 8)
	if strings.HasSuffix(s[:end], `\n`) {
		end = pairGlue.skipBack(s, end-1, 8)
	}
	name := keyChars.skipBack(s, end, maxKey)
	if hasAnySuffix(s[:pairGlue.skipBack(s, name, 16)], nameLabels) && classifyKey(key) == plainKey {
		return s[name:end]
	}
	if m := nameAfter.FindStringSubmatch(window(s, separator, maxName)); m != nil && key == "value" {
		return m[1]
	}
	return key
}

// loneScalar matches a line that holds one word or one quoted string, and is neither a key nor a list item.
var loneScalar = lazy.Regexp(`^(?:"[^"\n]*",?|'[^'\n]*'|[^\s"'#{\[-]\S*[^\s:])[ \t]*(?:\r?\n|$)`)

// valueBelow returns the start of a value that stands alone on the line after its key, or else lineEnd.
func valueBelow(s string, keyStart, lineEnd int) int {
	next := afterTimestamp(s, min(len(s), lineEnd+strings.IndexByte(window(s, lineEnd, 2), '\n')+1))
	value := blanks.skip(s, next)
	keyStart = quoteChars.skipBack(s, keyStart, 1)
	if value-next > indentAt(s, keyStart) && startsLine(s, keyStart) && loneScalar.MatchString(window(s, value, maxLiteral)) {
		return value
	}
	return lineEnd
}

// indentAt returns how far the text at offset i is indented.
func indentAt(s string, i int) int {
	margin := blanks.skipBack(s, i, maxKey)
	if beforeTimestamp(s, margin) < margin {
		return i - margin - 1 // the space after a timestamp
	}
	return i - margin
}

// findFlags finds the argument after a secret-like flag, on a command line or in a printed list.
func (sc *scanner) findFlags() {
	s := sc.text
	sc.each("-", func(at int) int {
		if at > 0 && !beforeFlag[s[at-1]] {
			return at
		}
		end := keyChars.skip(s, at)
		flag := s[at:end]
		if flag == "-u" || flag == "--user" {
			sc.addMatchAt(end, userPassword, func(password string) bool { return !digits.all(password) })
		}
		before := func() []string { return wordsBefore(s, at) }
		if hasJoinedPassword(strings.TrimRight(window(s, at, 4), "\"',\r\n"), before) {
			return max(end, sc.maskWord(at+len("-p"), isAnything, isAnything))
		}
		kind := flagAfter(flag, before)
		value := argumentAfter(s, end)
		hasArgument := value > end && value < len(s) && s[value] != '-'
		if kind != plainKey && hasArgument {
			return sc.maskValue(assignment{flag, kind, at, ' ', true, value})
		}
		return end
	})
}

// argumentAfter returns the start of the argument after a flag that ends at i, or i if there is none.
func argumentAfter(s string, i int) int {
	if strings.HasPrefix(s[i:], " \\\n") { // a shell's continued line
		return blanks.skip(s, afterTimestamp(s, i+3))
	}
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
		a.value = min(blanks.skip(s, a.value+1), len(s)-1) // a header map prints its values as lists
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
	isYAMLValue := a.separator == ':' && a.spaced
	switch key := strings.ToLower(a.key); {
	case word == "" || opensStructure(a, word):
		return a.value
	case a.separator == ':' && opensBlockScalar(word):
		return sc.maskBlock(a.keyStart, end)
	case strings.HasSuffix(key, "authorization") && authSchemes[strings.ToLower(word)]:
		return sc.maskCredentials(word, blanks.skip(s, end))
	case strings.HasSuffix(key, "cookie") && strings.Contains(word, "="):
		end = phraseEnd(s, a.value)
	case sc.isProse(a, end) || !sc.isSecret(a.key, a.kind, word):
		return a.value
	case isYAMLValue && a.kind == passwordKey && startsLine(s, a.keyStart):
		end = lineChars.skip(s, end) // a YAML scalar may contain spaces
	default:
		end = bareEnd(s, a.value)
	}
	sc.add(a.value, end)
	return end
}

// opensBlockScalar is true of YAML's "|", ">" and "|-".
func opensBlockScalar(word string) bool {
	return len(word) <= 2 && (word[0] == '|' || word[0] == '>')
}

// opensStructure reports whether word starts a nested object, whose own keys are judged in turn.
// ODBC quotes a password with braces, so "Pwd={x}" does not start one.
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
	indent := indentAt(s, keyStart)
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
