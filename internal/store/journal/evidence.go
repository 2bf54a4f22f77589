package journal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
)

// freshness is how long after a journal ends its objects still count as current. Until then, they stand in for what a
// snapshot failed to read.
const freshness = time.Minute

// withJournal merges a snapshot with the recording that it completes. If it completes none, an earlier recording of the
// same cluster is used.
func withJournal(b *store.Bundle, snapshot store.Snapshot, e *bundle.Evidence) *bundle.Evidence {
	for _, journal := range slices.Backward(b.Manifest.Journals) {
		if journal.Name == snapshot.Journal {
			return readJournal(b, journal).completedBy(snapshot, e)
		}
		if snapshot.Journal != "" || snapshot.Cluster.UID == "" || journal.Started.After(snapshot.Time) {
			continue
		}
		if r := readJournal(b, journal); r.cluster != nil && r.cluster.UID == snapshot.Cluster.UID {
			r.addUnder(e, r.after(snapshot.Time))
			break
		}
	}
	return e
}

// completedBy returns the evidence for a recording and the snapshot that completes it. Usually that is the snapshot,
// with the recording merged in. It is the recording alone if the snapshot is of another cluster, read nothing, or was
// taken after a teardown.
func (r *recorded) completedBy(snapshot store.Snapshot, e *bundle.Evidence) *bundle.Evidence {
	whole := r.after(time.Time{})
	e.Began = r.Started
	haveUIDs := r.cluster != nil && r.cluster.UID != "" && snapshot.Cluster.UID != ""
	another := haveUIDs && r.cluster.UID != snapshot.Cluster.UID
	blank := !slices.ContainsFunc(e.Reads, func(read bundle.Read) bool {
		return isWatched(read.What) && (read.Outcome == bundle.OK || read.Count > 0)
	})
	unused := unusedSnapshot{time: snapshot.Time, ofAnotherCluster: another}
	if blank {
		unused.failures = failuresIn(e.Reads)
	}
	switch {
	case r.cluster == nil:
		e.Reads = append(e.Reads, r.gaps(whole)...)
	case another && r.lost == nil:
		e.Reads = append(e.Reads, missingStretch("the recording is of another cluster, and was not used"))
	case another || blank || r.teardown() != nil:
		alone := r.alone(unused)
		combine.TakeTestFrom(alone, e)
		alone.Label = cmp.Or(e.Label, r.Label)
		alone.Reads = append(alone.Reads, slices.DeleteFunc(e.Reads, func(read bundle.Read) bool { return !isOfTheTest(read) })...)
		if !another && !blank {
			alone.Stored.Version = e.Stored.Version
			alone.Stored.Definitions = append(alone.Stored.Definitions, e.Stored.Definitions...)
			alone.Logs = append(alone.Logs, e.Logs...) // of the pods that outlived the teardown
			r.offerReplay(alone)
		}
		return alone
	default:
		e.Label = cmp.Or(e.Label, r.Label)
		r.addUnder(e, whole)
		if r.end != nil && e.Time.Sub(r.end.Time) > freshness {
			e.Reads = append(e.Reads, missingStretch(fmt.Sprintf("the recorder stopped at %s: %s", clock(r.end.Time), r.end.Detail)))
		}
	}
	return e
}

// isOfTheTest reports whether a read is of something other than the cluster.
func isOfTheTest(read bundle.Read) bool {
	return read.What == readname.TestReport || read.What == readname.TestOutput || read.What == readname.Settings
}

// failuresIn returns the failed reads of a snapshot that read nothing from the cluster. The result is never empty.
func failuresIn(reads []bundle.Read) []bundle.Read {
	failures := slices.DeleteFunc(slices.Clone(reads), func(read bundle.Read) bool {
		return read.Outcome == bundle.OK || read.Outcome == bundle.NotServed || isOfTheTest(read)
	})
	if len(failures) == 0 {
		return []bundle.Read{{What: readname.Snapshot, Outcome: bundle.CutOff}}
	}
	return failures
}

