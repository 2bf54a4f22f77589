package table

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/app/serve/view"
)

// eventColumns serve the events of both API groups.
var eventColumns = []column{
	computed("Last Seen", func(e row) string { return e.since(lastSeen(e)) }),
	field("Type", "type", ""),
	field("Reason", "reason", ""),
	computed("Object", eventSubject),
	wide(computed("Subobject", func(e row) string { return e.Part(e.named("involvedObject")).Text("fieldPath") })),
	wide(computed("Source", eventSource)),
	computed("Message", func(e row) string { return strings.TrimSpace(e.Text(e.named("message"))) }),
	wide(computed("First Seen", func(e row) string { return e.since(firstSeen(e)) })),
	wide(computed("Count", func(e row) string { return fmt.Sprint(cmp.Or(e.Number("series.count"), e.Number(e.named("count")), 1)) })),
	wide(name),
}

// named translates the name of a core/v1 Event field into the name that this event uses. For example, "message" is
// "note" in events.k8s.io.
func (r row) named(field string) string { return view.EventField(r.Object, field) }

func firstSeen(e row) time.Time {
	return cmp.Or(e.Time(e.named("firstTimestamp")), e.Time("eventTime"))
}

func lastSeen(e row) time.Time {
	return cmp.Or(e.Time("series.lastObservedTime"), e.Time(e.named("lastTimestamp")), firstSeen(e))
}

func eventSubject(e row) string {
	subject := e.Part(e.named("involvedObject"))
	return strings.TrimSuffix(strings.ToLower(subject.Text("kind"))+"/"+subject.Text("name"), "/")
}

func eventSource(e row) string {
	source := e.Part(e.named("source"))
	component, instance := cmp.Or(source.Text("component"), e.Text(e.named("reportingComponent"))), cmp.Or(source.Text("host"), e.Text("reportingInstance"))
	return strings.TrimSuffix(component+", "+instance, ", ")
}
