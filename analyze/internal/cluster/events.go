package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/parallel"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

// Event is a Kubernetes event with its times and count normalised, since the two event APIs keep them in different
// fields.
type Event struct {
	*bundle.Event
	// About is shared by all events of the object.
	About       *Key
	First, Last time.Time
	// Times is how often it happened, at least once.
	Times int
	// container and image are those that an event of a pod names.
	container, image string
}

func newEvent(e *bundle.Event, about *Key) *Event {
	first := when.FirstKnown(e.FirstTimestamp.Time, e.EventTime.Time, e.LastTimestamp.Time, e.CreationTimestamp.Time)
	last, count := when.Latest(first, e.LastTimestamp.Time), int(e.Count)
	if e.Series != nil {
		last, count = when.Latest(last, e.Series.LastObservedTime.Time), int(e.Series.Count)
	}
	return &Event{Event: e, About: about, First: first, Last: last, Times: max(count, 1)}
}

// readPodEvents sets the container and image of each event. Each distinct message is parsed once.
func readPodEvents(events []*Event) {
	type wording struct{ fieldPath, message string }
	read := map[wording]*Event{}
	for _, e := range events {
		said := wording{e.InvolvedObject.FieldPath, e.Message}
		if same := read[said]; same != nil {
			e.container, e.image = same.container, same.image
			continue
		}
		read[said], e.container, e.image = e, message.Container(said.fieldPath, e.Message), message.Image(e.Message)
	}
}

// Began returns when a recurring event first happened. It is zero for an event from a kubectl table, which shows only
// the last time.
func (e *Event) Began() time.Time {
	if e.Origin.Partial && e.Count == 0 {
		return time.Time{}
	}
	return e.First
}

// Newest returns the one of one or more events that happened last.
func Newest(events []*Event) *Event {
	return slices.MaxFunc(events, func(a, b *Event) int { return a.Last.Compare(b.Last) })
}

// WithReason returns the events that have one of the reasons.
func WithReason(events []*Event, reasons ...string) []*Event {
	return list.Where(events, func(e *Event) bool { return slices.Contains(reasons, e.Reason) })
}

// indexEvents groups the events by their object, in order and without duplicates.
func (ix *Index) indexEvents() {
	for _, raw := range ix.evidence.Events {
		about := raw.InvolvedObject
		key := ix.ResolveIn(kinds.GroupOf(about.APIVersion), bundle.Ref{Kind: about.Kind, Namespace: about.Namespace, Name: about.Name})
		if ix.eventIsOver(key, raw.Origin) {
			continue
		}
		if earlier := ix.events[key]; len(earlier) > 0 {
			ix.events[key] = append(earlier, newEvent(raw, earlier[0].About))
		} else {
			ix.events[key] = []*Event{newEvent(raw, new(key))}
		}
	}
	for _, events := range parallel.Map(slices.Collect(maps.Values(ix.events)), sortAndDeduplicate) {
		ix.events[*events[0].About] = events
	}
}

// sortAndDeduplicate sorts the events of one object by time, and removes duplicates.
func sortAndDeduplicate(events []*Event) []*Event {
	if events[0].About.Is(kinds.Pod) {
		readPodEvents(events)
	}
	slices.SortFunc(events, func(a, b *Event) int {
		if order := cmp.Or(a.First.Compare(b.First), strings.Compare(a.Reason, b.Reason), strings.Compare(a.Name, b.Name)); order != 0 {
			return order
		}
		return cmp.Or(b.Times-a.Times, strings.Compare(a.Message, b.Message), strings.Compare(a.Origin.Source, b.Origin.Source))
	})
	return slices.CompactFunc(events, sameEvent)
}

// sameEvent recognises an event that arrived twice: from both event APIs, or from the journal and the snapshot.
func sameEvent(a, b *Event) bool {
	if a.Name != b.Name || a.Reason != b.Reason || !a.First.Equal(b.First) {
		return false
	}
	return a.Name != "" || a.Message == b.Message && a.container == b.container
}

// WithEvents returns the objects that have events, in order.
func (ix *Index) WithEvents() []Key { return SortedKeys(ix.events) }

// AllEvents returns the events for a key, oldest first. It includes those of earlier objects with the same name.
func (ix *Index) AllEvents(key Key) []*Event { return ix.events[key] }

// Events returns an object's events, oldest first, without those of an earlier object of the same name. If no event has
// the object's UID, all are kept, because the UIDs of static pods and restored objects never match their events.
func (ix *Index) Events(key Key) []*Event {
	events, o := ix.events[key], ix.objects[key]
	if o == nil || o.Meta == nil || o.Meta.UID == "" {
		return events
	}
	isOwn := func(e *Event) bool { return e.InvolvedObject.UID == o.Meta.UID }
	if !slices.ContainsFunc(events, isOwn) {
		return events
	}
	return list.Where(events, func(e *Event) bool { return isOwn(e) || e.InvolvedObject.UID == "" })
}
