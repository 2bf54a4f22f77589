package paste

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads the rows of custom resources, and puts each cell where the resource has that field.

// anyKind stands in for a kind that the text never gives.
const anyKind = "Resource"

var (
	// conditionColumns are named after a condition.
	conditionColumns = []string{"Ready", "Synced", "Available", "Healthy", "Reconciled", "Succeeded", "Accepted", "Programmed", "Degraded"}
	// linkColumns name another object.
	linkColumns = map[string]string{"SECRET": "spec.secretName", "ISSUER": "spec.issuerRef.name", "STORE": "spec.secretStoreRef.name", "STORETYPE": "spec.secretStoreRef.kind"}

	spacedWords = lazy.Regexp(`\S+( \S+)*`)
	word        = lazy.Regexp(`\S+`)
)

// kindSpelled resolves a resource's name, whether or not it is a custom one.
func (r *reader) kindSpelled(resource string) kinds.Printed {
	if kind := kinds.Spelled(resource); kind != nil {
		return kinds.Printed{Group: kind.Group, Name: kind.Name}
	}
	return kinds.PrintedAs(resource)
}

// customKind returns the custom kind that a new table lists, by its columns or the command above it. It has no name for any other table.
func (r *reader) customKind(t *table) kinds.Printed {
	byColumns := kinds.PrintedWith(strings.Join(t.columns, " "))
	asked := r.command.resource
	r.command.resource = "" // a later table may be of a command that was not copied
	if asked == "" || kinds.Spelled(asked) != nil || t.has("RESTARTS") && t.has("READY") {
		return byColumns
	}
	if byCommand := kinds.PrintedAs(asked); byCommand.Group != "" || byCommand.Name != byColumns.Name {
		return byCommand
	}
	return byColumns
}

// readCustomRow leaves the row unread as well, since a column that is not known here may show trouble.
func (r *reader) readCustomRow(text string) int {
	t := r.table
	if t == nil || !t.has("NAME") || r.at > t.end+1 || t.kind.Name == "" && !strings.Contains(text, "/") || isTyped(text) {
		return 0
	}
	cells, kind := cellsOf(t.header, text), t.kind
	name := cells["NAME"]
	if resource, rest, prefixed := strings.Cut(name, "/"); prefixed {
		if kinds.Spelled(resource) != nil || !strings.Contains(resource, ".") {
			return 0
		}
		kind, name = kinds.PrintedAs(resource), rest
	}
	ref := bundle.Ref{Kind: kind.Name, Namespace: cmp.Or(cells["NAMESPACE"], r.command.target.Namespace), Name: name}
	if kind.Name == "" || len(cells) < 2 || !objectName.MatchString(name) {
		return 0
	}
	if status := statusOfCells(cells); len(status) > 0 && r.command.columns == "" {
		resource := r.customResource(kind, ref, status)
		for column, path := range linkColumns {
			if cells[column] != "" {
				_ = unstructured.SetNestedField(resource.Fields, cells[column], strings.Split(path, ".")...) // its spec has only maps
			}
		}
	}
	t.end = r.at + 1
	r.leaveRow(t, r.lines[r.at])
	return 1
}

// customResource records a row's status, unless a description has shown the object. That says more.
func (r *reader) customResource(kind kinds.Printed, ref bundle.Ref, status map[string]any) *bundle.Resource {
	if strings.HasPrefix(kind.Name, "Cluster") && kinds.IsPrinted(strings.TrimPrefix(kind.Name, "Cluster")) {
		ref.Namespace = ""
	}
	resource := r.found.resource(apiVersionOf(kind), ref, r.origin())
	if resource.Fields == nil || r.found.customRows[resource] {
		resource.Fields, r.found.customRows[resource] = bundle.Fields{"status": status}, true
	}
	return resource
}

// apiVersionOf makes up the version, which no row shows and no rule asks for.
func apiVersionOf(kind kinds.Printed) string { return cmp.Or(kind.Group, "unknown") + "/v1" }

