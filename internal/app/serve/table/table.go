// Package table produces the columns that kubectl get prints, with the same text as an API server of Kubernetes 1.34.
package table

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/inquest/inquest/internal/app/serve/view"
)

// Layout holds the columns of one resource. It is not safe for concurrent use.
type Layout struct {
	columns []column
	now     time.Time
}

type column struct {
	name string
	// wide marks a column that only -o wide shows.
	wide bool
	cell func(row) string
}

// row is an object, and the moment from which its ages are counted.
type row struct {
	view.Object
	now time.Time
}

// Of returns the layout of a resource.
func Of(resource *view.Resource, now time.Time) Layout {
	columns, isBuiltIn := builtIn[resource.QualifiedName()]
	switch {
	case isBuiltIn:
	case resource.Columns != nil:
		columns = definedColumns(resource)
	case resource.IsCustom:
		columns = conventionalColumns
	default:
		columns = []column{name, createdAt}
	}
	return Layout{columns, now}
}

// Definitions returns the headings.
func (l Layout) Definitions() (definitions []metav1.TableColumnDefinition) {
	for _, c := range l.columns {
		definition := metav1.TableColumnDefinition{Name: c.name, Type: "string"}
		if c.name == name.name {
			definition.Format = "name" // kubectl puts the kind before it, in a list of several kinds
		}
		if c.wide {
			definition.Priority = 1
		}
		definitions = append(definitions, definition)
	}
	return definitions
}

// Cells returns the row of an object.
func (l Layout) Cells(object view.Object) []string {
	cells := make([]string, len(l.columns))
	for i, c := range l.columns {
		cells[i] = c.cell(row{object, l.now})
	}
	return cells
}

// What kubectl prints in place of a value.
const (
	none    = "<none>"
	unknown = "<unknown>"
	unset   = "<unset>"
)

var (
	name      = field("Name", "metadata.name", "")
	age       = computed("Age", func(r row) string { return r.since(r.Time("metadata.creationTimestamp")) })
	createdAt = field("Created At", "metadata.creationTimestamp", unknown)
)

func computed(heading string, cell func(row) string) column { return column{name: heading, cell: cell} }

// field is a column that shows one field, or the fallback if that is missing or empty.
func field(heading, path, fallback string) column {
	return computed(heading, func(r row) string { return cmp.Or(scalar(r.Object, path), fallback) })
}

// count is a column for a number that JSON leaves out when it is zero.
func count(heading, path string) column { return field(heading, path, "0") }

// length is a column that counts the items of a list.
func length(heading, path string) column {
	return computed(heading, func(r row) string { return fmt.Sprint(len(r.Parts(path))) })
}

func wide(c column) column {
	c.wide = true
	return c
}

func scalar(o view.Object, path string) string {
	if !o.Has(path) {
		return ""
	}
	return fmt.Sprint(o.Value(path))
}

// since formats the age of a timestamp. The age is never negative, although a snapshot takes a while and so can hold
// objects that were created after its own time.
func (r row) since(at time.Time) string {
	if at.IsZero() {
		return unknown
	}
	return duration.HumanDuration(max(r.now.Sub(at), 0))
}

// textsOf returns the value at path in each of the parts, as text.
func textsOf(parts []view.Object, path string) (texts []string) {
	for _, part := range parts {
		texts = append(texts, scalar(part, path))
	}
	return texts
}

// firstOf joins the first few items, and says how many more there are.
func firstOf(items []string) string {
	if len(items) <= mostListed {
		return strings.Join(items, ",")
	}
	return fmt.Sprintf("%s + %d more...", strings.Join(items[:mostListed], ","), len(items)-mostListed)
}

// mostListed is how many hosts, ports or addresses a cell names.
const mostListed = 3
