package redact

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// nameLike matches the name of an object, a key or a variable.
var nameLike = lazy.Regexp(`^(?:[a-z0-9./_-]+|[A-Z0-9_]+|[a-z]+(?:[A-Z][a-z]+)+)$`)

// LearnSpec learns the secrets in the spec of a custom resource, and returns them.
func (r *Redactor) LearnSpec(object map[string]any) []string {
	keyed, placed := keyedInSpec(object), placedSecrets(object["spec"])
	r.Learn(keyed...)
	r.LearnData(placed...)
	return append(keyed, placed...)
}

// keyedInSpec returns the secrets in the spec of a custom resource. Operators also use keys such as "secret" and
// "secretKey" to refer to a Secret, and their errors quote those names. So a value that looks like a name is left out,
// unless it is used as a password.
func keyedInSpec(object map[string]any) []string {
	var found secretList
	found.fromValues(object["spec"], "spec", false)
	found.add(challengeKey(object))
	return slices.DeleteFunc(found, func(value string) bool {
		return nameLike.MatchString(value) && !looksGenerated(value) && !hasPassword(object["spec"], plainKey, value)
	}).sorted()
}

// hasPassword reports whether v, which sits under a key of that kind, holds a password: under its key, or inside a string.
func hasPassword(v any, kind keyKind, password string) bool {
	switch v := v.(type) {
	case string:
		if v == password {
			return kind == passwordKey
		}
		isName := nameChars.all(v) && !strings.Contains(v, "@")
		return !isName && strings.Contains(v, password)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return hasPassword(item, kind, password) })
	case map[string]any:
		for key, member := range v {
			if hasPassword(member, memberKind(v, "", key, false), password) {
				return true
			}
		}
	}
	return false
}

// challengeKey returns spec.key of a cert-manager Challenge. The Challenge's self-check error quotes the value, and the
// field name "key" is not secret-like, so nothing else would find it.
func challengeKey(object map[string]any) string {
	if apiVersion, _ := object["apiVersion"].(string); !strings.HasPrefix(apiVersion, acmeGroup+"/") {
		return ""
	}
	spec, _ := object["spec"].(map[string]any)
	key, _ := spec["key"].(string)
	return key
}
