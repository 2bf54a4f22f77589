package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/ingest"
	"github.com/inquest/inquest/internal/store"
)

// This file finds the ".partial" folders in which a bundle is written before it is packed into an archive.

const stagingSuffix = ".partial"

// ArchiveStem returns a location less its extension, and whether it names an archive and not a folder.
func ArchiveStem(location string) (stem string, isArchive bool) {
	if stem, isArchive = strings.CutSuffix(location, ".tar.gz"); isArchive {
		return stem, true
	}
	return strings.CutSuffix(location, ".tgz")
}

// stagingFolders returns the folders in which the archive may have been staged, such as run.partial and run-2.partial
// for run.tar.gz.
func stagingFolders(archive, stem string) (folders []string) {
	siblings, _ := os.ReadDir(filepath.Dir(archive))
	for _, sibling := range siblings {
		if name, isStaging := strings.CutSuffix(sibling.Name(), stagingSuffix); isStaging && isNumbered(name, stem) {
			folders = append(folders, filepath.Join(filepath.Dir(archive), sibling.Name()))
		}
	}
	return folders
}

// manifestIn returns a folder's manifest, or an empty one if it cannot be read.
func manifestIn(folder string) (manifest store.Manifest) {
	text, _ := os.ReadFile(filepath.Join(folder, "manifest.json"))
	_ = json.Unmarshal(text, &manifest)
	return manifest
}

// Load calls ingest.Load. If an archive is missing because it was never packed, the error names the folder that has
// its contents.
func Load(paths []string, options ingest.Options) (*bundle.Evidence, error) {
	evidence, err := ingest.Load(paths, options)
	if err == nil {
		return evidence, nil
	}
	for _, path := range paths {
		if folders := unpacked(path); len(folders) > 0 {
			return nil, fmt.Errorf("%w; a capture that was killed or is still running left %s, which can be read in its place", err, strings.Join(folders, " and "))
		}
	}
	return nil, err
}

// unpacked returns the staging folders of an archive that does not exist.
func unpacked(archive string) []string {
	stem, isArchive := ArchiveStem(filepath.Base(archive))
	if _, err := os.Stat(archive); !isArchive || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// run-2.partial could belong to run.tar.gz or to run-2.tar.gz, so a numbered folder counts only if its manifest
	// names this archive.
	return slices.DeleteFunc(stagingFolders(archive, stem), func(folder string) bool {
		return filepath.Base(folder) != stem+stagingSuffix &&
			!slices.ContainsFunc(manifestIn(folder).Journals, func(j store.Journal) bool { return j.Archive == stem })
	})
}

// isNumbered reports whether name is stem, or stem-2 and so on.
func isNumbered(name, stem string) bool {
	return name == stem || strings.TrimRight(name, "0123456789") == stem+"-"
}
