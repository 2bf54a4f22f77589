package redact

import (
	"hash/maphash"
	"net/netip"
	"slices"
	"strings"
)

// This file indexes the literals, which are the secret values that a Redactor has learned, and finds them in text.

const (
	// minLiteral is the shortest secret that is masked wherever it occurs. A shorter one is masked only as a whole word.
	minLiteral = 8
	// maxLiteral is the longest secret that is matched whole. For a longer one, its start and each of its lines are
	// learned.
	maxLiteral = 16 << 10
	// tokenEnd is how many characters at either end of a random token identify it when a log truncates or wraps it.
	tokenEnd   = 12
	filterBits = 20
)

// ordinaryWords turn up as placeholders under secret-like keys and in Secrets. Masking them
// everywhere would hide the messages a verdict is built on.
var ordinaryWords = wordSet(`password username disabled required optional external internal existing generate
	generated kubernetes localhost database application namespace anonymous unauthorized forbidden
	registry manifest container deployment scheduler controller redacted secret example default service cluster
	system server client enabled ` + Mask)

// use says where a literal is masked: in text that is written, in the values that enter a digest, or in both.
type use uint8

const (
	inTexts use = 1 << iota
	inDigests
)

// literalIndex finds any of many literals in one pass. A bit filter over their first eight bytes
// rejects nearly every position, so the cost barely depends on how many there are.
// Of each encoded form it keeps only a hash, so that a cluster's thousands of keys take little memory.
type literalIndex struct {
	seed    maphash.Seed
	filter  []uint64
	lengths map[uint64][]int // by first eight bytes
	forms   map[uint64]use
	// tokenEnds holds the first and the last characters of each random token.
	tokenEnds map[string]bool
	// plain holds the literals as they were given, by their first eight bytes.
	plain   map[uint64][]string
	short   shortLiterals
	learned map[string]use
}

func (x *literalIndex) learn(literal string, uses use) {
	trimmed := strings.TrimSpace(literal)
	known := x.learned[literal]
	if known&uses == uses || !worthLearning(trimmed) {
		return
	}
	if x.learned == nil {
		*x = literalIndex{
			seed: maphash.MakeSeed(), filter: make([]uint64, 1<<filterBits/64), lengths: map[uint64][]int{}, forms: map[uint64]use{},
			tokenEnds: map[string]bool{}, plain: map[uint64][]string{}, learned: map[string]use{},
		}
	}
	x.learned[strings.Clone(literal)] = known | uses
	if len(trimmed) < minLiteral {
		x.short.add(trimmed)
		if encoded := inBase64(trimmed); len(encoded) < minLiteral {
			x.short.add(encoded)
		} else {
			x.add(encoded, inTexts)
		}
		return
	}
	// A cluster can have thousands of private keys, so their encoded forms are indexed only if digests need them. In
	// text, the patterns find a whole key, also in base64, and it is enough to index its lines.
	if isKey := privateKeyStart.MatchString(window(trimmed, 0, maxKey)); !isKey || uses&inDigests != 0 {
		for _, form := range formsOf(window(trimmed, 0, maxLiteral)) {
			x.add(form, uses)
		}
	}
	if known == 0 {
		x.addEnds(trimmed)
	}
	if strings.Contains(trimmed, "\n") {
		x.addLines(trimmed, uses)
	}
}

func (x *literalIndex) addLines(text string, uses use) {
	for line := range strings.Lines(text) {
		line = window(strings.TrimSpace(line), 0, maxLiteral)
		if len(line) < minLiteral || !worthLearning(line) || isStructure(line) {
			continue
		}
		lineUses := uses
		if isPublicSetting(line) {
			lineUses &^= inTexts
		}
		x.add(line, lineUses)
		if !base64Chars.all(line) {
			x.add(jsonEscaped(line), lineUses)
		}
	}
}

