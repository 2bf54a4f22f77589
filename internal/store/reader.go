package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/archive"
)

// Bundle is a bundle opened for reading.
type Bundle struct {
	Manifest Manifest
	// Verbatim tells the code that reads the bundle to fill Evidence.Stored with each object's text.
	Verbatim bool

	// files are the paths of everything in the bundle, relative to its manifest and sorted.
	files []string
	open  func(file string) (io.ReadCloser, error)
}

// Open opens the bundle in a folder or an archive. A folder's files are read only when they are needed.
func Open(location string) (*Bundle, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	open := openArchive
	if info.IsDir() {
		open = openFolder
	}
	b, err := open(location)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return b, nil
}

// FromReaders opens a bundle from the slash-separated paths of its files. open may be called more than once for each.
// The bundle may be in a subfolder; the manifest nearest the top is taken.
func FromReaders(files []string, open func(file string) io.Reader) (*Bundle, error) {
	return newBundle(files, func(file string) (io.ReadCloser, error) { return io.NopCloser(open(file)), nil })
}

func openArchive(location string) (*Bundle, error) {
	loaded, err := archive.DefaultMemory.Load(location)
	if err != nil {
		return nil, err
	}
	files := make(map[string]archive.File, len(loaded))
	for _, file := range loaded {
		if file.Err == nil {
			files[file.Path] = file
		}
	}
	return FromReaders(slices.Collect(maps.Keys(files)), func(file string) io.Reader { return files[file].Open() })
}

func openFolder(dir string) (*Bundle, error) {
	files, err := ListFolder(dir)
	if err != nil {
		return nil, err
	}
	return newBundle(files, folderOpener(dir))
}

// ListFolder returns the regular files under dir, less those that are still being written.
func ListFolder(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), tempPrefix) {
			files = append(files, file)
		}
		if file == "." {
			return err
		}
		// Skip an unreadable subfolder. Each read whose file is in it is later reported as missing.
		return nil
	})
	return files, err
}

func folderOpener(dir string) func(string) (io.ReadCloser, error) {
	return func(file string) (io.ReadCloser, error) {
		opened, err := os.Open(filepath.Join(dir, filepath.FromSlash(file)))
		if err != nil {
			return nil, err
		}
		return struct {
			io.Reader
			io.Closer
		}{archive.Text(opened), opened}, nil
	}
}

func newBundle(files []string, open func(string) (io.ReadCloser, error)) (*Bundle, error) {
	root, data, err := findManifest(files, open)
	if err != nil {
		return nil, err
	}
	manifest, err := parseManifest(data)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Manifest: manifest, open: func(file string) (io.ReadCloser, error) { return open(root + file) }}
	for _, file := range files {
		if inside, ok := strings.CutPrefix(file, root); ok {
			b.files = append(b.files, inside)
		}
	}
	slices.Sort(b.files)
	return b, nil
}

// findManifest returns the folder, with its trailing slash, and the content of the topmost manifest.
func findManifest(files []string, open func(string) (io.ReadCloser, error)) (root string, data []byte, err error) {
	candidates := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return path.Base(file) != manifestFile })
	slices.Sort(candidates)
	slices.SortStableFunc(candidates, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, file := range candidates {
		if data, err := readAll(open, file); err == nil && IsManifest(data) {
			return strings.TrimSuffix(file, manifestFile), data, nil
		}
	}
	if len(candidates) > 0 {
		return "", nil, fmt.Errorf("%s is damaged, or is not the manifest of a bundle", candidates[0])
	}
	return "", nil, errors.New("not a bundle: it has no " + manifestFile)
}

// MaxFileSize is far above anything the collector writes in one piece.
const MaxFileSize = 256 << 20

var errTooLarge = fmt.Errorf("larger than %d MiB", MaxFileSize>>20)

func readAll(open func(string) (io.ReadCloser, error), file string) ([]byte, error) {
	r, err := open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, errTooLarge
	}
	return data, err
}

// OpenFile opens a file by a name that came from the bundle's own content. Such a name could point outside the bundle,
// so only the bundle's listed files are opened.
func (b *Bundle) OpenFile(file string) (io.ReadCloser, error) {
	if _, found := slices.BinarySearch(b.files, file); !found {
		return nil, fmt.Errorf("%s is missing", file)
	}
	return b.open(file)
}

// ReadFile reads what OpenFile opens.
func (b *Bundle) ReadFile(file string) ([]byte, error) { return readAll(b.OpenFile, file) }
