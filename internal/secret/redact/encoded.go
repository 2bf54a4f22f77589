package redact

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// This file finds secrets inside base64 and percent-encoded text.

var (
	urlChars = charsOf(alphanumeric + "%_-.~+*")
	// encodedStarts marks the two characters with which a token, JSON or a kubeconfig begins in base64. Only words that
	// begin so are decoded, since decoding every word would cost more than all other patterns together.
	encodedStarts = func() (table [1 << 16]bool) {
		starts := []string{`{"`, "{\n", "apiVersion"}
		for _, t := range tokenShapes {
			starts = append(starts, t.anchor)
		}
		for _, start := range starts {
			encoded := base64.StdEncoding.EncodeToString([]byte(start))
			table[int(encoded[0])<<8|int(encoded[1])] = true
		}
		return table
	}()
)

// addBase64At masks the base64 text at offset at if it holds a secret, and returns how far it has read.
func (sc *scanner) addBase64At(at int) int {
	const shortest = 24
	if sc.decoded || at < sc.triedUntil {
		return at
	}
	end := base64Chars.skip(sc.text, at)
	if sc.triedUntil = end; end-at < shortest {
		return at
	}
	encoded, _, _ := strings.Cut(window(sc.text[:end], at, maxLiteral), "=")
	decoded, _ := base64.RawStdEncoding.DecodeString(encoded) // a prefix will do
	inner := scanner{text: string(decoded), decoded: true}
	if inner.findPatterns(); len(inner.spans) > 0 {
		sc.add(at, end)
		return end
	}
	return at
}

// findURLEncoded looks for the patterns in words that have percent escapes, such as a URL inside a URL.
func (sc *scanner) findURLEncoded() {
	if sc.decoded {
		return
	}
	sc.each("%", func(at int) int {
		start, end := urlChars.skipBack(sc.text, at, maxName), urlChars.skip(sc.text, at)
		text, offsets := unescape(window(sc.text[:end], start, maxLiteral))
		if len(text) == end-start {
			return end
		}
		inner := scanner{text: text, public: sc.public, decoded: true}
		inner.findPatterns()
		for _, found := range inner.spans {
			sc.add(start+offsets[found.start], start+offsets[found.end])
		}
		return end
	})
}

// unescape decodes percent escapes. offsets says where each byte of the result, and its end, was in s.
func unescape(s string) (text string, offsets []int) {
	decoded, offsets := make([]byte, 0, len(s)), make([]int, 0, len(s)+1)
	for i := 0; i < len(s); i++ {
		c := s[i]
		offsets = append(offsets, i)
		if c == '%' && i+2 < len(s) {
			if escaped, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(escaped), i+2
			}
		}
		decoded = append(decoded, c)
	}
	return string(decoded), append(offsets, len(s))
}
