package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/texts"
)

// This file skips the timestamps and terminal colour codes that logs put around their text.

var (
	timestampChars = charsOf(decimal + "-:.TZ+")
	colourChars    = charsOf(decimal + ";")
)

// afterTimestamp returns where the line at i starts once the kubelet's or a CI runner's timestamp is skipped.
func afterTimestamp(s string, i int) int {
	if end := timestampChars.skip(s, i); texts.StartsLikeTimestamp(s[i:end]) && strings.HasPrefix(s[end:], " ") {
		return end + 1
	}
	return i
}

// beforeTimestamp returns the start of the timestamp that ends at i, or i if there is none.
func beforeTimestamp(s string, i int) int {
	if start := timestampChars.skipBack(s, i, 40); texts.StartsLikeTimestamp(s[start:i]) {
		return start
	}
	return i
}

// beforeColour returns the start of the terminal colour code that ends at i, or i if there is none.
func beforeColour(s string, i int) int {
	if i > 0 && s[i-1] == 'm' {
		if start := colourChars.skipBack(s, i-1, 16); strings.HasSuffix(s[:start], "\x1b[") {
			return start - 2
		}
	}
	return i
}
