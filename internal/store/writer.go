package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/stored"
)

// saveDelay batches the manifest updates of reads that end close together.
const saveDelay = 50 * time.Millisecond

// Writer adds one snapshot to a bundle. Files appear whole or not at all, so the bundle can be read
// at any moment, also after the process is killed. It writes what it is given: redact first.
// It is safe for concurrent use, and several processes may write to one folder.
type Writer struct {
	place       place
	toolVersion string
	// dir is the snapshot's own folder.
	dir string

	listed atomic.Int64

	mu       sync.Mutex
	snapshot Snapshot
	pending  *time.Timer
}

// Create starts a snapshot with the time, label and test status of the one given. The location is a
// folder, which may hold a bundle or other files already, or the name of a .tar.gz or .tgz archive.
// Nothing that exists is overwritten, so the bundle may end up under another name: see Close.
func Create(location, toolVersion string, snapshot Snapshot) (*Writer, error) {
	place, err := choosePlace(location)
	if err != nil {
		return nil, err
	}
	w := newWriter(place, toolVersion, snapshot)
	if err := w.start(); err != nil {
		place.abandon()
		return nil, err
	}
	return w, nil
}

func newWriter(place place, toolVersion string, snapshot Snapshot) *Writer {
	snapshot.Time = snapshot.Time.UTC()
	snapshot.Complete, snapshot.Reads = false, []bundle.Read{}
	return &Writer{place: place, toolVersion: toolVersion, snapshot: snapshot}
}

func (w *Writer) start() (err error) {
	parent := filepath.Join(w.place.dir, snapshotsDir)
	if err := os.MkdirAll(parent, dirMode); err != nil {
		return err
	}
	stem := w.snapshot.Time.Format("20060102T150405Z")
	label := w.snapshot.Label
	if w.snapshot.Group != "" && w.snapshot.Member != nil {
		label = w.snapshot.Member.Name
	}
	if label != "" {
		stem += "-" + fileName(label[:min(len(label), 64)], "")
	}
	w.dir, err = makeNewDir(filepath.Join(parent, stem), "")
	if err != nil {
		return err
	}
	w.snapshot.Name = filepath.Base(w.dir)
	return w.save()
}

// Snapshot returns the manifest's entry for this snapshot as it stands.
func (w *Writer) Snapshot() Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	snapshot := w.snapshot
	snapshot.Reads = slices.Clone(snapshot.Reads)
	return snapshot
}

// SetCluster records which cluster the snapshot is of.
func (w *Writer) SetCluster(cluster Cluster) {
	w.update(func(s *Snapshot) { s.Cluster = cluster })
}

// SetNamed records which reads the user asked for by name.
func (w *Writer) SetNamed(reads []string) {
	w.update(func(s *Snapshot) { s.Named = reads })
}

// SetLogsLeftOut records how many logs of Ready pods were not taken.
func (w *Writer) SetLogsLeftOut(count int) {
	w.update(func(s *Snapshot) { s.LogsLeftOut = count })
}

// SetSecretsUnread records why some Secrets could not be read. It is not a failed read, since no verdict depends on
// them.
func (w *Writer) SetSecretsUnread(why string) {
	w.update(func(s *Snapshot) { s.SecretsUnread = why })
}

// Record notes how reads ended. Write what they returned first.
func (w *Writer) Record(reads ...bundle.Read) {
	w.update(func(s *Snapshot) { s.Reads = append(s.Reads, reads...) })
}

func (w *Writer) update(change func(*Snapshot)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.snapshot.Complete {
		return
	}
	change(&w.snapshot)
	if w.pending == nil {
		w.pending = time.AfterFunc(saveDelay, w.savePending)
	}
}

func (w *Writer) savePending() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = nil
	if !w.snapshot.Complete {
		// Every save holds the whole entry, and Close reports a failure that lasts.
		_ = w.save()
	}
}

// Evidence loads what has been written so far, as if the snapshot ended here and had not collected the resources named
// in without. It does not read the journal; journal.LoadUnfinished does. Call it before Close.
func (w *Writer) Evidence(without ...string) (*bundle.Evidence, error) {
	// Copy the reads before listing the files. Otherwise a read could be newer than the listing, and its file would
	// seem to be missing.
	snapshot := w.Snapshot()
	files, err := ListFolder(w.dir)
	if err != nil {
		return nil, err
	}
	snapshot.Complete = true
	sortReads(snapshot.Reads)
	for _, resource := range without {
		snapshot.Reads = slices.DeleteFunc(snapshot.Reads, func(read bundle.Read) bool { return read.What == resource })
		files = slices.DeleteFunc(files, func(file string) bool { return file == objectsPath(resource) })
	}
	for i, file := range files {
		files[i] = snapshotPath(snapshot.Name) + "/" + file
	}
	slices.Sort(files)
	b := Bundle{files: files, open: folderOpener(w.place.dir)}
	return b.ReadSnapshot(snapshot), nil
}

