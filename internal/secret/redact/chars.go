package redact

import "strings"

// charset is a set of bytes.
type charset [256]bool

const (
	lowercase    = "abcdefghijklmnopqrstuvwxyz"
	uppercase    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	decimal      = "0123456789"
	alphanumeric = lowercase + uppercase + decimal
)

var (
	lowers      = charsOf(lowercase)
	uppers      = charsOf(uppercase)
	letters     = charsOf(lowercase + uppercase)
	digits      = charsOf(decimal)
	hexDigits   = charsOf(decimal + "abcdef")
	wordChars   = charsOf(alphanumeric)
	keyChars    = charsOf(alphanumeric + "_-.")
	nameChars   = charsOf(alphanumeric + "_-./:@+")
	base64Chars = charsOf(alphanumeric + "+/=")
	blanks      = charsOf(" \t")
	quoteChars  = charsOf(`"'\`)
	lineChars   = charsExcept("\r\n")
	bareChars   = charsExcept(" \t\r\n\"")
)

func charsOf(chars string) *charset {
	var set charset
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return &set
}

func charsExcept(chars string) *charset {
	set := charsOf(chars)
	for i := range set {
		set[i] = !set[i]
	}
	return set
}

// skip returns the first offset from i on whose byte is not in the set.
func (set *charset) skip(s string, i int) int {
	for i < len(s) && set[s[i]] {
		i++
	}
	return i
}

// skipBack returns the start of the run of at most limit bytes of the set that ends at i.
func (set *charset) skipBack(s string, i, limit int) int {
	for stop := max(0, i-limit); i > stop && set[s[i-1]]; {
		i--
	}
	return i
}

// all reports whether s is not empty and has only bytes of the set.
func (set *charset) all(s string) bool {
	return s != "" && set.skip(s, 0) == len(s)
}

// any reports whether s has a byte of the set.
func (set *charset) any(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return r < rune(len(set)) && set[r] })
}

// count returns how many bytes of s are in the set.
func (set *charset) count(s string) (n int) {
	for i := range len(s) {
		if set[s[i]] {
			n++
		}
	}
	return n
}

// trigram packs three letters. The low five bits of a letter ignore its case.
func trigram(s string) int { return int(s[0]&31)<<10 | int(s[1]&31)<<5 | int(s[2]&31) }

func trigrams(words string) (table [1 << 15]bool) {
	for word := range strings.FieldsSeq(words) {
		table[trigram(word)] = true
	}
	return table
}

// window returns at most n bytes of s from i on.
func window(s string, i, n int) string {
	return s[i:min(len(s), i+n)]
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
