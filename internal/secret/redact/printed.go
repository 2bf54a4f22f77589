package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the values that a text itself marks as secret: the data of a Secret printed as YAML or JSON, and the
// argument of a CI masking command.

// maxSecretText is the greatest length of a printed Secret: 1 MiB of data, in base64.
const maxSecretText = 3 << 19

// MaskCommands are how a script tells GitHub Actions and Azure Pipelines to hide the rest of the line from the job's log.
var MaskCommands = []string{"::add-mask::", "##[add-mask]", "##vso[task.setsecret]"}

// PrintedSecrets returns the secrets that a text declares, so that they can be masked where they recur.
func PrintedSecrets(text string) []string {
	var secrets []string
	sc := scanner{text: text}
	sc.findMaskCommands()
	for _, found := range sc.spans {
		value := text[found.start:found.end]
		decoded, err := url.PathUnescape(value) // a line break is written %0A
		if err != nil {
			decoded = value
		}
		secrets = append(secrets, value, decoded)
	}
	sc.eachPrintedEntry(func(key string, start, end int) {
		value := text[start:end]
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
			secrets = append(secrets, DataSecrets(key, string(decoded))...)
		}
		mayBeSecret := isDistinctive(value) || isCredentialName(key)
		if mayBeSecret && !isPublicEntry(key, value) && !isPlaceholder(value) {
			secrets = append(secrets, value)
		}
	})
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == Mask })
}

// findMaskCommands masks what follows a CI command that registers a secret, such as ::add-mask::.
func (sc *scanner) findMaskCommands() {
	for _, command := range MaskCommands {
		sc.each(command, func(at int) int {
			start := at + len(command)
			end := lineChars.skip(sc.text, start)
			// A traced script shows the command in quotes: + echo '::add-mask::value'
			if at > 0 && (sc.text[at-1] == '"' || sc.text[at-1] == '\'') {
				if length := strings.LastIndexByte(sc.text[start:end], sc.text[at-1]); length >= 0 {
					end = start + length
				}
			}
			if !isPlaceholder(sc.text[start:end]) {
				sc.add(start, end)
			}
			return end
		})
	}
}

func (sc *scanner) findPrintedSecrets() {
	sc.eachPrintedEntry(func(_ string, start, end int) {
		if !isPlaceholder(sc.text[start:end]) {
			sc.add(start, end)
		}
	})
}

// entryVisitor is given the key of an entry of a Secret's data, and where its value is.
type entryVisitor func(key string, start, end int)

// eachPrintedEntry visits the data of every Secret that the text shows as YAML or JSON.
func (sc *scanner) eachPrintedEntry(visit entryVisitor) {
	s := sc.text
	sc.each("Secret", func(at int) int {
		end := at + len("Secret")
		keyEnd := pairGlue.skipBack(s, at, 16)
		if !strings.HasSuffix(s[:keyEnd], "kind") || end < len(s) && wordChars[s[end]] {
			return at
		}
		if key := keyEnd - len("kind"); s[keyEnd] == ':' {
			visitYAMLSecret(s, key, visit)
		} else {
			visitJSONSecret(s, key, visit)
		}
		return at
	})
}

// yamlObject is a map in printed YAML. It is recognised by the column of its keys, so any prefix that a logger puts
// before each line is skipped.
type yamlObject struct {
	text   string
	column int
}

// yamlLine is the part of a line from the object's column on.
type yamlLine struct {
	start, end int
	// belongs is false for a line outside the object, such as one that is indented less. opensItem is true for the
	// first line of a list item.
	belongs, opensItem bool
}

func (o yamlObject) lineAt(lineStart int) yamlLine {
	start, end := afterTimestamp(o.text, lineStart)+o.column, lineChars.skip(o.text, lineStart)
	if start >= end {
		return yamlLine{start: end, end: end, belongs: true}
	}
	rest := o.text[start:end]
	isInColumn := o.column == 0 || blanks[o.text[start-1]]
	isOfThisObject := blanks[rest[0]] || yamlKey.MatchString(window(rest, 0, maxKey)) && !strings.HasPrefix(rest, "kind:")
	return yamlLine{start, end, isInColumn && isOfThisObject, o.column >= 2 && o.text[start-2:start] == "- "}
}

var (
	yamlKey   = lazy.Regexp(`^\w+:(?: |$)`)
	yamlEntry = lazy.Regexp(`^["']?([\w.-]+)["']?:(?: +|$)`)
	dataKey   = lazy.Regexp(`^(?:data|stringData): *`)
)

