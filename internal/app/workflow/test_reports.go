package workflow

import (
	"errors"
	"os"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/ingest/testreport"
	"github.com/inquest/inquest/internal/model/readname"
)

// readTestReports reads the files that the patterns match, but not those that an earlier run left behind.
func readTestReports(patterns []string, began time.Time) (tests []*bundle.Test, gaps []bundle.Read) {
	gap := func(name string, err error) {
		gaps = append(gaps, bundle.Read{What: readname.TestReport, Name: name, Outcome: bundle.Failed, Detail: err.Error()})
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

// filesSince returns the files that match a pattern and were written during the run. Older ones are left from an
// earlier run.
func filesSince(pattern string, began time.Time) (fresh []string, _ error) {
	// Some file systems keep times in steps of two seconds.
	const coarseness = 2 * time.Second
	files, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, file := range files {
		// A file that cannot be examined is kept, so that reading it tells why.
		if info, err := os.Stat(file); err != nil || info.ModTime().After(began.Add(-coarseness)) {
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
	// Opening a named pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return testreport.Read(archive.Text(file), testreport.Source{Name: path, Zone: time.Local})
}
