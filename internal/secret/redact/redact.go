// Package redact keeps secrets out of bundles and reports. It recognises them by their shape,
// by the key they sit under, and by having seen them in Helm values, env or a Secret.
package redact

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Mask stands in for every secret.
const Mask = "[redacted]"

// maxPasses bounds the rescans of a text in which masking one secret uncovered another.
const maxPasses = 8

// Redactor masks secrets in text and in Kubernetes objects. It is safe for concurrent use.
type Redactor struct {
	mu       sync.RWMutex
	literals literalIndex
	public   publicNames
	// shown are the label values, and the settings in Secrets, that stay readable in text. Unlike the names in public,
	// they do not affect digests.
	shown    publicNames
	patterns []*regexp.Regexp
	// keepsSpecs is set by KeepSpecs.
	keepsSpecs bool
}

// New returns a Redactor that knows the built-in patterns and no literals.
func New() *Redactor {
	return &Redactor{public: publicNames{}, shown: publicNames{}}
}

// WithPatterns returns a Redactor that also knows a user's patterns.
func WithPatterns(patterns []string) (*Redactor, error) {
	r := New()
	for _, pattern := range patterns {
		if err := r.AddPattern(pattern); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Learn adds secrets to mask wherever they appear: plain, encoded or escaped, and line by line.
// One of fewer than eight characters is masked only as a whole word, and a common word only where it is given as a password.
func (r *Redactor) Learn(literals ...string) { r.learn(literals, inTexts|inDigests) }

// LearnData is Learn for secrets that are not among the settings of a release or a pod. ForDigest does not mask them.
func (r *Redactor) LearnData(literals ...string) { r.learn(literals, inTexts) }

func (r *Redactor) learn(literals []string, uses use) {
	if len(literals) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, literal := range literals {
		r.literals.learn(literal, uses)
	}
}

func (r *Redactor) show(names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range names {
		if !r.shown[name] && nameChars.all(name) && !strings.Contains(name, "@") {
			r.shown[strings.Clone(name)] = true
		}
	}
}

// Learnt returns the literals learnt so far. A recorder hands them to the `inquest collect` process that stops it.
func (r *Redactor) Learnt() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Sorted(maps.Keys(r.literals.learned))
}

// Keep declares object names and image references public, so that no learned literal is masked inside them.
func (r *Redactor) Keep(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range names {
		r.public.add(name)
	}
}

// AddPattern masks whatever the regular expression matches, or only its groups if it has any. An expression that is
// plain text is also learned as a literal, so its encoded forms are masked too. An error does not quote the expression,
// which may be the secret itself.
func (r *Redactor) AddPattern(expr string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	number := len(r.patterns) + 1
	pattern, err := regexp.Compile(expr)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Errorf("redaction pattern %d is not a regular expression: %s", number, problem.Code)
	} else if err != nil {
		return err
	}
	if pattern.MatchString("") {
		return fmt.Errorf("redaction pattern %d matches the empty string", number)
	}
	if literal, whole := pattern.LiteralPrefix(); whole && pattern.NumSubexp() == 0 {
		r.literals.learn(literal, inTexts|inDigests)
	}
	r.patterns = append(r.patterns, pattern)
	return nil
}

// Text returns s with its secrets masked. Scrubbing the result again changes nothing.
func (r *Redactor) Text(s string) string { return r.mask(s, inTexts) }

// ForDigest masks a value before its digest is taken. The result must not be written anywhere. It ignores the secrets
// from LearnData and LearnSecret, so that equal values have equal digests whether or not a run could read the cluster's
// Secrets.
func (r *Redactor) ForDigest(s string) string { return r.mask(s, inDigests) }

func (r *Redactor) mask(s string, wanted use) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	s = maskSettings(s)
	for range maxPasses {
		masked := maskSpans(s, r.find(s, wanted))
		if masked == s {
			break
		}
		s = masked
	}
	return s
}

// Quotes reports whether s holds a learned literal, or matches a user's pattern. It is much faster than Text.
func (r *Redactor) Quotes(s string) (found bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	r.literals.find(s, inTexts, func(int, int) { found = true })
	return found || slices.ContainsFunc(r.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(s) })
}

