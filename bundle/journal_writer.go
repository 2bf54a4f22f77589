package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// maxJournalSize is where a journal ends. From three quarters of it on, it takes only what a verdict needs most.
const maxJournalSize = 64 << 20

// JournalWriter appends to one journal. It writes what it is given: redact first. After a write has
// failed it writes no more, and Close tells why. It is for one goroutine, except for Wanted.
type JournalWriter struct {
	place       place
	toolVersion string
	journal     Journal
	dir         string
	// lock is the journal's folder, locked for as long as this process records.
	lock, file *os.File

	size, limit int
	thinned     bool
	err         error
	// last holds each living object as it was last written, encoded, which takes a tenth of the room.
	last map[objectID][]byte
}

// CreateJournal starts a journal with the label, start and target of the one given, in the location
// that Create would use. For an archive, the journal waits in a folder beside it for FindRecording.
func CreateJournal(location, toolVersion string, journal Journal) (*JournalWriter, error) {
	place, err := choosePlace(location)
	if err != nil {
		return nil, err
	}
	journal.Started = journal.Started.UTC()
	if place.extension != "" {
		_, journal.Archive = filepath.Split(place.stem)
	}
	w := &JournalWriter{place: place, toolVersion: toolVersion, journal: journal, limit: maxJournalSize, last: map[objectID][]byte{}}
	if err := w.start(); err != nil {
		w.release()
		place.abandon()
		return nil, err
	}
	return w, nil
}

