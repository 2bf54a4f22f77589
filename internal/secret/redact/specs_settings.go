package redact

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file finds credentials that have no secret-like key of their own, in the settings that --keep-specs stores. Logs
// rarely have these shapes.

// credentialFiles are lists of users with their passwords, by the name of the file or its extension.
var credentialFiles = wordSet(`pgpass htpasswd htdigest userlist.txt pool_passwd git-credentials smb.cred acl`)

func isCredentialFile(name string) bool {
	name = strings.ToLower(name)
	return credentialFiles[name] || credentialFiles[strings.TrimPrefix(path.Ext(name), ".")]
}

// isValueOfCredential reports whether a member is the value beside a name such as ADMIN_PIN.
func isValueOfCredential(m map[string]any, key, value string) bool {
	name := nameOfVariable(m, key)
	return name != key && isCredentialName(name) && value != "" && !isHarmlessSetting(value)
}

// withoutNestedCredentials masks the credentials that their place gives away in a file of settings, and keeps its layout.
func withoutNestedCredentials(text string) string {
	if len(text) > maxParsed || !strings.ContainsAny(text, ":=") {
		return text
	}
	found := placedInLines(text)
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			break
		}
		found = append(found, placedCredentials(stringsOf(&document), place{})...)
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may be a part of another
	for _, credential := range found {
		for line := range strings.Lines(credential) { // the file indents each line of a block
			if line = strings.TrimSpace(line); len(line) >= minShort {
				text = strings.ReplaceAll(text, line, Mask)
			}
		}
	}
	return text
}

// maskedInPart matches a line of a settings file whose value has more words after the mask. Text masks only the first.
var maskedInPart = lazy.Regexp(`(?m)^([ \t]*[\w.-]+[ \t]*[=:][ \t]*\[redacted\])[ \t]+[^\s#][^\r\n]*`)

// withoutPassphrases masks all of "password = correct horse battery".
func withoutPassphrases(text string) string { return maskedInPart.ReplaceAllString(text, "$1") }
