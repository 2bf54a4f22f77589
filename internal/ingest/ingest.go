// Package ingest turns whatever a user has into evidence, detecting its format from the content.
package ingest

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/archive"
)

// Options adjust how inputs are read.
type Options struct {
	// Snapshot picks one of several snapshots by name. By default the last is used.
	Snapshot string
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Load reads the inputs of one run and merges them.
func Load(paths []string, options Options) (*bundle.Evidence, error) {
	all := &bundle.Evidence{}
	for _, path := range paths {
		evidence, err := load(path, options)
		if err != nil {
			return nil, err
		}
		merge(all, evidence)
	}
	return all, nil
}

func load(path string, options Options) (*bundle.Evidence, error) {
	var files []archive.File
	var err error
	if path == "-" {
		files, err = archive.Read("stdin", options.Stdin)
	} else {
		files, err = archive.Load(path)
	}
	if err != nil {
		return nil, err
	}
	evidence, err := read(files, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return evidence, nil
}

func read(files []archive.File, options Options) (*bundle.Evidence, error) {
	for _, file := range files {
		if filepath.Base(file.Path) == "manifest.json" && bundle.IsManifest(file.Data) {
			return readBundle(files, options.Snapshot)
		}
	}
	return readDump(files)
}

func readBundle(files []archive.File, snapshot string) (*bundle.Evidence, error) {
	byPath := map[string][]byte{}
	for _, file := range files {
		if file.Err == nil {
			byPath[file.Path] = file.Data
		}
	}
	opened, err := bundle.FromFiles(byPath)
	if err != nil {
		return nil, err
	}
	return opened.Evidence(snapshot)
}
