package workflow

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
	"github.com/inquest/inquest/internal/ingest/testreport"
)

const largestReport = 64 << 20

// readTestReports reads the files that the patterns match, but not those that an earlier run left behind.
func readTestReports(patterns []string, began time.Time) (tests []*bundle.Test, gaps []bundle.Read) {
	gap := func(name string, err error) {
		gaps = append(gaps, bundle.Read{What: bundle.ReadTestReport, Name: name, Outcome: bundle.Failed, Detail: err.Error()})
	}
	isRead := map[string]bool{}
	for _, pattern := range patterns {
		files, err := filesSince(pattern, began)
		if err != nil {
			gap(pattern, err)
		}
		for _, file := range files {
			if isRead[file] {
				continue
			}
			isRead[file] = true
			found, err := readTestReport(file)
			if tests = append(tests, found...); err != nil {
				gap(file, err)
			}
		}
	}
	return tests, gaps
}

func filesSince(pattern string, began time.Time) (fresh []string, _ error) {
	// Some file systems keep times in steps of two seconds.
	const coarseness = 2 * time.Second
	files, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.ModTime().After(began.Add(-coarseness)) {
			fresh = append(fresh, file)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(files) == 0:
		return nil, errors.New("no file matches")
	case len(fresh) == 0:
		return nil, errors.New("what matches is older than this run")
	}
	return fresh, nil
}

func readTestReport(path string) ([]*bundle.Test, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(archive.Text(file), largestReport))
	if err != nil {
		return nil, err
	}
	return testreport.Read(text, path, time.Local)
}
