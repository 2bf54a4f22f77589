package journal

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

// lossWindow is how long before the cluster was found to be gone a failed watch is attributed to that loss, and not
// reported separately.
const lossWindow = 10 * time.Second

// recorded is a journal as it was read.
type recorded struct {
	store.Journal
	bundle  *store.Bundle
	cluster *store.Cluster
	entries []*entry
	// histories are in the order in which their objects were first seen.
	histories []*history
	// lost is where the cluster stopped answering for good, and end where the recorder finished. Either may be nil.
	lost, end *entry
	damage    error
}

func (r *recorded) source() string { return path.Join(r.Name, store.JournalFile) }

func (r *recorded) isOneOfSeveral() bool {
	return r.Member != nil && len(r.bundle.Manifest.Recorded(r.Journal)) > 1
}

// otherClusters returns the reads that tie the recording to the other clusters of its run, and to those that were left out.
func (r *recorded) otherClusters() []bundle.Read {
	reads := slices.Clone(r.bundle.Manifest.LeftOut(r.Journal))
	if r.Member != nil {
		for _, secret := range r.Member.Secrets {
			reads = append(reads, bundle.Read{What: readname.KubeconfigSecret, Namespace: secret.Namespace, Name: secret.Name, Outcome: bundle.OK})
		}
	}
	return reads
}

// readJournal reads a journal's entries. A torn last line is normal if the recorder was killed, so only a bad line
// before another counts as damage.
func readJournal(b *store.Bundle, journal store.Journal) *recorded {
	r := &recorded{Journal: journal, bundle: b}
	if r.isOneOfSeveral() {
		r.Label = journal.Member.Name
	}
	file, err := b.OpenFile(r.source())
	if err != nil {
		r.damage = err
		return r
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, store.MaxFileSize)
	living := map[objectID]*history{}
	var torn error
	for line := 1; lines.Scan(); line++ {
		// A recorder that was killed, or is still writing, leaves its last line incomplete. So a bad line counts as
		// damage only if another follows it.
		r.damage, torn = cmp.Or(r.damage, torn), nil
		if e := (&entry{line: line}); json.Unmarshal(lines.Bytes(), e) == nil && e.Op != "" {
			r.add(e, living)
		} else {
			torn = fmt.Errorf("line %d of %s is damaged", line, r.source())
		}
	}
	r.damage = cmp.Or(r.damage, lines.Err())
	return r
}

// add applies one entry. living holds the history of each object that has not been deleted.
func (r *recorded) add(e *entry, living map[objectID]*history) {
	r.entries = append(r.entries, e)
	switch h := living[e.id()]; {
	case e.Op == opCluster:
		r.cluster, r.lost = e.Cluster, nil
	case e.Op == opLost:
		r.lost = cmp.Or(r.lost, e)
	case e.Op == opFound:
		r.lost = nil
	case e.Op == opEnd:
		r.end = e
	case e.Op == opAdd:
		h = &history{objectID: e.id(), states: []*entry{e}}
		living[e.id()], r.histories = h, append(r.histories, h)
	case e.Op == opPatch && h != nil:
		h.states = append(h.states, e)
	case e.Op == opDelete && h != nil:
		h.deleted = e
		delete(living, e.id())
	}
}

// after returns the position that follows every entry up to a time, or every entry if the time is zero.
func (r *recorded) after(t time.Time) *entry {
	place := &entry{Time: r.Started}
	for _, e := range r.entries {
		if !t.IsZero() && e.Time.After(t) {
			break
		}
		place.Time, place.line = e.Time, e.line+1
	}
	return place
}

func (r *recorded) before(cut *entry) []*entry {
	n, _ := slices.BinarySearchFunc(r.entries, cut.line, func(e *entry, line int) int { return e.line - line })
	return r.entries[:n]
}

