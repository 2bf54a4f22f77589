package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// Key is an object's identity. Group is empty for the core group, and where the input does not show it.
type Key struct {
	Group string
	bundle.Ref
}

// KeyOf returns the key of an object of a known kind.
func KeyOf(kind *kinds.Kind, namespace, name string) Key {
	return Key{kind.Group, bundle.Ref{Kind: kind.Name, Namespace: namespace, Name: name}}
}

// Whole returns a key for an aspect of the whole cluster, such as "nodes", for findings that concern no single object.
func Whole(aspect string) Key { return Key{Ref: bundle.Ref{Kind: "Cluster", Name: aspect}} }

// Is reports whether the object is of a known kind. Both the kind's name and its API group must match.
func (k Key) Is(kind *kinds.Kind) bool { return k.Kind == kind.Name && k.Group == kind.Group }

// Row returns the entry for the object's kind in package kinds, or nil if it has none.
func (k Key) Row() *kinds.Kind { return kinds.InGroup(k.Group, k.Kind) }

// MakesPods reports whether it is a workload other than a pod.
func (k Key) MakesPods() bool { return k.Row().Is(kinds.Workload) && !k.Is(kinds.Pod) }

// Read names the read that lists its kind.
func (k Key) Read() string { return kinds.ReadOf(k.Group, k.Kind) }

// IsListedBy reports whether a read, such as "policies.example.test", lists the object's kind. It guesses the plural,
// and accepts any group if the key has none.
func (k Key) IsListedBy(read string) bool {
	plural, group, _ := strings.Cut(read, ".")
	stem := strings.TrimSuffix(strings.ToLower(k.Kind), "y")
	isItsPlural := strings.HasPrefix(plural, stem) && len(plural) <= len(stem+"ies")
	return (k.Group == "" || k.Group == group) && isItsPlural
}

// Title names it in a sentence.
func (k Key) Title() string { return k.Kind + " " + k.String() }

// Describe suggests the command that shows it. If its name is not known, the command shows every object of its kind.
func (k Key) Describe() string {
	if k.Kind == "" || k.Kind == kinds.UnknownKind {
		return words.Command("kubectl describe KIND", k.Ref)
	}
	resource := strings.ToLower(k.Kind)
	if k.Row() == nil && k.Group != "" && k.Group != kinds.UnknownGroup {
		resource += "." + k.Group
	}
	command := "kubectl describe " + words.ShellWord(resource)
	if !words.IsNamed(k.Name) {
		return words.InNamespace(command, k.Namespace)
	}
	return words.Command(command, k.Ref)
}

// InAnyNamespace returns the key without its namespace, as a kubectl table without a NAMESPACE column gives it.
func (k Key) InAnyNamespace() Key {
	k.Namespace = ""
	return k
}

// Compare orders keys by namespace, name and kind.
func (k Key) Compare(other Key) int {
	if order := strings.Compare(k.Namespace, other.Namespace); order != 0 {
		return order
	}
	if order := strings.Compare(k.Name, other.Name); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(k.Kind, other.Kind), strings.Compare(k.Group, other.Group))
}

// SortedKeys returns the keys of a map in order.
func SortedKeys[T any](byKey map[Key]T) []Key {
	return slices.SortedFunc(maps.Keys(byKey), Key.Compare)
}

// Titles names up to three objects in a sentence.
func Titles(keys []Key) string {
	titles := make([]string, len(keys))
	for i, key := range keys {
		titles[i] = key.Kind + "/" + key.Name
	}
	return words.Listed(titles, 3)
}
