package journal

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// withoutRepeatedLines removes from each followed (streamed) log the lines that a snapshot's log or a crash log of the
// same container also has, so that no error counts twice. The other log gets the followed log's Scan, since a followed
// log with no lines left is dropped.
func withoutRepeatedLines(logs []*bundle.Log) []*bundle.Log {
	type container struct{ namespace, pod, name string }
	unbroken := map[container][]*bundle.Log{}
	var followed []*bundle.Log
	for _, log := range logs {
		if key := (container{log.Namespace, log.Pod, log.Container}); log.Scan == nil {
			unbroken[key] = append(unbroken[key], log)
		} else {
			followed = append(followed, log)
		}
	}
	spent := map[*bundle.Log]bool{}
	for _, log := range followed {
		whole := log.Text
		for _, other := range unbroken[container{log.Namespace, log.Pod, log.Container}] {
			first, last := spanOf(other.Text)
			if first.IsZero() || withoutSpan(whole, first, last) == whole {
				continue
			}
			log.Text, other.Scan = withoutSpan(log.Text, first, last), log.Scan
			// Backdate the followed excerpt, so that a search for the container's latest log finds the unbroken one.
			if first.Before(log.Origin.Seen) {
				log.Origin.Seen = first
			}
			log.Previous, spent[log] = other.Previous, !hasOwnLine(log.Text)
		}
	}
	return slices.DeleteFunc(logs, func(log *bundle.Log) bool { return spent[log] })
}

// spanOf returns the times of a log's first and last lines.
func spanOf(text string) (first, last time.Time) {
	text = strings.TrimSuffix(text, "\n")
	first, _ = message.SplitTimestamp(text)
	last, _ = message.SplitTimestamp(text[strings.LastIndexByte(text, '\n')+1:])
	return first, last
}

func withoutSpan(text string, first, last time.Time) string {
	var rest strings.Builder
	for line := range strings.Lines(text) {
		if at, _ := message.SplitTimestamp(line); at.Before(first) || at.After(last) {
			rest.WriteString(line)
		}
	}
	return rest.String()
}

func hasOwnLine(text string) bool {
	for line := range strings.Lines(text) {
		if _, said := message.SplitTimestamp(line); !bundle.IsOmission(said) {
			return true
		}
	}
	return false
}
