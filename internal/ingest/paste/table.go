package paste

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// table is the run of rows being read. Rows are recognised by their shape, since tabs get turned into
// spaces and columns cut; the header, if there is one, only settles what the shape leaves open.
type table struct {
	header     string
	columns    []string
	incomplete bool
	// custom is set if the author chose the columns, so that READY may be any field.
	custom bool
	// flux holds the rows of Flux objects until the table ends, as any one of them may show their kind.
	flux                         []fluxRow
	pods, services, applications []bundle.Ref
	// kind is set if it lists custom resources, and branches if it is a tree of them.
	kind     kinds.Printed
	branches []branch
	// release is the one whose history the table is.
	release string
	// end is the index of the line after its last row.
	end int
}

var headerRow = lazy.Regexp(`^(NAMESPACE|NAME|REVISION|LAST SEEN)(\s+[A-Z][-A-Z()/_]*)+$`)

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
	r.command.log = nil
	r.table = &table{header: text, columns: strings.Fields(text), incomplete: r.command.filtered, end: r.at + 1}
	r.table.kind = r.customKind(r.table)
	r.table.custom = r.command.hasCustomReady() || r.command.columns == "" && !r.table.hasUsualColumns()
	return 1
}

// hasUsualColumns reports whether kubectl or flux prints such a header unasked.
func (t *table) hasUsualColumns() bool {
	return t.has("AGE") || t.has("HEALTH") || t.has("SUSPENDED") || t.has("MESSAGE") && t.has("REVISION")
}

// readyCondition is the path of a custom column that is sure to show the Ready condition.
var readyCondition = lazy.Regexp(`(?i)READY:[^,]*type ?== ?\W*Ready\b`)

func (c command) hasCustomReady() bool {
	return c.columns != "" && c.target.Kind != kinds.Application.Name && !readyCondition.MatchString(c.columns)
}

func (r *reader) readRow(text string) int {
	taken := r.takeRow(text)
	if taken > 0 && r.table != nil {
		r.table.end = r.at + taken
	}
	return taken
}

// readBrokenRow takes a row whose later cells were moved to the next line.
func (r *reader) readBrokenRow(text string) int {
	t := r.table
	if t == nil || r.at > t.end+1 || r.at+1 == len(r.lines) || len(strings.Fields(text)) >= len(t.columns) {
		return 0
	}
	rest := r.lines[r.at+1].Text
	if indentOf(rest) <= indentOf(r.lines[r.at].Text) || r.takeRow(text+"  "+strings.TrimSpace(rest)) == 0 {
		return 0
	}
	t.end = r.at + 2
	return 2
}

var columnGap = lazy.Regexp(`\s{2,}|\t`)

// continuesTable takes in a row that no recogniser knows: one of another kind, or one that was edited or masked.
func (r *reader) continuesTable(text string) bool {
	t := r.table
	if t == nil || len(t.columns) == 0 || r.at > t.end+1 {
		return false
	}
	if gaps := len(columnGap.FindAllString(text, 2)); gaps < min(2, len(t.columns)-1) || gaps == 0 {
		return false
	}
	t.end = r.at + 1
	return true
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
	if r.readServiceRow(text) || r.readEndpointsRow(text) {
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

var spacedCell = lazy.Regexp(`^[a-z0-9]\S*( {2}| ?\t)`)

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
	listed := map[string][]bundle.Ref{kinds.Pod.Name: t.pods, kinds.Service.Name: t.services, kinds.Application.Name: t.applications}
	kind := r.fluxKind(t)
	for _, row := range t.flux {
		row.ref.Kind = cmp.Or(row.ref.Kind, kind)
		if isFluxKind(row.ref.Kind) {
			r.addFluxRow(t, row)
			listed[row.ref.Kind] = append(listed[row.ref.Kind], row.ref)
			continue
		}
		r.leaveRow(t, row.line)
		if row.ref.Kind == "" && r.mayBeOfFlux(t) {
			r.addGap(bundle.Failed, "the kind of a table's rows is ambiguous (include the command that printed it)")
		}
	}
	for _, kind := range []*kinds.Kind{kinds.HelmRelease, kinds.Kustomization, kinds.Application, kinds.Pod, kinds.Service} {
		if refs := listed[kind.Name]; len(refs) > 0 {
			r.found.Reads = append(r.found.Reads, t.read(kind, refs[0].Namespace))
		}
	}
}

func (r *reader) addFluxRow(t *table, row fluxRow) {
	origin := r.origin()
	origin.Line = row.line.number
	// The first condition may as well be Stalled, whose True is the opposite of ready.
	if row.ready == "True" && (t.custom || message.MentionsFailure(row.message)) {
		row.ready = ""
	}
	r.found.setReady(row.ref, row.ready, row.message, row.suspended, origin)
}

// read says how far a table can be trusted to list every object of its kind.
func (t *table) read(kind *kinds.Kind, namespace string) bundle.Read {
	read := bundle.Read{What: kind.Plural, Outcome: bundle.OK}
	switch {
	case t.custom && kind != kinds.Pod:
		read.Outcome, read.Detail, read.Excerpt = bundle.CutOff, "the table has custom columns", true
	case t.incomplete:
		read.Outcome, read.Detail, read.Excerpt = bundle.CutOff, "the table may be an excerpt", true
	case !t.has("NAMESPACE"):
		read.Namespace = cmp.Or(namespace, bundle.Unnamed)
	}
	return read
}
