package workflow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
)

// RunningRecorders counts the recorders with this label and cluster that write to out, and that no snapshot
// has completed. They are left running, as each may belong to a test of its own. It is 0 if the disk hangs.
func RunningRecorders(out, label string, cluster collect.Options) int {
	stem, isArchive := ArchiveStem(filepath.Base(out))
	running, _ := within(context.Background(), time.Second, func() (running int, _ error) {
		for _, folder := range bundleFolders(out) {
			manifest := manifestIn(folder)
			for _, journal := range manifest.Journals {
				completed := slices.ContainsFunc(manifest.Snapshots, func(s bundle.Snapshot) bool { return s.Journal == journal.Name })
				alike := journal.Label == label && journal.Target == cluster.Target() && (!isArchive || journal.Archive == stem)
				if alike && !completed && isLocked(filepath.Join(folder, journal.Name)) {
					running++
				}
			}
		}
		return running, nil
	})
	return running
}

// isLocked tells a journal whose recorder lives from one whose recorder has ended.
func isLocked(journal string) bool {
	folder, err := os.Open(journal)
	if err != nil {
		return false
	}
	defer folder.Close()
	return errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
