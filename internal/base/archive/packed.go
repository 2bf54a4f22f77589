package archive

import (
	"bytes"
	"io"
	"regexp"

	"github.com/klauspost/compress/s2"
)

// listStart matches the start of a list that can be decoded in pieces: either the list's kind comes before its items,
// or the items name their own.
var listStart = regexp.MustCompile(`\A\s*(?:` +
	`\{\s*(?:"apiVersion"\s*:\s*"[^"]*"\s*,\s*)?(?:"items"\s*:\s*\[\s*\{\s*"(?:apiVersion|kind)"|"kind"\s*:\s*"\w*List")|` +
	`(?:---\s+)?apiVersion: \S+\s+items:\s+- apiVersion: )`)

// StartsList reports whether text starts a list whose items can be decoded before its end has been read.
func StartsList(text []byte) bool { return listStart.Match(text[:min(len(text), sniffLength)]) }

// packed is a long list of objects, held in compressed blocks. That takes about a tenth of the memory.
type packed struct {
	blocks [][]byte
	size   int64
	// tooLarge is the error for reading it whole, or nil.
	tooLarge error
}

const blockSize = mebibyte

// IsLong reports whether the file is a long list, of which Data holds only the start.
func (f File) IsLong() bool { return f.long != nil }

// Open returns all of the file's text. Reading it cannot fail.
func (f File) Open() io.Reader {
	if f.long == nil {
		return bytes.NewReader(f.Data)
	}
	return &unpacker{blocks: f.long.blocks}
}

// Whole returns the file with all of its text in Data, or with an Err if it is too large for that.
func (f File) Whole() File {
	switch {
	case f.long == nil:
		return f
	case f.long.tooLarge != nil:
		return File{Path: f.Path, Err: f.long.tooLarge}
	}
	data, err := readUpTo(f.Open(), f.long.size, f.long.size)
	return File{Path: f.Path, Data: data, Err: err, Verbatim: f.Verbatim}
}

// readList holds a list as plain text while there is room for that, and else packed.
func (l *loader) readList(s source) (File, error) {
	room := max(l.limits.plainLists-l.held, l.limits.plainLists/256)
	r := l.scanning(s.Reader)
	if s.size > room {
		return l.pack(s, r)
	}
	data, err := readUpTo(r, s.size, room+1)
	if err != nil || int64(len(data)) <= room {
		return File{Path: s.path, Data: data}, err
	}
	return l.pack(s, io.MultiReader(bytes.NewReader(data), r))
}

// pack holds a long file in memory as compressed blocks. Only its start stays uncompressed, in Data.
func (l *loader) pack(s source, r io.Reader) (File, error) {
	file := File{Path: s.path, long: &packed{}}
	if l.block == nil {
		l.block, l.packedBlock = make([]byte, blockSize), make([]byte, s2.MaxEncodedLen(blockSize))
	}
	for more := true; more; {
		n, err := fill(r, l.block)
		if err != nil {
			return File{}, err
		}
		text := l.block[:n]
		if more = n == blockSize; s.padded {
			text = bytes.TrimRight(text, "\x00")
		}
		if file.Data == nil {
			file.Data = bytes.Clone(text[:min(len(text), sniffLength)])
		}
		block := bytes.Clone(s2.Encode(l.packedBlock, text))
		file.long.blocks, file.long.size = append(file.long.blocks, block), file.long.size+int64(len(text))
		if file.long.size > l.limits.list {
			return File{}, exceeded("%q is larger than %d MiB", s.path, l.limits.list/mebibyte)
		}
		if err := l.hold(int64(len(block))); err != nil {
			return File{}, err
		}
	}
	file.long.tooLarge = l.checkFileSize(s.path, file.long.size)
	return file, nil
}

type unpacker struct {
	blocks       [][]byte
	text, unread []byte
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	for len(u.unread) == 0 {
		if len(u.blocks) == 0 {
			return 0, io.EOF
		}
		if u.text, err = s2.Decode(u.text[:cap(u.text)], u.blocks[0]); err != nil {
			return 0, err
		}
		u.blocks, u.unread = u.blocks[1:], u.text
	}
	n = copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}
