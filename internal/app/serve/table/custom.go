package table

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"k8s.io/client-go/util/jsonpath"

	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/base/lazy"
)

// conventionalColumns are for a custom resource whose CRD is not in the input. They are those that Flux and many operators define.
var conventionalColumns = []column{
	name, age,
	computed("Ready", func(r row) string { return summaryOf(r).Text("status") }),
	computed("Status", func(r row) string {
		summary := summaryOf(r)
		return cmp.Or(summary.Text("message"), summary.Text("reason"), r.Text("status.phase"), r.Text("status.state"), r.Text("status.health.status"))
	}),
}

// summaryOf returns the condition that sums up an object, or nil.
func summaryOf(r row) view.Object {
	if ready := r.Condition("Ready"); ready != nil {
		return ready
	}
	return r.Condition("Available")
}

// definedColumns returns the columns that a CRD asks for.
func definedColumns(resource *view.Resource) []column {
	if len(resource.Columns) == 0 {
		return []column{name, age}
	}
	columns := []column{name}
	for _, definition := range resource.Columns {
		path := jsonpath.New(definition.Name).AllowMissingKeys(true)
		if path.Parse("{"+definition.JSONPath+"}") != nil {
			continue // an API server accepts no such CRD
		}
		keys := keysOf(definition.JSONPath)
		isKept := resource.Keeps(keys)
		cell := func(r row) string {
			// A status is never left out as a whole, so an object without one had none.
			text, hadNoStatus := r.show(path, definition.Type), keys[0] == "status" && !r.Has("status")
			if text == "" && !isKept && !hadNoStatus {
				return notCollected
			}
			return text
		}
		columns = append(columns, column{name: definition.Name, wide: definition.Priority > 0, cell: cell})
	}
	return columns
}

// notCollected stands for a field that inquest does not keep. An empty cell would say that the field was not set.
const notCollected = "<not-collected>"

var listSelector = lazy.Regexp(`\[[^\]]*\]`)

// keysOf returns the keys in a JSONPath. For .status.conditions[?(@.type=="Ready")].reason, they are status,
// conditions and reason.
func keysOf(jsonPath string) []string {
	return strings.Split(strings.TrimPrefix(listSelector.ReplaceAllString(jsonPath, ""), "."), ".")
}

// show returns the first value at a path. A date is shown as an age.
func (r row) show(path *jsonpath.JSONPath, columnType string) string {
	results, err := path.FindResults(map[string]any(r.Object))
	isFound := err == nil && len(results) > 0 && len(results[0]) > 0
	if !isFound || results[0][0].Interface() == nil {
		return ""
	}
	var text strings.Builder
	if path.PrintResults(&text, []reflect.Value{reflect.ValueOf(results[0][0].Interface())}) != nil {
		return ""
	}
	if at, err := time.Parse(time.RFC3339, text.String()); columnType == "date" && err == nil {
		return r.since(at)
	}
	return text.String()
}
