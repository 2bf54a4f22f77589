package pins

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// This file reads the text files of the repository.

const maxFileSize = 64 << 20

// Text returns a text file, unpacked if it is gzip, with Unix line ends.
func (t *tree) Text(name string) (string, bool) { return t.read(name, t.root.Stat) }

// read is Text with a choice of stat function, which decides whether links are followed.
func (t *tree) read(name string, stat func(string) (fs.FileInfo, error)) (string, bool) {
	full := path.Join(t.prefix, name)
	if info, err := stat(full); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := t.root.Open(full)
	if err != nil {
		t.cannotRead(name, errors.Unwrap(err))
		return "", false
	}
	defer file.Close()
	text, err := decode(name, file)
	if err != nil && !errors.Is(err, errBinary) {
		t.cannotRead(name, err)
	}
	return text, err == nil
}

func (t *tree) cannotRead(name string, why error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.unreadable[name] = why.Error()
}

// scan reads text files on every core, and joins what find returns in the order of the names.
// It passes over links, which would count their targets twice.
func scan[T any](t *tree, names []string, find func(name, text string) []T) []T {
	found, workers := make([][]T, len(names)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(names); i += workers {
				if text, isText := t.read(names[i], t.root.Lstat); isText {
					found[i] = find(names[i], text)
				}
			}
		})
	}
	group.Wait()
	return slices.Concat(found...)
}

var errBinary = errors.New("not a text file")

// decode returns a file's content as text. It unpacks gzip and converts UTF-16. Like git, it takes a file for binary if
// it has a NUL in its first 8000 bytes.
func decode(name string, content io.Reader) (string, error) {
	if strings.HasSuffix(name, ".gz") {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return "", errBinary
		}
		content = unpacked
	}
	content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	head, err := io.ReadAll(io.LimitReader(content, 8000))
	if bytes.IndexByte(head, 0) >= 0 {
		return "", errBinary
	}
	rest, restErr := io.ReadAll(io.LimitReader(content, maxFileSize))
	if len(rest) == maxFileSize {
		return "", fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
	}
	if err == nil {
		err = restErr
	}
	return strings.ReplaceAll(string(head)+string(rest), "\r\n", "\n"), err
}