func (w *JournalWriter) start() (err error) {
	w.dir, err = makeNewDir(filepath.Join(w.place.dir, journalDir), "")
	if err != nil {
		return err
	}
	w.journal.Name = filepath.Base(w.dir)
	w.lock, err = os.Open(w.dir)
	if err != nil {
		return err
	}
	// Where there are no locks, a collector still stops the recorder but cannot wait for it.
	tryLock(w.lock, exclusiveLock)
	if err := os.WriteFile(filepath.Join(w.dir, recordingFile), nil, fileMode); err != nil {
		return err
	}
	w.file, err = os.OpenFile(filepath.Join(w.dir, journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	return w.save()
}

func (w *JournalWriter) save() error {
	return updateManifest(w.place.dir, w.toolVersion, func(m *Manifest) {
		if i := slices.IndexFunc(m.Journals, func(j Journal) bool { return j.Name == w.journal.Name }); i >= 0 {
			m.Journals[i] = w.journal
		} else {
			m.Journals = append(m.Journals, w.journal)
		}
	})
}

// Location is the folder of the bundle.
func (w *JournalWriter) Location() string { return w.place.dir }

// Wanted is false once a collector has asked the recorder to stop, or the journal has been removed.
func (w *JournalWriter) Wanted() bool {
	_, err := os.Lstat(filepath.Join(w.dir, recordingFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Discard removes all that has been recorded, and notes the clusters that are not to be read again.
func (w *JournalWriter) Discard(left []string) {
	w.size, w.thinned, w.last = 0, false, map[objectID][]byte{}
	w.err = cmp.Or(w.file.Truncate(0), os.RemoveAll(filepath.Join(w.dir, logsDir)))
	if !slices.Equal(left, w.journal.Left) {
		w.journal.Left = left
		w.err = cmp.Or(w.err, w.save())
	}
}

// Cluster says which cluster the following entries are of.
func (w *JournalWriter) Cluster(at time.Time, cluster Cluster) {
	w.append(entry{Time: at, Op: opCluster, Cluster: &cluster})
}

// Reachable notes why the cluster does not answer or, if why is empty, that it answers again.
func (w *JournalWriter) Reachable(at time.Time, why string) {
	if why == "" {
		w.append(entry{Time: at, Op: opFound})
	} else {
		w.append(entry{Time: at, Op: opLost, Detail: why})
	}
}

// Reads replaces what is known of the source with that name. An OK read of a kind means that it is in sync.
func (w *JournalWriter) Reads(at time.Time, source string, reads []Read) {
	w.append(entry{Time: at, Op: opRead, Name: source, Reads: reads})
}

// Put records the state of an object, or of a *Revision, by what has changed. what is as in Read.What.
func (w *JournalWriter) Put(at time.Time, what, namespace, name string, value any) {
	var object, before map[string]any
	if err := recode(value, &object); err != nil || w.err != nil || what == "events" && object["type"] == "Normal" && w.thin(at) {
		return
	}
	dropNoise(object)
	e := entry{Time: at, Op: opAdd, What: what, Namespace: namespace, Name: name, Leaving: isLeaving(object), Object: encodeLine(object)}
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
		if isPulse(what, before, patch) {
			return
		}
		e.Op, e.Object = opPatch, encodeLine(patch)
	}
	w.last[e.id()] = whole
	w.append(e)
}

func recode(value any, into *map[string]any) error {
	if object, ok := value.(map[string]any); ok {
		*into = object
		return nil
	}
	return utiljson.Unmarshal(encodeLine(value), into)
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
func (w *JournalWriter) Delete(at time.Time, what, namespace, name string) {
	e := entry{Time: at, Op: opDelete, What: what, Namespace: namespace, Name: name}
	if _, known := w.last[e.id()]; known {
		delete(w.last, e.id())
		w.append(e)
	}
}

// Usage records one round of measurements.
func (w *JournalWriter) Usage(at time.Time, usage []Usage) {
	if len(usage) > 0 && !w.thin(at) {
		w.append(entry{Time: at, Op: opUsage, Usage: usage})
	}
}

// Log stores a container's output under a number, replacing what that container had under it.
func (w *JournalWriter) Log(at time.Time, log *Log, number int) {
	file := path.Join(logsDir, fileName(log.Namespace, ""), fileName(log.Pod, ""), fileName(log.Container, fmt.Sprintf(".%d%s", number, logSuffix)))
	if w.err != nil {
		return
	}
	if err := writeFile(filepath.Join(w.dir, filepath.FromSlash(file)), []byte(log.Text)); err != nil {
		w.append(entry{Time: at, Op: opGap, Detail: err.Error()})
		return
	}
	w.append(entry{Time: at, Op: opLog, Namespace: log.Namespace, Name: log.Pod + "/" + log.Container, File: file, Previous: log.Previous})
}

// thin reports whether room is short, and says so in the journal the first time.
func (w *JournalWriter) thin(at time.Time) bool {
	if !w.thinned && w.size > w.limit/4*3 {
		w.thinned = true
		w.append(entry{Time: at, Op: opGap, Detail: "usage and Normal events were left out from here on, as the journal was nearly full"})
	}
	return w.thinned
}

func (w *JournalWriter) append(e entry) {
	if w.err != nil {
		return
	}
	e.Time = e.Time.UTC().Truncate(time.Millisecond)
	line := append(encodeLine(e), '\n')
	w.size += len(line)
	if w.size > w.limit {
		w.err = fmt.Errorf("the journal reached its limit of %d MiB", w.limit>>20)
		_, _ = w.file.Write(append(encodeLine(entry{Time: e.Time, Op: opGap, Detail: w.err.Error()}), '\n'))
		return
	}
	_, w.err = w.file.Write(line)
}

// encodeLine leaves < and > as they are, so that grep finds a message as it was worded.
func encodeLine(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	// What is encoded here was decoded from JSON, or is made of plain fields.
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n"))
}

// Close ends the journal with the reason given, and scrubs all of it again with what is known by now.
func (w *JournalWriter) Close(why string, scrubber Scrubber) error {
	defer w.release()
	w.append(entry{Time: time.Now(), Op: opEnd, Detail: why})
	return errors.Join(w.err, scrubJournal(w.dir, scrubber))
}

func (w *JournalWriter) release() {
	if w.lock != nil {
		_ = os.Remove(filepath.Join(w.dir, recordingFile))
	}
	_, _ = w.file.Close(), w.lock.Close()
}
