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

// credentialGroups are the keys under which each value is a credential, as in "secrets: {db: hunter2}".
var credentialGroups = wordSet(`secrets passwords credentials tokens apikeys`)

// isGroupedCredential reports whether a member of one of the credentialGroups is a credential. A reference to a Secret
// is not, as in "secrets: [{name: tls, key: ca.crt}]".
func isGroupedCredential(group, key, value string) bool {
	isReference := isIdentity(key, value) || key == "key" || key == "user" || key == "username" || isFilePath(value)
	return credentialGroups[strings.ToLower(group)] && !isReference && len(value) >= minShort && !isHarmlessSetting(value)
}

// isPlacedAsCredential reports whether a member's position makes it a credential: it is in one of the credentialGroups,
// or is the value beside a name such as ADMIN_PIN.
func isPlacedAsCredential(m map[string]any, parent, key, value string) bool {
	name := nameOfVariable(m, key)
	return isGroupedCredential(parent, key, value) || name != key && isCredentialName(name) && value != "" && !isHarmlessSetting(value)
}

// withoutNestedCredentials masks the members of credential groups in a YAML or JSON file, and keeps its layout.
func withoutNestedCredentials(text string) string {
	if len(text) > maxParsed || !strings.Contains(text, ":") {
		return text
	}
	var found []string
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			break
		}
		found = append(found, groupedCredentials(&document, "", "")...)
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may be a part of another
	for _, credential := range found {
		text = strings.ReplaceAll(text, credential, Mask)
	}
	return text
}

// groupedCredentials walks a node that is under key, in a map that is under parent.
func groupedCredentials(node *yaml.Node, parent, key string) (found []string) {
	switch node.Kind {
	case yaml.ScalarNode:
		if isGroupedCredential(parent, key, node.Value) || isGroupedCredential(key, "", node.Value) {
			found = append(found, strings.TrimSpace(node.Value))
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			found = append(found, groupedCredentials(pair[1], key, pair[0].Value)...)
		}
	default:
		for _, item := range node.Content {
			found = append(found, groupedCredentials(item, parent, key)...)
		}
	}
	return slices.DeleteFunc(found, func(credential string) bool { return credential == "" })
}

// maskedInPart matches a line of a settings file whose value has more words after the mask. Text masks only the first.
var maskedInPart = lazy.Regexp(`(?m)^([ \t]*[\w.-]+[ \t]*[=:][ \t]*\[redacted\])[ \t]+[^\s#][^\r\n]*`)

// withoutPassphrases masks all of "password = correct horse battery".
func withoutPassphrases(text string) string { return maskedInPart.ReplaceAllString(text, "$1") }