// cellsOf pairs a row's cells with the columns: in order if none is empty, and otherwise by where each starts.
func cellsOf(header, row string) map[string]string {
	cell := spacedWords
	if !columnGap.MatchString(header) { // Markdown has squeezed the gaps
		cell = word
	}
	columns, spans := cell.FindAllStringIndex(header, -1), cell.FindAllStringIndex(row, -1)
	cells := map[string]string{}
	for i, span := range spans {
		at := min(i, len(columns)-1)
		if len(spans) < len(columns) && cell == spacedWords {
			distance := func(column []int) int { return max(column[0]-span[0], span[0]-column[0]) }
			nearest := slices.MinFunc(columns[i:], func(a, b []int) int { return distance(a) - distance(b) })
			at = slices.IndexFunc(columns, func(column []int) bool { return column[0] == nearest[0] })
		}
		column := header[columns[at][0]:columns[at][1]]
		cells[column] = strings.TrimSpace(cells[column] + " " + row[span[0]:span[1]])
	}
	return cells
}

// statusOfCells undoes the printer columns that most operators declare.
func statusOfCells(cells map[string]string) map[string]any {
	status, said := map[string]any{}, cmp.Or(cells["MESSAGE"], cells["ERROR"], cells["STATUS"], cells["REASON"])
	var conditions []any
	for _, kind := range conditionColumns {
		if value := strings.ToLower(cells[strings.ToUpper(kind)]); value == "true" || value == "false" || value == "unknown" {
			condition := map[string]any{"type": kind, "status": strings.ToUpper(value[:1]) + value[1:], "reason": cells["REASON"], "message": said}
			if !strings.Contains(said, " ") {
				condition["reason"] = said
			}
			conditions = append(conditions, condition)
		}
	}
	if conditions != nil {
		status["conditions"] = conditions
	}
	state := cmp.Or(cells["PHASE"], cells["STATE"], cells["HEALTH"])
	if conditions == nil {
		state = cmp.Or(state, cells["STATUS"])
	}
	if state != "" {
		status["phase"], status["message"] = state, cmp.Or(cells["MESSAGE"], cells["ERROR"], cells["REASON"])
	}
	return status
}

// linkCustomRows gives rows the owners that their names show, and the kind of what they name where the text shows only one.
func (f *findings) linkCustomRows() {
	shown := map[bundle.Ref]*bundle.Resource{}
	for _, resource := range f.resources.all {
		shown[bundle.Ref{Kind: resource.Kind, Name: resource.Name}] = resource
	}
	for row := range f.customRows {
		for field, kind := range map[string]string{"issuerRef": "Issuer", "secretStoreRef": "SecretStore"} {
			name, _, _ := unstructured.NestedString(row.Fields, "spec", field, "name")
			if shown[bundle.Ref{Kind: kind, Name: name}] == nil && shown[bundle.Ref{Kind: "Cluster" + kind, Name: name}] != nil {
				_ = unstructured.SetNestedField(row.Fields, "Cluster"+kind, "spec", field, "kind") // the name is in that map
			}
		}
		if owner := ownerByName(row, shown); owner != nil {
			own(owner, row)
		}
	}
}

// ownerByName passes over the owners that the text does not show.
func ownerByName(row *bundle.Resource, shown map[bundle.Ref]*bundle.Resource) *bundle.Resource {
	for kind := kinds.PrintedAs(row.Kind).Owner; kind != ""; kind = kinds.PrintedAs(kind).Owner {
		for name := row.Name; name != ""; name = name[:max(0, strings.LastIndex(name, "-"))] {
			if owner := shown[bundle.Ref{Kind: kind, Name: name}]; owner != nil && owner.Namespace == row.Namespace {
				return owner
			}
		}
	}
	return nil
}

func own(owner, child *bundle.Resource) {
	child.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name}}
}