// alone returns the cluster as the recording shows it: just before the teardown if there was one, or else as it was last seen.
func (r *recorded) alone(snapshot unusedSnapshot) *bundle.Evidence {
	teardown, cut := r.teardown(), r.after(time.Time{})
	if r.cluster != nil {
		cut = cmp.Or(teardown, r.lastContact())
	}
	e := &bundle.Evidence{Time: cut.Time, Label: r.Label}
	if r.bundle.Verbatim && r.Member != nil {
		e.Stored.Name = r.Member.Name
	}
	r.addObjects(e, cut, nil)
	r.addMeasurements(e, cut)
	r.addReads(e, cut)
	r.offerReplay(e)
	if teardown != nil {
		detail := fmt.Sprintf("this is the recorded state at %s: the releases or their namespaces were then deleted", clock(cut.Time))
		e.Reads = append(e.Reads, bundle.Read{What: readname.AfterTeardown, Outcome: bundle.CutOff, Detail: detail})
		e.Reads = append(e.Reads, r.uninstallGaps(teardown)...)
	}
	// If the cluster vanished after a teardown, nothing was missed. After any other loss of contact, the test may have
	// installed more.
	if loss := r.loss(snapshot); loss != nil && (teardown == nil || loss.What == readname.ConnectionLost) {
		e.Reads = append(e.Reads, *loss)
	}
	if r.end == nil && r.lost == nil {
		// Whatever happened after the last entry is unknown, so this is no evidence of health.
		e.Reads = append(e.Reads, bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: "no snapshot shows how the run ended"})
	}
	return e
}

// addReads adds the recording's reads and gaps as of cut, which say what the evidence is complete for. It is for
// evidence that has no snapshot.
func (r *recorded) addReads(e *bundle.Evidence, cut *entry) {
	e.Reads = slices.Concat(e.Reads, withoutLogsHeld(r.readsAt(cut), e), r.gaps(cut))
	if slices.ContainsFunc(e.Reads, isJournalDamage) {
		// A lost line may have added any object or changed any state, so no list is known to be whole.
		e.Reads = append(slices.DeleteFunc(e.Reads, vouchesForList), bundle.Read{What: readname.Snapshot, Outcome: bundle.CutOff, Detail: "only a damaged journal shows the cluster"})
	}
}

func isJournalDamage(read bundle.Read) bool {
	return read.What == readname.Journal && read.Outcome == bundle.Failed
}

func vouchesForList(read bundle.Read) bool {
	return isWatched(read.What) && (read.Outcome == bundle.OK || read.Outcome == bundle.NotServed)
}

// addUnder merges the recording into a snapshot's evidence. It adds only what the snapshot lacks.
func (r *recorded) addUnder(e *bundle.Evidence, cut *entry) {
	fresh := r.end != nil && r.lost == nil && e.Time.Sub(r.end.Time).Abs() <= freshness
	top := &overlay{reads: slices.Clone(e.Reads), has: identitiesIn(e), time: e.Time, fresh: fresh}
	r.addObjects(e, cut, top)
	r.addMeasurements(e, cut)
	r.offerReplay(e)
	reads := withoutLogsHeld(r.readsAt(cut), e)
	intact := r.damage == nil && !slices.ContainsFunc(slices.Concat(e.Reads, reads), isJournalDamage)
	isCurrent := fresh && intact
	for _, read := range reads {
		switch {
		case isJournalDamage(read), read.What == readname.Log && read.Outcome != bundle.OK:
			e.Reads = append(e.Reads, read)
		case !isWatched(read.What):
		case read.Outcome == bundle.OK && isCurrent && !top.covers(read.What, read.Namespace):
			e.Reads = append(e.Reads, read)
		case read.Outcome != bundle.OK && read.Outcome != bundle.NotServed && top.covers(read.What, read.Namespace):
			e.Reads = append(e.Reads, missingStretch(read.What+" were not being watched at the end: "+read.Detail))
		}
	}
	e.Reads = append(e.Reads, r.gaps(cut)...)
}

// missingStretch returns the read that says why the recording does not cover the whole run.
func missingStretch(why string) bundle.Read {
	return bundle.Read{What: readname.Journal, Outcome: bundle.CutOff, Detail: why}
}

