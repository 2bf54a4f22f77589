package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// maskSettings masks the Helm values and similar settings that a text quotes, whatever their keys and however
// short. They are not learnt, as most are image tags and host names that other texts must go on showing.
func maskSettings(s string) string {
	for _, q := range quotations {
		s = q.mask(s)
	}
	return maskSetFlags(maskGeneratorFields(s))
}

// quotation describes a message in which Argo CD prints settings without escaping them. Only the text that follows the
// settings shows where they end. If end is nil or does not match, they run to the end of the line, or of the quoted
// string that they are in.
type quotation struct {
	// mark is the text to search for. The settings begin after it or, if start is set, after the next match of start.
	mark       string
	start, end *lazy.Pattern
}

var (
	commandFailed  = lazy.Regexp("`\\s+failed\\s")
	templateFailed = lazy.Regexp(`:\s+template:\s`)
	patchFailed    = lazy.Regexp(`":\s+(?:error|json|yaml|invalid|cannot|unable|failed|map)\b`)
)

var quotations = []quotation{
	// Argo CD prints the parameters in random order. One mask for all of them also makes repeats of the message equal.
	{mark: "--name-template", start: lazy.Regexp(`\s--set(?:-[a-z]+)?\s+`), end: commandFailed},
	{mark: "kustomize edit add annotation ", end: commandFailed},
	// The repo server logs the whole source whenever it checks its cache.
	{mark: "ApplicationSource{RepoURL:", start: lazy.Regexp(`,Helm:`), end: lazy.Regexp(`,Chart:[\w./-]*,(?:Ref:|\})`)},
	{mark: "Initialized new operation: "},
	{mark: "Normalized app spec: "},
	{mark: "failed to execute go template ", end: templateFailed},
	{mark: "failed to parse template ", end: templateFailed},
	{mark: "template to json ", end: patchFailed},
	{mark: "invalid templatePatch ", end: patchFailed},
}

func (q quotation) mask(s string) string {
	if !strings.Contains(s, q.mark) {
		return s
	}
	parts := strings.Split(s, q.mark)
	quoted := false
	for i, part := range parts {
		if i > 0 {
			parts[i] = q.maskAfterMark(part, quoted)
		}
		quoted = endsInQuotes(part, quoted)
	}
	return strings.Join(parts, q.mark)
}

func (q quotation) maskAfterMark(s string, quoted bool) string {
	end := q.endIn(s, quoted)
	start := 0
	if q.start != nil {
		match := q.start.FindStringIndex(s[:end])
		if match == nil {
			return s
		}
		start = match[1]
	}
	if start == end || strings.HasPrefix(s[start:], Mask) {
		return s
	}
	return s[:start] + Mask + s[end:]
}

func (q quotation) endIn(s string, quoted bool) int {
	end := lineChars.skip(s, 0)
	if quote := nextQuote(s[:end]); quoted && quote >= 0 {
		s, end = s[:quote], quote
	}
	if q.end != nil {
		if match := q.end.FindStringIndex(s); match != nil {
			return match[0]
		}
	}
	return end
}

// endsInQuotes reports whether the last line of s leaves a string open. quoted says whether s begins in one.
func endsInQuotes(s string, quoted bool) bool {
	if line := strings.LastIndexByte(s, '\n'); line >= 0 {
		s, quoted = s[line:], false
	}
	for quote := nextQuote(s); quote >= 0; quote = nextQuote(s) {
		s, quoted = s[quote+1:], !quoted
	}
	return quoted
}

// nextQuote returns the offset of the first quotation mark that is not escaped, or -1.
func nextQuote(s string) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return -1
}

var (
	// generatorField opens the fields in which the ApplicationSet controller logs a generator, its output or a patch.
	generatorField = lazy.Regexp(`"(?:generator|params|genParams|patch)":| (?:generator|params|genParams|patch)=`)
	generatorLines = []string{"applicationset", "application from params", "error interpolating params", "patching application"}
)

func maskGeneratorFields(s string) string {
	if !mentionsGenerator(s) {
		return s
	}
	var out strings.Builder
	for line := range strings.Lines(s) {
		if mentionsGenerator(line) {
			line = maskFieldsIn(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

func mentionsGenerator(s string) bool {
	return slices.ContainsFunc(generatorLines, func(words string) bool { return strings.Contains(s, words) })
}

// maskFieldsIn masks the value of each generatorField, and keeps the line valid JSON or logfmt.
func maskFieldsIn(line string) string {
	var out strings.Builder
	for match := generatorField.FindStringIndex(line); match != nil; match = generatorField.FindStringIndex(line) {
		out.WriteString(line[:match[1]] + `"` + Mask + `"`)
		line = line[match[1]:]
		line = line[fieldValueLength(line):]
	}
	return out.String() + line
}

func fieldValueLength(s string) int {
	if _, end, ok := quotedAt(s, 0); ok && strings.HasPrefix(s[end:], `"`) {
		return end + 1
	}
	decoder := json.NewDecoder(strings.NewReader(s))
	if decoder.Decode(new(json.RawMessage)) == nil {
		return int(decoder.InputOffset())
	}
	return lineChars.skip(s, 0)
}

// setFlag matches "--set key=" up to the value, on the command line of helm or of argocd app.
var setFlag = lazy.Regexp(`^--(?:helm-)?set(?:-string|-literal|-json)?(?:=|\s+|\\*",\s*)(\\*["'])?[\w./\[\]\\-]+=`)

// maskSetFlags masks the values of --set flags in a shell command that a script or a plugin has printed.
func maskSetFlags(s string) string {
	sc := scanner{text: s}
	sc.each("--", func(at int) int {
		if !strings.HasPrefix(s[at:], "--set") && !strings.HasPrefix(s[at:], "--helm-set") {
			return at
		}
		match := setFlag.FindStringSubmatchIndex(window(s, at, 4*maxKey))
		if match == nil {
			return at
		}
		start, opening := at+match[1], at+match[1]
		if match[2] >= 0 {
			opening = at + match[2]
		}
		end := shellWordEnd(s, start)
		if contents, closing, ok := quotedAt(s, opening); ok {
			start, end = max(start, contents), closing
		}
		if start < end && !isPlaceholder(s[start:end]) {
			sc.add(start, end)
		}
		return end
	})
	return maskSpans(s, sc.spans)
}

// shellWordEnd returns the end of the shell word at start, without the quote or backtick that closes a quoted command.
func shellWordEnd(s string, start int) int {
	return start + len(strings.TrimRight(s[start:bareChars.skip(s, start)], "`'\\"))
}
