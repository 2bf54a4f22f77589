package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// minLiteral is the shortest secret worth learning: shorter ones occur in any text by chance.
	minLiteral = 8
	// maxLiteral is the longest one matched whole. Of a longer one, the lines and the start are learned.
	maxLiteral = 16 << 10
	filterBits = 20
)

// ordinaryWords turn up as placeholders under secret-like keys and in Secrets. Masking them
// everywhere would hide the messages a verdict is built on.
var ordinaryWords = wordSet(`password username disabled required optional external internal existing generate
	generated kubernetes localhost database application namespace anonymous unauthorized forbidden
	registry manifest container deployment scheduler controller redacted ` + Mask)

// literalIndex finds any of many literals in one pass. A bit filter over their first eight bytes
// rejects nearly every position, so the cost barely depends on how many there are.
type literalIndex struct {
	filter  []uint64
	lengths map[string][]int // by first eight bytes
	forms   map[string]bool
	// plain holds the literals as they were given, by their first eight bytes.
	plain   map[string][]string
	learned map[string]bool
}

func (x *literalIndex) learn(literal string) {
	trimmed := strings.TrimSpace(literal)
	if x.learned[literal] || !worthLearning(trimmed) {
		return
	}
	if x.learned == nil {
		*x = literalIndex{make([]uint64, 1<<filterBits/64), map[string][]int{}, map[string]bool{}, map[string][]string{}, map[string]bool{}}
	}
	x.learned[strings.Clone(literal)] = true
	x.addForms(window(trimmed, 0, maxLiteral))
	start := strings.Clone(window(trimmed, 0, maxName))
	x.plain[start[:minLiteral]] = append(x.plain[start[:minLiteral]], start)
	if !strings.Contains(trimmed, "\n") {
		return
	}
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); worthLearning(line) && !isStructure(line) {
			x.add(window(line, 0, maxLiteral))
			x.add(jsonEscaped(window(line, 0, maxLiteral)))
		}
	}
}

func worthLearning(s string) bool {
	if len(s) < minLiteral || ordinaryWords[strings.ToLower(s)] {
		return false
	}
	_, notAddress := netip.ParseAddr(s)
	_, notEndpoint := netip.ParseAddrPort(s)
	return notAddress != nil && notEndpoint != nil
}

// isStructure reports whether a line of a multi-line secret is only the syntax of its file format.
func isStructure(line string) bool {
	return strings.HasPrefix(line, "-----") || strings.HasPrefix(line, "apiVersion:") ||
		strings.HasPrefix(line, "kind:") || strings.ContainsAny(line[len(line)-1:], ":{[")
}

func (x *literalIndex) addForms(s string) {
	query, escaped, quoted := url.QueryEscape(s), jsonEscaped(s), strconv.Quote(s)
	for _, form := range []string{
		s, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(s), url.User(s).String(),
		escaped, jsonEscaped(escaped), strings.ReplaceAll(escaped, "/", `\/`), quoted[1 : len(quoted)-1],
	} {
		x.add(form)
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(s))
		x.add(whole)
		x.add(strings.TrimRight(whole, "="))
		// Inside a longer base64 text the secret may start at any of three alignments.
		// The characters at both ends depend on its neighbours and are left out.
		for shift := range 3 {
			shifted := encoding.EncodeToString(append(make([]byte, shift), s...))
			x.add(shifted[(shift*8+5)/6 : (shift+len(s))*8/6])
		}
	}
}

func jsonEscaped(s string) string {
	quoted, _ := json.Marshal(s) // a string always marshals
	return string(quoted[1 : len(quoted)-1])
}

func (x *literalIndex) add(form string) {
	if x.forms[form] {
		return
	}
	form = strings.Clone(form) // it may be a slice of a whole manifest
	x.forms[form] = true
	head := form[:minLiteral]
	if !slices.Contains(x.lengths[head], len(form)) {
		x.lengths[head] = append(x.lengths[head], len(form))
	}
	var packed uint64
	for i := range minLiteral {
		packed = packed<<8 | uint64(head[i])
	}
	slot := filterSlot(packed)
	x.filter[slot/64] |= 1 << (slot % 64)
}

func filterSlot(packed uint64) uint64 {
	return packed * 0x9E3779B97F4A7C15 >> (64 - filterBits)
}

// find reports every occurrence of a literal in s.
func (x *literalIndex) find(s string, found func(start, end int)) {
	if x.filter == nil {
		return
	}
	var packed uint64
	for i := range len(s) {
		packed = packed<<8 | uint64(s[i])
		slot, start := filterSlot(packed), i+1-minLiteral
		if x.filter[slot/64]&(1<<(slot%64)) == 0 || start < 0 {
			continue
		}
		for _, length := range x.lengths[s[start:i+1]] {
			if end := start + length; end <= len(s) && x.forms[s[start:end]] {
				found(start, end)
			}
		}
		if n := x.elided(s[start:]); n > 0 {
			found(start, start+n)
		}
	}
}

// elided returns the length of the start of a literal with which s begins, if another tool cut it off with an ellipsis.
func (x *literalIndex) elided(s string) int {
	const shortest = 12
	literals := x.plain[s[:minLiteral]]
	if len(literals) == 0 {
		return 0
	}
	for _, ellipsis := range []string{"...", "…"} {
		kept, _, cut := strings.Cut(window(s, 0, maxName), ellipsis)
		if cut && len(kept) >= shortest && slices.ContainsFunc(literals, func(l string) bool { return strings.HasPrefix(l, kept) }) {
			return len(kept)
		}
	}
	return 0
}
