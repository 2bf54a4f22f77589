package archive

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// readFolder reads the regular files below dir, whose own path in the input is prefix.
func (l *loader) readFolder(dir, prefix string) error {
	entries, err := l.listFolder(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		location, name := dir+string(filepath.Separator)+entry.Name(), path.Join(prefix, entry.Name())
		switch {
		case entry.IsDir():
			err = l.recordFailure(name, l.readFolder(location, name))
		case entry.Type().IsRegular():
			err = l.recordFailure(name, l.readFile(location, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// listFolder lists in batches, so that a folder of a million files is refused before any is read.
func (l *loader) listFolder(dir string) ([]fs.DirEntry, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	var entries []fs.DirEntry
	for {
		batch, err := folder.ReadDir(1024)
		if errors.Is(err, io.EOF) {
			// How far logs are shortened must not depend on the file system's order.
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		l.entries += len(batch)
		if l.entries > l.limits.entries {
			return nil, l.tooManyEntries()
		}
		entries = append(entries, batch...)
	}
}

func (l *loader) readFile(location, name string) error {
	// O_NONBLOCK, in case a FIFO has taken the file's place since it was listed.
	file, err := os.OpenFile(location, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return l.read(source{Reader: file, file: file, size: info.Size(), path: name, prefix: name})
}
