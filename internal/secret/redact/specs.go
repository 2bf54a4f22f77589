package redact

import (
	"maps"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file implements --keep-specs. With it, the specs and statuses of custom resources, the data of ConfigMaps and
// env values are scrubbed and stored, instead of being left out.

// KeepSpecs makes Object keep env values and the data of a ConfigMap. Call it before the Redactor is used.
func (r *Redactor) KeepSpecs() { r.keepsSpecs = true }

// KeepsSpecs reports whether KeepSpecs was called.
func (r *Redactor) KeepsSpecs() bool { return r.keepsSpecs }

// WithSpec is AllowListed, with the whole spec and status. The copy must still be scrubbed with Object.
func (r *Redactor) WithSpec(object map[string]any) map[string]any {
	kept := pickMembers(object, append(annotationPaths(object), identityPaths...))
	for _, part := range []string{"spec", "status"} {
		if value := object[part]; value != nil {
			kept[part] = runtime.DeepCopyJSONValue(value)
		}
	}
	if status, ok := kept["status"].(map[string]any); ok {
		maskOwnSecrets(status, object)
	}
	for _, part := range []string{"spec", "status"} {
		if value := kept[part]; value != nil {
			kept[part] = r.cleanUnknown(value, place{key: part})
		}
	}
	return kept
}

// CustomFields scrubs every field of a custom resource except its metadata, in place and as WithSpec does. The object
// must still be scrubbed with Object.
func (r *Redactor) CustomFields(object map[string]any) {
	for key, value := range object {
		if key != "metadata" {
			object[key] = r.cleanUnknown(value, place{key: key})
		}
	}
}

// cleanUnknown scrubs fields whose meaning is not known more strictly than Object does. It removes embedded settings,
// and masks a password that is a number, a credential that its place gives away, and a random token under any key.
func (r *Redactor) cleanUnknown(value any, at place) any {
	key := at.key
	switch value := value.(type) {
	case string:
		if at.holdsCredential(strings.TrimSpace(value)) {
			return Mask
		}
		if key != "message" && !isIdentity(key, value) {
			return r.withoutTokens(value)
		}
	case int64:
		text := strconv.FormatInt(value, 10)
		if len(text) >= minShort && (isCredentialName(key) || r.Text(text) != text) {
			return Mask
		}
	case []any:
		for i, item := range value {
			value[i] = r.cleanUnknown(item, at)
		}
	case map[string]any:
		maps.DeleteFunc(value, func(member string, _ any) bool { return isEmbeddedSetting(value, key, member) })
		for member, inner := range value {
			value[member] = r.cleanUnknown(inner, at.child(member))
			if text, isText := inner.(string); isText && isValueOfCredential(value, member, text) {
				value[member] = Mask
			}
		}
	}
	return value
}

// isEmbeddedSetting reports whether a member holds Helm values, or the data in a template for a Secret.
func isEmbeddedSetting(m map[string]any, parent, key string) bool {
	switch key {
	case "stringData", "valuesObject", "helmValues":
		return true
	case "values", "set":
		return m["chart"] != nil
	case "data":
		_, hasEntries := m[key].(map[string]any)
		isSecret := m["kind"] == "Secret" || m["type"] == "Opaque" || strings.Contains(strings.ToLower(parent), "secret")
		return hasEntries && (isSecret || parent == "template")
	}
	return false
}

// isCredentialName is true of ADMIN_PIN and dbPassword, but not of tokenLifetime.
func isCredentialName(name string) bool {
	words := splitWords(window(name, 0, maxKey))
	if len(words) == 0 || !namesSecret(name) {
		return false
	}
	return endsInSecretWord(name) || credentialEndings[words[len(words)-1]]
}

// possibleToken matches a certificate, which is public, or a word that is long enough to be a token.
var possibleToken = lazy.Regexp(`-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----|[A-Za-z0-9+/_-]{16,}={0,2}`)

// withoutTokens is Text, and also masks each random word. Digests, UIDs and generated names stay.
func (r *Redactor) withoutTokens(text string) string {
	return possibleToken.ReplaceAllStringFunc(r.Text(text), func(word string) string {
		for part := range strings.SplitSeq(word, "/") {
			if (isBareToken(part) || isOpaqueToken(part)) && !strings.HasPrefix(word, "-----") {
				return Mask
			}
		}
		return word
	})
}

// cleanSetting scrubs the value of a variable or of a ConfigMap's entry.
func (r *Redactor) cleanSetting(name, value string) string {
	isOneValue := !strings.Contains(strings.TrimSpace(value), "\n")
	kind := classifyKey(name)
	nameCoversValue := isOneValue || endsInSecretWord(name)
	isNamedSecret := kind != plainKey && nameCoversValue && r.isSecret(name, kind, value)
	isHinted := isCredentialName(name) && isOneValue && !isHarmlessSetting(value)
	isPlaced := isOneValue && place{}.below(name).holdsCredential(strings.TrimSpace(value))
	isCredential := isNamedSecret || isHinted || isCredentialFile(name)
	if isPlaced || value != "" && isCredential {
		return Mask
	}
	return withoutPassphrases(r.withoutTokens(withoutNestedCredentials(value)))
}

// nameOfVariable returns the name of the variable whose value is m[key]. That is m["name"] in an entry such as {name:
// X, value: y}, and the key itself in a map such as {X: y}.
func nameOfVariable(m map[string]any, key string) string {
	if name, isEntry := m["name"].(string); isEntry && key == "value" {
		return name
	}
	return key
}

// cleanKeepingSpecs is Object for a Redactor that keeps specs.
func (r *Redactor) cleanKeepingSpecs(object map[string]any) {
	data, hasData := object["data"]
	r.cleanMap(object, "", false)
	for _, part := range []string{"spec", "status"} {
		if value := object[part]; value != nil {
			object[part] = r.maskInNames(value)
		}
	}
	// A merge patch has no kind. If it has data, it is a ConfigMap's patch, since no other kind is stored with its
	// data.
	if !hasData || object["kind"] != "ConfigMap" && object["kind"] != nil {
		return
	}
	entries, _ := data.(map[string]any)
	for key, value := range entries {
		if text, isText := value.(string); isText {
			entries[key] = r.cleanSetting(key, text)
		}
	}
	object["data"] = data
}

// maskInNames masks a secret where cleanMap expects only a name: under a key such as userName, and as the key of a map.
func (r *Redactor) maskInNames(value any) any {
	switch value := value.(type) {
	case string:
		return r.maskInName(value)
	case []any:
		for i, item := range value {
			value[i] = r.maskInNames(item)
		}
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, member := range value {
			masked[r.maskInName(Identifier(key))] = r.maskInNames(member)
		}
		return masked
	}
	return value
}

// maskInName masks a learned secret in a name, unless the name is a short, plain word. The password "postgres" must not
// hide the name of a database.
func (r *Redactor) maskInName(name string) string {
	const longerThanWords = 16
	quotesSecret := nameChars.all(name) && r.Quotes(name)
	if quotesSecret && (len(name) >= longerThanWords || looksLikeCredential(name)) {
		return r.Text(name)
	}
	return name
}