func (x *literalIndex) addEnds(literal string) {
	x.plain[pack(literal)] = append(x.plain[pack(literal)], strings.Clone(window(literal, 0, maxName)))
	if len(literal) <= tokenEnd || !tokenChars.all(literal) {
		return
	}
	for _, end := range []string{literal[:tokenEnd], literal[len(literal)-tokenEnd:]} {
		if looksGenerated(end) {
			x.tokenEnds[strings.Clone(end)] = true
			x.addToFilter(pack(end))
		}
	}
}

func worthLearning(s string) bool {
	word := strings.ToLower(window(s, 0, maxKey))
	isOrdinaryText := ordinaryWords[word] || errorWords[word] || complaintWords[word]
	if s == "" || isOrdinaryText {
		return false
	}
	_, notAddress := netip.ParseAddr(s)
	_, notEndpoint := netip.ParseAddrPort(s)
	return notAddress != nil && notEndpoint != nil
}

// isStructure reports whether a line of a multi-line secret is only the syntax of its file format.
func isStructure(line string) bool {
	isManifestHeader := strings.HasPrefix(line, "apiVersion:") || strings.HasPrefix(line, "kind:")
	opensBlock := strings.ContainsAny(line[len(line)-1:], ":{[")
	return isManifestHeader || opensBlock || strings.HasPrefix(line, "-----")
}

func (x *literalIndex) add(form string, uses use) {
	if len(form) < minLiteral || uses == 0 {
		return
	}
	x.forms[maphash.String(x.seed, form)] |= uses
	head := pack(form)
	if !slices.Contains(x.lengths[head], len(form)) {
		x.lengths[head] = append(x.lengths[head], len(form))
	}
	x.addToFilter(head)
}

func (x *literalIndex) addToFilter(head uint64) {
	slot := filterSlot(head)
	x.filter[slot/64] |= 1 << (slot % 64)
}

// pack returns the first eight bytes of s as a number.
func pack(s string) (packed uint64) {
	for i := range minLiteral {
		packed = packed<<8 | uint64(s[i])
	}
	return packed
}

func filterSlot(packed uint64) uint64 {
	return packed * 0x9E3779B97F4A7C15 >> (64 - filterBits)
}

// find reports every occurrence in s of a literal that has the given use.
func (x *literalIndex) find(s string, wanted use, found func(start, end int)) {
	if x.filter == nil {
		return
	}
	if wanted == inTexts {
		x.short.find(s, found)
	}
	var packed uint64
	for i := range len(s) {
		packed = packed<<8 | uint64(s[i])
		slot, start := filterSlot(packed), i+1-minLiteral
		if x.filter[slot/64]&(1<<(slot%64)) == 0 || start < 0 {
			continue
		}
		isWhole := false
		for _, length := range x.lengths[packed] {
			if end := start + length; end <= len(s) && x.forms[maphash.String(x.seed, s[start:end])]&wanted != 0 {
				isWhole = true
				found(start, end)
			}
		}
		if n := truncatedLength(s[start:], x.plain[packed]); n > 0 {
			found(start, start+n)
		}
		if !isWhole && wanted == inTexts && x.tokenEnds[window(s, start, tokenEnd)] {
			found(wordChars.skipBack(s, start, maxName), start+tokenEnd+wordChars.skip(window(s, start+tokenEnd, maxName), 0))
		}
	}
}

// truncatedLength is for a secret that another tool has cut off with an ellipsis, as in "Zq105xK7mPw2Ab...".
// If s begins with such a secret, it returns the length of what is left of it, and otherwise 0.
func truncatedLength(s string, literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	for _, ellipsis := range []string{"...", "…"} {
		kept, _, cut := strings.Cut(window(s, 0, maxName), ellipsis)
		if cut && len(kept) >= tokenEnd && slices.ContainsFunc(literals, func(l string) bool { return strings.HasPrefix(l, kept) }) {
			return len(kept)
		}
	}
	return 0
}
