// Package analysis has the key to analyze.Internal, and the types that only the functions behind it take and return.
// They are here so that the rest of inquest can name them and other modules cannot.
package analysis

import (
	"regexp"
	"time"

	"github.com/inquest/inquest/bundle"
)

// Token is the type of Key. Its unexported field keeps other modules from writing a value of it.
type Token struct{ _ struct{} }

// Key is the argument of analyze.Internal.
var Key Token

// Unready is an awaited object that is not known to be ready.
type Unready struct {
	bundle.Object
	// Text is a clause that gives the reason.
	Text string
	// Roots are the roots of the verdict that block the object. There may be none.
	Roots []bundle.Ref
}

// KnownFailure is an entry of `known` in the settings. It labels a failure that meets every condition that is set.
type KnownFailure struct {
	Link, Note string
	// Root is NAMESPACE/NAME, or NAME in any namespace.
	Root       string
	Cause      string
	Test, Text *regexp.Regexp
	// Until is the last day on which the entry applies, or zero.
	Until time.Time
}

// CauseInfo documents one cause.
type CauseInfo struct {
	Code    string
	Family  string
	Meaning string
	// Next is the usual next step; a verdict gives one that fits its evidence.
	Next string
	// Final is set if, as a rule, no retry can fix the cause. Root.Final says so of one instance.
	Final bool
}
