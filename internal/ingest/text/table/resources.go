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

// This file reads a row of any kind by its header, and puts each cell where the object has that field.

var (
	// conditionColumns are named after a condition.
	conditionColumns = []string{"Ready", "Synced", "Available", "Healthy", "Reconciled", "Succeeded", "Accepted", "Programmed", "Degraded"}
	// linkColumns name another object.
	linkColumns = map[string]string{"SECRET": "spec.secretName", "ISSUER": "spec.issuerRef.name", "STORE": "spec.secretStoreRef.name", "STORETYPE": "spec.secretStoreRef.kind"}
	// conditionCell may give the reason too, as in an APIService's "False (MissingEndpoints)".
	conditionCell = lazy.Regexp(`^(?i:(true|false|unknown))(?: \((\w+)\))?$`)
	fractionCell  = lazy.Regexp(`^\d+/\d+$`)
)

// readByHeader reads a row by its column headings, for a kind that readByShape does not cover.
// It also keeps the row as unread text, since an unknown column may show trouble.
func (t *Table) readByHeader(line Line) bool {
	if !t.has("NAME") || t.kind.Name == "" && !strings.Contains(line.Text, "/") {
		return false
	}
	cells, kind := columns.Split(t.header, line.Text), t.kind
	name := cells.Get("NAME")
	if resource, rest, prefixed := strings.Cut(name, "/"); prefixed {
		if kinds.Spelled(resource) == nil && !strings.Contains(resource, ".") {
			return false
		}
		kind, name = output.KindSpelled(resource), rest
	}
	// The names of roles have colons, as in system:node.
	isNamed := kind.Name != "" && output.IsName(strings.ReplaceAll(name, ":", "-"))
	if !isNamed || cells.Filled() < 2 || hasOwnRows(kind) || t.isProse(line.Text) {
		return false
	}
	if t.command.Columns == "" && output.IsResource(kind) {
		t.recordResource(kind, bundle.Ref{Kind: kind.Name, Namespace: cmp.Or(cells.Get("NAMESPACE"), t.command.Target.Namespace), Name: name}, cells)
	}
	t.store.Leave(t.header, line)
	return true
}

// isProse reports whether a line below a table is a sentence, and not a row whose spaces were collapsed.
// If the header has AGE, a real row has an age.
func (t *Table) isProse(text string) bool {
	return t.has("AGE") && !columns.Gap.MatchString(strings.TrimSpace(text)) && !slices.ContainsFunc(strings.Fields(text), wholeAge.MatchString)
}

// hasOwnRows reports whether a kind's rows are read by their shape, or as a deployer's.
func hasOwnRows(kind kinds.Printed) bool {
	row := output.Row(kind)
	if row == nil || row.Virtual {
		return false
	}
	layout := kinds.LayoutOf(kind.Name)
	return row.Described() != nil || row == kinds.Event || layout != nil && len(layout.Cells) > 0
}

func (t *Table) recordResource(kind kinds.Printed, ref bundle.Ref, cells columns.Cells) *bundle.Resource {
	if isClusterScoped(kind) {
		ref.Namespace = ""
	}
	resource, isOnlyARow := t.store.RowResource(kind, ref)
	if !isOnlyARow {
		return resource
	}
	resource.Fields = bundle.Fields{}
	switch status := statusOf(cells); {
	case len(status) > 0:
		resource.Fields["status"] = status
	case kinds.IsPrinted(kind.Name) && slices.Contains(cells, columns.Cell{Heading: "READY"}):
		// Strimzi, for one, leaves READY empty until it is True.
		resource.Fields["status"] = statusOf(columns.Cells{{Heading: "READY", Text: "Unknown"}})
	}
	paths := linkColumns
	if layout := kinds.LayoutOf(kind.Name); layout != nil {
		paths = layout.Fields
	}
	for heading, path := range paths {
		output.SetField(resource.Fields, path, cells.Get(heading))
	}
	return resource
}

func isClusterScoped(kind kinds.Printed) bool {
	if row := output.Row(kind); row != nil {
		return row.ClusterScoped
	}
	namespaced, found := strings.CutPrefix(kind.Name, "Cluster")
	return found && kinds.IsPrinted(namespaced)
}

// statusOf rebuilds a status from the printer columns that most operators declare.
func statusOf(cells columns.Cells) map[string]any {
	status := map[string]any{}
	conditions := conditionsOf(cells)
	if conditions != nil {
		status["conditions"] = conditions
	}
	state := cells.Get("PHASE", "STATE", "HEALTH")
	if conditions == nil {
		state = cmp.Or(state, cells.Get("STATUS"))
	}
	if state != "" {
		status["phase"], status["message"] = state, cells.Get("MESSAGE", "ERROR", "REASON")
	}
	return status
}

func conditionsOf(cells columns.Cells) (conditions []any) {
	said := cells.Get("MESSAGE", "ERROR", "STATUS", "REASON")
	add := func(name, status, reason string) {
		if !strings.Contains(said, " ") {
			reason = cmp.Or(said, reason)
		}
		conditions = append(conditions, map[string]any{"type": name, "status": status, "reason": reason, "message": said})
	}
	for _, name := range conditionColumns {
		if m := conditionCell.FindStringSubmatch(cells.Get(strings.ToUpper(name))); m != nil {
			add(name, strings.ToUpper(m[1][:1])+strings.ToLower(m[1][1:]), cmp.Or(m[2], cells.Get("REASON")))
		}
	}
	// A count such as "READY 0/1" beside a sentence is a Ready condition, and the sentence is its message.
	if conditions == nil && strings.Contains(said, " ") && slices.ContainsFunc(cells, countsTooFewReady) {
		add("Ready", "False", cells.Get("REASON"))
	}
	return conditions
}

func countsTooFewReady(cell columns.Cell) bool {
	ready, wanted := fraction(cell.Text)
	return strings.HasSuffix(cell.Heading, "READY") && fractionCell.MatchString(cell.Text) && ready < wanted
}
