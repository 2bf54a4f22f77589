package html

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// This file links each citation to the line that it quotes.

type pageCitation struct {
	analyze.Citation
	// Words is text quoted from the cluster, and Ours is text that inquest wrote. Either may be empty.
	Words, Ours string
	// Target is the ID of the element in the evidence that the citation links to, or empty.
	Target string
}

type citationKey struct {
	source, text string
	second       int64
}

func keyOf(c analyze.Citation) citationKey { return citationKey{c.Source, c.Text, c.Time.Unix()} }

var (
	citedObject = regexp.MustCompile(`^(?:(\S+) event of )?(\S+ \S+)(?: in |$)`)
	repeats     = regexp.MustCompile(` \(x\d+\)$`)
)

func (p *pageObjects) citations(citations []analyze.Citation, cluster string) (shown []pageCitation) {
	for _, citation := range citations {
		shown = append(shown, p.citation(citation, cluster))
	}
	return shown
}

// citation links a citation to its line. Text is shown as a quotation only if it is from a log, or is found in the
// evidence word for word.
func (p *pageObjects) citation(c analyze.Citation, cluster string) pageCitation {
	quote, isLog := strings.CutPrefix(c.Text, "log: ")
	line := p.quoted[keyOf(c)]
	switch {
	case isLog && line == nil:
		return pageCitation{Citation: c, Words: quote}
	case line == nil:
		return p.objectCitation(c, cluster)
	case !isLog && !strings.Contains(line.Text, quote):
		quote = line.Text
	}
	return pageCitation{Citation: c, Words: quote, Target: p.mark(line)}
}

func (p *pageObjects) objectCitation(c analyze.Citation, cluster string) pageCitation {
	cited, source := pageCitation{Citation: c, Ours: c.Text}, citedObject.FindStringSubmatch(c.Source)
	if source == nil {
		return cited
	}
	o, reason := p.byTitle[source[2]+phrase.ClusterTag(cluster)], source[1]
	if o == nil {
		return cited
	}
	text, _, _ := strings.Cut(repeats.ReplaceAllString(c.Text, ""), "…")
	cited.Target = o.ID
	lines := slices.Concat(o.Events, o.Status)
	says := func(line *pageLine) bool { return text != "" && strings.Contains(line.Text, text) }
	saysThen := func(line *pageLine) bool { return says(line) && line.Time.Equal(&c.Time) }
	isTheEvent := func(line *pageLine) bool {
		return reason != "" && strings.Contains(line.Label+" ", " "+reason+" ") && line.Time.Equal(&c.Time)
	}
	saying := slices.IndexFunc(lines, saysThen)
	if saying < 0 {
		saying = slices.IndexFunc(lines, says)
	}
	if saying >= 0 && !c.Inferred {
		cited.Words, cited.Ours, cited.Target = c.Text, "", p.mark(lines[saying])
	} else if i := slices.IndexFunc(o.Events, isTheEvent); i >= 0 {
		cited.Words, cited.Target = o.Events[i].Text, p.mark(o.Events[i])
	}
	return cited
}

func (p *pageObjects) mark(line *pageLine) string {
	if line.ID == "" {
		line.ID = p.ids.ofLine(line.within, line.Text)
	}
	return line.ID
}
