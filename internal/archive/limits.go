package archive

import (
	"errors"
	"fmt"
	"io"
)

const mebibyte = 1 << 20

type limits struct {
	held      int64 // bytes kept in memory
	file      int64 // one file that is not a log
	inflated  int64 // bytes that pass through, kept or not
	entries   int   // files, folders and links
	layers    int   // archives and compressions around one file; a .tar.gz is two
	nestedLog int64 // kept of a log in a sub-folder
	topLog    int64 // kept of a log at the top of the input
}

// defaultLimits leave the garbage collector room to double what is held and stay under 1 GiB.
var defaultLimits = limits{
	held:      384 * mebibyte,
	file:      256 * mebibyte,
	inflated:  4096 * mebibyte,
	entries:   100_000,
	layers:    8,
	nestedLog: 4 * mebibyte,
	topLog:    64 * mebibyte,
}

const (
	maxZstdWindow   = 32 * mebibyte
	maxXzDictionary = 64 * mebibyte // that of xz -9
	maxZipDirectory = 32 * mebibyte
)

// limitError refuses the whole input, wherever in it the limit was reached.
type limitError string

func (e limitError) Error() string { return string(e) }

func exceeded(format string, args ...any) error {
	return limitError("refused: " + fmt.Sprintf(format, args...))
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
