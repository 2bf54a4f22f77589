package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

var (
	// wordEndings holds the last three letters of every word that findPhrases starts from.
	wordEndings = trigrams("ord swd ase ass pwd tpw uth ken key ret als ied")
	afterWord   = charsOf(" \t<>(,\"'\\")
	// link matches what may stand between a secret-like word and its value, such as " is " or " was set to ".
	link = lazy.Regexp(`^[ \t]+(?:(?i:(?:(?:is|was|has been) )?(?:set|reset|changed) to|is|was|->|\||\([^)\n]*\):):?[ \t]+)?(?:[EN]\b|\[)?`)
	// longLink matches the words between "password" and the value in "password for user admin: x".
	longLink = lazy.Regexp(`^ (?:for|of|to) [^\n:]{1,100}?(?::| is)(?:\s+\d{4}-\d\d-\d\dT\S+)*\s+`)
	// identifiedBy matches the rest of SQL's IDENTIFIED BY or IDENTIFIED WITH … AS, up to the password.
	identifiedBy = lazy.Regexp(`^(?i) (?:with \S+ )?(?:by|as) +`)
	// netrcLogin matches what precedes the password in a .netrc file.
	netrcLogin = lazy.Regexp(`\blogin \S+ $`)
	lastWord   = lazy.Regexp(`^[ \t]+[^\s=:]+(?:;|\r?\n|$)`)
	firstWord  = lazy.Regexp(`^ \S+ `)
	// directives are configuration keywords that take a password. They never occur in a sentence.
	directives = wordSet(`requirepass masterauth rootpw`)
)

// findPhrases finds a secret that follows a secret-like word with no = or colon: in SQL, XML, a configuration file or a sentence.
func (sc *scanner) findPhrases() {
	s := sc.text
	for at := 3; at < len(s); at++ {
		if afterWord[s[at]] && wordEndings[trigram(s[at-3:at])] {
			at = max(at, sc.maskAfterWord(at)-1)
		}
	}
}

// maskAfterWord masks the value of the word that ends at offset end, and returns how far it has read.
func (sc *scanner) maskAfterWord(end int) int {
	s := sc.text
	key, start := keyBefore(s, end)
	if strings.EqualFold(key, "identified") {
		return sc.maskLinked(end, identifiedBy, isAnything, looksChosen)
	}
	kind, rest := classifyKey(key), window(s, end, maxName)
	switch {
	case kind == plainKey || key[0] == '-':
		return end
	case rest[0] == '>':
		sc.maskElement(key, kind, start)
		return end
	case !blanks[rest[0]] && rest[0] != '(':
		return sc.maskPaired(start, end)
	case rest[0] == '(' && kind == passwordKey:
		return sc.maskWord(end+1, isAnything, isNothing)
	case kind == tokenKey && strings.HasPrefix(strings.ToLower(key), "x-"): // a header
		return sc.maskLinked(end, link, isAnything, looksGenerated)
	case kind == tokenKey:
		return sc.maskLinked(end, link, looksGenerated, looksGenerated)
	case directives[key], isSetting(key, rest) && !isNamedInSentence(s[:start]), netrcLogin.MatchString(s[lineChars.skipBack(s, start, maxKey):start]):
		return sc.maskLinked(end, link, isAnything, isNoProse)
	case key == "auth-pass": // Redis Sentinel names the master first
		return sc.maskLinked(end, firstWord, isAnything, isNoProse)
	}
	return max(sc.maskLinked(end, link, isAnything, looksChosen), sc.maskLinked(end, longLink, looksGenerated, looksGenerated))
}

func isAnything(string) bool { return true }

func isNothing(string) bool { return false }

// isNoProse reports whether a word is unlikely to continue a sentence. It is false for the second word of "password
// required" and of "password expired".
func isNoProse(word string) bool {
	word = strings.ToLower(word)
	isParticiple := lowers.all(word) && hasAnySuffix(word, []string{"ed", "ing"})
	isCommonWord := flagProse[word] || errorWords[word] || complaintWords[word]
	return !isCommonWord && !isParticiple && classifyKey(word) == plainKey
}

