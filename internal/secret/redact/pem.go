package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	privateKeyStart = lazy.Regexp(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)
	privateKeyEnd   = lazy.Regexp(`^-----END [A-Z0-9 ]*PRIVATE KEY`)
	lineGlue        = charsOf(" \t\r\n")
	// keyLine is a line of a PEM body after its line break and whatever prefix a logger gave it.
	keyLine = lazy.Regexp(`^(?:\r?\n(?:[^\n]{0,80}?[ \t])??|(?:\\+[rn]|[ \t])+)([A-Za-z0-9+/]{16,}=*)`)
)

// findPrivateKeys masks the body of PEM private keys. Certificates are public and stay.
func (sc *scanner) findPrivateKeys() {
	s := sc.text
	sc.each("-----BEGIN ", func(at int) int {
		body := at + len(privateKeyStart.FindString(window(s, at, 64)))
		if body == at {
			return at
		}
		rest := window(s, body, maxLiteral)
		if n := strings.Index(rest, "-----"); n >= 0 && strings.HasPrefix(rest[n:], "-----END ") {
			sc.add(body, body+n)
			return body + n
		}
		// The key was cut off: take lines for as long as they look like its body.
		end := body
		for line := keyLine.FindString(rest); line != ""; line = keyLine.FindString(window(s, end, maxLiteral)) {
			end += len(line)
		}
		sc.add(body, base64Chars.skip(s, end))
		return end
	})
}

// findKeysWithoutHeader masks the body of a key whose first lines are gone, as at the start of the tail of a log.
func (sc *scanner) findKeysWithoutHeader() {
	s, floor := sc.text, 0
	sc.each("-----END ", func(at int) int {
		before := s[max(floor, at-maxLiteral):at]
		if floor = at; privateKeyEnd.MatchString(window(s, at, 64)) && !strings.Contains(before, "-----BEGIN ") {
			sc.addKeyLines(at-len(before), at)
		}
		return at
	})
}

// addKeyLines masks the lines of base64 with which text[from:to] ends.
func (sc *scanner) addKeyLines(from, to int) {
	const shortestLine = 16
	s := sc.text[from:to]
	for end, last := len(s), true; ; last = false {
		end = lineGlue.skipBack(s, beforeTimestamp(s, blanks.skipBack(s, end, maxKey)), maxKey)
		if strings.HasSuffix(s[:end], `\n`) {
			end -= 2
		}
		start := base64Chars.skipBack(s, end, maxLiteral)
		if start > 0 && start < end && s[start-1] == '\\' {
			start++
		}
		// Only two lines of a body can be short: the last, and a first line that was cut off.
		isShort := end-start < shortestLine
		isCutFirstLine := isShort && start == 0 && end > 0 && isOpaque(s[:end])
		mayBeShort := last || isCutFirstLine
		if start == end || isShort && !mayBeShort {
			return
		}
		sc.add(from+start, from+end)
		end = start
	}
}
