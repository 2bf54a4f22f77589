package redact

// IsSecretMember reports whether a member of a map of settings is secret by its key. The map sits under the key
// parent, and inSecret says whether that key is secret-like. This is stricter than masking: everything below
// a secret-like key counts as secret, except for references such as a name.
func IsSecretMember(m map[string]any, parent, key string, inSecret bool) bool {
	if inSecret {
		parent = "secrets"
	}
	return memberKind(m, parent, key, inSecret) != plainKey
}
