package message

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	httpStatus   = lazy.Regexp(`(?i)\b(?:status|code|got|http|http/[\d.]+"?|error|returned)[ :=]+([45]\d\d)\b`)
	varyingParts = lazy.Regexp(`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M)\b|` +
		`\[[0-9a-f]*:[0-9a-f:]+\]|\b0x[0-9a-f]+|/tmp/[^\s:"']+|\b[A-Za-z]+\d+[A-Za-z]+\d\w*|\b\d+[A-Za-z]+\d+[A-Za-z]\w*|\(x\d+\)`)
	gapsInShape = lazy.Regexp(`[^\pL]*#(?:[^\pL]|[TZ]\b)*|\s+`)
)

// Essence reduces a text to the words that a fingerprint is made from. Like Shape it drops numbers and IDs, and also dates,
// temporary files and random words. It keeps an HTTP status, since a 403 and a 500 are different faults.
func Essence(text string) string {
	words := strings.Fields(gapsInShape.ReplaceAllString(Shape(varyingParts.ReplaceAllString(text, "#")), " "))
	if status := httpStatus.FindStringSubmatch(text); status != nil {
		words = append([]string{status[1]}, words...)
	}
	return strings.Join(words, " ")
}

// Repository returns an image's name without its tag and its digest.
func Repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}
