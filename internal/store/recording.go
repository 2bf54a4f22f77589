package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Recording is a journal that no snapshot has completed yet. Its recorder may still be running.
type Recording struct {
	place   place
	journal Journal
	target  string
	// claimed is locked until the manifest says that a snapshot completes the recording.
	claimed *os.File
}

// OpenRecordings returns the recordings that a snapshot with this label and target could complete, the best match first.
// It prefers the same label, then the same target, then a running recorder, then the newest. A labelled snapshot does not
// complete a recording whose label and target both differ, since that snapshot is of a nested cluster.
func OpenRecordings(location, label, target string) (found []*Recording) {
	ranks := map[*Recording]int{}
	for _, place := range placesOf(location) {
		manifest, _ := readManifest(place.dir)
		for _, journal := range manifest.Journals {
			isOfNestedCluster := label != "" && label != journal.Label && target != journal.Target
			isOpen := journal.Lead == "" && !manifest.Completed(journal)
			if !isOpen || !filepath.IsLocal(journal.Name) || isOfNestedCluster {
				continue
			}
			r := &Recording{place: place, journal: journal, target: target}
			found, ranks[r] = append(found, r), r.rank(label)
		}
	}
	slices.SortStableFunc(found, func(a, b *Recording) int {
		return cmp.Or(ranks[b]-ranks[a], b.journal.Started.Compare(a.journal.Started))
	})
	return found
}

// Claim reserves the recording for this collector until the process ends, and returns false if another collector has it.
// It locks a file that the recorder neither replaces nor locks.
func (r *Recording) Claim() bool {
	file, err := os.OpenFile(filepath.Join(r.dir(), claimFile), os.O_RDONLY|os.O_CREATE, fileMode)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // gone, if another collector has packed it
	}
	isTaken := !tryLock(file, exclusiveLock)
	if manifest, err := readManifest(r.place.dir); isTaken || err != nil || manifest.Completed(r.journal) {
		_ = file.Close()
		return false
	}
	r.claimed = file
	return true
}

// FolderOf returns the folder of the bundle that holds an owner's journal, or "".
func FolderOf(location, owner string) string {
	for _, place := range placesOf(location) {
		manifest, _ := readManifest(place.dir)
		if slices.ContainsFunc(manifest.Journals, func(j Journal) bool { return j.Owner == owner }) {
			return place.dir
		}
	}
	return ""
}

// CountRecorders counts the running recorders with this label and target whose recording no snapshot has completed.
func CountRecorders(location, label, target string) (running int) {
	for _, place := range placesOf(location) {
		manifest, _ := readManifest(place.dir)
		for _, journal := range manifest.Journals {
			matches := journal.Lead == "" && journal.Label == label && journal.Target == target
			if matches && !manifest.Completed(journal) && isRecording(filepath.Join(place.dir, journal.Name)) {
				running++
			}
		}
	}
	return running
}

func (r *Recording) rank(label string) (rank int) {
	for _, matches := range []bool{r.journal.Label == label, r.journal.Target == r.target, isRecording(r.dir())} {
		rank *= 2
		if matches {
			rank++
		}
	}
	return rank
}

// placesOf returns the places that choosePlace may have chosen for a location.
func placesOf(location string) (places []place) {
	for _, extension := range archiveExtensions {
		stem, ok := strings.CutSuffix(location, extension)
		if !ok {
			continue
		}
		parent, base := filepath.Split(stem)
		siblings, _ := os.ReadDir(filepath.Clean(parent))
		for _, sibling := range siblings {
			name, staging := strings.CutSuffix(sibling.Name(), stagingSuffix)
			number, isNumbered := strings.CutPrefix(name, base+"-")
			nameFits := name == base || isNumbered && strings.Trim(number, "0123456789") == ""
			p := place{dir: parent + sibling.Name(), stem: stem, extension: extension}
			// run-2.partial may be the second folder for run.tar.gz or the first for run-2.tar.gz. Only its manifest says which.
			if staging && nameFits && p.isStagedFor(base) {
				places = append(places, p)
			}
		}
		return places
	}
	return []place{{dir: filepath.Clean(location)}, {dir: filepath.Join(location, sideFolder)}}
}

func (p place) isStagedFor(archive string) bool {
	manifest, _ := readManifest(p.dir)
	return slices.ContainsFunc(manifest.Journals, func(j Journal) bool { return j.Archive == archive })
}

func (r *Recording) dir() string { return filepath.Join(r.place.dir, r.journal.Name) }

// isRecording reports whether a recorder holds the folder's lock. A lock ends with its process, whereas a process ID
// can be reused.
func isRecording(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer func() { _ = folder.Close() }()
	return !tryLock(folder, sharedLock)
}

// Journal is the recording's entry in the manifest, as it was when the recording was found.
func (r *Recording) Journal() Journal { return r.journal }

// Journals returns the current manifest entries of all the recorder's journals, starting with the first.
func (r *Recording) Journals() []Journal {
	manifest, _ := readManifest(r.place.dir)
	return slices.DeleteFunc(manifest.Journals, func(j Journal) bool { return j.LeadName() != r.journal.Name || !filepath.IsLocal(j.Name) })
}

// Stop asks the recorder to stop, and waits until it has or ctx ends. It sends no signal.
func (r *Recording) Stop(ctx context.Context) {
	_ = os.Remove(filepath.Join(r.dir(), recordingFile))
	for isRecording(r.dir()) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
}

// Create starts the snapshot that completes the recording. It is otherwise like the function Create. The snapshot
// completes the recorder's first journal, unless snapshot.Journal names another.
func (r *Recording) Create(toolVersion string, snapshot Snapshot) (*Writer, error) {
	if r.claimed != nil {
		defer func() { _, _ = os.Remove(r.claimed.Name()), r.claimed.Close() }()
	}
	snapshot.Journal = cmp.Or(snapshot.Journal, r.journal.Name)
	w := newWriter(r.place, toolVersion, snapshot)
	if err := w.start(); err != nil {
		return nil, err
	}
	return w, nil
}

// StoppedJournalDir returns the folder of the recording that the snapshot completes.
// It is empty if there is none, or if its recorder is still running.
func (w *Writer) StoppedJournalDir() string {
	name := w.Snapshot().Journal
	if dir := filepath.Join(w.place.dir, name); name != "" && !isRecording(dir) {
		return dir
	}
	return ""
}
