package record

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// kindAsKey matches a field whose key is a kind, as in VolumeAttachment="csi-1f".
// It needs two words, since a one-word key is often not a kind.
var (
	kindAsKey   = lazy.Regexp(`^(?:[A-Z][a-z]+){2,}$`)
	notKindKey  = lazy.Regexp(`(?:Name|Namespace|Version|Type|Id|Kind|Group|Path|Time|Status|State|Phase|Code|Count)$`)
	objectsName = lazy.Regexp(`^` + dnsName + `$`)
)

// Subjects returns the objects that a controller was working on when it wrote the record.
func Subjects(r Record) []Name {
	if names := subjectsOf(r); len(names) > 0 {
		return names
	}
	for _, field := range r.Fields {
		if kindAsKey.MatchString(field.Key) && !notKindKey.MatchString(field.Key) && objectsName.MatchString(field.Value) {
			return []Name{{Kind: field.Key, Name: field.Value}}
		}
	}
	if name, found := subjectOfMessage(r); found {
		return []Name{name}
	}
	// The fields may name only the controller, and the message an object of its kind.
	controller := strings.NewReplacer("-", "", "_", "").Replace(r.Field("controller"))
	if controller == "" {
		return nil
	}
	return slices.DeleteFunc(Names(r), func(name Name) bool { return !strings.EqualFold(name.Kind, controller) })
}

// subjectOfMessage finds the field that names what the message is about: `"Cannot place pod" pod="web-0"`,
// or `"Updating the Widget failed" namespace="shop" name="orders"`. Any other such field may only say where the program runs.
func subjectOfMessage(r Record) (Name, bool) {
	namespace, words := r.Field("namespace"), strings.Fields(strings.ToLower(strings.NewReplacer(",", " ", ":", " ").Replace(r.Message)))
	for _, field := range r.Fields {
		kind := strings.TrimRight(strings.TrimSuffix(strings.ToLower(field.Key), "name"), "_.-")
		if kind != "namespace" && slices.Contains(words, kind) && isKindWord(kind) && objectsName.MatchString(field.Value) {
			return Name{Kind: kind, Namespace: namespace, Name: field.Value}, true
		}
	}
	name := Name{Kind: kindIn(r.Message), Namespace: namespace, Name: r.Field("name")}
	return name, name.Kind != "" && objectsName.MatchString(name.Name)
}

// Writer returns the pod that wrote a record, if a field such as hostname has a pod's generated name.
func Writer(r Record) []Name {
	return Hints(r.Field("hostname", "instance", "logging_pod", "pod_name", "pod"))
}

// Resource returns the kind with its group, as kubectl takes it: "deployments.apps".
func (n Name) Resource() string { return strings.TrimSuffix(n.Kind+"."+n.Group, ".") }
