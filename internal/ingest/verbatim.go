package ingest

import (
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
)

// markVerbatim asks the importers to keep the text of the objects in the files.
func markVerbatim(files []archive.File) {
	for i := range files {
		files[i].Verbatim = true
	}
}

// dropStored removes the verbatim objects, which may be whole Secrets.
// The reader of pasted text keeps them even if nobody asked.
func dropStored(run *bundle.Evidence) {
	run.Stored.Objects = nil
	for _, cluster := range run.Clusters {
		dropStored(cluster)
	}
}

// CaptureTime returns when a cluster was captured or, if the input does not say, the last time that it mentions.
func CaptureTime(e *bundle.Evidence) time.Time {
	if e.Time.After(bundle.Undated) {
		return e.Time
	}
	return lastActivity(e)
}
