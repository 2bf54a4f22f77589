package table

import (
	"cmp"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/ingest/text/output"
	"github.com/inquest/inquest/internal/kube/kinds"
)

const (
	seenPattern = `(?P<last>` + kinds.AgeShape + `)(?: \(x(?P<count>\d+) over (?P<first>` + kinds.AgeShape + `)\))?`
	typePattern = `(?P<type>Normal|Warning)\s+(?P<reason>\w+)`
	partPattern = `(?:(?P<part>spec\.\w+\{[^}]+\})\s+)?`
	// fromPattern is a reporter: "kubelet", "kubelet, node-1", or the blank that the new event API leaves.
	fromPattern = `(?:(?P<from>[A-Za-z][-\w./]*(?:, \S+)?)\s{2,}|(?P<from2>kubelet|[-a-z]+-(?:controller|scheduler)|[a-z]+/[-a-z0-9]+\.[-a-z0-9.]+)\s)?\s*`
)

// The rows of kubectl describe, and of kubectl get events, kubectl events and flux events.
var eventRows = []*lazy.Pattern{
	lazy.Regexp(`^(?:(?P<namespace>[a-z0-9][-a-z0-9]*)\s+)?` + seenPattern + `\s+` + typePattern + `\s+(?P<object>[A-Za-z.]+/\S+)\s+(?P<message>.*)$`),
	lazy.Regexp(`^` + typePattern + `\s+` + seenPattern + `\s+` + fromPattern + `(?P<message>.*)$`),
	// Before 1.11, kubectl get events had the event's own name, which starts with the object's.
	lazy.Regexp(`^(?:(?P<namespace>[a-z][-a-z0-9]*)\s+)?(?P<last>` + kinds.AgeShape + `)\s+(?P<first>` + kinds.AgeShape + `)\s+(?P<count>\d+)\s+` +
		`(?P<name>\S+?)(?:\.[0-9a-f]{16})?\s+(?P<kind>[A-Z]\w+)\s+` + partPattern + typePattern + `\s+` + fromPattern + `(?P<message>.*)$`),
	// Before 1.8, describe began a row with the ages and the count.
	lazy.Regexp(`^(?P<first>` + kinds.AgeShape + `)\s+(?P<last>` + kinds.AgeShape + `)\s+(?P<count>\d+)\s+\{?(?P<from>[a-z][-\w./]*)(?:,? [-\w.]*)?\}?\s+` +
		partPattern + typePattern + `\s+(?P<message>.*)$`),
	// A row whose age was left out is known by its reason, which is several words run together.
	lazy.Regexp(`^(?P<type>Warning)\s+(?P<reason>(?:[A-Z][a-z]+){2,})\s+` + fromPattern + `(?P<message>[^\s\d<].*|\d+/\d+ .*)$`),
}

// wideColumns are what -o wide puts around the message: the subobject and source before, and more after.
var wideColumns = lazy.Regexp(`^(?:(spec\.\w+\{[^}]+\})\s+)?(?:[a-z][-a-z0-9./_]*(?:, \S+)?\s{2,})?(.*?)\s{2,}(` + kinds.AgeShape + `)\s+(\d+)\s+\S+\.[0-9a-f]+$`)

// Event is a row of a table of events.
type Event struct {
	Type, Reason, Message string
	// Object is "kind/name". It is empty in a description, which has a Reporter in its place.
	Namespace, Object, FieldPath, Reporter string
	// First and Last are ages.
	First, Last string
	// Count is zero if the row does not show how often, or since when, the event has happened.
	Count int32
}

// EventIn reads a row of events, and returns nil for any other line.
func EventIn(text string) *Event {
	if !strings.Contains(text, "Normal") && !strings.Contains(text, "Warning") {
		return nil
	}
	for _, pattern := range eventRows {
		if m := pattern.FindStringSubmatch(strings.ReplaceAll(text, "\t", "  ")); m != nil {
			return eventOf(pattern.SubexpNames(), m)
		}
	}
	return nil
}

func eventOf(names, match []string) *Event {
	cell := map[string]string{}
	for i, name := range names {
		cell[name] = match[i]
	}
	e := &Event{
		Type: cell["type"], Reason: cell["reason"], Message: cell["message"], Namespace: cell["namespace"], Object: cell["object"],
		Reporter: cell["from"] + cell["from2"], First: cmp.Or(cell["first"], cell["last"]), Last: cell["last"], Count: output.Count(cell["count"]),
	}
	if e.FieldPath = cell["part"]; cell["kind"] != "" {
		e.Object = cell["kind"] + "/" + cell["name"]
	}
	if e.Object == "" {
		e.Count = max(e.Count, 1)
	} else if m := wideColumns.FindStringSubmatch(e.Message); m != nil {
		e.FieldPath, e.Message, e.First, e.Count = m[1], m[2], m[3], max(output.Count(m[4]), 1)
	}
	return e
}
