package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// logTail is how much of a log's end is searched.
const logTail = 256 << 10

func (ix *Index) indexLogs() {
	for _, log := range ix.evidence.Logs {
		key := KeyOf(kinds.Pod, log.Namespace, log.Pod)
		ix.logs[key] = append(ix.logs[key], log)
	}
	for _, logs := range ix.logs {
		slices.SortFunc(logs, func(a, b *bundle.Log) int {
			return cmp.Or(b.Origin.Seen.Compare(a.Origin.Seen), strings.Compare(a.Origin.Source, b.Origin.Source))
		})
	}
}

// Logs returns the logs of a pod's containers, newest first.
func (ix *Index) Logs(p *Pod) []*bundle.Log { return ix.logs[p.Key] }

// Log returns a container's log, or nil. It prefers the latest finished instance if finished is set, and otherwise the
// current one.
func (ix *Index) Log(c *Container, finished bool) (best *bundle.Log) {
	wantPrevious := finished && c.Status.State.Terminated == nil
	for _, log := range ix.Logs(c.Pod) {
		isAnothers := log.Container != c.Name && c.Name != "" && log.Container != ""
		if isAnothers || strings.TrimSpace(log.Text) == "" {
			continue
		}
		if best == nil || best.Previous != wantPrevious && log.Previous == wantPrevious {
			best = log
		}
	}
	return best
}

// TellingLines returns the few lines of a log that best explain why its container ended, best first. They are scrubbed.
func (ix *Index) TellingLines(log *bundle.Log) []message.Line { return ix.telling(log) }

func (ix *Index) readTellingLines(log *bundle.Log) []message.Line {
	const mostLines = 5
	return message.TellingLines(ix.Tail(log), mostLines)
}

// CiteLog quotes the lines of a container's log, or its termination message, that best explain its end.
func (ix *Index) CiteLog(c *Container, finished bool, limit int) (citations []Citation) {
	if log := ix.Log(c, finished); log != nil {
		lines := ix.TellingLines(log)
		for _, line := range lines[:min(len(lines), limit)] {
			citations = append(citations, ix.CiteLine(log, line))
		}
	}
	exit := c.LastExit()
	if !finished || exit == nil || len(citations) >= limit {
		return citations
	}
	// With FallbackToLogsOnError, the termination message is the end of the log.
	for _, line := range message.TellingLines(ix.Scrub(exit.Message), limit-len(citations)) {
		citations = append(citations, ix.CiteAt(c.Pod.Object, exit.FinishedAt.Time, record.Quote(line.Text)))
	}
	return citations
}

// Tail returns the end of a log, redacted. It is redacted as a whole, because a multi-line secret is not recognised
// line by line.
func (ix *Index) Tail(log *bundle.Log) string { return ix.Scrub(RawTail(log)) }

// RawTail is Tail before it is scrubbed. It must not be quoted.
func RawTail(log *bundle.Log) string { return lastBytes(log.Text, logTail) }

// CiteLine quotes what one line of a log says. The line must have been scrubbed.
func (ix *Index) CiteLine(log *bundle.Log, line message.Line) Citation {
	return Citation{
		Source: log.Origin.Source, Time: Stamp(line.Time),
		Text: "log: " + ix.Quote(record.Quote(line.Text)), Gist: "log: " + ix.QuoteForFingerprint(line.Text),
	}
}