// visitYAMLSecret looks for data above and below the key "kind" at offset kind.
func visitYAMLSecret(s string, kind int, visit entryVisitor) {
	first := lineChars.skipBack(s, kind, maxName)
	if first > 0 && lineChars[s[first-1]] {
		return
	}
	o := yamlObject{s, kind - min(kind, afterTimestamp(s, first))}
	for start, line := first, o.lineAt(first); start > 0 && !line.opensItem; {
		start = strings.LastIndexByte(s[:start-1], '\n') + 1
		if line = o.lineAt(start); !line.belongs {
			break
		}
		o.visitData(line, visit)
	}
	for line := range o.linesAfter(kind) {
		o.visitData(line, visit)
	}
}

// linesAfter yields the object's lines after the one at offset i.
func (o yamlObject) linesAfter(i int) func(yield func(yamlLine) bool) {
	return func(yield func(yamlLine) bool) {
		for {
			length := strings.IndexByte(o.text[i:], '\n')
			if length < 0 {
				return
			}
			i += length + 1
			if line := o.lineAt(i); !line.belongs || line.opensItem || !yield(line) {
				return
			}
		}
	}
}

// visitData visits the entries below a line, if that line is "data:".
func (o yamlObject) visitData(head yamlLine, visit entryVisitor) {
	s := o.text
	opening := dataKey.FindString(window(s[:head.end], head.start, maxKey))
	if opening == "" {
		return
	}
	if inline := head.start + len(opening); head.end-inline > len("null") {
		visit("", inline, head.end)
	}
	key, keyIndent := "", 0
	for line := range o.linesAfter(head.start) {
		start := blanks.skip(s[:line.end], line.start)
		indent := start - line.start
		switch {
		case start == line.end:
			continue
		case indent == 0:
			return
		case keyIndent == 0 || indent <= keyIndent:
			if entry := yamlEntry.FindStringSubmatch(window(s[:line.end], start, maxName)); entry != nil {
				key, keyIndent, start = entry[1], indent, start+len(entry[0])
			}
		}
		if from, to, quoted := quotedAt(s, start); quoted && to+1 == line.end {
			visit(key, from, to)
		} else if strings.Trim(s[start:line.end], "|>+-") != "" {
			visit(key, start, line.end)
		}
	}
}

var (
	jsonDataKey = lazy.Regexp(`["'](?:data|stringData)\\*["']: ?$`)
	jsonKey     = lazy.Regexp(`["']([\w.-]+)\\*["']: ?`)
)

// visitJSONSecret looks for data among the members around the key "kind" at offset kind. The quotes may be escaped.
func visitJSONSecret(s string, kind int, visit entryVisitor) {
	const deepest = 16
	start := openingBrace(s, kind)
	if start < 0 {
		return
	}
	text := window(s, start, maxSecretText)
	for i, depth := 0, 0; i < len(text) && depth < deepest; i++ {
		switch text[i] {
		case '{':
			if depth++; depth == 2 && jsonDataKey.MatchString(text[max(0, i-maxKey):i]) {
				i = visitJSONData(s, start+i, visit) - start
			}
		case '}':
			if depth--; depth == 0 {
				return
			}
		}
	}
}

// openingBrace returns the start of the object that offset i is in, or -1. It gives up at another object's kind,
// which keeps the search linear in a text that has no braces.
func openingBrace(s string, i int) int {
	for floor, depth := max(0, i-maxSecretText), 0; i > floor; {
		switch i--; s[i] {
		case '}':
			depth++
		case '{':
			if depth--; depth < 0 {
				return i
			}
		case 'k':
			if depth == 0 && strings.HasPrefix(s[i:], "kind") {
				return -1
			}
		}
	}
	return -1
}

// visitJSONData visits the members of the map that opens at offset i, and returns the end of the last.
func visitJSONData(s string, i int, visit entryVisitor) int {
	for {
		match := jsonKey.FindStringSubmatchIndex(window(s, i, 2*maxName))
		if match == nil || strings.Contains(s[i:i+match[0]], "}") {
			return i
		}
		start, end, quoted := quotedAt(s, i+match[1])
		if !quoted {
			i += match[1]
			continue
		}
		visit(s[i+match[2]:i+match[3]], start, end)
		i = end
	}
}
