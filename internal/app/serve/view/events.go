package view

import "github.com/inquest/inquest/internal/kube/kinds"

// An API server serves each event in two groups, with other names for some of its fields.
const newerEventsGroup = "events.k8s.io"

// newerEventFields maps the fields of the core group to those of the newer one.
var newerEventFields = map[string]string{
	"involvedObject": "regarding", "message": "note", "reportingComponent": "reportingController", "source": "deprecatedSource",
	"firstTimestamp": "deprecatedFirstTimestamp", "lastTimestamp": "deprecatedLastTimestamp", "count": "deprecatedCount",
}

func (c *Cluster) addNewerEvents() {
	newer := *c.of(kinds.Event)
	newer.Group, newer.Version, newer.ShortNames = newerEventsGroup, "v1", nil
	c.Resources = append(c.Resources, &newer)
}

// convertEvent gives an event of either group the field names of the wanted one.
func convertEvent(event Object, group string) {
	for from, to := range newerEventFields {
		if group != newerEventsGroup {
			from, to = to, from
		}
		if value, found := event[from]; found {
			event[to] = value
			delete(event, from)
		}
	}
}

// EventField takes the name of a core/v1 Event field, and returns its name in this event, which may be of either API
// group.
func EventField(event Object, field string) string {
	if newer, differs := newerEventFields[field]; differs && event.Has(newer) {
		return newer
	}
	return field
}
