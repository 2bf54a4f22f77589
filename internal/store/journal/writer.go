package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/codec"
)

// maxJournalSize is the size at which a journal stops growing. Past three quarters of it, usage and Normal events are
// left out.
const maxJournalSize = 64 << 20

// Writer appends to one journal. It writes what it is given, so redact first. After a failed write it writes no more,
// and Close returns the error. It is not safe for concurrent use, except for the methods of its JournalFolder.
type Writer struct {
	*store.JournalFolder
	file *os.File

	size, limit int
	thinned     bool
	err         error
	// last holds each existing object as it was last written. It is kept as JSON, which takes a tenth of the memory.
	last map[objectID][]byte
	held map[objectID]renewal
}

// Create starts a journal with the label, start and target of the one given.
func Create(location, toolVersion string, described store.Journal) (*Writer, error) {
	return newWriter(store.CreateJournalFolder(location, toolVersion, described))
}

// Join starts a journal for one more cluster of the same recorder. Close it before w.
func (w *Writer) Join() (*Writer, error) { return newWriter(w.JournalFolder.Join()) }

func newWriter(folder *store.JournalFolder, file *os.File, err error) (*Writer, error) {
	if err != nil {
		return nil, err
	}
	return &Writer{JournalFolder: folder, file: file, limit: maxJournalSize, last: map[objectID][]byte{}, held: map[objectID]renewal{}}, nil
}

// Discard removes all that has been recorded, so that the journal can take another cluster.
func (w *Writer) Discard() {
	w.size, w.thinned, w.last = 0, false, map[objectID][]byte{}
	clear(w.held)
	w.err = cmp.Or(w.file.Truncate(0), w.RemoveLogs(), w.Describe(func(j *store.Journal) { j.Member = nil }))
}

// Cluster says which cluster the following entries are of.
func (w *Writer) Cluster(at time.Time, cluster store.Cluster) {
	w.append(entry{Time: at, Op: opCluster, Cluster: &cluster})
}

// Reachable notes why the cluster does not answer or, if why is empty, that it answers again.
func (w *Writer) Reachable(at time.Time, why string) {
	if why == "" {
		w.append(entry{Time: at, Op: opFound})
	} else {
		w.writeRenewals(at)
		w.append(entry{Time: at, Op: opLost, Detail: why})
	}
}

// Stall notes that the API server has left a request unanswered from since until at.
func (w *Writer) Stall(at, since time.Time) {
	w.append(entry{Time: at, Op: opStall, Since: since.UTC().Truncate(time.Millisecond)})
}

// Reads replaces what is known of the source with that name. An OK read of a kind means that it is in sync.
func (w *Writer) Reads(at time.Time, source string, reads []bundle.Read) {
	w.append(entry{Time: at, Op: opRead, Name: source, Reads: reads})
}

// Put records the state of an object or a *Revision: whole the first time, and as a patch after that. what is as in
// Read.What.
func (w *Writer) Put(at time.Time, what, namespace, name string, value any) {
	var object, before map[string]any
	if err := recode(value, &object); err != nil || w.err != nil {
		return
	}
	if isNormalEvent := what == "events" && object["type"] == "Normal"; isNormalEvent && w.thin(at) {
		return
	}
	dropNoise(object)
	e := entry{Time: at, Op: opAdd, What: what, Namespace: namespace, Name: name, Leaving: isLeaving(object), Object: codec.EncodeLine(object)}
	previous, known := w.last[e.id()]
	if bytes.Equal(previous, e.Object) {
		return
	}
	if known && utiljson.Unmarshal(previous, &before) == nil && uidOf(before) != uidOf(object) {
		w.Delete(at, what, namespace, name)
		known = false
	}
	whole := e.Object
	if known {
		patch := mergePatch(before, object)
		if isRenewal(what, before, patch) && w.holdBack(at, e.id(), object) {
			return
		}
		if isHeartbeat(what, before, patch) {
			return
		}
		e.Op, e.Object = opPatch, codec.EncodeLine(patch)
	}
	w.last[e.id()] = whole
	delete(w.held, e.id())
	w.append(e)
}

func recode(value any, into *map[string]any) error {
	if object, ok := value.(map[string]any); ok {
		*into = object
		return nil
	}
	return utiljson.Unmarshal(codec.EncodeLine(value), into)
}

func uidOf(object map[string]any) string {
	uid, _, _ := unstructured.NestedString(object, "metadata", "uid")
	return uid
}

func isLeaving(object map[string]any) bool {
	_, deleting, _ := unstructured.NestedFieldNoCopy(object, "metadata", "deletionTimestamp")
	status, _ := object["status"].(string)
	return deleting || strings.HasPrefix(status, "uninstall")
}

// Delete records that an object is gone.
func (w *Writer) Delete(at time.Time, what, namespace, name string) {
	e := entry{Time: at, Op: opDelete, What: what, Namespace: namespace, Name: name}
	if _, known := w.last[e.id()]; known {
		delete(w.last, e.id())
		delete(w.held, e.id())
		w.append(e)
	}
}

// Define records the names and columns of a custom kind.
func (w *Writer) Define(at time.Time, definition *stored.Definition) {
	w.append(entry{Time: at, Op: opDefine, Definition: definition})
}

// Usage records one round of measurements.
func (w *Writer) Usage(at time.Time, usage []bundle.Usage) {
	if len(usage) > 0 && !w.thin(at) {
		w.append(entry{Time: at, Op: opUsage, Usage: usage})
	}
}

// Log stores a container's output under a number, replacing what that container had under it.
func (w *Writer) Log(at time.Time, log *bundle.Log, number int) {
	if w.err != nil {
		return
	}
	file, err := w.WriteLog(log, number)
	if err != nil {
		w.append(entry{Time: at, Op: opGap, Detail: err.Error()})
		return
	}
	w.append(entry{Time: at, Op: opLog, Namespace: log.Namespace, Name: log.Pod + "/" + log.Container, File: file, Previous: log.Previous, Scan: log.Scan})
}

// thin reports whether the journal is nearly full. The first time, it records that as a gap.
func (w *Writer) thin(at time.Time) bool {
	if !w.thinned && w.size > w.limit/4*3 {
		w.thinned = true
		w.append(entry{Time: at, Op: opGap, Detail: "usage and Normal events were left out from here on, as the journal was nearly full"})
	}
	return w.thinned
}

// append writes one entry. At the size limit it records a gap, and writes nothing more.
func (w *Writer) append(e entry) {
	if w.err != nil {
		return
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	line := append(codec.EncodeLine(e), '\n')
	w.size += len(line)
	if w.size > w.limit {
		w.err = fmt.Errorf("the journal reached its limit of %d MiB", w.limit>>20)
		_, _ = w.file.Write(append(codec.EncodeLine(entry{Time: e.Time, Op: opGap, Detail: w.err.Error()}), '\n'))
		return
	}
	_, w.err = w.file.Write(line)
}

// Close ends the journal with the reason given, and scrubs all of it again with what is known by now.
func (w *Writer) Close(why string, scrubber store.Scrubber) error {
	defer w.release()
	w.writeRenewals(time.Now())
	w.append(entry{Time: time.Now(), Op: opEnd, Detail: why})
	return errors.Join(w.err, scrubJournal(w.Dir(), scrubber))
}

func (w *Writer) release() {
	_ = w.file.Close()
	w.Release()
}