// maskLinked skips the text that link matches at offset at, and then calls maskWord. It returns how far it has read.
func (sc *scanner) maskLinked(at int, link *lazy.Pattern, ifQuoted, ifBare func(string) bool) int {
	between := link.FindString(window(sc.text, at, maxName))
	if between == "" {
		return at
	}
	return max(at, sc.maskWord(at+len(between), ifQuoted, ifBare))
}

// maskWord masks the quoted string at offset at if ifQuoted accepts it, or the bare word if ifBare does. It returns the
// end of what it masked, or 0.
func (sc *scanner) maskWord(at int, ifQuoted, ifBare func(string) bool) int {
	s := sc.text[:min(len(sc.text), at+maxLiteral)]
	start, end, quoted := quotedAt(s, at)
	isSecret := ifQuoted
	if !quoted {
		start, end, isSecret = at, bareEnd(s, at), ifBare
		end = start + len(strings.TrimRight(s[start:end], ".:"))
	}
	value := s[start:end]
	isPublic := value == "" || isPlaceholder(value) || sc.public[value]
	if isPublic || !isSecret(value) {
		return 0
	}
	sc.add(start, end)
	return end
}

var elementChars = charsExcept("<>\r\n")

// maskElement masks the text before a closing tag such as </password>, whose name starts at offset name.
func (sc *scanner) maskElement(key string, kind keyKind, name int) {
	before, closes := strings.CutSuffix(sc.text[:nameChars.skipBack(sc.text, name, maxKey)], "<")
	if !closes || sc.text[len(before)+1] != '/' {
		return
	}
	before, isData := strings.CutSuffix(before, "]]>")
	start := elementChars.skipBack(before, len(before), maxLiteral)
	if isData {
		start = min(len(before), start+len("![CDATA["))
	}
	if (isData || strings.HasSuffix(before[:start], ">")) && sc.isSecret(key, kind, strings.TrimSpace(before[start:])) {
		sc.add(start, len(before))
	}
}

var (
	// secondOfPair matches the text between the key and the value in ("password", "x") and in Erlang's {password,
	// <<"x">>}.
	secondOfPair = lazy.Regexp(`^\\*["']?, ?(?:<<)?`)
	// namedText matches what follows the key in <entry key="password">x</entry> and in
	// <name>password</name><value>x</value>, and captures the value.
	namedText = lazy.Regexp(`^(?:">|</name>\s*<value>)([^<\s][^<\n]*)</`)
)

// maskPaired masks the value that goes with the key at s[start:end], as in set("password", "x") or <entry key="password">x</entry>.
func (sc *scanner) maskPaired(start, end int) int {
	if opening := quoteChars.skipBack(sc.text, start, 4); opening > 0 && strings.IndexByte("({", sc.text[opening-1]) >= 0 {
		return sc.maskLinked(end, secondOfPair, func(value string) bool { return classifyKey(value) == plainKey }, isNothing)
	}
	if next := window(sc.text, end+1, 1); next != ">" && next != "/" {
		return end
	}
	return sc.addMatchAt(end, namedText, nil)
}

// isSetting reports whether a line ends with a key such as DB_PASSWORD and one more word, as in a configuration file.
func isSetting(key, rest string) bool {
	return len(splitWords(key)) > 1 && !strings.Contains(key, "-") && lastWord.MatchString(rest)
}

// isNamedInSentence reports whether the text before a key is more than a directive such as "setenv".
func isNamedInSentence(before string) bool {
	line := before[afterTimestamp(before, lineChars.skipBack(before, len(before), maxKey)):]
	words := strings.Fields(line)
	return len(words) > 1 || len(words) == 1 && !setters[strings.ToLower(words[0])]
}

var setters = wordSet(`env arg set setenv fastcgi_param uwsgi_param`)
