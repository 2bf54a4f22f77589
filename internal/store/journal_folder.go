package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
)

const (
	journalDir  = "journal"
	JournalFile = "journal.jsonl"
	// recordingFile exists for as long as the recorder should run. A collector removes it to ask for a stop, which
	// works even on a full disk.
	recordingFile = tempPrefix + "recording"
	// claimFile is locked by the collector that is about to complete the recording.
	claimFile = tempPrefix + "claim"
)

// Journal describes one recording.
type Journal struct {
	// Name is the recording's folder: journal, then journal-2 and so on.
	Name    string    `json:"name"`
	Label   string    `json:"label,omitempty"`
	Started time.Time `json:"started"`
	// Target is a digest of how the cluster was named. It pairs a recorder with its collector.
	Target string `json:"target,omitempty"`
	// Archive is the name, less its extension, of the archive that the recording is to be packed into.
	Archive string `json:"archive,omitempty"`
	// Lead is the name of the recorder's first journal, and is empty in that journal itself. A collector stops the
	// recorder through the first journal.
	Lead string `json:"lead,omitempty"`
	// Member is the cluster that it holds, or nil.
	Member *Member `json:"member,omitempty"`
	// Left holds digests of the clusters that are not the test's, and must not be read. LeftOut holds the reads that
	// tell the user about them.
	Left    []string      `json:"left,omitempty"`
	LeftOut []bundle.Read `json:"leftOut,omitempty"`
	// KeepSpecs is set if the recorder was told to keep specs. The snapshot that completes the recording then does so too.
	KeepSpecs bool `json:"keepSpecs,omitempty"`
	// Owner is a random ID of the `inquest run` process that started the recording, if one did.
	Owner string `json:"owner,omitempty"`
}

// JournalFolder is the folder of a journal that this process is recording.
type JournalFolder struct {
	place       place
	toolVersion string
	journal     Journal
	dir         string
	// lock is the folder itself, locked for as long as this process records.
	lock *os.File
}

// CreateJournalFolder adds a journal to the bundle in the location that Create would use, and opens its file for
// appending. If the location is an archive, the journal is written to a staging folder beside it, where OpenRecordings
// looks.
func CreateJournalFolder(location, toolVersion string, journal Journal) (*JournalFolder, *os.File, error) {
	place, err := choosePlace(location)
	if err != nil {
		return nil, nil, err
	}
	journal.Started = journal.Started.UTC()
	if place.extension != "" {
		_, journal.Archive = filepath.Split(place.stem)
	}
	f := &JournalFolder{place: place, toolVersion: toolVersion, journal: journal}
	file, err := f.start()
	if err != nil {
		_ = file.Close()
		f.Release()
		place.abandon()
		return nil, nil, err
	}
	return f, file, nil
}

// Join adds a journal for one more cluster of the same recorder, and opens its file. Release it before f.
func (f *JournalFolder) Join() (*JournalFolder, *os.File, error) {
	journal := Journal{Label: f.journal.Label, Started: f.journal.Started, Lead: f.journal.Name}
	joined := &JournalFolder{place: f.place, toolVersion: f.toolVersion, journal: journal}
	file, err := joined.start()
	if err != nil {
		_ = file.Close()
		joined.Release()
		return nil, nil, err
	}
	return joined, file, nil
}

// start creates the journal's folder and file. The folder stays locked while the recorder runs.
func (f *JournalFolder) start() (file *os.File, err error) {
	f.dir, err = makeNewDir(filepath.Join(f.place.dir, journalDir), "")
	if err != nil {
		return nil, err
	}
	f.journal.Name = filepath.Base(f.dir)
	f.lock, err = os.Open(f.dir)
	if err != nil {
		return nil, err
	}
	// Where there are no locks, a collector still stops the recorder but cannot wait for it.
	tryLock(f.lock, exclusiveLock)
	if err := os.WriteFile(filepath.Join(f.dir, recordingFile), nil, fileMode); err != nil {
		return nil, err
	}
	file, err = os.OpenFile(filepath.Join(f.dir, JournalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return nil, err
	}
	return file, f.save()
}

func (f *JournalFolder) save() error {
	return updateManifest(f.place.dir, f.toolVersion, func(m *Manifest) {
		if i := slices.IndexFunc(m.Journals, func(j Journal) bool { return j.Name == f.journal.Name }); i >= 0 {
			m.Journals[i] = f.journal
		} else {
			m.Journals = append(m.Journals, f.journal)
		}
	})
}

// Dir is the journal's own folder.
func (f *JournalFolder) Dir() string { return f.dir }

// Location is the folder of the bundle.
func (f *JournalFolder) Location() string { return f.place.dir }

// Wanted reports whether to go on recording. It is false once a collector has asked for a stop, or the journal has
// been removed.
func (f *JournalFolder) Wanted() bool {
	_, err := os.Lstat(filepath.Join(f.dir, recordingFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Journal returns the journal's entry in the manifest.
func (f *JournalFolder) Journal() Journal { return f.journal }

// Describe changes the journal's entry in the manifest. change must not write into the entry's slices.
func (f *JournalFolder) Describe(change func(*Journal)) error {
	before := f.journal
	if change(&f.journal); reflect.DeepEqual(before, f.journal) {
		return nil
	}
	return f.save()
}

// WriteLog stores a container's output under a number, and returns the file's path within the folder.
func (f *JournalFolder) WriteLog(log *bundle.Log, number int) (file string, err error) {
	suffix := fmt.Sprintf(".%d%s", number, logSuffix)
	if log.Scan != nil {
		suffix = ".followed" + suffix
	}
	file = path.Join(logsDir, fileName(log.Namespace, ""), fileName(log.Pod, ""), fileName(log.Container, suffix))
	return file, writeFile(filepath.Join(f.dir, filepath.FromSlash(file)), []byte(log.Text))
}

// RemoveLogs deletes all that WriteLog has stored.
func (f *JournalFolder) RemoveLogs() error { return os.RemoveAll(filepath.Join(f.dir, logsDir)) }

// Release tells collectors that the recorder has stopped.
func (f *JournalFolder) Release() {
	if f.lock != nil {
		_ = os.Remove(filepath.Join(f.dir, recordingFile))
	}
	_ = f.lock.Close()
}
