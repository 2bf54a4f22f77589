package store

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const (
	// stagingSuffix marks the folder beside an archive in which the archive is put together.
	stagingSuffix = ".partial"
	// sideFolder is the subfolder that holds the bundle if the requested folder has another program's manifest.json.
	sideFolder = "inquest"
)

var archiveExtensions = []string{".tar.gz", ".tgz"}

// place is where a bundle is written.
type place struct {
	dir string
	// stem and extension name the archive to pack dir into. They are empty for a plain folder.
	stem, extension string
}

// choosePlace picks the folder to write into. For an archive, that is a new staging folder beside it.
func choosePlace(location string) (place, error) {
	if location == "" {
		return place{}, errors.New("no place to write the bundle was given")
	}
	for _, extension := range archiveExtensions {
		if stem, ok := strings.CutSuffix(location, extension); ok {
			if err := os.MkdirAll(filepath.Dir(location), dirMode); err != nil {
				return place{}, err
			}
			dir, err := makeNewDir(stem, stagingSuffix)
			return place{dir: dir, stem: stem, extension: extension}, err
		}
	}
	dir, err := chooseFolder(filepath.Clean(location))
	return place{dir: dir}, err
}

// chooseFolder returns dir, or a folder within it if its manifest.json is not one that can be added to.
func chooseFolder(dir string) (string, error) {
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return "", err
	}
	if _, err := readManifest(dir); err == nil || errors.Is(err, fs.ErrNotExist) {
		return dir, nil
	}
	return chooseFolder(filepath.Join(dir, sideFolder))
}

// abandon removes a staging folder. A folder that the user named is never removed.
func (p place) abandon() {
	if p.extension != "" {
		_ = os.RemoveAll(p.dir)
	}
}

// finish returns where the bundle is, after packing it if it is to be an archive.
func (p place) finish() (string, error) {
	if p.extension == "" {
		return p.dir, nil
	}
	f := newAtomicFile(p.stem + p.extension)
	if err := pack(f, p.dir); err != nil {
		f.discard()
		return p.dir, fmt.Errorf("packing the archive: %w", err)
	}
	// An empty file holds the name against other writers until the rename replaces it.
	f.target, f.err = claimName(p.stem, p.extension, func(name string) error {
		placeholder, err := createNew(name)
		if err != nil {
			return err
		}
		return placeholder.Close()
	})
	claimed := f.err == nil
	if err := f.commit(); err != nil {
		if claimed {
			_ = os.Remove(f.target)
		}
		return p.dir, err
	}
	p.abandon()
	return f.target, nil
}

// pack writes the manifest first and the logs last, so that a truncated download loses the least.
func pack(w io.Writer, dir string) error {
	files, err := ListFolder(dir)
	if err != nil {
		return err
	}
	rank := func(file string) int { return strings.Count(file, "/") }
	slices.SortStableFunc(files, func(a, b string) int { return rank(a) - rank(b) })
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, file := range files {
		if err := packFile(archive, dir, file); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func packFile(archive *tar.Writer, dir, name string) error {
	file, err := os.Open(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: info.Size(), ModTime: info.ModTime()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}
