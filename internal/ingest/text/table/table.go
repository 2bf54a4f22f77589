// Package table reads the tables of kubectl, flux and helm for any kind. What tells the kinds apart is data, in kinds.Layout and kinds.Printed.
//
// A row's kind comes from the prefix of its name, the command, the header or the shape of its cells, in that order.
// A row of a kind that is not known is kept as an object of that kind, with the status that its cells show.
package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Store takes what a table shows.
type Store interface {
	output.Store
	// RowResource is Resource for a table's row. It returns false if a description has shown the object, which says more.
	RowResource(kinds.Printed, bundle.Ref) (*bundle.Resource, bool)
	// SetReady records the Ready condition of a Flux object.
	SetReady(FluxRow)
	// AddRevision adds a row of helm list or helm history. A row of a history has no name.
	AddRevision(*bundle.Revision)
	// Leave keeps a row as unread text, because it may show more than its object records.
	Leave(header string, line Line)
	// AddRead records how far a table lists all the objects of a kind.
	AddRead(bundle.Read)
	// AddGap reports rows that could not be read.
	AddGap(detail string)
}

// Line is one line of a table, with its indentation.
type Line struct {
	Text   string
	Number int
	// Adjacent is set if the line follows the header or the last row, with at most one line between them.
	Adjacent bool
}

// Table is a run of rows that is being read.
type Table struct {
	// Incomplete is set if it may lack some objects.
	Incomplete bool

	store    Store
	command  output.Command
	header   string
	headings []string
	// kind has no name if neither the command nor the header shows it.
	kind kinds.Printed
	// listed holds the namespace of the first object of each kind.
	listed map[string]string
	// flux holds the rows of Flux objects until the table ends, as any one of them may show their kind.
	flux     []*FluxRow
	branches []branch
}

var (
	headerRow = lazy.Regexp(`^(NAMESPACE|NAME|REVISION|LAST SEEN)(\s+[A-Z][-A-Z0-9()/_%.]*)+$`)
	// readyCondition is the path of a custom column that is sure to show the Ready condition.
	readyCondition = lazy.Regexp(`(?i)READY:[^,]*type ?== ?\W*Ready\b`)
)

// IsHeader reports whether a line, without its indentation, is the header of a table.
func IsHeader(line string) bool { return headerRow.MatchString(line) }

// Open starts a table. The header is empty if it was not copied.
func Open(header string, command output.Command, store Store) *Table {
	t := &Table{store: store, command: command, header: header, headings: strings.Fields(header), listed: map[string]string{}}
	t.Incomplete, t.kind = header == "" || command.Filtered, t.settleKind()
	return t
}

// settleKind returns the kind of the table. It trusts the command above, unless the header shows another kind.
// That happens when the command that printed this table was not pasted.
func (t *Table) settleKind() kinds.Printed {
	asked, shown := output.KindSpelled(t.command.Resource), t.kindByHeader()
	row := output.Row(asked)
	switch {
	case t.header == "":
		return output.KindNamed(t.command.Target.Kind)
	case asked.Name == "", shown.Name == kinds.Pod.Name:
		return shown
	case row == nil && asked.Group == "" && asked.Name == shown.Name:
		return shown // the header tells whose Cluster it is
	case row == nil, shown.Name == "" && row.Described() == nil && !t.mayBeOfFlux():
		return asked // custom resources borrow the columns of built-in kinds
	}
	return shown
}

func (t *Table) kindByHeader() kinds.Printed {
	header := strings.Join(t.headings, " ")
	if kind := kinds.PrintedWith(header); kind.Name != "" {
		return kind
	}
	for _, layout := range kinds.Layouts() {
		if slices.ContainsFunc(layout.Headers, func(run string) bool { return strings.Contains(" "+header+" ", " "+run+" ") }) {
			return output.KindNamed(layout.Kind)
		}
	}
	return kinds.Printed{}
}

// Headings returns the words of the header.
func (t *Table) Headings() []string { return t.headings }

func (t *Table) has(heading string) bool { return slices.Contains(t.headings, heading) }

