package workflow

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ownBundle returns the folder that this run's recorder wrote to. It is empty if it wrote nothing, or if
// another run at the same time makes it unclear: no verdict is better than one on the wrong run.
func (s *supervisor) ownBundle() (folder string) {
	for _, journal := range journalsFor(s.Out) {
		if slices.Contains(s.earlier, journal) {
			continue
		}
		if folder != "" {
			return ""
		}
		folder = filepath.Dir(journal)
	}
	return folder
}

// journalsFor lists the folders of the journals for a location, unless the disk hangs.
func journalsFor(out string) []string {
	journals, _ := within(context.Background(), time.Second, func() (journals []string, _ error) {
		for _, folder := range bundleFolders(out) {
			journals = append(journals, slices.DeleteFunc(pathsIn(folder), func(path string) bool { return !isNumbered(filepath.Base(path), "journal") })...)
		}
		return journals, nil
	})
	return journals
}

// isNumbered reports whether name is stem, or stem-2 and so on.
func isNumbered(name, stem string) bool {
	return name == stem || strings.TrimRight(name, "0123456789") == stem+"-"
}

func pathsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
