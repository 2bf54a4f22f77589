package paste

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/message"
)

// This file finds where a table starts and ends, and gives its lines to package table.

// table is the table that is being read.
type table struct {
	*tables.Table
	header string
	// end is the index of the line after its last row.
	end int
	// release is the name of the release, if the table is the output of helm history.
	release string
}

func (t *table) markIncomplete() {
	if t != nil {
		t.Incomplete = true
	}
}

func (r *reader) openTable(header string) {
	r.table = &table{header: header, Table: tables.Open(header, r.command.output(), store{r}), end: r.at + 1}
}

func (r *reader) closeTable() {
	if t := r.table; t != nil {
		r.table = nil
		t.Close()
	}
}

// followsTable reports whether the current line is right below the open table, with at most one line between them.
func (r *reader) followsTable() bool { return r.table != nil && r.at <= r.table.end+1 }

func (r *reader) readHeader(text string) int {
	if !tables.IsHeader(text) {
		return 0
	}
	r.closeTable()
	r.clocks.startBlock()
	r.openTable(text)
	r.command.log, r.lastHeader = nil, r.lines[r.at].number
	r.command.resource = "" // a later table may be of a command that was not copied
	return 1
}

// readRow takes a row, also one whose later cells were moved to the next line.
func (r *reader) readRow(text string) int {
	if isTyped(text) {
		return 0
	}
	taken := r.takeRow(r.lines[r.at].Text)
	if rest := r.restOfRow(text); taken == 0 && rest != "" && r.takeRow(text+"  "+rest) > 0 {
		taken = 2
	}
	if taken > 0 {
		r.table.end = r.at + taken
	}
	return taken
}

// restOfRow returns the next line, if it is indented below a row that has too few cells.
func (r *reader) restOfRow(text string) string {
	if !r.followsTable() || r.at+1 == len(r.lines) || len(strings.Fields(text)) >= len(r.table.Headings()) {
		return ""
	}
	if next := r.lines[r.at+1].Text; indentOf(next) > indentOf(r.lines[r.at].Text) {
		return strings.TrimSpace(next)
	}
	return ""
}

func (r *reader) takeRow(line string) int {
	switch text := strings.TrimSpace(line); text[0] {
	case '|': // a table retyped in Markdown
		if line = strings.TrimSpace(strings.ReplaceAll(text, "|", "  ")); r.readHeader(line) > 0 {
			return 1
		}
	case '`': // a row quoted as inline code
		line = strings.Trim(text, "` ")
	}
	isAdjacent, isFirst := r.followsTable(), r.table == nil
	if isFirst {
		r.openTable("")
	}
	says, isRow := r.table.Read(tables.Line{Text: line, Number: r.lines[r.at].number, Adjacent: isAdjacent})
	switch {
	case says != nil:
		return 1 + r.continueCell(says)
	case isRow:
		return 1
	case isFirst:
		r.table = nil
	}
	return 0
}

// continuesTable takes in a row that could not be read: one of an unknown kind, or one that was edited or masked.
func (r *reader) continuesTable(text string) bool {
	if !r.followsTable() || !r.table.HasRoomFor(text) {
		return false
	}
	r.table.end = r.at + 1
	return true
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
		isPadded := len(padding) >= margin+leastPadding && indentOf(r.lines[i].Text) > margin
		isListedError := listsErrors && strings.HasPrefix(text, "* ")
		isHelmsLog := text == "Last Helm logs:" || len(whole) > 1 && helmLogLine.MatchString(text)
		if continues := isPadded || isListedError || isHelmsLog; !continues || startsSomethingElse(text) {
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

// startsSomethingElse reports whether an indented line is a row, a header, a command, a fence or
// an elision, and so does not continue a message.
func startsSomethingElse(text string) bool {
	return isFence(text) || elision.MatchString(text) || tables.IsHeader(text) || spacedCell.MatchString(text) || promptedCommand.MatchString(text)
}

// historyName finds the release of a history table: in the command, or in any failure that the table describes.
func (r *reader) historyName() string {
	if r.table.release != "" {
		return r.table.release
	}
	r.table.release = r.found.helmTarget.Name
	for i := r.at; i < len(r.lines) && i < r.at+300 && tables.IsHistoryRow(strings.TrimSpace(r.lines[i].Text)); i++ {
		r.table.release = cmp.Or(message.ReleaseNamedIn(r.lines[i].Text).Name, r.table.release)
	}
	return r.table.release
}

// addRevision adds a revision. If any revision of the release shows a namespace, those without one get it too.
func (f *findings) addRevision(revision *bundle.Revision) {
	for _, known := range f.Revisions[max(0, len(f.Revisions)-300):] {
		if known.Name == revision.Name && (known.Namespace == "" || revision.Namespace == "") {
			known.Namespace = cmp.Or(known.Namespace, revision.Namespace)
			known.StorageNamespace, revision.Namespace, revision.StorageNamespace = known.Namespace, known.Namespace, known.Namespace
		}
	}
	f.Revisions = append(f.Revisions, revision)
}

func hasCounts(w *bundle.Workload) bool {
	return w.Spec.Replicas != nil || w.Status.DesiredNumberScheduled > 0 || len(w.Status.Conditions) > 0
}
