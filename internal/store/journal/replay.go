package journal

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/message"
)

// replay is the bundle.Recording of a journal.
type replay struct {
	*recorded
	// logs are those of the journal and of the snapshot that completes it.
	logs []*bundle.Log
}

// offerReplay sets e.Recording, through which the analysis can see the cluster at an earlier time. Call it when the
// evidence has all its logs.
func (r *recorded) offerReplay(e *bundle.Evidence) {
	if r.cluster != nil {
		e.Recording, e.APIOutages = &replay{r, slices.Clone(e.Logs)}, r.apiOutages()
	}
}

func (r *replay) Span() (from, until time.Time) {
	// The span starts at the first read of any kind. A kind that is installed later, or is slow to list, just shows as
	// a gap in the evidence for an earlier time.
	firstRead := slices.IndexFunc(r.entries, func(e *entry) bool { return e.Op == opRead })
	until = r.lastContact().Time
	if firstRead < 0 {
		return until, until
	}
	return r.entries[firstRead].Time, until
}

func (r *replay) At(moment time.Time) *bundle.Evidence {
	cut := r.after(moment)
	e := &bundle.Evidence{Time: moment, Label: r.Label, Began: r.Started, Usage: r.usageBefore(cut)}
	r.addObjects(e, cut, nil)
	end := r.lastContact().Time
	for _, log := range r.logs {
		if then := logAt(log, moment.Add(clockLead(log, end))); then != nil {
			e.Logs = append(e.Logs, then)
		}
	}
	r.addReads(e, cut)
	return withoutAbsentValues(e)
}

// minClockLead allows for the time that a snapshot takes to read its logs.
const minClockLead = 30 * time.Second

// clockLead estimates how far the clock that dated a log's lines is ahead. It is zero unless the last line is dated
// more than minClockLead after the log was read.
func clockLead(log *bundle.Log, recordingEnd time.Time) time.Duration {
	_, last := spanOf(log.Text)
	read := slices.MaxFunc([]time.Time{log.Origin.Seen, recordingEnd}, time.Time.Compare)
	if lead := last.Sub(read); lead > minClockLead {
		return lead
	}
	return 0
}

// logAt returns the lines that a container had logged by a time, or nil if it had logged none.
func logAt(log *bundle.Log, moment time.Time) *bundle.Log {
	length := 0
	for line := range strings.Lines(log.Text) {
		if at, _ := message.SplitTimestamp(line); at.After(moment) {
			break
		}
		length += len(line)
	}
	if length == len(log.Text) {
		return log
	}
	if length == 0 {
		return nil
	}
	// It logged more afterwards, so it was still running.
	then := *log
	then.Text, then.Previous = log.Text[:length], false
	return &then
}
