package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteReport stores a file for people to read, in the snapshot's folder and at the top of the bundle.
// At the top it replaces an earlier snapshot's report, and never a file of someone else's.
func (w *Writer) WriteReport(name string, data []byte) error {
	name = fileName(name, "")
	unlock, err := lockFolder(w.place.dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := writeFile(w.path(name), data); err != nil {
		return err
	}
	if !w.mayReplaceReport(name) {
		return nil
	}
	return writeFile(filepath.Join(w.place.dir, name), data)
}

// mayReplaceReport reports whether the report at the top of the bundle may be overwritten. It may if it is absent, or
// is the copy of an earlier snapshot's report. A user's own file is never replaced.
func (w *Writer) mayReplaceReport(name string) bool {
	info, err := os.Lstat(filepath.Join(w.place.dir, name))
	if err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist)
	}
	open := folderOpener(w.place.dir)
	present, err := readAll(open, name)
	if err != nil {
		return false
	}
	manifest, _ := readManifest(w.place.dir)
	ours := false
	for _, snapshot := range manifest.Snapshots {
		report, err := readAll(open, snapshotPath(snapshot.Name)+"/"+name)
		if err == nil && snapshot.Name != w.snapshot.Name && bytes.Equal(report, present) {
			ours = true
		}
		// The report at the top belongs to the snapshot that analyze judges, which is the last to be started.
		if err == nil && snapshot.Time.After(w.snapshot.Time) {
			return false
		}
	}
	return ours
}
