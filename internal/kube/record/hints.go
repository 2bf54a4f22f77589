package record

import (
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file finds objects that a program names in its own words.
// These matches are less certain than the standard forms in names.go.
// They are for text that comes with no cluster in which to look the names up.

const hyphenated = `[a-z0-9]+(?:-+[a-z0-9.]*[a-z0-9])+`

var (
	// kindThenName matches "pod web-0", "Pods resource web-0", "Job: `load-1`" and "kind: [Pod] with name: [web-0]".
	kindThenName = lazy.Regexp(`(?:^|[\s\[("])(?P<kind>[A-Za-z]+)\]?(?::? +(?:resource|object|named|name|with name))?:? +[\[{(<` + "`" + `]?(?P<name>` + hyphenated + `)(?:$|[\s\]})>,:;"` + "`" + `]|\.(?:\s|$))`)
	// nameThenKind matches `the "web-0" pod`.
	nameThenKind = lazy.Regexp(`["'](?P<name>` + dnsName + `)["'] (?P<kind>[A-Za-z]+)\b`)
	// kindAsSubject matches a kind of several words with a name that has no hyphen, if a verb follows: "DaemonSet agent is not ready".
	kindAsSubject = lazy.Regexp(`\b(?P<kind>(?:[A-Z][a-z]+){2,}) (?P<name>[a-z0-9]+) (?:[A-Z]\w+ )?(?:is|are|was|has) `)
	// kindInNamespace matches such a name if its namespace follows: "for service cart in namespace shop".
	kindInNamespace = lazy.Regexp(`\b(?:for|of|on) (?P<kind>[A-Za-z]*[A-Za-rt-z]) (?P<name>[a-z0-9]+) in (?:the )?namespace\b`)
	// spacedKind matches a kind that is written as several words.
	spacedKind = lazy.Regexp(`(?i)\b(?:(?:stateful|daemon|replica) set|cron job|persistent volume claim|custom resource definition|cluster operator)\b`)
	// generatedName matches a pod's name by its random ending, which has no vowels. A word such as "https" has no digit.
	generatedName = lazy.Regexp(`(?:^|[\s\[("'=` + "`" + `])(?:(` + dnsLabel + `)/)?([a-z][-a-z0-9]*-([bcdfghj-np-tv-xz0-9]{5}))(?:` + wordEnd + "|`)")
	// templateHash matches the hash that a Deployment puts before that ending.
	templateHash = lazy.Regexp(`-[b-df4-9]{8,10}-\w{5}$`)
	// generatedVolume matches the volumes whose names end in the same way.
	generatedVolume = lazy.Regexp(`^kube-api-access-|-token-\w{5}$`)
	// noName matches a UID, and English words that follow a kind, as in "node pre-flight checks" and "DaemonSet status is".
	noName = lazy.Regexp(`^(?:pre|post|non|re|un|in|sub|co|anti|auto|self|multi|cross|read|built|well)-[a-z]+$|^[a-z]+-(?:up|off|out|level|specific|based|wide|only)$|` +
		`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$|^[-\d.]+$|^[a-z]+(?:ing|ed)$|^(?:that|which|and|but|it|name|status|spec|object|resource|creation|pods?|controller)$`)
	// twoWordKind matches a name such as VirtualMachine.
	twoWordKind = lazy.Regexp(`\b(?:[A-Z][a-z]+){2,}\b`)
	// codeName matches the CamelCase words that are identifiers or reasons and not kinds, such as NullPointerException and FailedMount.
	codeName = lazy.Regexp(`(?:Exception|Error|Failed|Failure|Exceeded|Timeout|Found|Ready|Off|Denied|Name|Id|Controller|Operator|Manager|Reconciler|Client|Handler)$|^(?:Failed|Err|Get|Create|Delete|Update|Start|Stop|Run)`)
	// namespaceWords matches "in namespace shop", "namespace: shop" and `namespace="shop"`.
	namespaceWords = lazy.Regexp(`(?:\bin (?:the )?namespace:? |\bnamespace(?:: |=))["'\[]?(` + dnsLabel + `)`)
)

// Hints returns the objects that a text names in plain words, such as "node worker-1 failed to start".
func Hints(text string) (names []Name) {
	text = text[:min(len(text), longestMessage)]
	for _, spaced := range spacedKind.FindAllString(text, -1) {
		text = strings.Replace(text, spaced, asOneWord(spaced), 1)
	}
	for _, pattern := range []*lazy.Pattern{kindThenName, nameThenKind, kindAsSubject, kindInNamespace} {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			name, _ := spelling{pattern: pattern, role: Mentioned}.read(match)
			if isKindWord(name.Kind) && !noName.MatchString(name.Name) && !slices.ContainsFunc(names, name.repeats) {
				names = append(names, name)
			}
		}
	}
	for _, m := range generatedName.FindAllStringSubmatch(text, -1) {
		name, ending := Name{Kind: kinds.Pod.Name, Namespace: m[1], Name: m[2], Role: Mentioned}, m[3]
		if kinds.Spelled(name.Namespace) != nil {
			continue // such as job/load-x7k2p, which Names finds
		}
		isRandom := strings.ContainsFunc(ending, unicode.IsDigit) && strings.ContainsFunc(ending, unicode.IsLetter)
		isRandom = isRandom || templateHash.MatchString(name.Name)
		if isRandom && !generatedVolume.MatchString(name.Name) && !slices.ContainsFunc(names, name.repeats) {
			names = append(names, name)
		}
	}
	return names
}

// asOneWord turns "stateful set" into "StatefulSet".
func asOneWord(words string) (joined string) {
	for word := range strings.FieldsSeq(words) {
		joined += strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
	}
	return joined
}

// isKindWord reports whether a word of a sentence is a kind.
// Two-letter short names do not count, since "no", for example, is also an ordinary word.
func isKindWord(word string) bool {
	const shortestKind = len("pod")
	if kinds.Spelled(word) != nil {
		return len(word) >= shortestKind
	}
	return kinds.IsPrinted(word) || twoWordKind.FindString(word) == word && !codeName.MatchString(word)
}

// kindIn returns the first word of a message that is a kind with a capital letter, or "".
func kindIn(message string) string {
	for word := range strings.FieldsSeq(message) {
		if word = strings.Trim(word, `.,:;"'`); word != strings.ToLower(word) && isKindWord(word) {
			return word
		}
	}
	return ""
}

// NamespaceIn returns the namespace that a text gives in words, or "".
func NamespaceIn(text string) string {
	if m := namespaceWords.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}
