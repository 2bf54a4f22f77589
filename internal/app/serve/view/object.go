package view

import (
	"strings"
	"time"
)

// Object is a decoded object, or a part of one. Its methods take a path such as "status.phase", and return
// the zero value where the object has nothing of that type.
type Object map[string]any

// Value returns whatever is at the path.
func (o Object) Value(path string) any {
	for {
		field, rest, isNested := strings.Cut(path, ".")
		if !isNested {
			return o[field]
		}
		o, _ = o[field].(map[string]any)
		path = rest
	}
}

func valueAt[T any](o Object, path string) T {
	value, _ := o.Value(path).(T)
	return value
}

// Has reports whether anything but null is at the path.
func (o Object) Has(path string) bool { return o.Value(path) != nil }

// Text returns a string.
func (o Object) Text(path string) string { return valueAt[string](o, path) }

// Number returns a whole number.
func (o Object) Number(path string) int64 { return valueAt[int64](o, path) }

// IsTrue returns a boolean.
func (o Object) IsTrue(path string) bool { return valueAt[bool](o, path) }

// Part returns a map.
func (o Object) Part(path string) Object { return valueAt[map[string]any](o, path) }

// Time returns a timestamp.
func (o Object) Time(path string) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, o.Text(path))
	return at
}

// Parts returns the maps in a list.
func (o Object) Parts(path string) (parts []Object) {
	for _, item := range valueAt[[]any](o, path) {
		if part, ok := item.(map[string]any); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

// Texts returns the strings in a list.
func (o Object) Texts(path string) (texts []string) {
	for _, item := range valueAt[[]any](o, path) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Condition returns the condition of that type in the object's status, or nil.
func (o Object) Condition(name string) Object {
	for _, condition := range o.Parts("status.conditions") {
		if condition.Text("type") == name {
			return condition
		}
	}
	return nil
}

// Holds reports whether the condition of that type is true.
func (o Object) Holds(condition string) bool { return o.Condition(condition).Text("status") == "True" }
