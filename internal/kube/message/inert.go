package message

import (
	"fmt"
	"strings"
	"unicode"
)

// Inert makes untrusted text safe to print.
// It neutralises line breaks, terminal escapes, changes of writing direction and commands to a CI runner.
func Inert(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '\u2028' || r == '\u2029':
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
