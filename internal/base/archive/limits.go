package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
)

const mebibyte = 1 << 20

// Memory is how many bytes the reading of one input may take. The size limits scale with it. Zero means DefaultMemory.
type Memory int64

// DefaultMemory is enough for the 150,000 pods that Kubernetes supports.
const DefaultMemory Memory = 1 << 30

// Scale takes a limit that was chosen for DefaultMemory, and scales it in proportion to m.
func (m Memory) Scale(limit int64) int64 {
	return int64(float64(limit) * float64(cmp.Or(m, DefaultMemory)) / float64(DefaultMemory))
}

type limits struct {
	held       int64 // bytes kept in memory
	plainLists int64 // bytes held before further lists are compressed
	file       int64 // one file that must be read whole
	list       int64 // one list, which is read in pieces
	inflated   int64 // bytes that pass through, kept or not
	entries    int   // files, folders and links
	layers     int   // archives and compressions around one file; a .tar.gz is two
	nestedLog  int64 // kept of a log in a sub-folder
	nestedLogs int64 // kept of all those together
	topLog     int64 // kept of a log at the top of the input
}

// limits returns the bounds on an input's text. They leave memory for the objects that the text is decoded to.
func (m Memory) limits() limits {
	return limits{
		held:       m.Scale(384 * mebibyte),
		plainLists: 16 * mebibyte,
		file:       m.Scale(256 * mebibyte),
		list:       m.Scale(4096 * mebibyte),
		inflated:   m.Scale(16384 * mebibyte),
		entries:    int(m.Scale(750_000)),
		layers:     8,
		nestedLog:  m.Scale(4 * mebibyte),
		nestedLogs: m.Scale(128 * mebibyte),
		topLog:     m.Scale(64 * mebibyte),
	}
}

const (
	maxZstdWindow   = 32 * mebibyte
	maxXzDictionary = 64 * mebibyte // that of xz -9
	// zipEntrySize is roughly how many bytes a file with a long path takes in a zip's central directory.
	zipEntrySize = 160
)

// limitError refuses the whole input, wherever in it the limit was reached.
type limitError string

func (e limitError) Error() string { return string(e) }

// Raise is the advice at the end of an error about a limit that Memory sets.
const Raise = "--max-memory raises this limit"

func exceeded(format string, args ...any) error {
	return limitError("refused: " + fmt.Sprintf(format, args...) + "; " + Raise)
}

func isLimit(err error) bool {
	_, ok := errors.AsType[limitError](err)
	return ok
}

func (l *loader) hold(n int64) error {
	l.held += n
	return l.checkRoom(0)
}

func (l *loader) checkRoom(n int64) error {
	if n > l.limits.held-l.held {
		return exceeded("it holds more than %d MiB of text", l.limits.held/mebibyte)
	}
	return nil
}

func (l *loader) countEntry() error {
	l.entries++
	if l.entries > l.limits.entries {
		return l.tooManyEntries()
	}
	return nil
}

func (l *loader) tooManyEntries() error {
	return exceeded("it has more than %d files", l.limits.entries)
}

// meter adds what is read through it to a total, and fails once that is over the limit.
type meter struct {
	r     io.Reader
	total *int64
	limit int64
}

func (m meter) Read(p []byte) (int, error) {
	if *m.total > m.limit {
		return 0, exceeded("it expands to more than %d MiB", m.limit/mebibyte)
	}
	n, err := m.r.Read(p)
	*m.total += int64(n)
	return n, err
}

func (l *loader) inflating(r io.Reader) io.Reader { return meter{r, &l.inflated, l.limits.inflated} }

func (l *loader) scanning(r io.Reader) io.Reader { return meter{r, &l.scanned, l.limits.inflated} }
