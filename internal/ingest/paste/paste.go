// Package paste reads what kubectl, flux and helm print, mixed with prompts and prose.
// It reports what the text says, in order. An error or a fragment whose object the text does not name is left
// without an owner, for the infer phase of analysis to join.
// All that it yields is marked partial, but for whole objects in JSON or YAML.
package paste

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/secret/redact"
)

// reader goes through the lines once, offering each to its recognisers in turn.
type reader struct {
	lines  []Line
	source string
	// at is the index of the current line.
	at int
	// command is the last one typed, which often holds the only mention of a name.
	command command
	// lastFailed is the number of the command that printed Helm's last error.
	lastFailed int
	// subject is the object that was last described. Fragments that follow are taken to belong to it.
	subject bundle.Ref
	table   *table
	found   *findings
	clocks  *clocks
	gaps    map[bundle.Read]bool
	unread  []passage
	outputs []printout
	// rejoined is the log entry that readJSON has just put together from its lines.
	rejoined string
	// inFence is set inside a Markdown code block, and outputEnded once something has come between two lines of output.
	inFence, outputEnded bool
	// listing is the release whose conditions are being listed, one to a line.
	listing bundle.Ref
	// loggedSources are the sources whose state is known only from a log.
	loggedSources map[bundle.Ref]bool
	// argoNamespaces remembers the namespace of each Application in Argo CD's log, because only some lines give it.
	argoNamespaces map[string]string
	// terraformReleases holds what the text says of each helm_release, by its label.
	terraformReleases map[string]bundle.Ref
	// lastHeader is the number of the line at which the last table began.
	lastHeader int
	// kindInProse is the last kind that a sentence or a heading named.
	kindInProse string
}

// Read returns the evidence in the lines, which may be none. If they show several clusters, those are in Clusters.
func Read(lines []Line, source string) *bundle.Evidence {
	lines = mendWordings(rejoin(StripPrefixes(rejoin(numbered(lines)))))
	var shown []*bundle.Evidence
	common := &bundle.Evidence{Secrets: printedSecrets(lines)}
	for _, part := range splitByCluster(lines) {
		e := readCluster(part.lines, source)
		common.Secrets, e.Secrets = append(common.Secrets, e.Secrets...), nil
		if ShowsAnything(e) {
			e.Label, shown = part.cluster.String(), append(shown, e)
			continue
		}
		// Drop the successful waits of a cluster that shows no objects. They say nothing about the other clusters.
		e.WaitResults = slices.DeleteFunc(e.WaitResults, func(w bundle.WaitResult) bool { return w.Met })
		combine.Merge(common, e)
	}
	if len(shown) == 0 {
		return common
	}
	if len(shown) > 1 {
		common.Clusters = shown
		return common
	}
	only := shown[0]
	combine.Merge(only, common)
	only.Label = ""
	return only
}

// printedSecrets returns the values that the text tells CI to hide, and the data of the Secrets that it prints.
func printedSecrets(lines []Line) []string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return redact.PrintedSecrets(text.String())
}

func numbered(lines []Line) []Line {
	for i := range lines {
		lines[i].number = i + 1
	}
	return lines
}

// ShowsAnything reports whether a text gave an object, or an error about one.
func ShowsAnything(e *bundle.Evidence) bool {
	for range e.All() {
		return true
	}
	return len(e.Revisions)+len(e.ClientErrors) > 0
}

// readCluster reads lines that are all about one cluster.
func readCluster(lines []Line, source string) *bundle.Evidence {
	r := &reader{lines: lines, source: source, found: newFindings(), clocks: &clocks{}, gaps: map[bundle.Read]bool{}, loggedSources: map[bundle.Ref]bool{}}
	r.argoNamespaces, r.terraformReleases = map[string]string{}, map[string]bundle.Ref{}
	for r.at < len(lines) {
		r.at += r.readLine(strings.TrimSpace(lines[r.at].Text))
	}
	r.closeTable()
	for row := range r.found.customRows {
		row.RowOnly = true
	}
	r.found.completeEventNames(r.origin())
	r.clocks.settle(r.found)
	r.fileUnread()
	r.fileErrors()
	evidence := r.found.evidence()
	if !ShowsAnything(evidence) {
		evidence.Mentions = nil // they must not attract the errors of another cluster in the same text
	}
	return evidence
}

// readLine returns how many lines it took, one at least.
func (r *reader) readLine(text string) int {
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "$ ") {
		r.found.Secrets = append(r.found.Secrets, redact.EnvSecrets("", text)...)
	}
	switch {
	case text == "":
		return 1
	case elision.MatchString(text):
		r.table.markIncomplete()
		return 1
	case isFence(text):
		r.closeTable()
		r.endLog()
		r.readFence(text)
		return 1
	}
	if r.resumesReport(text) {
		r.endLog()
	}
	if taken := r.firstOf(text, (*reader).readArgoLog, (*reader).readAppOutput); taken > 0 {
		return taken
	}
	// A well-formed block may still hold no object that is recognised. It is then kept as unread text.
	before := r.found.sightings
	r.rejoined = ""
	if taken := r.firstOf(text, (*reader).readJSON, (*reader).readYAML, (*reader).readDescription); taken > 0 {
		if r.found.sightings == before {
			r.leaveUnread(r.lines[r.at : r.at+taken])
			r.addAsOne(r.rejoined, taken)
		}
		return taken
	}
	taken := r.firstOf(text, (*reader).readEvent, (*reader).readListedCondition, (*reader).readWaitResult,
		(*reader).readHelmStatus, (*reader).readHeader, (*reader).readApplicationRow, (*reader).readArgoMessage,
		(*reader).readRow, (*reader).readDiagnostic, (*reader).readChainsawError, (*reader).readArguments, (*reader).readMessage)
	if taken > 0 {
		return taken
	}
	// A line that only mentions a command stays unread too, as it may be an error about it.
	switch {
	case r.isTraceInLog(text):
	case isTyped(text):
		r.command.log, r.outputEnded = nil, true
	case eventsHeading.MatchString(text), isAboutLog(text):
	case r.continuesTable(text):
		r.leaveRow(r.table, r.lines[r.at])
	default:
		r.leaveUnread(r.lines[r.at : r.at+1])
		r.addToOutput(r.lines[r.at])
		r.noteKindInProse(text)
	}
	r.readCommand(text)
	return 1
}

// firstOf offers a line to each recogniser, which returns how many lines it took, or 0 if the line is not its own.
func (r *reader) firstOf(text string, recognisers ...func(*reader, string) int) int {
	for _, recognise := range recognisers {
		if taken := recognise(r, text); taken > 0 {
			return taken
		}
	}
	return 0
}

// addGap records that a part of the text could not be read. The same gap is recorded only once.
func (r *reader) addGap(outcome bundle.Outcome, detail string) {
	if gap := (bundle.Read{What: r.source, Outcome: outcome, Detail: detail, Opaque: true}); !r.gaps[gap] {
		r.found.Reads, r.gaps[gap] = append(r.found.Reads, gap), true
	}
}

// origin returns the origin of the current line. It has no line number once the whole text has been read.
func (r *reader) origin() bundle.Origin {
	origin := bundle.Origin{Source: r.source, Partial: true}
	if r.at < len(r.lines) {
		origin.Line = r.lines[r.at].number
	}
	return origin
}
