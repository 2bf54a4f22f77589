package message

import (
	"regexp"
	"strings"
	"sync"
)

var essenceForms = sync.OnceValue(func() (forms struct{ status, varying, gaps *regexp.Regexp }) {
	forms.status = regexp.MustCompile(`(?i)\b(?:status|code|got|http|http/[\d.]+"?|error|returned)[ :=]+([45]\d\d)\b`)
	forms.varying = regexp.MustCompile(`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M)\b|` +
		`\[[0-9a-f]*:[0-9a-f:]+\]|\b0x[0-9a-f]+|/tmp/[^\s:"']+|\b[A-Za-z]+\d+[A-Za-z]+\d\w*|\b\d+[A-Za-z]+\d+[A-Za-z]\w*|\(x\d+\)`)
	forms.gaps = regexp.MustCompile(`[^\pL]*#(?:[^\pL]|[TZ]\b)*|\s+`)
	return forms
})

// Essence is Shape for telling faults apart. It also drops dates, temporary files and random words, and keeps an HTTP status.
func Essence(text string) string {
	forms := essenceForms()
	words := strings.Fields(forms.gaps.ReplaceAllString(Shape(forms.varying.ReplaceAllString(text, "#")), " "))
	if status := forms.status.FindStringSubmatch(text); status != nil {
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
