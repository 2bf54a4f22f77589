package redact

// IsSecretMember reports whether a member of a map of settings is secret by its key. The map sits under parent, and
// inSecret says whether that is. It is stricter than masking: all below a secret-like key is secret, but for names and the like.
func IsSecretMember(m map[string]any, parent, key string, inSecret bool) bool {
	if inSecret {
		parent = "secrets"
	}
	return memberKind(m, parent, key, inSecret) != plainKey
}