// Bundle opens the bundle that the snapshot is being added to.
func (w *Writer) Bundle() (*Bundle, error) { return openFolder(w.place.dir) }

// Close marks the snapshot complete and packs the archive, if one was asked for. It returns where the
// bundle is, even with an error: an archive that could not be packed is left as a folder.
func (w *Writer) Close() (location string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.snapshot.Complete = true
	if err := w.save(); err != nil {
		return w.place.dir, err
	}
	return w.place.finish()
}

// save puts this snapshot's entry into the manifest, keeping those of other writers.
func (w *Writer) save() error {
	sortReads(w.snapshot.Reads)
	return updateManifest(w.place.dir, w.toolVersion, func(m *Manifest) {
		if i := slices.IndexFunc(m.Snapshots, func(s Snapshot) bool { return s.Name == w.snapshot.Name }); i >= 0 {
			m.Snapshots[i] = w.snapshot
		} else {
			m.Snapshots = append(m.Snapshots, w.snapshot)
		}
	})
}

// updateManifest changes the manifest under the folder's lock, since several processes may write to one bundle.
func updateManifest(dir, toolVersion string, change func(*Manifest)) error {
	unlock, err := lockFolder(dir)
	if err != nil {
		return err
	}
	defer unlock()
	manifest, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		manifest.Snapshots = []Snapshot{}
	} else if err != nil {
		return err
	}
	manifest.FormatVersion, manifest.ToolVersion = formatVersion, toolVersion
	change(&manifest)
	return writeJSON(filepath.Join(dir, manifestFile), manifest)
}

func sortReads(reads []bundle.Read) {
	slices.SortStableFunc(reads, func(a, b bundle.Read) int {
		return cmp.Or(cmp.Compare(a.What, b.What), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

func readManifest(dir string) (Manifest, error) {
	file := filepath.Join(dir, manifestFile)
	info, err := os.Lstat(file)
	if err != nil {
		return Manifest{}, err
	}
	if !info.Mode().IsRegular() {
		return Manifest{}, errors.New(file + " is not a regular file")
	}
	data, err := readAll(folderOpener(dir), manifestFile)
	if err != nil {
		return Manifest{}, err
	}
	return parseManifest(data)
}

// WriteRevisions stores the history from Helm's storage.
func (w *Writer) WriteRevisions(revisions []*bundle.Revision) error {
	return writeJSON(w.path(revisionsFile), append([]*bundle.Revision{}, revisions...))
}

// WriteDefinitions stores the names and columns of custom kinds.
func (w *Writer) WriteDefinitions(definitions []stored.Definition) error {
	return writeJSON(w.path(kindsFile), definitions)
}

// WriteNodeUsage stores measurements of nodes.
func (w *Writer) WriteNodeUsage(usage []bundle.Usage) error {
	return writeJSON(w.path(nodeUsageFile), append([]bundle.Usage{}, usage...))
}

// WritePodUsage stores measurements of pods.
func (w *Writer) WritePodUsage(usage []bundle.Usage) error {
	return writeJSON(w.path(podUsageFile), append([]bundle.Usage{}, usage...))
}

// WriteNodeDescription stores the text about a node.
func (w *Writer) WriteNodeDescription(node, text string) error {
	return writeFile(w.path(nodePath(node)), []byte(text))
}

// WriteLog stores the output of one container instance.
func (w *Writer) WriteLog(log *bundle.Log) error {
	return writeFile(w.path(logPath(log.Namespace, log.Pod, log.Container, log.Previous)), []byte(log.Text))
}

func (w *Writer) path(file string) string { return filepath.Join(w.dir, filepath.FromSlash(file)) }

func writeJSON(file string, value any) error {
	f := newAtomicFile(file)
	if err := encodeIndented(f, value); err != nil {
		f.discard()
		return err
	}
	return f.commit()
}

func encodeIndented(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// WriteTests stores the cases of the test reports.
func (w *Writer) WriteTests(tests []*bundle.Test) error { return writeJSON(w.path(testsFile), tests) }

// WriteOutput stores what the test printed. Each line starts with its time.
func (w *Writer) WriteOutput(text string) error { return writeFile(w.path(outputFile), []byte(text)) }