// readsAt returns the latest reads of every source before cut.
func (r *recorded) readsAt(cut *entry) (reads []bundle.Read) {
	latest := map[string][]bundle.Read{}
	for _, e := range r.before(cut) {
		// A read that fails as the cluster goes away does not replace an earlier one.
		isNearLoss := r.lost != nil && r.lost.Time.Sub(e.Time) < lossWindow
		failedWithCluster := isNearLoss && len(e.Reads) == 1 && e.Reads[0].Outcome == bundle.Failed
		if _, known := latest[e.Name]; e.Op == opRead && (!failedWithCluster || !known) {
			latest[e.Name] = e.Reads
		}
	}
	for _, source := range slices.Sorted(maps.Keys(latest)) {
		reads = append(reads, latest[source]...)
	}
	return reads
}

// gaps returns reads that describe what is missing from the recording before cut.
func (r *recorded) gaps(cut *entry) (reads []bundle.Read) {
	gap := func(format string, args ...any) {
		reads = append(reads, bundle.Read{What: readname.Journal, Outcome: bundle.CutOff, Detail: fmt.Sprintf(format, args...)})
	}
	reads = r.otherClusters()
	if r.damage != nil {
		reads = append(reads, bundle.Read{What: readname.Journal, Outcome: bundle.Failed, Detail: r.damage.Error()})
	}
	if last := r.after(time.Time{}); r.end == nil {
		gap("the recorder did not finish: it crashed, was killed, could not write or is still running; its last entry is of %s", clock(last.Time))
	} else if r.cluster == nil && r.lost != nil {
		gap("the recorder reached no cluster: %s", r.lost.Detail)
	}
	broken := map[string]*entry{}
	for _, e := range r.before(cut) {
		switch since := broken[e.Name]; {
		case e.Op == opGap:
			gap("at %s: %s", clock(e.Time), e.Detail)
		case e.Op != opRead || len(e.Reads) == 0 || !isWatched(e.Reads[0].What):
		case e.Reads[0].Outcome == bundle.Failed:
			broken[e.Name] = cmp.Or(since, e)
		case since != nil:
			gap("%s were not watched from %s to %s: %s", e.Reads[0].What, clock(since.Time), clock(e.Time), since.Reads[0].Detail)
			delete(broken, e.Name)
		}
	}
	return reads
}

// isWatched reports whether a read is of something that a recorder watches, as opposed to logs and usage.
func isWatched(what string) bool {
	return !slices.Contains([]string{readname.Log, readname.PreviousLog, readname.NodeUsage, readname.PodUsage}, what)
}

func clock(t time.Time) string { return t.UTC().Format(time.TimeOnly) }

func (r *recorded) usageBefore(cut *entry) (usage []bundle.Usage) {
	for _, e := range r.before(cut) {
		usage = append(usage, e.Usage...)
	}
	return usage
}

// addMeasurements adds the usage before cut, and every log. Even a log taken after cut, during a teardown, covers the
// time before it.
func (r *recorded) addMeasurements(e *bundle.Evidence, cut *entry) {
	logs := map[string]*entry{}
	for _, line := range r.entries {
		if line.Op == opLog {
			logs[path.Join(r.Name, line.File)] = line
		}
	}
	e.Usage = append(r.usageBefore(cut), e.Usage...)
	for _, source := range slices.Sorted(maps.Keys(logs)) {
		line := logs[source]
		pod, container, _ := strings.Cut(line.Name, "/")
		text, err := r.bundle.ReadFile(source)
		if err != nil {
			e.Reads = append(e.Reads, bundle.Read{What: readname.Log, Namespace: line.Namespace, Name: line.Name, Outcome: bundle.Failed, Detail: err.Error()})
			continue
		}
		e.Logs = append(e.Logs, &bundle.Log{
			Namespace: line.Namespace, Pod: pod, Container: container, Previous: line.Previous, Scan: line.Scan,
			Text: string(text), Origin: bundle.Origin{Source: source, Seen: line.Time},
		})
	}
	e.Logs = withoutRepeatedLines(e.Logs)
}
