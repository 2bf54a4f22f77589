package redact

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
)

var (
	// secretGroups are keys whose children are secrets whatever they are called.
	secretGroups = wordSet(`secret secrets credential credentials password passwords token tokens apikey apikeys
		secretdata secretenv stringdata`)
	// publicMembers are the children of such a group that are not secrets.
	publicMembers = wordSet(`email database db region bucket role description repository registry`)
)

// ValueSecrets returns the secrets in a JSON document of Helm values, sorted: the literals under
// secret-like keys and those embedded in other strings. References to Secrets are not among them.
func ValueSecrets(jsonDoc []byte) []string {
	var found secretList
	found.fromValues(decodeValues(jsonDoc), "", false)
	return found.sorted()
}

// SpecSecrets is ValueSecrets for the spec of a custom resource. It adds the credentials that their place gives away.
func SpecSecrets(jsonDoc []byte) []string {
	spec := decodeValues(jsonDoc)
	found := secretList(placedSecrets(spec))
	found.fromValues(spec, "", false)
	return found.sorted()
}

// decodeValues returns nil if the document is damaged.
func decodeValues(jsonDoc []byte) (doc any) {
	decoder := json.NewDecoder(bytes.NewReader(jsonDoc))
	decoder.UseNumber()
	if decoder.Decode(&doc) != nil {
		return nil
	}
	return doc
}

// EnvSecrets returns the secrets in one environment variable: its whole value under a secret-like
// name, and whatever is embedded in it, such as the password of a URL.
func EnvSecrets(name, value string) []string {
	var found secretList
	found.fromString(value, classifyKey(name) != plainKey)
	found.fromShortPassword(name, classifyKey(name), value)
	return found.sorted()
}

// ArgumentSecrets returns the secrets on a command line: after secret-like flags, and embedded in any argument.
func ArgumentSecrets(args []string) []string {
	var found secretList
	for i, arg := range args {
		followsFlag := i > 0 && flagAfter(args[i-1], func() []string { return args[:i-1] }) != plainKey
		found.fromString(arg, followsFlag && !strings.HasPrefix(arg, "--"))
		if hasJoinedPassword(arg, func() []string { return args[:i] }) {
			found.fromString(arg[len("-p"):], true)
		}
	}
	for _, secret := range positionalSecrets(args) {
		found.add(secret)
	}
	return found.sorted()
}

type secretList []string

func (l secretList) sorted() []string {
	slices.Sort(l)
	return slices.Compact(l)
}

func (l *secretList) add(secret string) {
	if len(secret) >= minLiteral && !isPlaceholder(secret) && secret != Mask {
		*l = append(*l, secret)
	}
}

// addShort adds a value that is too short for add, and is known to be a secret.
func (l *secretList) addShort(secret string) {
	if len(secret) >= minLiteral || isPlaceholder(secret) {
		return
	}
	if mayBePIN := digits.all(secret); mayBePIN || !isHarmless(secret) {
		*l = append(*l, secret)
	}
}

// fromShortPassword adds a short value under a password's key. A plain word counts only if the key leaves no doubt,
// and a number never does, since "pass: backend" and "passwordRounds: 3650" have such keys too.
func (l *secretList) fromShortPassword(key string, kind keyKind, value string) {
	if kind != passwordKey || len(value) >= minLiteral {
		return
	}
	isPlainPassword := hasAnySuffix(strings.ToLower(key), passwordSuffixes) && letters.any(value)
	if isPlainPassword || looksLikeCredential(value) {
		l.addShort(value)
	}
}

func (l *secretList) fromString(s string, secret bool) {
	if len(s) < minLiteral {
		return
	}
	if secret && !isHarmless(s) && !isFilePath(s) {
		l.add(s)
	}
	sc := scanner{text: s}
	sc.findPatterns()
	for _, found := range sc.spans {
		embedded := s[found.start:found.end]
		if isFilePath(embedded) {
			continue
		}
		l.add(embedded)
		if decoded, err := url.PathUnescape(embedded); err == nil {
			l.add(decoded)
		}
	}
}

// fromValues walks the value v found under key; secret says whether its strings are secrets.
func (l *secretList) fromValues(v any, key string, secret bool) {
	switch v := v.(type) {
	case string:
		l.fromString(v, secret)
	case json.Number:
		l.fromString(v.String(), secret && classifyKey(key) == passwordKey)
	case []any:
		for i, item := range v {
			l.fromValues(item, key, secret || argumentKind(v, i) != plainKey)
		}
	case map[string]any:
		for child, value := range v {
			kind := memberKind(v, key, child, secret)
			if text, ok := value.(string); ok {
				l.fromShortPassword(nameOfVariable(v, child), kind, text)
			}
			isSecret := kind != plainKey
			if isSecret && (child == "data" || child == "stringData") {
				child = "secrets"
			}
			l.fromValues(value, child, isSecret)
		}
	}
}

// memberKind judges the member key of the map m, which sits under parent; inSecret says whether parent is secret-like.
func memberKind(m map[string]any, parent, key string, inSecret bool) keyKind {
	if kind := classifyKey(key); kind != plainKey {
		return kind
	}
	name, named := m["name"].(string)
	switch lower := strings.ToLower(key); {
	case lower == "value" && !inSecret:
		if !named {
			name, _ = m["key"].(string)
		}
		return classifyKey(name)
	case lower == "value", lower == "stringdata":
		return tokenKey
	case lower == "key" && (named || m["secretName"] != nil):
		return plainKey
	case lower == "key" && keyQualifiers[strings.ToLower(parent)]:
		return tokenKey
	case !inSecret || !secretGroups[strings.ToLower(parent)]:
		return plainKey
	}
	if words := splitWords(key); len(words) > 0 {
		if last := words[len(words)-1]; referenceEndings[last] || publicMembers[last] || isReference(words) {
			return plainKey
		}
	}
	return tokenKey
}

// argumentKind judges list[i] as the argument of a flag such as --password.
func argumentKind(list []any, i int) keyKind {
	if arg, _ := list[i].(string); i == 0 || strings.HasPrefix(arg, "--") {
		return plainKey
	}
	flag, _ := list[i-1].(string)
	return flagAfter(flag, stringsBefore(list, i-1))
}

// isHarmless reports whether a value cannot be a credential: a switch, a small number, a duration or an image.
func isHarmless(s string) bool {
	const longestSwitch, longestDuration = 16, 10
	isSwitch := s == "" || switches[strings.ToLower(window(s, 0, longestSwitch))]
	if isSwitch || isSmallNumber(s) || IsImageReference(s) {
		return true
	}
	_, err := time.ParseDuration(s)
	return err == nil && len(s) <= longestDuration
}

var (
	switches    = wordSet(`true false yes no on off enabled disabled`)
	numberChars = charsOf(decimal + ".-")
	pathChars   = charsOf(lowercase + decimal + "/._-")
)

// isSmallNumber is true of a number that is no longer than a port.
func isSmallNumber(s string) bool { return len(s) <= len("65535") && numberChars.all(s) }

func isFilePath(s string) bool {
	return strings.HasPrefix(s, "/") && strings.Count(s, "/") > 1 && pathChars.all(s)
}
