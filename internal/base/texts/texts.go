// Package texts has the small operations on text that several layers need and the standard library lacks.
package texts

import (
	"fmt"
	"strings"
)

// Counted formats a count with its noun, such as "1 pod" or "2 pods".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Truncated returns the first size bytes of a longer text, followed by mark. It never leaves half a character.
// Scrub the text first, because half a secret would not be recognised.
func Truncated(text string, size int, mark string) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + mark
}

// LastLine returns what follows the last line break, or the whole text if it has none.
func LastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// StartsLikeTimestamp is a quick test for a text that may start with an RFC 3339 time, as a line from the kubelet does.
func StartsLikeTimestamp(text string) bool {
	const shortest = len("2006-01-02T15:04:05Z")
	return len(text) >= shortest && text[len("2006")] == '-' && text[len("2006-01-02")] == 'T'
}