// Read takes a line if it is a row. If the row ends in a message, which can go on in the next lines, it returns that too.
func (t *Table) Read(line Line) (message *string, isRow bool) {
	text := strings.TrimSpace(line.Text)
	if text == "" {
		return nil, false
	}
	if line.Adjacent && (t.readBranch(line) || t.readByHeader(line)) {
		return nil, true
	}
	if !mayBeRow(text) {
		return nil, false
	}
	if t.readByShape(text, line) {
		return nil, true
	}
	if revision := helmRow(text); revision != nil {
		t.store.AddRevision(revision)
		return &revision.Description, true
	}
	if row := t.fluxRow(text, line); row != nil {
		t.flux = append(t.flux, row)
		return &row.Message, true
	}
	return nil, false
}

// mayBeRow is a quick check that saves matching the row patterns on most lines of a long log.
// Every row starts with a name or a number.
func mayBeRow(text string) bool {
	first := text[:strings.IndexAny(text+" ", " \t")]
	resource, name, prefixed := strings.Cut(first, "/")
	if prefixed {
		return output.IsName(name) && !strings.Contains(resource, "=")
	}
	return output.IsName(first)
}

// HasRoomFor reports whether a line has the gaps of a row, although it could not be read. It may have been edited or masked.
func (t *Table) HasRoomFor(text string) bool {
	gaps := len(columns.Gap.FindAllString(text, 2))
	return t.header != "" && gaps > 0 && gaps >= min(2, len(t.headings)-1)
}

// RefIn reads the "[NAMESPACE] NAME" with which a row starts. A prefix of the name, as in pod/web, overrides the kind.
func RefIn(command output.Command, kind string, cells []string) (bundle.Ref, bool) {
	if len(cells) == 0 || len(cells) > 2 {
		return bundle.Ref{}, false
	}
	ref := bundle.Ref{Kind: kind, Namespace: command.Target.Namespace, Name: cells[len(cells)-1]}
	if len(cells) == 2 {
		ref.Namespace = cells[0]
	}
	if resource, name, prefixed := strings.Cut(ref.Name, "/"); prefixed {
		ref.Kind, ref.Name = strings.ToLower(resource), name
		if row := kinds.Spelled(resource); row != nil {
			ref.Kind = row.Name
		}
	}
	return ref, output.IsName(ref.Name) && (ref.Namespace == "" || output.IsName(ref.Namespace))
}

// List notes that the table lists an object.
func (t *Table) List(ref bundle.Ref) {
	if _, known := t.listed[ref.Kind]; !known {
		t.listed[ref.Kind] = ref.Namespace
	}
}

// Close records what only the whole table shows.
func (t *Table) Close() {
	t.recordFluxRows()
	for _, kind := range []*kinds.Kind{kinds.HelmRelease, kinds.Kustomization, kinds.Application, kinds.Pod, kinds.Service} {
		if namespace, isListed := t.listed[kind.Name]; isListed {
			t.store.AddRead(t.read(kind, namespace))
		}
	}
}

// read says how far a table can be trusted to list every object of its kind.
func (t *Table) read(kind *kinds.Kind, namespace string) bundle.Read {
	read := bundle.Read{What: kind.Plural, Outcome: bundle.OK}
	switch {
	case t.hasChosenColumns() && kind != kinds.Pod:
		read.Outcome, read.Detail, read.Excerpt = bundle.CutOff, "the table has custom columns", true
	case t.Incomplete:
		read.Outcome, read.Detail, read.Excerpt = bundle.CutOff, "the table may be an excerpt", true
	case !t.has("NAMESPACE"):
		read.Namespace = cmp.Or(namespace, bundle.Unnamed)
	}
	return read
}

// hasChosenColumns reports whether the author chose the columns, so that READY may be any field.
func (t *Table) hasChosenColumns() bool {
	if t.header == "" {
		return false
	}
	if chosen := t.command.Columns; chosen != "" {
		return t.command.Target.Kind != kinds.Application.Name && !readyCondition.MatchString(chosen)
	}
	isFluxs := t.has("SUSPENDED") || t.has("MESSAGE") && t.has("REVISION")
	return !isFluxs && !t.has("AGE") && !t.has("HEALTH")
}
