package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns r as UTF-8, going by its byte order mark. Without one the bytes pass unchanged.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readPlain adds a file that is not an archive, as text. text is the buffer from which s reads.
func (l *loader) readPlain(s source, text *bufio.Reader) error {
	// Decoding copies the text twice more. It changes nothing without a byte order mark, which is not ASCII.
	if first, _ := text.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf {
		text = l.buffers.get(s.layers+1, Text(text))
	}
	head, err := text.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if isBinary(head) {
		if isNamedAsText(s.path) {
			return l.add(File{Path: s.path, Err: errBinary})
		}
		return nil
	}
	s.Reader = text
	file := File{Path: s.path}
	isNestedLog := isNamedAsLog(s.path) && strings.Contains(s.path, "/")
	switch {
	case isNestedLog:
		file.Data, file.Cut, err = readLog(l.scanning(s.ends(l.limits.nestedLog)), s.size, l.limits.nestedLog)
	case isNamedAsLog(s.path), s.isInput && !isDocument(s.path, head): // a log on standard input has no file name to go by
		file.Data, file.Cut, err = readLog(l.scanning(s.ends(l.limits.topLog)), s.size, l.limits.topLog)
	case StartsList(head):
		file, err = l.readList(s)
	default:
		file.Data, err = l.readWhole(s)
	}
	if err != nil {
		return err
	}
	if s.padded {
		file.Data = bytes.TrimRight(file.Data, "\x00")
	}
	if isNestedLog {
		return l.addLog(file)
	}
	return l.add(file)
}

func isNamedAsText(name string) bool {
	// macOS packs a file's attributes beside it, under its name with this prefix.
	if strings.HasPrefix(path.Base(name), "._") {
		return false
	}
	return slices.Contains([]string{".json", ".jsonl", ".xml", ".yaml", ".yml", ".txt", ".log"}, strings.ToLower(path.Ext(name)))
}

// isBinary tolerates the odd control byte or bad encoding, which logs have, and NULs that pad the end.
func isBinary(head []byte) bool {
	text := bytes.TrimRight(head, "\x00")
	if len(text) == 0 {
		return len(head) > 0
	}
	if bytes.HasPrefix(text, []byte("<?xml ")) { // it may declare another encoding
		return false
	}
	odd := 0
	for _, r := range string(text) {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1b", r) {
			odd++
		}
	}
	return odd*10 > len(text)
}

func isDocument(name string, head []byte) bool {
	head = bytes.TrimSpace(head)
	return slices.Contains([]string{".json", ".jsonl", ".xml", ".yaml", ".yml"}, strings.ToLower(path.Ext(name))) || documentStart.Match(head)
}

var documentStart = regexp.MustCompile(`\A(?:\{|\[\s*\{|---|apiVersion:|<\?xml |<testsuite)`)

func (l *loader) readWhole(s source) ([]byte, error) {
	if err := cmp.Or(l.checkFileSize(s.path, s.size), l.checkRoom(s.size)); err != nil {
		return nil, err
	}
	data, err := readUpTo(l.scanning(s.Reader), s.size, min(l.limits.file, l.limits.held-l.held)+1)
	if err != nil {
		return nil, err
	}
	return data, cmp.Or(l.checkFileSize(s.path, int64(len(data))), l.checkRoom(int64(len(data))))
}

func (l *loader) checkFileSize(name string, size int64) error {
	if size > l.limits.file {
		return exceeded("%q is larger than %d MiB", name, l.limits.file/mebibyte)
	}
	return nil
}

// readUpTo reads at most limit bytes. If size is right it allocates once.
func readUpTo(r io.Reader, size, limit int64) ([]byte, error) {
	r = io.LimitReader(r, limit)
	if size <= 0 {
		return io.ReadAll(r)
	}
	data := make([]byte, min(size, limit)+1) // one more, to see the end
	n, err := fill(r, data)
	if err != nil || n < len(data) {
		return data[:n], err
	}
	rest, err := io.ReadAll(r) // the file grew, or its text is longer than its bytes
	return append(data, rest...), err
}

// fill is like io.ReadFull, but the end of the stream is not an error, whereas a truncated archive is one.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var read int
		read, err = r.Read(p[n:])
		n += read
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}
