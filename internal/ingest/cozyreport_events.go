package ingest

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/lazy"
)

// addCozyEvents merges the report's three sources of events, so that no event counts twice. The output of kubectl
// describe, which is in the evidence already, has the counts. events-warnings.txt has exact times and whole messages.
// The table in events.txt has all other events.
func addCozyEvents(evidence *bundle.Evidence, t tree, now time.Time) {
	var warnings, rows []*bundle.Event
	if file, found := t.file("kubernetes/events-warnings.txt"); found {
		warnings = readWarnings(file)
		if read := cozyRead(file, file.Path); read.Outcome != bundle.OK {
			evidence.Reads = append(evidence.Reads, read)
		}
	}
	if file, found := t.file("kubernetes/events.txt"); found {
		table := readCozyTable(file, "events", now)
		rows, evidence.Reads = table.Events, append(evidence.Reads, table.Reads...)
	}
	alignClock(rows, warnings)
	alignClock(evidence.Events, warnings)
	events := joinEvents(evidence.Events, warnings, func(described, exact *bundle.Event) {
		described.Message = exact.Message
		if !exact.LastTimestamp.IsZero() {
			if described.Count <= 1 || exact.LastTimestamp.Before(&described.FirstTimestamp) {
				described.FirstTimestamp = exact.LastTimestamp
			}
			described.LastTimestamp = exact.LastTimestamp
		}
	})
	evidence.Events = joinEvents(events, rows, func(known, row *bundle.Event) {
		if known.LastTimestamp.IsZero() {
			known.LastTimestamp = row.LastTimestamp
		}
	})
}

var warningRecord = lazy.Regexp(`^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ|<nil>|null|)\t([^/\t]*)/([A-Za-z0-9]+)/([^\t]+)\t([^\t]*)\t(.*)$`)

// readWarnings reads tab-separated records whose messages go on over further lines.
func readWarnings(file archive.File) (events []*bundle.Event) {
	var messages [][]string
	for line := range strings.Lines(string(cozyMarker.ReplaceAll(file.Data, nil))) {
		line = strings.TrimRight(line, "\r\n")
		if m := warningRecord.FindStringSubmatch(line); m != nil {
			event := &bundle.Event{Origin: bundle.Origin{Source: file.Path, Partial: true}}
			event.Type, event.Reason, event.Namespace, event.LastTimestamp.Time = corev1.EventTypeWarning, m[5], m[2], parseTime(m[1])
			event.InvolvedObject = corev1.ObjectReference{Namespace: m[2], Kind: m[3], Name: m[4]}
			events, messages = append(events, event), append(messages, []string{m[6]})
		} else if last := len(messages) - 1; last >= 0 {
			messages[last] = append(messages[last], line)
		}
	}
	for i, event := range events {
		event.Message = strings.TrimSpace(strings.Join(messages[i], "\n"))
	}
	return events
}

// eventKey identifies an event in all three sources. It uses only the message's first line and ignores a Node's
// namespace, because the table cuts messages there and lists Nodes under a namespace.
func eventKey(e *bundle.Event) string {
	about := e.InvolvedObject
	if about.Kind == "Node" {
		about.Namespace = ""
	}
	text := strings.Join(strings.Fields(strings.TrimRight(firstLine(e.Message), ". ")), " ")
	return strings.Join([]string{strings.ToLower(about.Kind), about.Namespace, about.Name, e.Reason, text}, "\x00")
}

func byKey(events []*bundle.Event) map[string][]*bundle.Event {
	grouped := map[string][]*bundle.Event{}
	for _, event := range events {
		grouped[eventKey(event)] = append(grouped[eventKey(event)], event)
	}
	return grouped
}

// joinEvents pairs each event of more with the next known event that has the same key, and calls improve on the pair.
// It appends the events that have no partner.
func joinEvents(known, more []*bundle.Event, improve func(known, other *bundle.Event)) []*bundle.Event {
	unpaired, joined := byKey(known), slices.Clone(known)
	for _, event := range more {
		if key := eventKey(event); len(unpaired[key]) > 0 {
			improve(unpaired[key][0], event)
			unpaired[key] = unpaired[key][1:]
		} else {
			joined = append(joined, event)
		}
	}
	return joined
}

// alignClock corrects the times of events that were given only as ages. Those were counted back from the end of the
// report, although each file was printed earlier. Comparing with the exact events gives each file's delay. Ages are
// rounded down, so the smallest difference is the best estimate.
func alignClock(aged, exact []*bundle.Event) {
	exactByKey, delays := byKey(exact), map[string]time.Duration{}
	for key, events := range byKey(aged) {
		// A repeating event is of no use here: it may have happened again between the two reads.
		partners := exactByKey[key]
		isOnePair := len(events) == 1 && len(partners) == 1
		if isOnePair && events[0].Count <= 1 && !partners[0].LastTimestamp.IsZero() {
			source, delay := events[0].Origin.Source, events[0].LastTimestamp.Sub(partners[0].LastTimestamp.Time)
			if least, known := delays[source]; delay.Abs() < time.Hour && (!known || delay < least) {
				delays[source] = delay
			}
		}
	}
	for _, event := range aged {
		for _, at := range []*time.Time{&event.FirstTimestamp.Time, &event.LastTimestamp.Time} {
			if !at.IsZero() {
				*at = at.Add(-delays[event.Origin.Source])
			}
		}
	}
}
