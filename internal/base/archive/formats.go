package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	unknownSize = -1
	sniffLength = 4096
)

// source is a stream whose format is not yet known.
type source struct {
	io.Reader
	size int64
	// file is set if the stream is a file on disk, parts of which can be skipped.
	file io.ReaderAt
	// path names it if it is a plain file, and prefix is put before its members if it is an archive.
	path, prefix string
	layers       int
	isInput      bool
	// padded marks a tar member. It may end in NULs, if its writer had to declare the size before it knew the content.
	padded bool
}

func (s source) member(name string, r io.Reader, size int64) source {
	name = path.Join(s.prefix, path.Clean("/" + name)[1:])
	if name == s.prefix {
		name = path.Join(s.prefix, "unnamed")
	}
	return source{Reader: r, size: size, path: name, prefix: name, layers: s.layers}
}

// bufferPool reuses read buffers, of which one per layer is in use at a time.
type bufferPool []*bufio.Reader

func (p *bufferPool) get(layer int, r io.Reader) *bufio.Reader {
	for len(*p) <= layer {
		*p = append(*p, bufio.NewReaderSize(nil, 64<<10))
	}
	(*p)[layer].Reset(r)
	return (*p)[layer]
}

// read adds the files in s, whatever its format.
func (l *loader) read(s source) error {
	if isRotatedLog(s.path) {
		return nil
	}
	original := s.Reader
	buffered := l.buffers.get(s.layers, original)
	head, err := buffered.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	s.Reader = buffered
	format := formatOf(head)
	if format == "" {
		return l.readPlain(s, buffered)
	}
	s.layers, s.file = s.layers+1, nil
	if s.layers > l.limits.layers {
		return limitError(fmt.Sprintf("refused: it nests more than %d layers of archives and compression; unpack the outer ones", l.limits.layers))
	}
	switch format {
	case "gzip":
		err = l.readGzip(s)
	case "zstd":
		err = l.readZstd(s)
	case "xz":
		err = l.readXz(s)
	case "bzip2":
		err = l.readInflated(s, bzip2.NewReader(s.Reader), ".bz2")
	case "tar":
		err = l.readTar(s)
	case "zip":
		err = l.readZip(s, original)
	}
	return damaged(format, err)
}

// isRotatedLog recognises the old logs in a must-gather. Nothing reads them, and they can be most of its size.
func isRotatedLog(name string) bool {
	container, _, rotated := strings.Cut(name, "/logs/rotated/")
	return rotated && strings.Contains(container, "/pods/")
}

func formatOf(head []byte) string {
	has := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case has(0, "\x1f\x8b"):
		return "gzip"
	case has(0, "\x28\xb5\x2f\xfd"), has(0, "\x50\x2a\x4d\x18"): // a frame, or the skippable frame that pzstd starts with
		return "zstd"
	case has(0, "\xfd7zXZ\x00"):
		return "xz"
	case has(0, "BZh") && has(4, "1AY&SY"): // plain text may start with "BZh", so the first block's magic is checked too
		return "bzip2"
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return "zip"
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		return "tar"
	}
	return ""
}

// damageError says that an archive cannot be read to its end.
type damageError struct{ error }

func (e damageError) Unwrap() error { return e.error }

func damaged(format string, err error) error {
	_, described := errors.AsType[damageError](err)
	switch {
	case err == nil, described, isLimit(err):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return damageError{fmt.Errorf("truncated %s archive: %w", format, io.ErrUnexpectedEOF)}
	case errors.Is(err, zip.ErrFormat):
		return damageError{fmt.Errorf("truncated or corrupt zip archive: %w", err)}
	}
	return damageError{fmt.Errorf("corrupt %s archive: %w", format, err)}
}

func (l *loader) readGzip(s source) error {
	r, err := gzip.NewReader(s.Reader)
	if err != nil {
		return err
	}
	return l.readInflated(s, gzipMembers{r}, ".gz")
}

// gzipMembers treats trailing bytes that are not another gzip member as the end of the stream, as gzip does. Archives
// are sometimes padded.
type gzipMembers struct{ r *gzip.Reader }

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if errors.Is(err, gzip.ErrHeader) {
		err = io.EOF
	}
	return n, err
}

func (l *loader) readZstd(s source) error {
	r, err := zstd.NewReader(s.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return err
	}
	defer r.Close()
	err = l.readInflated(s, r, ".zst")
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return damageError{fmt.Errorf("zstd archive needs a window of more than %d MiB", maxZstdWindow/mebibyte)}
	}
	return err
}

func (l *loader) readXz(s source) error {
	r, err := xz.ReaderConfig{DictCap: maxXzDictionary}.NewReader(s.Reader)
	if err != nil {
		return err
	}
	return l.readInflated(s, r, ".xz")
}

func (l *loader) readInflated(s source, r io.Reader, suffix string) error {
	s.Reader, s.size, s.padded = l.inflating(r), unknownSize, false
	if name := strings.TrimSuffix(s.path, suffix); strings.Trim(name[strings.LastIndexByte(name, '/')+1:], ".") != "" {
		s.path = name
	}
	return l.read(s)
}

// endWatcher notes whether its reader reached the end of its input.
type endWatcher struct {
	r     io.Reader
	ended bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	w.ended = w.ended || n == 0 && errors.Is(err, io.EOF)
	return n, err
}

func (l *loader) readTar(s source) error {
	stream := &endWatcher{r: s.Reader}
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.ended: // it was cut between two members, before its end marker
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF): // read to the end, so that the decompressor verifies its checksum
			_, err = io.Copy(io.Discard, l.scanning(s.Reader))
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		}
		if err := l.countEntry(); err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse {
			continue
		}
		member := s.member(header.Name, archive, header.Size)
		member.padded = true
		if err := l.recordFailure(member.path, l.read(member)); err != nil {
			return err
		}
	}
}

// readZip needs random access: a file is read in place, and anything else is held in memory meanwhile.
func (l *loader) readZip(s source, original io.Reader) error {
	content, seekable := original.(io.ReaderAt)
	if !seekable || s.size == unknownSize {
		data, err := l.readWhole(s)
		if err != nil {
			return err
		}
		l.held += int64(cap(data))
		defer func() { l.held -= int64(cap(data)) }()
		content, s.size = bytes.NewReader(data), int64(len(data))
	}
	directory := &directoryGuard{ReaderAt: content, left: l.limits.entries * zipEntrySize, refusal: l.tooManyEntries()}
	archive, err := zip.NewReader(directory, s.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	directory.refusal = nil
	l.entries += len(archive.File)
	if l.entries > l.limits.entries {
		return l.tooManyEntries()
	}
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		member := s.member(strings.ReplaceAll(file.Name, `\`, "/"), nil, int64(file.UncompressedSize64))
		if err := l.recordFailure(member.path, l.readZipMember(member, file)); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readZipMember(member source, file *zip.File) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	member.Reader, member.size = l.inflating(r), max(member.size, unknownSize)
	return l.read(member)
}

// directoryGuard limits how much archive/zip may read while refusal is set. That package loads a zip's whole
// directory before its entries can be counted.
type directoryGuard struct {
	io.ReaderAt
	left    int
	refusal error
}

func (g *directoryGuard) ReadAt(p []byte, offset int64) (int, error) {
	g.left -= len(p)
	if g.refusal != nil && g.left < 0 {
		return 0, g.refusal
	}
	return g.ReaderAt.ReadAt(p, offset)
}
