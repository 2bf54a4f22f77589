package redact

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file decides which values of a Secret or a ConfigMap are secrets, and which are settings such as a host name.

// maxParsed is the size of the largest file in a Secret that is parsed as YAML or JSON.
const maxParsed = 256 << 10

var (
	// settingEndings are the endings of keys whose values must stay readable in errors, such as PGHOST and dbname.
	settingEndings = strings.Fields(`host hosts user name port database schema level environment domain brokers servers
		topic queue zone project org organization groups description expiration sslmode mechanism protocol scheme driver
		tenant locale tz opts`)
	// contentEndings are key endings that mark a reference to a secret in Helm values, but not in a Secret. There,
	// "password-file" holds the password itself.
	contentEndings = strings.Fields(`file files keys store header .env`)
	// measure matches a version, an IPv4 address or CIDR range, or a timestamp.
	measure     = lazy.Regexp(`^(?:v?\d+(?:\.\d+)+(?:/\d+)?|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+))$`)
	certificate = lazy.Regexp(`-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----`)
	// address matches a URL, or a list of hosts that each have a dot or a port.
	address    = lazy.Regexp(`^(?:[a-z][a-z0-9+.:-]*://\S+|(?:[a-z0-9-]+(?:(?:\.[a-z0-9-]+)*\.[a-z]+\.?(?::\d{2,5})?|(?:\.[a-z0-9-]+)*:\d{2,5}),?)+)$`)
	setting    = lazy.Regexp(`^(?:- |export )?"?([\w.-]+)"?(?:\s*=\s*|:\s+)["']?(.*?)["']?,?$`)
	licenseKey = lazy.Regexp(`(?i)licen[cs]e$`)
	// tokenChars are those of a random token in base64, hex or any vendor's format.
	tokenChars    = charsOf(alphanumeric + "+/=_-")
	passwordChars = charsOf(alphanumeric + "!#%&*+?@^~")
)

// LearnSecret learns the secrets in the data of a Secret. Its name, its keys and its settings, such as a user name or a
// host, stay readable in text.
func (r *Redactor) LearnSecret(name string, data map[string][]byte) {
	shown := []string{name}
	for key, value := range data {
		text := strings.TrimSpace(string(value))
		if secrets := DataSecrets(key, string(value)); len(secrets) > 0 {
			r.LearnData(secrets...)
		} else if len(text) <= maxName && isPublicEntry(key, text) {
			shown = append(shown, text)
		}
		shown = append(shown, key)
	}
	r.show(shown)
}

// DataSecrets returns the secrets in one entry of a Secret. Settings such as a user, a host or a database are left out.
func DataSecrets(key, value string) []string {
	if !utf8.ValidString(value) {
		raw := window(value, 0, maxLiteral)
		return []string{inBase64(raw), hex.EncodeToString([]byte(raw))}
	}
	if strings.Contains(value, "CERTIFICATE-----") {
		value = certificate.ReplaceAllString(value, "")
	}
	value = strings.TrimSpace(value)
	var found secretList
	if strings.HasPrefix(value, "-----BEGIN ") {
		found.add(value) // a PEM block has no settings to pick out
		return found
	}
	found.fromDocument(value)
	found.fromShortPasswords(value)
	found = append(found, pathTokens(value)...)
	isFile := strings.Contains(value, "\n")
	// In a DSN such as "host=db password=x", only the password is secret.
	hasPairs := strings.Contains(value, "=") && !tokenChars.all(value)
	isDSN := hasPairs && len(found) > 0 && !namesSecret(key)
	// One line may be a whole .pgpass, or a list of tokens.
	isUnexplainedLine := len(found) == 0 && !isPublicEntry(key, value)
	if isFile || isUnexplainedLine {
		found.fromPasswordLikeWords(value)
	}
	found.fromRandomWords(value)
	if isFile || !isPublicEntry(key, value) && !isDSN {
		found.fromEntry(key, value)
	}
	for _, secret := range found {
		found.fromLogin(secret)
	}
	return found.sorted()
}

