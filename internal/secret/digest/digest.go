// Package digest tells whether Helm values or a ConfigMap's data differ between runs, without keeping them.
package digest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"

	"github.com/inquest/inquest/internal/secret/redact"
)

// Field is the member of an object in a bundle that holds its Values.
const Field = "inquestDigests"

// scheme is the version prefix of every digest.
// It must change whenever the input of the digests does, since digests of different schemes cannot be compared.
const scheme = "v1:"

// Values are a release's Helm values or a ConfigMap's data: as digests if they come from a bundle, and otherwise whole.
// Only the digests are ever encoded.
type Values struct {
	// Digest covers all the values. It is too short for any of them to be guessed from it.
	Digest string `json:"digest,omitempty"`
	// KeyID is the same for all Paths that were made with one key.
	KeyID string `json:"keyID,omitempty"`
	Paths []Path `json:"paths,omitempty"`

	held *held `json:"-"`
}

// Path is the keyed digest of one value.
type Path struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// IsZero reports whether there is nothing to encode.
func (v *Values) IsZero() bool { return v == nil || v.Digest == "" }

// IsAbsent reports whether an object showed neither values nor digests.
func (v *Values) IsAbsent() bool {
	holdsValues := v != nil && v.held != nil && len(v.held.documents) > 0
	return v.IsZero() && !holdsValues
}

// Stored returns the digests that a bundle may keep.
// It has digests of single paths only if there is a key, because an unkeyed digest of one short value would give that value away.
func (v *Values) Stored(redactor *redact.Redactor, key string) *Values {
	if v == nil || v.held == nil {
		return v
	}
	public := v.held.public(redactor.ForDigest)
	stored := &Values{Digest: shortened(digestOfAll(public))}
	if key == "" {
		return stored
	}
	stored.KeyID = keyed(key, "key")
	for _, path := range slices.Sorted(maps.Keys(public)) {
		stored.Paths = append(stored.Paths, Path{redactor.Text(path), keyed(key, entry(path, public[path]))})
	}
	return stored
}

func entry(path, value string) string {
	return strconv.Itoa(len(path)) + ":" + path + strconv.Itoa(len(value)) + ":" + value
}

// digestBytes can be small, because an attacker gains nothing from a collision.
const digestBytes = 12

// unkeyedDigits is how many hex digits are kept of a digest that has no key. With two, a guess at a six-digit
// code leaves some 4,000 candidates, and one change in 256 goes unnoticed.
const unkeyedDigits = 2

// shortened cuts a digest to the length that may be stored. The digest of no values has no secret to give away.
// It stays whole, so that IsEmpty cannot mistake another digest for it.
func shortened(digest string) string {
	if digest == digestOfAll(nil) {
		return digest
	}
	return digest[:min(len(digest), len(scheme)+unkeyedDigits)]
}

func digestOfAll(values map[string]string) string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(values)) {
		sum.Write([]byte(entry(path, values[path])))
	}
	return scheme + hex.EncodeToString(sum.Sum(nil)[:digestBytes])
}

func keyed(key, text string) string {
	sum := hmac.New(sha256.New, []byte(key))
	sum.Write([]byte(text))
	return scheme + hex.EncodeToString(sum.Sum(nil)[:digestBytes])
}
