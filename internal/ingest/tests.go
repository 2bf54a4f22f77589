package ingest

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/ingest/paste"
	"github.com/inquest/inquest/internal/ingest/testreport"
	"github.com/inquest/inquest/internal/model/combine"
	"github.com/inquest/inquest/internal/model/readname"
)

var reportExtensions = []string{".xml", ".junit", ".json", ".jsonl", ".ndjson", ".log", ".txt", ".out", ""}

// readTestReports returns the tests of the reports among the files, and also the remaining files.
// It does not read a report that is stored closest to an unused capture, since that belongs to another run.
func readTestReports(files []looseFile, captures []*capture) (found *bundle.Evidence, others []looseFile) {
	found = &bundle.Evidence{}
	for _, file := range files {
		mayBeReport := len(files) == 1 || slices.Contains(reportExtensions, strings.ToLower(path.Ext(file.Path)))
		if !mayBeReport || file.Err != nil || isOfAnotherRun(file.File, captures) {
			others = append(others, file)
			continue
		}
		tests, err := readTestReport(file.File)
		if errors.Is(err, testreport.ErrNoReport) {
			others = append(others, file)
		} else if err != nil {
			found.Reads = append(found.Reads, bundle.Read{What: readname.TestReport, Name: file.Path, Outcome: bundle.Failed, Detail: err.Error()})
		}
		found.Tests = append(found.Tests, tests...)
	}
	return found, others
}

func readTestReport(file archive.File) ([]*bundle.Test, error) {
	// A job that is killed leaves a report that was opened and never written.
	if strings.EqualFold(path.Ext(file.Path), ".xml") && len(bytes.TrimSpace(file.Data)) == 0 {
		return nil, errEmpty
	}
	if !testreport.MayBeReport(file.Data) {
		return nil, testreport.ErrNoReport
	}
	return testreport.Read(file.Open(), testreport.Source{Name: file.Path, Zone: time.UTC, Shortened: file.Cut})
}

// readReportsAlone reads an input in which no capture was found.
// Even with an error, it returns whatever evidence the files gave.
func readReportsAlone(inputName string, files []looseFile) (*bundle.Evidence, error) {
	reports, others := readTestReports(files, nil)
	if isAlone := len(files) == 1 && len(others) == 1; isAlone && files[0].shown != nil {
		shown := withoutGoodNews(files[0].shown)
		shown.Secrets = secretsOf(files)
		return shown, nil
	}
	if len(files) == 1 && len(others) == 1 && files[0].understood != nil {
		files[0].understood.Secrets = secretsOf(files)
		if len(files[0].understood.Errors) > 0 {
			return files[0].understood, nil
		}
		return files[0].understood, errNoEvidence
	}
	if len(others) == len(files) {
		left := leftOver(files)
		if left.Errors = errorsOf(files); len(left.Errors) > 0 {
			return left, nil
		}
		if len(left.Reads) == 0 {
			left.Reads = []bundle.Read{noEvidenceGap(inputName)}
		}
		// The gap stays, because a warning alone does not rule out healthy.
		if left.Errors = paste.WarningsIn(left.Unread); len(left.Errors) > 0 {
			return left, nil
		}
		return left, whyNothing(files)
	}
	var err error
	switch {
	case len(reports.Tests) > 0:
	case len(reports.Reads) > 0:
		err = errors.New(reports.Reads[0].Detail)
	default:
		err = errors.New("the test report lists no test")
	}
	combine.Merge(reports, leftOver(others))
	if !slices.ContainsFunc(reports.Tests, func(test *bundle.Test) bool { return test.Status == bundle.TestFailed }) {
		combine.Merge(reports, aroundGoEvents(files, others))
	}
	return reports, err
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
