package markdown

import (
	"io"
	"slices"
	"strings"

	"github.com/inquest/inquest/report/internal/phrase"
)

const (
	// A GitHub comment holds 65,536 characters. The remainder is for the line that says what was left out, and for a
	// caller's own lines.
	maxMarkdownBytes = 60_000
	// A list longer than this takes at most half of the room that is left, so it cannot crowd out all that follows.
	longMarkdownList = 8_000
)

// markdownPage takes whole blocks while they fit, and counts what did not.
type markdownPage struct {
	strings.Builder
	omissions []omission
}

type omission struct {
	noun  string
	count int
}

func (p *markdownPage) room() int { return maxMarkdownBytes - p.Len() }

func (p *markdownPage) omit(count int, noun string) {
	if i := slices.IndexFunc(p.omissions, func(o omission) bool { return o.noun == noun }); i >= 0 {
		p.omissions[i].count += count
	} else if count > 0 {
		p.omissions = append(p.omissions, omission{noun, count})
	}
}

// block writes text if it fits, and reports whether it did.
func (p *markdownPage) block(text string) bool {
	if text = strings.TrimRight(text, "\n") + "\n\n"; len(text) > p.room() {
		return false
	}
	p.WriteString(text)
	return true
}

// list writes as many lines as fit, wrapped by frame. Lines that do not fit are counted as omitted, under noun.
func (p *markdownPage) list(noun string, lines []string, frame func(body string) string) {
	room := min(p.room()-len(frame("")+"\n\n"), max(p.room()/2, longMarkdownList))
	var body strings.Builder
	for len(lines) > 0 && body.Len()+len(lines[0]) < room {
		body.WriteString(lines[0] + "\n")
		lines = lines[1:]
	}
	if body.Len() > 0 {
		p.block(frame(body.String()))
	}
	p.omit(len(lines), noun)
}

// under frames a list with a heading. Two lists with nothing between them would be read as one.
func under(heading string) func(string) string {
	return func(body string) string { return "### " + heading + "\n\n" + body }
}

// folded frames a list with a summary that opens it. The summary is HTML, so it must never hold cluster text.
func folded(summary string) func(string) string {
	return func(body string) string {
		return "<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>"
	}
}

func (p *markdownPage) flush(w io.Writer) error {
	var parts []string
	for _, o := range p.omissions {
		parts = append(parts, phrase.Plural(o.count, o.noun))
	}
	if len(parts) > 0 {
		p.WriteString("**Left out to fit GitHub's size limit:** " + strings.Join(parts, ", ") + ". `-o json` has everything.\n\n")
	}
	// The empty line at the end keeps a report that is appended to this one from joining its last block.
	_, err := io.WriteString(w, p.String())
	return err
}
