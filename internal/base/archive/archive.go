// Package archive reads a folder, a plain file or an archive into memory, within limits. It recognises tar, gzip, zstd,
// xz, bzip2 and zip by their content. It never writes to disk, and never follows a link inside its input.
package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is one text file of an input.
type File struct {
	// Path is slash-separated, clean and relative to the input. The members of a nested archive
	// are named "<archive path>/<member>".
	Path string
	// Data is UTF-8 with no byte order mark. For a long list of objects it holds only the start: see Open and Whole.
	Data []byte
	// Cut marks an oversized log of which only the first and the last lines were kept.
	Cut bool
	// Err says why a file or a nested archive could not be read.
	Err error
	// Verbatim is for the caller to set. It asks whoever decodes the file to keep the text of its objects too.
	Verbatim bool

	long *packed
}

var (
	errEmptyFile   = errors.New("the file is empty")
	errEmptyFolder = errors.New("the folder is empty")
	errNoText      = errors.New("holds no text: expected text files or a tar, gzip, zstd, xz, bzip2 or zip archive of them (UTF-16 needs a byte order mark)")
	errBinary      = errors.New("the file is not text: if it is UTF-16 with no byte order mark, save it as UTF-8")
)

// IsEmpty reports whether an error says that an input could be read, and holds no text.
func IsEmpty(err error) bool {
	return errors.Is(err, errEmptyFile) || errors.Is(err, errEmptyFolder) || errors.Is(err, errNoText)
}

// Load returns the text files at path, sorted by Path.
func (m Memory) Load(path string) ([]File, error) {
	return newLoader(m.limits()).load(path)
}

// Read returns the text files in a stream, sorted by Path. name is used for a plain file and in errors.
func (m Memory) Read(name string, r io.Reader) ([]File, error) {
	l := newLoader(m.limits())
	return l.result(name, l.readInput(name, source{Reader: r, size: unknownSize}))
}

// loader gathers the files of one input and keeps count against the limits.
type loader struct {
	limits  limits
	files   []File
	entries int
	held    int64
	// logs are the indexes of the files that addLog may shorten.
	logs       []int
	heldOfLogs int64
	// inflated counts what decompressors put out, and scanned what was read of text files.
	inflated, scanned  int64
	buffers            bufferPool
	block, packedBlock []byte
}

func newLoader(limits limits) *loader { return &loader{limits: limits} }

func (l *loader) load(path string) ([]File, error) {
	file, err := os.Open(path)
	if err != nil {
		return l.result(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = l.readFolder(path, "")
		if err == nil && l.entries == 0 {
			err = errEmptyFolder
		}
	case info.Mode().IsRegular():
		err = l.readInput(path, source{Reader: file, file: file, size: info.Size()})
	default:
		err = l.readInput(path, source{Reader: file, size: unknownSize})
	}
	return l.result(path, err)
}

func (l *loader) readInput(name string, s source) error {
	s.path, s.isInput = filepath.Base(name), true
	if err := l.read(s); err != nil {
		return err
	}
	if l.entries == 0 && len(l.files) == 1 && len(l.files[0].Data) == 0 {
		return cmp.Or(l.files[0].Err, errEmptyFile)
	}
	return nil
}

func (l *loader) result(name string, err error) ([]File, error) {
	if err == nil && len(l.files) == 0 {
		err = errNoText
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	// Of two members with one name the later wins, as it would when unpacking.
	slices.Reverse(l.files)
	slices.SortStableFunc(l.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(l.files, func(a, b File) bool { return a.Path == b.Path }), nil
}

// withoutPath drops the operation and the path from a file system error, as the caller names the file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// recordFailure records that one member could not be read, so that the others can still be. It returns an error only if
// a limit was exceeded.
func (l *loader) recordFailure(path string, err error) error {
	if err == nil || isLimit(err) {
		return err
	}
	return l.add(File{Path: path, Err: withoutPath(err)})
}

func (l *loader) add(file File) error {
	l.files = append(l.files, file)
	return l.hold(int64(len(file.Path) + cap(file.Data)))
}
