package describe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/columns"
)

// field is one "Key: value" of kubectl describe, with those indented under it.
type field struct {
	key, value string
	indent     int
	children   []*field
}

func (f *field) child(key string) *field {
	for _, child := range f.children {
		if child.key == key {
			return child
		}
	}
	return &field{}
}

func (f *field) get(key string) string {
	if value := f.child(key).value; value != "<none>" {
		return value
	}
	return ""
}

func (f *field) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return f.child(key).key != "" })
}

// lines returns what is indented under a field, such as a command.
func (f *field) lines() (lines []string) {
	for _, child := range f.children {
		lines = append(append(lines, strings.TrimSpace(child.key+" "+child.value)), child.lines()...)
	}
	return lines
}

// pairs reads a list such as Labels, whose first entry shares the key's line.
func (f *field) pairs(separator string) map[string]string {
	pairs := map[string]string{}
	for _, entry := range append([]*field{{value: f.value}}, f.children...) {
		if entry.key != "" {
			pairs[entry.key] = entry.value
		} else if key, value, ok := strings.Cut(entry.value, separator); ok {
			pairs[key] = strings.TrimSpace(value)
		}
	}
	return pairs
}

// at returns the value at a path of keys, such as "Status/Allowed disruptions".
func (f *field) at(path string) string {
	if key, rest, isNested := strings.Cut(path, "/"); isNested {
		return f.child(key).at(rest)
	}
	return f.get(path)
}

// rows reads the table under a field, such as Conditions.
func (f *field) rows() (rows []columns.Cells) {
	if len(f.children) == 0 {
		return nil
	}
	header := f.children[0].value
	for _, child := range f.children[1:] {
		if child.key == "" && !underline.MatchString(child.value) {
			rows = append(rows, columns.Split(header, child.value))
		}
	}
	return rows
}

// tree turns a custom resource's fields back into JSON. The typed decoder ignores the case of keys such as UID.
func (f *field) tree() map[string]any {
	object := map[string]any{}
	for _, child := range f.children {
		if value := child.jsonValue(); child.key != "" && value != nil {
			object[strings.ToLower(child.key[:1])+strings.ReplaceAll(child.key[1:], " ", "")] = value
		}
	}
	return object
}

// kubectl describe does not show a field's type, so its key has to.
var (
	listKey   = lazy.Regexp(`^(Conditions|History|Depends On|Entries|Health Checks|Resources|Sources|Application Status)$`)
	numberKey = lazy.Regexp(`(Generation|Failures|^Version|^Retry Count)$`)
	timeKey   = lazy.Regexp(`( Time| At|Timestamp| Deployed|^Deleted)$`)
)

func (f *field) jsonValue() any {
	number, err := strconv.Atoi(f.value)
	switch {
	case listKey.MatchString(f.key):
		return f.items()
	case f.value == "" && (len(f.children) > 0 || f.key == "Automated"):
		return f.tree()
	case f.value == "" || f.value == "<nil>":
		return nil
	case f.value == "true" || f.value == "false":
		return f.value == "true"
	case err == nil && numberKey.MatchString(f.key):
		return number
	case timeKey.MatchString(f.key):
		if at, ok := output.ParseTime(f.value); ok {
			return at
		}
		return nil
	}
	return f.value
}

// items splits a list into its items. kubectl describe does not mark where an item starts, but it sorts each item's keys.
// So a key that is out of order starts the next item.
func (f *field) items() (items []map[string]any) {
	item, previous := &field{}, ""
	for _, child := range f.children {
		key := strings.ToLower(strings.ReplaceAll(child.key, " ", ""))
		if key <= previous && key != "" {
			items, item = append(items, item.tree()), &field{}
		}
		item.children, previous = append(item.children, child), cmp.Or(key, previous)
	}
	if len(item.children) > 0 {
		items = append(items, item.tree())
	}
	return items
}
