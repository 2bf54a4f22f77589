package html

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file builds the page's list of objects, events and logs, and links each citation to the line that it quotes.

type pageObject struct {
	ID, Title      string
	Images         []string
	Status, Events []*pageLine
	Logs           []pageLog
	Open           bool
}

type pageLog struct {
	Title, Source string
	Lines         []*pageLine
}

// pageLine is a line of evidence. It gets an ID only if a citation links to it.
type pageLine struct {
	analyze.Line
	ID       string
	Indented bool
}

type pageObjects struct {
	all     []*pageObject
	byTitle map[string]*pageObject
	// unplaced holds each unit's objects until a part of the page takes them.
	unplaced map[analyze.Ref][]*pageObject
	logs     map[string]pageLog
	quoted   int
}

func pageLines(lines []analyze.Line) (shown []*pageLine) {
	for _, line := range lines {
		shown = append(shown, &pageLine{Line: line, Indented: strings.HasPrefix(line.Text, " ") || strings.HasPrefix(line.Text, "\t")})
	}
	return shown
}

func titleOf(ref analyze.Ref) string { return ref.Kind + " " + ref.String() }

func newPageObjects(details *analyze.Details, ids anchors) *pageObjects {
	p := &pageObjects{byTitle: map[string]*pageObject{}, unplaced: map[analyze.Ref][]*pageObject{}, logs: map[string]pageLog{}}
	if details == nil {
		return p
	}
	for _, d := range details.Objects {
		o := &pageObject{ID: ids.of("object-"+d.Kind, d.Ref), Title: titleOf(d.Ref), Images: d.Images, Status: pageLines(d.Status), Events: pageLines(d.Events)}
		for _, log := range d.Logs {
			shown := pageLog{Title: "log of " + log.Container, Source: log.Source, Lines: pageLines(log.Lines)}
			if log.Previous {
				shown.Title = "previous " + shown.Title
			}
			o.Logs, p.logs[log.Source] = append(o.Logs, shown), shown
		}
		p.all, p.byTitle[o.Title], p.unplaced[d.Unit] = append(p.all, o), o, append(p.unplaced[d.Unit], o)
	}
	return p
}

// take returns a unit's objects, the first time that it is asked. The first of them is open.
func (p *pageObjects) take(unit analyze.Ref) []*pageObject {
	objects := p.unplaced[unit]
	delete(p.unplaced, unit)
	if len(objects) > 0 {
		objects[0].Open = true
	}
	return objects
}

// rest returns the objects that no root or release has taken.
func (p *pageObjects) rest() []*pageObject {
	isLeft := map[*pageObject]bool{}
	for _, objects := range p.unplaced {
		for _, o := range objects {
			isLeft[o] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.all), func(o *pageObject) bool { return !isLeft[o] })
}

func (p *pageObjects) idOf(ref analyze.Ref) string {
	if o := p.byTitle[titleOf(ref)]; o != nil {
		return o.ID
	}
	return ""
}

type pageCitation struct {
	analyze.Citation
	// Words is text quoted from the cluster, and Ours is text that inquest wrote. Either may be empty.
	Words, Ours string
	// Target is the ID of its spot in the evidence, or empty.
	Target string
}

var (
	citedObject = regexp.MustCompile(`^(?:(\S+) event of )?(\S+ \S+)(?: in |$)`)
	repeats     = regexp.MustCompile(` \(x\d+\)$`)
)

func (p *pageObjects) citations(citations []analyze.Citation) (shown []pageCitation) {
	for _, citation := range citations {
		shown = append(shown, p.citation(citation))
	}
	return shown
}

// citation shows as a quotation only what is found in the evidence word for word.
func (p *pageObjects) citation(c analyze.Citation) pageCitation {
	if quote, isLog := strings.CutPrefix(c.Text, "log: "); isLog {
		cited := pageCitation{Citation: c, Words: quote}
		for _, line := range slices.Backward(p.logs[c.Source].Lines) {
			if record.IsQuotedBy(line.Text, quote) {
				cited.Target = p.mark(line)
				break
			}
		}
		return cited
	}
	cited, source := pageCitation{Citation: c, Ours: c.Text}, citedObject.FindStringSubmatch(c.Source)
	if source == nil || p.byTitle[source[2]] == nil {
		return cited
	}
	o, reason := p.byTitle[source[2]], source[1]
	text, _, _ := strings.Cut(repeats.ReplaceAllString(c.Text, ""), "…")
	cited.Target = o.ID
	lines := slices.Concat(o.Events, o.Status)
	says := func(line *pageLine) bool { return text != "" && strings.Contains(line.Text, text) }
	isTheEvent := func(line *pageLine) bool {
		return reason != "" && strings.Contains(line.Label+" ", " "+reason+" ") && line.Time.Equal(&c.Time)
	}
	if i := slices.IndexFunc(lines, says); i >= 0 && !c.Inferred {
		cited.Words, cited.Ours, cited.Target = c.Text, "", p.mark(lines[i])
	} else if i := slices.IndexFunc(o.Events, isTheEvent); i >= 0 {
		cited.Words, cited.Target = o.Events[i].Text, p.mark(o.Events[i])
	}
	return cited
}

func (p *pageObjects) mark(line *pageLine) string {
	if line.ID == "" {
		p.quoted++
		line.ID = "quote_" + strconv.Itoa(p.quoted)
	}
	return line.ID
}
