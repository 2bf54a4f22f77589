package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds the credentials in settings that have no secret-like key of their own, and that their place gives
// away: "hmac: …", "secrets: {db: …}" and "basicAuth: {users: […]}".

// place is where a value sits in a document. The items of a list have the place of the list.
type place struct {
	parent, key string
	// isBelowSecret is set if a key further up is secret-like, as "basicAuth" is.
	isBelowSecret bool
}

func (p place) child(key string) place {
	if key == "value" { // "hmac: {value: x}" means "hmac: x"
		return p
	}
	return place{parent: p.key, key: key, isBelowSecret: p.isBelowSecret || classifyKey(p.key) != plainKey}
}

// member is child for m[key]. In an entry such as {name: ADMIN_PIN, value: x}, the name stands for the key.
func (p place) member(m map[string]any, key string) place { return p.child(nameOfVariable(m, key)) }

var (
	// credentialGroups are the keys under which each value is a credential, as in "secrets: {db: hunter2}".
	credentialGroups = wordSet(`secrets passwords credentials tokens apikeys`)
	// accountGroups map users to their passwords, if they are below a secret-like key.
	accountGroups = wordSet(`users accounts logins`)
	// randomEndings end the keys under which a random word is a credential, and any other value is a setting.
	randomEndings = []string{"seed", "signature"}
	// logins matches "user:password", or a list of them.
	logins = lazy.Regexp(`^[\w.@-]+:[^\s:/][^\s:]*(?:[,\s]+[\w.@-]+:[^\s:]+)*\s*$`)
)

// holdsCredential reports whether a value in this place is a credential.
func (p place) holdsCredential(value string) bool {
	isGrouped := credentialGroups[strings.ToLower(p.parent)] || credentialGroups[strings.ToLower(p.key)]
	isHinted := classifyKey(p.key) == plainKey && isCredentialName(p.key)
	isSuspect := p.isBelowSecret || hasAnySuffix(strings.ToLower(p.key), randomEndings)
	if !isGrouped && !isHinted && !isSuspect {
		return false
	}
	if value == "" || isPlaceholder(value) || isHarmlessSetting(value) || isReferenceAt(p.key, value) {
		return false
	}
	isAccounts := p.isBelowSecret && accountGroups[strings.ToLower(p.key)]
	isInAccounts := p.isBelowSecret && accountGroups[strings.ToLower(p.parent)] && !namesSetting(p.key)
	switch {
	case isGrouped, isInAccounts:
		return len(value) >= minShort
	case isAccounts:
		return logins.MatchString(value) && !strings.HasPrefix(value, "system:")
	case isHinted && mayNameSecret(p.key) && !strings.HasSuffix(p.key, "_PAT"): // also "topologyKey", and "hmacKey"
		return looksLikeCredential(value) && !strings.Contains(value, ".")
	case isHinted:
		return !technicalWord.MatchString(value) // as in "hmac: sha256"
	}
	return !namesSetting(p.key) && wordChars.all(value) && looksGenerated(value)
}

// isReferenceAt reports whether a value names a Secret, its key or a user, as in "secrets: [{name: tls, key: ca.crt}]".
func isReferenceAt(key, value string) bool {
	isKeyName := key == "key" && !isRandomWord(value)
	return isIdentity(key, value) || isKeyName || key == "user" || key == "username"
}

// placedCredentials returns the values in a decoded document for which holdsCredential is true.
func placedCredentials(value any, at place) (found []string) {
	switch value := value.(type) {
	case string:
		if text := strings.TrimSpace(value); at.holdsCredential(text) {
			found = append(found, text)
		}
	case []any:
		for _, item := range value {
			found = append(found, placedCredentials(item, at)...)
		}
	case map[string]any:
		for key, member := range value {
			found = append(found, placedCredentials(member, at.member(value, key))...)
		}
	}
	return found
}

// placedInLines is placedCredentials for a file of KEY=VALUE lines, with sections as in INI and TOML.
func placedInLines(text string) (found []string) {
	var section place
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section = place{}.below(strings.Trim(line, "[]"))
		}
		key, value, isSetting := strings.Cut(line, "=")
		if key = strings.TrimSpace(key); !isSetting || !keyChars.all(key) {
			continue
		}
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(`[]"',`, r) }) {
			found = append(found, placedCredentials(item, section.below(key))...)
		}
	}
	return found
}

// below is child for a path such as "middlewares.guard.basicAuth".
func (p place) below(path string) place {
	for key := range strings.SplitSeq(path, ".") {
		p = p.child(key)
	}
	return p
}

// placedSecrets returns the credentials that their place gives away in a custom resource's spec or in Helm values. They
// are for LearnData. A value that could be a name is left out, since errors quote names.
func placedSecrets(settings any) []string {
	var found secretList
	for _, credential := range placedCredentials(settings, place{}) {
		if logins.MatchString(credential) {
			for login := range strings.FieldsSeq(strings.ReplaceAll(credential, ",", " ")) {
				found.fromLogin(login)
			}
		}
		found.add(credential)
	}
	return slices.DeleteFunc(found, func(value string) bool { return nameLike.MatchString(value) && !looksLikeCredential(value) }).sorted()
}
