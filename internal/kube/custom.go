package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file reads a custom resource with the help of its entry in kinds/operators.go.

// Custom returns what is known about the object's kind from the table of operators.
func (o Object) Custom() kinds.Custom { return kinds.CustomOf(o.Group, o.Kind) }

// valuesAt returns what a path reaches, through any lists on the way.
func valuesAt(value any, path []string) (values []any) {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for _, item := range value {
			values = append(values, valuesAt(item, path)...)
		}
		return values
	}
	if len(path) == 0 {
		return []any{value}
	}
	fields, _ := value.(map[string]any)
	return valuesAt(fields[path[0]], path[1:])
}

func (o Object) at(path string) []any {
	if path == kinds.OwnName {
		return []any{o.Meta.Name}
	}
	return valuesAt(o.Fields, strings.Split(path, "."))
}

// Texts returns the strings, numbers and booleans at a path.
func (o Object) Texts(path string) (texts []string) {
	for _, value := range o.at(path) {
		if _, isMap := value.(map[string]any); !isMap {
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return texts
}

// passes describes the first test that the object passes. A test has the form "status.phase=Fail", and matches by prefix.
func (o Object) passes(tests []string) (field string, ok bool) {
	for _, test := range tests {
		path, prefix, _ := strings.Cut(test, "=")
		for _, text := range o.Texts(path) {
			if strings.HasPrefix(text, prefix) {
				return strings.TrimPrefix(path, "status.") + " is " + text, true
			}
		}
	}
	return "", false
}

// Secrets returns the names of the Secrets that the object's operator creates. The object's own name is the default,
// used only if the spec names none.
func (o Object) Secrets() (names []string) {
	for _, source := range o.Custom().Secrets {
		switch {
		case strings.HasPrefix(source, "-"):
			names = append(names, o.Meta.Name+source)
		case source != kinds.OwnName || len(names) == 0:
			names = append(names, o.Texts(source)...)
		}
	}
	return names
}

// Need is an object that a custom resource names. Its namespace is empty unless the reference gives one.
type Need struct {
	Kind, Namespace, Name string
	// Awaited is set if the resource says that this one is not ready.
	Awaited bool
}

// Needs returns the objects that the object names.
func (o Object) Needs() (needs []Need) {
	for _, link := range o.Custom().Needs {
		for _, value := range o.at(link.Path) {
			needs = append(needs, needsIn(value, link.Kind)...)
		}
	}
	return slices.DeleteFunc(needs, func(need Need) bool { return need.Kind == "" || need.Name == "" })
}

// needsIn reads a reference to other objects from a field. It may be a name, a map with a name, or a map from names to
// their readiness. kind applies if the reference gives none.
func needsIn(value any, kind string) (needs []Need) {
	fields, isMap := value.(map[string]any)
	if !isMap {
		return []Need{{Kind: kind, Name: fmt.Sprint(value)}}
	}
	if name := textAt(fields, "name"); name != "" {
		return []Need{{Kind: cmp.Or(textAt(fields, "kind"), kind), Namespace: textAt(fields, "namespace"), Name: name}}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if textAt(fields, name, "ready") == "false" {
			needs = append(needs, Need{Kind: kind, Name: name, Awaited: true})
		}
	}
	return needs
}

// IsUnseen reports whether no operator has reported on the object's present spec.
func (o Object) IsUnseen() bool {
	status, _ := o.Fields["status"].(map[string]any)
	observed, isCounted := status["observedGeneration"].(int64)
	hasNoStatus := len(status) == 0 && len(o.Conditions) == 0
	isStale := isCounted && observed < max(o.Meta.Generation, 0)
	return hasNoStatus || isStale
}

// AwaitsReport reports whether the operator has yet to write a status for the current spec.
// Unlike IsUnseen, it also reads the observedGeneration of conditions, which is the only one that some kinds have.
func (o Object) AwaitsReport() bool {
	if _, isStatic := o.passes(o.Custom().Static); isStatic {
		return false
	}
	status, _ := o.Fields["status"].(map[string]any)
	return o.IsUnseen() || slices.ContainsFunc(o.conditions(status), func(c condition) bool {
		return slices.Contains(goodWhenTrue, c.name) && c.isOlderThan(o.Meta.Generation)
	})
}