// ConfigSecrets returns the secrets in one entry of a ConfigMap or in an annotation. These are full of scripts and
// of the names of Secrets, so a value counts only if it is under a password's key or looks like a credential.
func ConfigSecrets(key, value string) []string {
	var found secretList
	found.fromString(value, false)
	if suggestsHook(key) {
		found = append(found, pathTokens(value)...)
	}
	isScalar := !strings.ContainsAny(strings.TrimSpace(value), " \n")
	if isScalar && namesSecret(key) && !isHarmlessSetting(value) {
		found.fromEntry(key, strings.TrimSpace(value))
	}
	return slices.DeleteFunc(found, func(secret string) bool {
		isHinted := classifyKey(key) == plainKey && place{key: key}.holdsCredential(secret) && !isDashedName(secret)
		isPassword := (classifyKey(key) == passwordKey || isHinted) && secret == strings.TrimSpace(value)
		isCode := strings.ContainsAny(secret, "([{$")
		return !isPassword && (isCode || !looksLikeCredential(secret))
	}).sorted()
}

func looksLikeCredential(s string) bool {
	return looksGenerated(s) || looksChosen(s) && !isDashedName(s)
}

// fromEntry adds a whole value.
func (l *secretList) fromEntry(key, value string) {
	isCode := len(value) >= minPlainWord && digits.all(value)
	switch {
	case len(value) >= minLiteral && namesPassword(key): // even if it looks like a path or a version
		l.add(value)
	case measure.MatchString(window(value, 0, maxKey)): // such as Argo CD's admin.passwordMtime
	case len(value) >= minLiteral && !isHarmless(value) && !isFilePath(value):
		l.add(value)
	case namesSecret(key) && isDistinctive(value), isCredentialName(key), key == "key", looksChosen(value), isCode:
		l.addShort(value)
	}
}

// namesPassword is true of "db-password", but not of "admin.passwordMtime".
func namesPassword(key string) bool { return classifyKey(key) == passwordKey && endsInSecretWord(key) }

// fromShortPasswords adds the passwords that are too short for fromString, as in postgres://app:tiger@db and
// "host=db password=tiger".
func (l *secretList) fromShortPasswords(text string) {
	sc := scanner{text: text}
	sc.findURLCredentials()
	for _, separator := range []string{"=", ":"} {
		sc.each(separator, func(at int) int {
			if a, ok := sc.assignmentAt(at); ok && namesPassword(a.key) {
				return sc.maskValue(a)
			}
			return at
		})
	}
	for _, found := range sc.spans {
		l.addShort(text[found.start:found.end])
	}
}

// fromPasswordLikeWords adds words such as "lanternfish42" from a file without keys, such as .pgpass or PgBouncer's
// userlist.txt. A word with a dot, a dash, a slash or an underscore is treated as a name.
func (l *secretList) fromPasswordLikeWords(text string) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"':,;=>`, r) }
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if isPublicSetting(line) {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, isSeparator) {
			if passwordChars.all(word) && digits.any(word) && looksChosen(word) {
				l.add(word)
			}
		}
	}
}

// fromHintedKeys adds the values in a document whose keys only hint at a secret, such as license and STRIPE_KEY.
func (l *secretList) fromHintedKeys(value any, key string) {
	switch value := value.(type) {
	case string:
		isHinted := licenseKey.MatchString(key) || classifyKey(key) == plainKey && namesSecret(key)
		if isHinted && !isHarmlessSetting(value) && !isDashedName(value) {
			l.add(value)
		}
	case []any:
		for _, item := range value {
			l.fromHintedKeys(item, key)
		}
	case map[string]any:
		for child, member := range value {
			l.fromHintedKeys(member, child)
		}
	}
}

