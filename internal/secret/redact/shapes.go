package redact

import (
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// tokenShape describes a secret with a recognisable format. The pattern is tried only where the anchor occurs.
type tokenShape struct {
	anchor  string
	pattern *lazy.Pattern
	// accept, if set, can reject a match of the pattern.
	accept func(secret string) bool
}

func shape(anchor, rest string) tokenShape {
	return tokenShape{anchor: anchor, pattern: lazy.Regexp(`^` + regexp.QuoteMeta(anchor) + rest)}
}

func (t tokenShape) when(accept func(string) bool) tokenShape {
	t.accept = accept
	return t
}

var tokenShapes = []tokenShape{
	shape("eyJ", `[\w-]{8}[\w.-]*[\w-]`).when(isJWT),
	shape("gh", `[pousr]_[A-Za-z0-9]{20,}`),
	shape("github_pat_", `\w{20,}`),
	shape("gl", `(?:pat|dt|rt|ptt|cbt)-[\w.-]{19,}[\w-]`),
	shape("glsa_", `\w{30,}`),
	shape("AKIA", `[A-Z0-9]{16}`),
	shape("ASIA", `[A-Z0-9]{16}`),
	shape("AIza", `[\w-]{30,}`),
	shape("ya29.", `[\w.-]{20,}`),
	shape("GOCSPX-", `[\w-]{20,}`),
	shape("xox", `[abeoprs]-[\w-]{10,}`),
	shape("xapp-", `\d-[\w-]{10,}`),
	shape("hooks.slack.com/", `(?:services|workflows|triggers)/([\w/]{16,})`),
	shape("discord.com/api/webhooks/", `\d+/([\w-]{16,})`),
	shape("bot", `\d{6,}:(AA[\w-]{30,})`),
	shape("code=", `([\w%.~/+=-]{8,})`).when(looksGenerated),
	shape("jdbc:oracle:", `\w+:\w+/([^\s@]+)@`),
	shape("sqlplus ", `(?:-\w+ )*\w+/([^\s@]+)@`),
	shape("echo ", `(?:-n )?["']?([^\s"'$]+)["']? \| [^|\n]{1,200} --password-stdin`),
	shape("sk-", `[\w-]{20,}`).when(hasUppercase),
	shape("sk_", `(?:live|test)_\w{16,}`),
	shape("rk_", `(?:live|test)_\w{16,}`),
	shape("SG.", `[\w-]{16,}\.[\w-]{16,}`),
	shape("npm_", `[A-Za-z0-9]{30,}`),
	shape("pypi-", `AgE[\w-]{30,}`),
	shape("hf_", `[A-Za-z0-9]{30,}`),
	shape("dckr_", `[po]at_[\w-]{20,}`),
	shape("dop_v1_", `[a-f0-9]{40,}`),
	shape("hvs.", `[\w-]{20,}`),
	shape("tskey-", `[a-z]+-\w+-\w{16,}`),
	shape("AGE-SECRET-KEY-", `[A-Z0-9]{20,}`),
	shape("LS0tLS1CRUdJTi", `[A-Za-z0-9+/]{20,}=*`).when(encodesPrivateKey),
	shape("Bearer ", `([\w.~+/-]{8,}=*)`).when(isOpaque),
	shape("bearer ", `([\w.~+/-]{8,}=*)`).when(isOpaque),
	shape("Basic ", `([A-Za-z0-9+/]{8,}=*)`).when(encodesUserPassword),
}

// signedParameter matches the query parameters that make a URL a credential. Those with a
// secret-like name, such as access_token, are found as assignments.
var signedParameter = lazy.Regexp(`^(?:[?&]|\\u0026)(?i:sig|signature|x-amz-signature|x-goog-signature|hmac|verify|key)=([^\s"'&\\]{8,}[^\s"'&\\:,.)])`)

// anchorStarts marks the first two bytes of every anchor, so that one pass serves all shapes.
var anchorStarts = func() [1 << 16]bool {
	table := encodedStarts
	for _, t := range tokenShapes {
		table[int(t.anchor[0])<<8|int(t.anchor[1])] = true
	}
	return table
}()

// anchorTrigrams marks the first three letters of every anchor. Only a word that has them is tried against the shapes.
var anchorTrigrams = func() (table [1 << 15]bool) {
	for _, t := range tokenShapes {
		for _, next := range lowercase { // an anchor may have only two
			table[trigram(t.anchor+string(next))] = true
		}
	}
	return table
}()

// findTokens finds the tokens that have a known shape, also in base64, and the signatures in URLs. It tests two bytes
// at each position, so that most text needs no pattern.
func (sc *scanner) findTokens() {
	s := sc.text
	for at := 0; at+1 < len(s); at++ {
		pair := int(s[at])<<8 | int(s[at+1])
		if !anchorStarts[pair] || !startsWord(s, at) {
			continue
		}
		end := at
		if at+3 <= len(s) && anchorTrigrams[trigram(s[at:])] {
			end = sc.addTokenAt(at)
		}
		if encodedStarts[pair] {
			end = max(end, sc.addBase64At(at))
		}
		at = max(at, end-1)
	}
	for _, anchor := range []string{"?", "&", `\u0026`} {
		sc.each(anchor, func(at int) int { return sc.addMatchAt(at, signedParameter, nil) })
	}
}

// addTokenAt adds the token at offset at, if there is one, and returns how far it has read.
func (sc *scanner) addTokenAt(at int) int {
	end := at
	for _, t := range tokenShapes {
		if strings.HasPrefix(sc.text[at:], t.anchor) {
			end = max(end, sc.addMatchAt(at, t.pattern, t.accept))
		}
	}
	return end
}

// addMatchAt adds the match of an anchored pattern at offset at, and returns its end.
func (sc *scanner) addMatchAt(at int, pattern *lazy.Pattern, accept func(string) bool) int {
	text := window(sc.text, at, maxLiteral)
	match := pattern.FindStringSubmatchIndex(text)
	if match == nil {
		return at
	}
	if accept == nil || accept(text[match[len(match)-2]:match[len(match)-1]]) {
		sc.addMatch(at, match)
	}
	return at + match[1]
}

// startsWord reports whether offset i follows a boundary, counting escapes such as \n and %20, and colour codes, as one.
func startsWord(s string, i int) bool {
	if i == 0 || !wordChars[s[i-1]] {
		return true
	}
	afterBackslashEscape := i >= 2 && s[i-2] == '\\'
	afterPercentEscape := i >= 3 && s[i-3] == '%'
	afterUnicodeEscape := i >= 6 && s[i-6:i-4] == `\u`
	afterEscape := afterBackslashEscape || afterPercentEscape || afterUnicodeEscape
	return afterEscape || beforeColour(s, i) < i
}

func isJWT(s string) bool { return strings.Count(s, ".") >= 2 }

func hasUppercase(s string) bool { return strings.ContainsAny(s, uppercase) }

// isOpaque is true of a token, but not of the word "authentication" in "Bearer authentication failed".
func isOpaque(s string) bool {
	const longerThanWords = 20
	isLong := len(s) >= longerThanWords && !strings.HasSuffix(s, "=")
	return isLong || strings.ContainsAny(s, decimal) || hasUppercase(s[1:])
}

func decodeStart(s string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(window(s, 0, 256), "=")) // a prefix will do
	return string(decoded)
}

