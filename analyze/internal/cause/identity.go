package cause

import "cmp"

// Identity says what tells two faults of the same cause and release apart. A root's fingerprint is made from it.
type Identity int

const (
	// ByError uses the deployer's own error if the cause was read from that, and otherwise the finding's
	// FingerprintText.
	ByError Identity = iota
	// ByLog uses the line that the failing program logged.
	ByLog
	// ByImage uses the image's repository.
	ByImage
	// ByCulprit uses no text. It suits a cause whose sentence differs from run to run, such as a timeout's.
	ByCulprit
)

// IdentityOf returns the identity of the cause with a code.
func IdentityOf(code string) Identity {
	for _, c := range All() {
		if c.Code == code {
			return c.Identity
		}
	}
	return ByError
}

// FingerprintText returns the words that stand for the finding in a fingerprint.
func (f *Finding) FingerprintText() string { return cmp.Or(f.Gist, f.Text) }
