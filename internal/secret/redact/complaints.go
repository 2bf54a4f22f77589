package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file recognises error messages about a secret, which must stay readable. They look like assignments, as in
// "auth.password: must be longer".

var (
	// complaintWords make a run of plain words an error message.
	complaintWords = wordSet(`must should not cannot can't required expected want invalid missing allowed unbound unset
		least exceeds exceeded failed denied refused malformed unable set empty differs`)
	// openers are first words of such a message. One that is followed by more words is not a password.
	openers = wordSet(`got expected want should does may this please set only user parameter unbound length size`)
	// predicates follow the subject of a sentence, which may be the secret itself: "swordfish is too short".
	predicates = wordSet(`is was does did has must should cannot not failed denied refused invalid for and but or with in on at
		to from user username host`)
	plainWords = lazy.Regexp(`^[A-Za-z][a-z]*(?:,? [A-Za-z][a-z']*\b)+`)
	// objectVerbs come before the name of a Secret, as in "failed to get secret: db-login". After "invalid" or "using",
	// the word may be a secret value instead.
	objectVerbs = wordSet(`missing waiting find get fetch read create created creating update delete no such`)
	// valueTypes are what the API server prints in place of a value of the wrong type, as in `Invalid value: "string"`.
	valueTypes   = wordSet(`string integer number boolean object array`)
	variableName = lazy.Regexp(`^[A-Z]+(?:_[A-Z]+)+$`)
	errorName    = lazy.Regexp(`^(?:[A-Z][a-z]+){2,}$|^[a-z]+(?:_[a-z]+)+$|^[A-Z]+(?:_[A-Z]+)+$`)
)

// isComplaint reports whether the text after "key: " is a sentence that says what is wrong.
func isComplaint(text string) bool {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(plainWords.FindString(text), ",", "")))
	if len(words) < 2 {
		return false
	}
	if openers[words[0]] {
		return true
	}
	isSubject := errorNouns[words[0]]
	return (isSubject || !predicates[words[1]]) && slices.ContainsFunc(words[1:], func(word string) bool { return complaintWords[word] })
}

// namesSomething reports whether a word after "key: " in mid-sentence names an error, a variable, a file or a Secret.
func namesSomething(a assignment, word, before string) bool {
	switch {
	case isFilePath(word), variableName.MatchString(word) && classifyKey(word) != plainKey:
		return true
	case errorName.MatchString(word) && a.kind == passwordKey:
		return hasAnySuffix(word, []string{"Error", "Exception"})
	case errorName.MatchString(word):
		return slices.ContainsFunc(splitWords(word), func(part string) bool { return errorWords[part] })
	case a.kind == tokenKey && !wordChars.any(word): // a parser's token
		return true
	}
	return namesSecretObject(a.key, word, strings.Fields(strings.ToLower(before)))
}

func namesSecretObject(key, word string, before []string) bool {
	const reach = 3
	if key = strings.ToLower(key); key != "secret" && key != "secrets" || len(before) == 0 {
		return false
	}
	isName := objectNameChars.all(word) && !looksGenerated(word)
	isCredential := keyQualifiers[before[len(before)-1]]
	return isName && !isCredential && slices.ContainsFunc(before[max(0, len(before)-reach):], func(word string) bool { return objectVerbs[word] })
}