func encodesPrivateKey(s string) bool { return strings.Contains(decodeStart(s), "PRIVATE KEY") }

func encodesUserPassword(s string) bool {
	user, _, found := strings.Cut(decodeStart(s), ":")
	return found && nameChars.all(strings.TrimPrefix(user, "$"))
}

var (
	authorityChars = charsExcept(" \t\r\n\"<>\\")
	userChars      = charsOf(alphanumeric + "_-.%+@~$")
	dsnChars       = charsExcept(" \t\r\n\"")
	hostAndPort    = lazy.Regexp(`^\d{1,5}(?:$|[/?#,;'])`)
)

// findURLCredentials finds the password in scheme://user:password@host, a token that stands alone
// before the @, and the password in a MySQL DSN or before an image's registry.
func (sc *scanner) findURLCredentials() {
	if !strings.Contains(sc.text, "@") {
		return
	}
	for _, slashes := range []string{"://", `:\/\/`} {
		sc.each(slashes, func(at int) int { return sc.maskUserinfo(at+len(slashes), slashes) })
	}
	sc.each("@", sc.maskImageUserinfo)
	for _, network := range []string{"@tcp(", "@unix("} {
		sc.each(network, func(at int) int {
			start := dsnChars.skipBack(sc.text, at, maxName)
			if colon := strings.IndexByte(sc.text[start:at], ':'); colon >= 0 {
				sc.add(start+colon+1, at)
			}
			return at
		})
	}
}

