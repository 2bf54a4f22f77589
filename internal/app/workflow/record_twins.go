package workflow

import (
	"context"
	"time"

	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/store"
)

// This file looks up the recorders and recordings that share an output location.

// RunningRecorders counts the recorders with this label and cluster that write to out, and that no snapshot
// has completed. They are left running, as each may belong to a test of its own. It is 0 if the disk hangs.
func RunningRecorders(out, label string, cluster collect.Options) int {
	running, _ := within(context.Background(), time.Second, func() (int, error) { return store.CountRecorders(out, label, cluster.Target()), nil })
	return running
}

// FolderOf returns the folder that holds an owner's recording. It is "" if there is none, or the disk hangs.
func FolderOf(out, owner string) string {
	folder, _ := within(context.Background(), time.Second, func() (string, error) { return store.FolderOf(out, owner), nil })
	return folder
}