// Identifier scrubs a name, a reason or an image. It masks only tokens of a known format and passwords in URLs.
// Learned literals stay, because the analysis matches objects with each other by these fields.
func Identifier(s string) string {
	if objectNameChars.all(s) {
		return s
	}
	sc := scanner{text: s}
	sc.findURLCredentials()
	sc.findTokens()
	return maskSpans(s, sc.spans)
}

func (r *Redactor) find(s string, wanted use) []span {
	sc := scanner{text: s, public: r.public}
	sc.findDigestPatterns()
	textOnly := scanner{text: s, public: r.public}
	textOnly.findTextOnlyPatterns()
	if wanted == inTexts {
		sc.spans = append(sc.spans, textOnly.spans...)
	}
	r.literals.find(s, wanted, func(start, end int) {
		// A value that a text-only pattern matches may also have been learnt as a literal. It must still not be masked
		// for a digest, or the pattern would change digests after all.
		isLeftInDigest := wanted == inDigests && slices.Contains(textOnly.spans, span{start, end})
		isShown := wanted == inTexts && (isPartOfAWord(s, start, end) || r.shown.covers(s, start, end))
		isReadable := isLeftInDigest || isShown || r.public.covers(s, start, end)
		// A password may also be the name of a user or of an object, as "postgres" often is.
		if !isReadable || wanted == inTexts && standsAlone(s, start, end) && standsAsPassword(s, start, end) {
			sc.add(start, end)
		}
	})
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(s, -1) {
			sc.addMatch(0, match)
		}
	}
	return sc.spans
}

// span is the half-open byte range of a secret.
type span struct{ start, end int }

// scanner gathers the spans of the secrets in one text.
type scanner struct {
	text   string
	public publicNames
	spans  []span
	// decoded marks a text that came out of an encoding, and is not decoded again.
	decoded bool
	// triedUntil is the end of the last text that was read as base64.
	triedUntil int
}

func (sc *scanner) findPatterns() {
	sc.findDigestPatterns()
	sc.findTextOnlyPatterns()
}

// findDigestPatterns finds the secrets that are also masked in a value before its digest is taken. Add new patterns to
// findTextOnlyPatterns: one more here would make unchanged values differ from their digests in stored bundles.
func (sc *scanner) findDigestPatterns() {
	sc.findAssignments()
	sc.findFlags()
	sc.findPhrases()
	sc.each("LoginModule ", sc.maskJAASUsers)
	sc.each("invalid ", sc.maskRefusedArgument)
	sc.findURLCredentials()
	sc.findPrivateKeys()
	sc.findKeysWithoutHeader()
	sc.findTokens()
	sc.findURLEncoded()
	sc.findQuotedKubeconfig()
}

// findTextOnlyPatterns finds the secrets that are masked in written text, but left in the values that enter a digest.
// A stored digest is too short, or keyed, to give them away.
func (sc *scanner) findTextOnlyPatterns() {
	sc.findPositionalPasswords()
	sc.findMaskCommands()
	sc.findPrintedSecrets()
	sc.findPathTokens()
	sc.findPasswordHashes()
}

func (sc *scanner) add(start, end int) {
	if start < end {
		sc.spans = append(sc.spans, span{start, end})
	}
}

// addMatch adds the groups of a regexp match found at offset, or the whole match if it has none.
func (sc *scanner) addMatch(offset int, match []int) {
	if len(match) > 2 {
		match = match[2:]
	}
	for i := 0; i < len(match); i += 2 {
		sc.add(offset+match[i], offset+match[i+1])
	}
}

// each calls visit at every occurrence of needle. visit returns the offset up to which it has
// dealt with the text, which keeps a scan linear on one endless line.
func (sc *scanner) each(needle string, visit func(at int) int) {
	for from := 0; from < len(sc.text); {
		i := strings.Index(sc.text[from:], needle)
		if i < 0 {
			return
		}
		from = max(from+i+len(needle), visit(from+i))
	}
}

// maskSpans replaces each run of overlapping spans with one mask. The masks already in s count
// as spans, so that none is masked a second time.
func maskSpans(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	sc := scanner{text: s, spans: spans}
	sc.each(Mask, func(at int) int {
		sc.add(at, at+len(Mask))
		return at
	})
	slices.SortFunc(sc.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(s))
	done := 0
	for i, secret := range sc.spans {
		if i == 0 || secret.start > done {
			out.WriteString(s[done:secret.start])
			out.WriteString(Mask)
		}
		done = max(done, secret.end)
	}
	out.WriteString(s[done:])
	return out.String()
}