var (
	registryPath  = lazy.Regexp(`^@(?:[\w.-]+\.[a-z]{2,}(?::\d+)?|[\w.-]+:\d{2,5})/[a-z0-9]`)
	userinfoChars = charsExcept(" \t\r\n\"'\\/@=")
)

// maskImageUserinfo masks the password in user:password@registry/path. That is not a valid image reference, so errors
// quote it in full.
func (sc *scanner) maskImageUserinfo(at int) int {
	s := sc.text
	start := userinfoChars.skipBack(s, at, maxName)
	user, password, found := strings.Cut(s[start:at], ":")
	inURL := start > 0 && s[start-1] == '/'
	isDigest := strings.HasPrefix(s[at:], "@sha256:")
	if !found || inURL || isDigest {
		return at
	}
	if !isPlaceholder(password) && registryPath.MatchString(window(s, at, maxName)) {
		sc.add(start+len(user)+1, at)
	}
	return at
}

// isToken reports whether the text before the @ of a URL that has no password is a token, and not a user name.
func isToken(userinfo string) bool {
	const longerThanNames, shortest = 16, 8
	hasInnerCapital := len(userinfo) >= shortest && hasUppercase(userinfo[1:])
	return len(userinfo) >= longerThanNames || looksGenerated(userinfo) || hasInnerCapital
}

// maskUserinfo masks the password or token in a URL whose authority begins at start, and returns the offset at which to
// go on. It leaves a port, an image's tag and a digest alone.
func (sc *scanner) maskUserinfo(start int, slashes string) int {
	const maxUserinfo = 2048
	rest := window(sc.text, start, maxUserinfo)
	rest, _, _ = strings.Cut(rest, slashes)
	rest = rest[:authorityChars.skip(rest, 0)]
	user := rest[:userChars.skip(rest, 0)]
	password, hasPassword := strings.CutPrefix(rest[len(user):], ":")
	at := strings.IndexByte(password, '@')
	// In host:5000/app@sha256:… the text between the colon and the @ is not a password.
	isPortOrTag := at >= 0 && (hostAndPort.MatchString(window(password, 0, 8)) || strings.HasPrefix(password[at:], "@sha256:"))
	if !hasPassword || at < 0 || isPortOrTag {
		if token := strings.LastIndexByte(user, '@'); token > 0 && isToken(user[:token]) && !strings.HasPrefix(rest[token:], "@sha256:") {
			sc.add(start, start+token)
		}
		return start
	}
	// People leave @ and / unescaped in passwords, so the host starts at the last @ before the path.
	host, _, _ := strings.Cut(password[at:], "/")
	if !strings.ContainsAny(host, ".:") && !strings.Contains(password, "@sha256:") {
		host = password[at:]
	}
	at += strings.LastIndexByte(host, '@')
	if password[:at] == "x-oauth-basic" || at == 0 {
		sc.add(start, start+len(user))
	} else if !isPlaceholder(password[:at]) {
		sc.add(start+len(user)+1, start+len(user)+1+at)
	}
	return start + len(user) + at
}

// quotedKubeconfig matches the errors in which the YAML parser quotes a value of a kubeconfig, without its key.
var quotedKubeconfig = lazy.Regexp(`^error loading config file .*?(?:invalid map key:|unsupported map key|unknown anchor|cannot decode) (.+)`)

func (sc *scanner) findQuotedKubeconfig() {
	sc.each("error loading config file ", func(at int) int {
		sc.addMatchAt(at, quotedKubeconfig, nil)
		return lineChars.skip(sc.text[:min(len(sc.text), at+maxLiteral)], at)
	})
}
