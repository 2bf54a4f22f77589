package digest

import "strings"

// Detail is how closely two sets of values can be compared.
type Detail int

const (
	// None means that one of the two sets was not collected.
	None Detail = iota
	// AsAWhole can tell only whether the two sets differ. ByPath can also tell at which paths.
	AsAWhole
	ByPath
)

func (v *Values) isKnown() bool {
	return v != nil && (v.held != nil || strings.HasPrefix(v.Digest, scheme))
}

// DetailWith returns how closely the two can be compared.
func (v *Values) DetailWith(other *Values) Detail {
	switch {
	case !v.isKnown() || !other.isKnown():
		return None
	case v.held != nil && other.held != nil, v.KeyID != "" && v.KeyID == other.KeyID:
		return ByPath
	}
	return AsAWhole
}

// Whole returns the digest of all the values. scrub masks secrets, as a collector would have.
func (v *Values) Whole(scrub func(string) string) string {
	if v.held == nil {
		return shortened(v.Digest) // a stored bundle may have all of its digits
	}
	return shortened(digestOfAll(v.held.public(scrub)))
}

// IsEmpty reports whether there is known to be no value.
func (v *Values) IsEmpty() bool {
	return v.isKnown() && v.Whole(func(text string) string { return text }) == digestOfAll(nil)
}

// ByPath returns something to compare for each path. It may be the value itself, so it must not be shown.
func (v *Values) ByPath() map[string]string {
	if v.held != nil {
		return v.held.flatten(func(value string, _ bool) string { return value })
	}
	digests := map[string]string{}
	for _, path := range v.Paths {
		digests[path.Path] += path.Digest
	}
	return digests
}
