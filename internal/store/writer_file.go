package store

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The modes leave it to the umask who may read, since CI artifacts are often uploaded by a different user from the one
// who wrote them.
const (
	dirMode  = 0o777
	fileMode = 0o666
)

// atomicFile is written under a temporary name and renamed when whole. It keeps its first error.
type atomicFile struct {
	target string
	temp   *os.File
	buffer *bufio.Writer
	err    error
}

func newAtomicFile(target string) *atomicFile {
	f := &atomicFile{target: target}
	dir := filepath.Dir(target)
	f.err = os.MkdirAll(dir, dirMode)
	if f.err == nil {
		f.temp, f.err = createNew(filepath.Join(dir, tempPrefix+rand.Text()))
		f.buffer = bufio.NewWriterSize(f.temp, 32<<10)
	}
	return f
}

func (f *atomicFile) Write(data []byte) (n int, err error) {
	if f.err == nil {
		n, f.err = f.buffer.Write(data)
	}
	return n, f.failure()
}

func (f *atomicFile) commit() error {
	if f.err == nil {
		f.err = cmp.Or(f.buffer.Flush(), f.temp.Close())
	}
	if f.err == nil {
		f.err = os.Rename(f.temp.Name(), f.target)
	}
	if f.err != nil {
		f.discard()
	}
	return f.failure()
}

func (f *atomicFile) discard() {
	if f.temp != nil {
		_ = f.temp.Close()
		_ = os.Remove(f.temp.Name())
	}
}

// failure returns the first error. It names the target file, since the temporary name means nothing to a user.
func (f *atomicFile) failure() error {
	if f.err == nil {
		return nil
	}
	return fmt.Errorf("writing %s: %w", filepath.Base(f.target), cmp.Or(errors.Unwrap(f.err), f.err))
}

func writeFile(target string, data []byte) error {
	f := newAtomicFile(target)
	_, _ = f.Write(data)
	return f.commit()
}

func createNew(file string) (*os.File, error) {
	return os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
}

// claimName calls create on stem+suffix, stem-2+suffix and so on, until it finds a name that is free.
func claimName(stem, suffix string, create func(name string) error) (string, error) {
	for n := 1; ; n++ {
		name := numbered(stem, n) + suffix
		if err := create(name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

func makeNewDir(stem, suffix string) (string, error) {
	return claimName(stem, suffix, func(name string) error { return os.Mkdir(name, dirMode) })
}

const sharedLock, exclusiveLock = true, false

// lockPatience is how long to wait for another writer, which holds the lock for milliseconds.
const lockPatience = 3 * time.Second

// lockFolder locks the folder itself, so there is no lock file, and a killed process leaves no lock.
func lockFolder(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = folder.Close() }
	for start := time.Now(); time.Since(start) < lockPatience; time.Sleep(2 * time.Millisecond) {
		if tryLock(folder, exclusiveLock) {
			return unlock, nil
		}
	}
	unlock()
	return nil, fmt.Errorf("%s is locked by another process", dir)
}
