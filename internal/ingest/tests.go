package ingest

import (
	"errors"
	"path"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
	"github.com/inquest/inquest/internal/ingest/testreport"
)

var reportExtensions = []string{".xml", ".json", ".jsonl", ".log", ".txt", ".out", ""}

// readTestReports returns the tests of the reports among the files, less those that lie with a capture which was not used.
func readTestReports(files []looseFile, captures []*capture) *bundle.Evidence {
	found := &bundle.Evidence{}
	for _, file := range files {
		mayBeReport := len(files) == 1 || slices.Contains(reportExtensions, path.Ext(file.Path))
		if !mayBeReport || file.Err != nil || isOfAnotherRun(file.File, captures) {
			continue
		}
		tests, err := testreport.Read(file.Data, file.Path, time.UTC)
		if err != nil && !errors.Is(err, testreport.ErrNoReport) {
			found.Reads = append(found.Reads, bundle.Read{What: bundle.ReadTestReport, Name: file.Path, Outcome: bundle.Failed, Detail: err.Error()})
		}
		found.Tests = append(found.Tests, tests...)
	}
	return found
}

func isOfAnotherRun(file archive.File, captures []*capture) bool {
	var nearestUsed, nearestOther int
	for _, c := range captures {
		if shared := sharedDepth(c.place, file.Path); c.used {
			nearestUsed = max(nearestUsed, shared)
		} else if c.rank >= rankWorkloads {
			nearestOther = max(nearestOther, shared)
		}
	}
	return nearestOther > nearestUsed
}
