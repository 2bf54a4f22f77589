package markdown

import (
	"regexp"
	"strings"

	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/phrase"
)

// maxMarkdownPhrase is the length to which a phrase is shortened. It also keeps a code span's delimiter below the 80
// backticks that GitHub's parser accepts.
const maxMarkdownPhrase = 1200

var (
	// plainWord matches what means nothing to Markdown: a word, a number, a duration or a time of day.
	plainWord = regexp.MustCompile(`^(["']?[A-Za-z0-9]+([-'][A-Za-z0-9]+)*["'%]?|\d+\.\d+[A-Za-z%]*|\d\d:\d\d:\d\d|[…→]|)$`)
	// referenceWord matches the plain words that GitHub links: a commit, GH-1, an advisory or a tracker's key.
	referenceWord = regexp.MustCompile(`(?i)\b[0-9a-f]{7,}\b|[a-z]-\d|\bGHSA-`)
	listNumber    = regexp.MustCompile(`^\d+[.)]$`)
	backticks     = regexp.MustCompile("`+")
)

// markdownProse keeps plain words as they are and puts all others in code spans. Backslashes would not do:
// GitHub finds mentions, references and emoji after it has parsed the Markdown, everywhere but in code.
func markdownProse(text string) string {
	var words, code []string
	opening := ""
	endCode := func(closing string) {
		if len(code) > 0 {
			words, code = append(words, opening+codeSpan(strings.Join(code, " "))+closing), nil
		}
	}
	for i, word := range strings.Fields(phrase.Elide(message.Inert(text), maxMarkdownPhrase)) {
		before, core, after := splitPunctuation(word)
		startsList := i == 0 && listNumber.MatchString(word)
		if plainWord.MatchString(core) && !referenceWord.MatchString(core) && !startsList {
			endCode("")
			words = append(words, word)
			continue
		}
		if before != "" || len(code) == 0 {
			endCode("")
			opening = before
		}
		if code = append(code, core); after != "" {
			endCode(after)
		}
	}
	endCode("")
	return strings.Join(words, " ")
}

// splitPunctuation takes from a word the punctuation that belongs to the sentence around it.
func splitPunctuation(word string) (before, core, after string) {
	core = word
	if len(core) > 1 && strings.ContainsAny(core[len(core)-1:], ".,;:") {
		core, after = core[:len(core)-1], core[len(core)-1:]
	}
	if rest, found := strings.CutPrefix(core, "("); found {
		before, core = "(", rest
	}
	if rest, found := strings.CutSuffix(core, ")"); found && !strings.Contains(rest, "(") {
		core, after = rest, ")"+after
	}
	return before, core, after
}

// markdownCode puts a name in one code span.
func markdownCode(text string) string {
	if text = strings.TrimSpace(phrase.Elide(message.Inert(text), maxMarkdownPhrase)); text == "" {
		return ""
	}
	return codeSpan(text)
}

// codeSpan delimits text with the shortest run of backticks that it does not contain.
func codeSpan(text string) string {
	taken := map[string]bool{}
	for _, run := range backticks.FindAllString(text, -1) {
		taken[run] = true
	}
	delimiter := "`"
	for taken[delimiter] {
		delimiter += "`"
	}
	if len(taken) > 0 {
		text = " " + text + " "
	}
	return delimiter + text + delimiter
}
