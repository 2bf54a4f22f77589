package redact

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file judges a value by its characters. That is needed where a word such as "password" is only near the value.

var (
	uuid = lazy.Regexp(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// technicalWord matches what has letters and digits but is no password: an algorithm, an address, a time, a setting.
	technicalWord = lazy.Regexp(`^(?i:(?:scram-)?(?:sha|md|aes|utf|base|pkcs|pbkdf|argon|oauth|x)-?\d+\w{0,2}$|\d{4}-\d\d-\d\d|[\d.]+[a-z]{1,3}$` +
		`|[\w.-]+:\d+$|[a-z_.-]+[=:].|[(\[<$/]|\w+://)`)
	symbols = charsOf("!#%&*+?@^~")
)

// looksChosen reports whether a word looks like a password that a person chose, such as "hunter22" or "p@ssword".
func looksChosen(word string) bool {
	const shortest = 6
	if len(word) < shortest || technicalWord.MatchString(word) || isObjectPath(word) {
		return false
	}
	inner := word[:len(word)-1]
	return letters.any(word) && (digits.any(word) || symbols.any(inner))
}

// looksGenerated reports whether a word looks random: it is a UUID, or often changes between letters and digits.
func looksGenerated(word string) bool {
	const shortest, fewestChanges = 8, 3
	if uuid.MatchString(word) {
		return true
	}
	if len(word) < shortest || technicalWord.MatchString(word) {
		return false
	}
	if isDashedName(word) || isObjectPath(word) {
		return false
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if wordChars[word[i-1]] && wordChars[word[i]] && digits[word[i-1]] != digits[word[i]] {
			changes++
		}
	}
	return changes >= fewestChanges
}

// minOpaqueToken is the length of the shortest word that is taken for a token by its characters alone.
const minOpaqueToken = 12

var (
	vowels = charsOf("aeiou")
	// syllables matches what the words of a CamelCase name leave after their capitals.
	syllables = lazy.Regexp(`[a-z]{3,}`)
)

// isOpaqueToken reports whether a word is a random token beyond doubt, so that it can be masked with no key before it.
// It is false for commits, digests, UUIDs, generated names such as "cart-7d9f8c6b5-x2k4p", and "TestE2EUpgradeV2".
func isOpaqueToken(word string) bool {
	const longerThanWords = 20
	if len(word) < minOpaqueToken || !lowers.any(word) || hexDigits.all(word) {
		return false
	}
	if uppers.any(word) {
		return isBareToken(word) && len(syllables.ReplaceAllString(word, ""))*2 > len(word)
	}
	return len(word) >= longerThanWords && wordChars.all(word) && (isUnpronounceable(word) || looksGenerated(word))
}

// isUnpronounceable reports whether at most a quarter of a lower-case word is vowels. In English it is two fifths.
func isUnpronounceable(word string) bool {
	return wordChars.all(word) && !uppers.any(word) && vowels.count(word)*4 <= len(word)
}

// isHexKey reports whether a word is 128 bits in hex, as many API keys are. Commits and image digests are longer.
func isHexKey(word string) bool {
	return len(word) == 32 && hexDigits.all(word) && looksGenerated(word)
}

func isDashedName(word string) bool { return objectNameChars.all(word) && strings.Contains(word, "-") }

func isObjectPath(word string) bool { return objectPath.MatchString(window(word, 0, maxName)) }