// fromDocument adds what a configuration file, a URL or a DSN holds under secret-like keys.
func (l *secretList) fromDocument(text string) {
	l.fromString(text, false)
	var node yaml.Node
	if len(text) > maxParsed || !strings.Contains(text, ":") || yaml.Unmarshal([]byte(text), &node) != nil {
		return
	}
	document := stringsOf(&node)
	l.fromValues(document, "", false)
	l.fromHintedKeys(document, "")
	*l = append(*l, placedSecrets(document)...)
}

// fromRandomWords adds the random tokens that have no key, such as one in the path of a webhook's URL.
func (l *secretList) fromRandomWords(text string) {
	for field := range strings.FieldsSeq(text) {
		if IsImageReference(strings.Trim(field, `"',`)) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return r >= utf8.RuneSelf || !keyChars[r] }) {
			if isRandomWord(word) {
				l.add(word)
			}
		}
	}
}

// isRandomWord reports whether a word looks like a random token. It is stricter than looksGenerated, which also accepts
// a short commit hash and a cloud provider's host name.
func isRandomWord(word string) bool {
	const longerThanNames = 20
	isMixed := uppers.any(word) && lowers.any(word)
	if strings.Contains(word, ".") {
		return false
	}
	isUnlikeAName := isMixed || len(word) >= longerThanNames
	return isUnlikeAName && looksGenerated(word) || hasRandomCase(word)
}

// hasRandomCase recognises a token with few digits or none, such as "qXzLpRtaBWmkYcNdEfGhuJvo". Its letters change
// case about every other character, and those of a CamelCase name far less often.
func hasRandomCase(word string) bool {
	const shortest, percentOfChanges = 20, 40
	if len(word) < shortest || !wordChars.all(word) {
		return false
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if lowers[word[i-1]] != lowers[word[i]] {
			changes++
		}
	}
	return changes*100 >= (len(word)-1)*percentOfChanges
}

// fromLogin adds the password of "user:password", also in base64 as in a registry's "auth".
func (l *secretList) fromLogin(login string) {
	if len(login) > maxName {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(login)
	isEncoded := err == nil && utf8.Valid(decoded)
	if isEncoded {
		login = string(decoded)
	}
	user, password, _ := strings.Cut(login, ":")
	if isURL := strings.HasPrefix(password, "//"); isURL || !userChars.all(user) || !bareChars.all(password) {
		return
	}
	l.add(password)
	if isEncoded {
		l.addShort(password)
	}
}

// isPublicEntry reports whether a value is a setting that errors need to show, such as "host: db" or "username: postgres".
func isPublicEntry(key, value string) bool {
	switch {
	case namesSecret(key), isRandomWord(value), key == "key":
		return false
	case isHarmlessSetting(value), isErrorText(value):
		return true
	}
	return namesSetting(key)
}

func namesSetting(key string) bool {
	lower := strings.ToLower(key)
	isReference := memberKind(nil, "secrets", key, true) == plainKey && !hasAnySuffix(lower, contentEndings)
	return isReference || hasAnySuffix(lower, settingEndings)
}

func isHarmlessSetting(value string) bool {
	if len(value) > maxLiteral {
		return false
	}
	isPlace := isFilePath(value) || address.MatchString(value)
	return isPlace || isHarmless(value) || measure.MatchString(value)
}

func isErrorText(value string) bool {
	return strings.Contains(value, " ") && slices.ContainsFunc(strings.Fields(window(value, 0, maxName)), func(word string) bool {
		return complaintWords[word]
	})
}

// isPublicSetting is isPublicEntry for a line of a file, such as "port: 5432".
func isPublicSetting(line string) bool {
	isPaddedBase64 := strings.HasSuffix(line, "=") && base64Chars.all(line)
	if len(line) > maxName || !strings.ContainsAny(line, ":=") || isPaddedBase64 {
		return false
	}
	match := setting.FindStringSubmatch(line)
	return match != nil && isPublicEntry(match[1], match[2])
}