// withoutLogsHeld drops the log reads of each container whose log the evidence already has from another source.
func withoutLogsHeld(reads []bundle.Read, e *bundle.Evidence) []bundle.Read {
	return slices.DeleteFunc(reads, func(read bundle.Read) bool {
		return read.What == readname.Log && slices.ContainsFunc(e.Logs, func(log *bundle.Log) bool {
			return log.Namespace == read.Namespace && log.Pod+"/"+log.Container == read.Name
		})
	})
}

// overlay describes the snapshot that a recording is merged into. The snapshot's objects take precedence.
type overlay struct {
	reads []bundle.Read
	has   map[identity]bool
	time  time.Time
	fresh bool
}

// covers reports whether the snapshot would hold an object if it still existed.
func (o *overlay) covers(what, namespace string) bool {
	return slices.ContainsFunc(o.reads, func(read bundle.Read) bool {
		isTheList := read.What == what && read.Name == ""
		hasNamespace := read.Namespace == "" || read.Namespace == namespace
		isComplete := read.Outcome == bundle.OK || read.Outcome == bundle.NotServed
		return isTheList && hasNamespace && isComplete
	})
}

// addDefinitions adds those of the whole recording, since a kind is looked up only after its first object was seen.
func (r *recorded) addDefinitions(e *bundle.Evidence) {
	if !r.bundle.Verbatim {
		return
	}
	for _, line := range r.entries {
		if line.Definition != nil {
			e.Stored.Definitions = append(e.Stored.Definitions, *line.Definition)
		}
	}
}

// addObjects adds the objects as they were at cut. If top is set, it leaves out those that the snapshot has too, and
// those whose recorded state may be out of date.
func (r *recorded) addObjects(e *bundle.Evidence, cut *entry, top *overlay) {
	r.addDefinitions(e)
	for _, h := range r.histories {
		if h.states[0].line >= cut.line {
			continue
		}
		origin := bundle.Origin{Source: r.source(), Deleted: h.goneAt(cut), HasSpec: r.KeepSpecs}
		superseded := top != nil && top.has[h.identity()]
		isMissingFromSnapshot := top != nil && !superseded && top.covers(h.what, h.namespace)
		if isMissingFromSnapshot && !origin.Gone() {
			origin.Deleted = top.time
		}
		if h.isReconciled() && !origin.Gone() {
			e.ConditionChanges = append(e.ConditionChanges, h.conditionChanges(cut, r.source())...)
			e.EarlierStates = append(e.EarlierStates, h.earlierStates(cut, r.source())...)
		}
		mayHaveChanged := !origin.Gone() && h.kind() != kinds.Event
		stale := top != nil && !top.fresh && mayHaveChanged
		if r.bundle.Verbatim && !superseded && !stale {
			h.keep(e, cut, stored.Object{Read: h.what, HasSpec: r.KeepSpecs, Deleted: origin.Deleted})
		}
		isForgotten := origin.Gone() && !h.outlivesDeletion()
		if superseded || stale || isForgotten {
			continue
		}
		states := h.statesBefore(cut, origin.Gone())
		origin.Seen = states[len(states)-1].Time
		if err := h.addTo(e, states, origin); err != nil {
			e.Reads = append(e.Reads, bundle.Read{What: readname.Journal, Namespace: h.namespace, Name: h.name, Outcome: bundle.Failed, Detail: err.Error()})
		}
	}
	e.Outages = r.outages(cut)
	slices.SortStableFunc(e.EarlierStates, func(a, b *bundle.Resource) int { return a.Origin.Seen.Compare(b.Origin.Seen) })
}

// identity distinguishes an object from others that have had the same name.
type identity struct {
	bundle.Ref
	group, instance string
}

func identityOf(o bundle.Object) identity {
	return identity{Ref: o.Ref(), group: o.Group, instance: string(o.UID)}
}

func revisionIdentity(r *bundle.Revision) identity {
	return identity{Ref: bundle.Ref{Namespace: r.StorageNamespace, Name: r.Name}, instance: fmt.Sprint(r.Version, r.Started.UnixNano())}
}

func identitiesIn(e *bundle.Evidence) map[identity]bool {
	has := map[identity]bool{}
	for _, revision := range e.Revisions {
		has[revisionIdentity(revision)] = true
	}
	for object := range e.All() {
		has[identityOf(object)] = true
	}
	return has
}
