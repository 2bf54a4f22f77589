package paste

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
)

// table is the run of rows being read. Rows are recognised by their shape, since tabs get turned into
// spaces and columns cut; the header, if there is one, only settles what the shape leaves open.
type table struct {
	columns    []string
	incomplete bool
	// flux holds the rows of Flux objects until the table ends, as any one of them may show their kind.
	flux []fluxRow
	pods []bundle.Ref
	// release is the one whose history the table is.
	release string
	// end is the index of the line after its last row.
	end int
}

var headerRow = regexp.MustCompile(`^(NAMESPACE|NAME|REVISION|LAST SEEN)(\s+[A-Z][-A-Z()/_]*)+$`)

func (t *table) markIncomplete() {
	if t != nil {
		t.incomplete = true
	}
}

func (t *table) has(column string) bool { return slices.Contains(t.columns, column) }

func (r *reader) readHeader(text string) int {
	if !headerRow.MatchString(text) {
		return 0
	}
	r.closeTable()
	r.clocks.startBlock()
	r.table = &table{columns: strings.Fields(text), incomplete: r.command.filtered, end: r.at + 1}
	return 1
}

func (r *reader) readRow(text string) int {
	taken := r.takeRow(text)
	if t := r.table; taken > 0 && t != nil {
		t.end = r.at + taken
	} else if t != nil && r.isUnreadRow(text) {
		t.end = r.at + 1
		r.addRead(bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.CutOff, Detail: "a row of a table could not be read"})
	}
	return taken
}

var (
	columnGap = regexp.MustCompile(`\s{2,}|\t`)
	stateCell = regexp.MustCompile(`(?i)\W(false|unknown|failed|pending|\d+/\d+)(\W|$)`)
)

// isUnreadRow tells a row that was edited or masked past recognition. It tends to be the very one that fails.
func (r *reader) isUnreadRow(text string) bool {
	t := r.table
	judged := t.has("RESTARTS") || t.has("SUSPENDED") || t.has("UP-TO-DATE") || t.has("CHART") || t.has("READY") && t.has("STATUS")
	return judged && r.at <= t.end+1 && len(columnGap.FindAllString(text, 2)) == 2 && stateCell.MatchString(text)
}

func (r *reader) takeRow(text string) int {
	if strings.HasPrefix(text, "|") { // a table retyped in Markdown
		if text = strings.TrimSpace(strings.ReplaceAll(text, "|", "  ")); r.readHeader(text) > 0 {
			return 1
		}
	}
	if strings.HasPrefix(text, "`") { // a row quoted as inline code
		text = strings.Trim(text, "` ")
		if text == "" {
			return 0
		}
	}
	opened := r.table == nil
	if opened {
		r.table = &table{incomplete: true}
	}
	if r.readWorkloadRow(text) || r.readPodRow(text) || r.readNodeRow(text) || r.readClaimRow(text) {
		return 1
	}
	if r.readHelmRow(text) {
		return 1 + r.continueCell(&r.found.Revisions[len(r.found.Revisions)-1].Description)
	}
	if r.readFluxRow(text) {
		return 1 + r.continueCell(&r.table.flux[len(r.table.flux)-1].message)
	}
	if opened {
		r.table = nil
	}
	return 0
}

// continueCell adds the later lines of a row's message to it, and returns how many lines that took.
// flux pads them to the message's column, while kubectl and helm print them as they are.
func (r *reader) continueCell(cell *string) (taken int) {
	const leastPadding, longestMessage = 8, 200
	margin, whole := indentOf(r.lines[r.at].Text), []string{*cell}
	listsErrors := strings.HasSuffix(*cell, "occurred:")
	for i := r.at + 1; *cell != "" && i < min(len(r.lines), r.at+longestMessage); i++ {
		text := strings.TrimSpace(r.lines[i].Text)
		if text == "" {
			continue
		}
		padding := strings.ReplaceAll(r.lines[i].Text[:indentOf(r.lines[i].Text)], "\t", "    ")
		continues := len(padding) >= margin+leastPadding && indentOf(r.lines[i].Text) > margin || listsErrors && strings.HasPrefix(text, "* ") ||
			text == "Last Helm logs:" || len(whole) > 1 && helmLogLine.MatchString(text)
		if !continues || startsSomethingElse(text) {
			break
		}
		if text == "Last Helm logs:" {
			whole = append(whole, "")
		}
		whole, taken, listsErrors = append(whole, text), i-r.at, listsErrors || strings.HasSuffix(text, "occurred:")
	}
	*cell = strings.Join(whole, "\n")
	return taken
}

var spacedCell = regexp.MustCompile(`^[a-z0-9]\S*( {2}| ?\t)`)

// startsSomethingElse tells a row, a header or a command that happens to be indented from the rest of a message.
func startsSomethingElse(text string) bool {
	return isFence(text) || elision.MatchString(text) || headerRow.MatchString(text) || spacedCell.MatchString(text) || promptedCommand.MatchString(text)
}

// rowRef reads the leading "[NAMESPACE] NAME" of a row.
func (r *reader) rowRef(kind string, cells []string) (bundle.Ref, bool) {
	if len(cells) == 0 || len(cells) > 2 {
		return bundle.Ref{}, false
	}
	ref := bundle.Ref{Kind: kind, Namespace: r.command.target.Namespace, Name: cells[len(cells)-1]}
	if len(cells) == 2 {
		ref.Namespace = cells[0]
	}
	if resource, name, prefixed := strings.Cut(ref.Name, "/"); prefixed {
		ref.Kind, ref.Name = kindOf(resource), name
	}
	return ref, objectName.MatchString(ref.Name) && (ref.Namespace == "" || objectName.MatchString(ref.Namespace))
}

func (r *reader) closeTable() {
	t := r.table
	if r.table = nil; t == nil {
		return
	}
	listed := map[string][]bundle.Ref{}
	if len(t.pods) > 0 {
		listed["Pod"] = t.pods
	}
	kind := r.fluxKind(t)
	for _, row := range t.flux {
		if row.ref.Kind = cmp.Or(row.ref.Kind, kind); isFluxKind(row.ref.Kind) {
			r.found.setReady(row.ref, row.ready, row.message, row.suspended, r.origin())
			listed[row.ref.Kind] = append(listed[row.ref.Kind], row.ref)
		} else if row.ref.Kind == "" && r.mayBeOfFlux(t) {
			r.addRead(ambiguousKind(row, r.source))
		}
	}
	for _, kind := range []string{"HelmRelease", "Kustomization", "Pod"} {
		if refs := listed[kind]; len(refs) > 0 {
			r.found.Reads = append(r.found.Reads, t.read(kind, refs[0].Namespace))
		}
	}
}

// read says how far a table can be trusted to list every object of its kind.
func (t *table) read(kind, namespace string) bundle.Read {
	read := bundle.Read{What: strings.ToLower(kind) + "s", Outcome: bundle.OK}
	switch {
	case t.incomplete:
		read.Outcome, read.Detail = bundle.CutOff, "the table may be an excerpt"
	case !t.has("NAMESPACE"):
		read.Namespace = cmp.Or(namespace, unnamed)
	}
	return read
}
