package archive

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
)

func isNamedAsLog(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.HasSuffix(name, ".log") || strings.HasSuffix(name, ".txt") || strings.Contains(name, ".log.")
}

// shortestLog is the least that is kept of a log, in bytes. An input that still does not fit is refused.
const shortestLog = 512

// addLog adds a log from a sub-folder. When such logs exceed their share of memory, the limit for each is lowered and
// the longer ones are cut to it.
func (l *loader) addLog(file File) error {
	l.logs, l.heldOfLogs = append(l.logs, len(l.files)), l.heldOfLogs+int64(cap(file.Data))
	if err := l.add(file); err != nil {
		return err
	}
	for l.heldOfLogs > l.limits.nestedLogs && l.limits.nestedLog > shortestLog {
		l.limits.nestedLog = l.limits.nestedLog * 3 / 4
		for _, i := range l.logs {
			l.shorten(&l.files[i])
		}
	}
	return nil
}

func (l *loader) shorten(log *File) {
	before := int64(cap(log.Data))
	if before <= l.limits.nestedLog {
		return
	}
	data, cut, _ := readLog(bytes.NewReader(log.Data), int64(len(log.Data)), l.limits.nestedLog) // memory reads without fail
	log.Data, log.Cut = data, log.Cut || cut
	freed := before - int64(cap(data))
	l.held, l.heldOfLogs = l.held-freed, l.heldOfLogs-freed
}

// ends returns a log's text. Of a long file on disk it skips the middle, which readLog would read only to drop it.
func (s source) ends(limit int64) io.Reader {
	// A byte of text can take two in UTF-16, where a cut must also fall on an even offset.
	end := 2 * (limit + 2)
	if s.file == nil || s.size <= 2*end {
		return s.Reader
	}
	resume := (s.size - end) / 2 * 2
	return Text(io.MultiReader(io.NewSectionReader(s.file, 0, end), io.NewSectionReader(s.file, resume, s.size-resume)))
}

// readLog keeps a log whole if it fits in limit bytes. Otherwise it keeps whole lines: a quarter
// of the limit from the start, and the rest from the end.
func readLog(r io.Reader, size, limit int64) (data []byte, cut bool, err error) {
	data, err = readUpTo(r, size, limit+1)
	if err != nil || int64(len(data)) <= limit {
		return data, false, err
	}
	head, ring := data[:limit/4], data[limit/4:]
	// The rest of the stream goes round the ring, which is then rotated so that its oldest byte is first.
	n := len(ring)
	for n == len(ring) {
		n, err = fill(r, ring)
		if err != nil {
			return nil, false, err
		}
	}
	slices.Reverse(ring[:n])
	slices.Reverse(ring[n:])
	slices.Reverse(ring)

	_, tail, _ := bytes.Cut(ring, []byte("\n"))
	if end := bytes.LastIndexByte(head, '\n'); end >= 0 {
		head = head[:end+1]
	} else {
		head[len(head)-1] = '\n' // one endless line
	}
	return append(head, tail...), true, nil
}
