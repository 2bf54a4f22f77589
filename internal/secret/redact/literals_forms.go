package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// formsOf returns the ways in which a program may print a secret.
func formsOf(s string) []string {
	query, escaped, quoted := url.QueryEscape(s), jsonEscaped(s), strconv.Quote(s)
	forms := []string{
		s, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(s), url.User(s).String(),
		escaped, jsonEscaped(escaped), strings.ReplaceAll(escaped, "/", `\/`), quoted[1 : len(quoted)-1],
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(s))
		forms = append(forms, whole, strings.TrimRight(whole, "="))
		// Inside a longer base64 text the secret may start at any of three alignments.
		// The characters at both ends depend on its neighbours and are left out.
		for shift := range 3 {
			shifted := encoding.EncodeToString(append(make([]byte, shift), s...))
			forms = append(forms, shifted[(shift*8+5)/6:(shift+len(s))*8/6])
		}
	}
	if len(s) <= maxName {
		forms = append(forms, rareFormsOf(s)...)
	}
	return append(forms, wrappedBase64(s)...)
}

// rareFormsOf returns the less common encodings. To save memory, they are not learnt for whole files.
func rareFormsOf(s string) []string {
	inHex := hex.EncodeToString([]byte(s))
	return []string{
		inHex, strings.ToUpper(inHex), inBase64(inBase64(s)), url.QueryEscape(url.QueryEscape(s)), html.EscapeString(s),
		strings.ReplaceAll(s, "'", `'\''`), // as sh -x prints it
		strings.ReplaceAll(s, "'", "''"),   // as SQL and YAML quote it
		asciiJSON(s),
		strings.Trim(fmt.Sprintf("%d", []byte(s)), "[]"), // as Go prints a Secret's data
	}
}

// wrappedBase64 returns the lines that the base64 command prints for a secret that is too long for one.
func wrappedBase64(s string) (lines []string) {
	const bytesPerLine = 57
	if len(s) <= bytesPerLine {
		return nil
	}
	for piece := range slices.Chunk([]byte(s), bytesPerLine) {
		lines = append(lines, base64.StdEncoding.EncodeToString(piece))
	}
	return lines
}

// asciiJSON escapes a string as Python's json.dumps does, which writes ä as \u00e4 and leaves < and & alone.
func asciiJSON(s string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(s)) {
		switch {
		case unit >= utf8.RuneSelf:
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		case unit == '"', unit == '\\':
			escaped.Write([]byte{'\\', byte(unit)})
		default:
			escaped.WriteByte(byte(unit))
		}
	}
	return escaped.String()
}

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func jsonEscaped(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted[1 : len(quoted)-1])
}
