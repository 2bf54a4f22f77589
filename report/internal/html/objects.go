package html

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// This file builds the page's list of objects, with their events and logs.

type pageObject struct {
	ID, Title                string
	Images                   []string
	Facts                    []pageFact
	Status, Events, Attempts []*pageLine
	// AttemptsID is the ID of the list of failed attempts.
	AttemptsID string
	Callers    []pageCitation
	Logs       []pageLog
	Open       bool

	timedOut bool
}

type pageLog struct {
	Title, Source string
	Lines         []*pageLine
}

// pageLine is a line of evidence. It gets an ID only if a citation links to it.
type pageLine struct {
	analyze.Line
	ID string
	// within is the ID of the object or the output that it is part of.
	within string
}

type pageObjects struct {
	all     []*pageObject
	output  []*pageLine
	byTitle map[string]*pageObject
	// unplaced holds the objects of each release or workload until a part of the page takes them.
	unplaced map[analyze.Ref][]*pageObject
	// quoted has the line of a log that each citation quotes.
	quoted map[citationKey]*pageLine
	ids    anchors
}

func pageLines(lines []analyze.Line, within string) (shown []*pageLine) {
	for _, line := range lines {
		line.Text = strings.ReplaceAll(line.Text, "\t", "    ")
		shown = append(shown, &pageLine{Line: line, within: within})
	}
	return shown
}

func titleOf(ref analyze.Ref) string { return ref.Kind + " " + ref.String() }

func newPageObjects(details *analyze.Details, ids anchors) *pageObjects {
	p := &pageObjects{byTitle: map[string]*pageObject{}, unplaced: map[analyze.Ref][]*pageObject{}, quoted: map[citationKey]*pageLine{}, ids: ids}
	if details == nil {
		return p
	}
	p.output = p.logLines(details.Output, "output")
	for _, d := range details.Objects {
		o := p.newObject(d)
		p.all, p.byTitle[o.Title], p.unplaced[d.Unit] = append(p.all, o), o, append(p.unplaced[d.Unit], o)
	}
	// A Service's callers link to the logs of other objects, so these must all be known.
	for i, d := range details.Objects {
		p.all[i].Callers = p.citations(d.Callers, d.Cluster)
	}
	return p
}

func (p *pageObjects) newObject(d analyze.Detail) *pageObject {
	id := p.ids.ofObject(d.Ref, d.Cluster)
	o := &pageObject{
		ID: id, Title: titleOf(d.Ref), Images: d.Images, Status: pageLines(d.Status, id), Events: pageLines(d.Events, id),
		Attempts: pageLines(d.Attempts, id), AttemptsID: p.ids.within(id, "attempts"), timedOut: d.TimedOut,
	}
	for _, fact := range d.Facts {
		text := phrase.JoinWords(pageTime(fact.Time), fact.Text)
		if fact.Skipped > 0 {
			text += skippedPhrase(fact.Skipped)
		}
		o.Facts = append(o.Facts, pageFact{fact.Label, text})
	}
	for _, log := range d.Logs {
		shown := pageLog{Title: "log of " + log.Container, Source: log.Source, Lines: p.logLines(log.Lines, id)}
		if log.Previous {
			shown.Title = "previous " + shown.Title
		}
		o.Logs = append(o.Logs, shown)
	}
	return o
}

func skippedPhrase(lines int) string { return "… " + phrase.Plural(lines, "line") + " left out" }

// logLines also notes which line each citation quotes.
func (p *pageObjects) logLines(lines []analyze.Line, within string) []*pageLine {
	shown := pageLines(lines, within)
	for _, line := range shown {
		for _, citation := range line.QuotedBy {
			p.quoted[keyOf(citation)] = line
		}
	}
	return shown
}

// take returns the objects of a release or workload, and nil on later calls, so that each is shown once. The first
// object is shown expanded.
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

// timedOut reports whether any attempt of a release ran out of time.
func (p *pageObjects) timedOut(release analyze.Ref) bool {
	o := p.byTitle[titleOf(release)]
	return o != nil && o.timedOut
}
