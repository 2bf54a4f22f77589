package message

import (
	"fmt"
	"strings"
	"unicode"
)

// Inert makes untrusted text safe to print.
// It neutralises line breaks, terminal escapes, changes of writing direction and commands to a CI runner.
func Inert(text string) string {
	const lineSeparator, paragraphSeparator = '\u2028', '\u2029'
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		switch {
		case r == '\t', r == '\n', r == '\r', r == lineSeparator, r == paragraphSeparator:
			out.WriteByte(' ')
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return runnerCommands.Replace(out.String())
}

// GitHub, Azure and TeamCity act on these anywhere in a line.
var runnerCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[", "##teamcity[", "## teamcity[")
