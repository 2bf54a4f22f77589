package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/store/codec"
)

// Rescrub scrubs the snapshot again, for secrets that were learnt after parts of it were written. quotes reports
// whether a text may hold such a secret, and other text is skipped. Call it once everything is written.
func (w *Writer) Rescrub(scrubber Scrubber, quotes func(text string) bool) error {
	w.update(func(s *Snapshot) {
		for i := range s.Reads {
			s.Reads[i].Detail = scrubber.Text(s.Reads[i].Detail)
		}
	})
	files, err := ListFolder(w.dir)
	for _, file := range files {
		err = errors.Join(err, Rewrite(w.path(file), scrubber, func(to io.Writer, from io.Reader, scrubber Scrubber) (bool, error) {
			data, err := io.ReadAll(from)
			switch {
			case err != nil || !quotes(string(data)):
				return false, err
			case file == revisionsFile:
				return true, scrubRevisions(to, data, scrubber)
			case bytes.HasPrefix(data, []byte(listHead)) && path.Ext(file) == ".json":
				return true, scrubList(to, data, scrubber, quotes)
			case path.Ext(file) == ".json": // usage measurements; tests.json is written later
				return false, nil
			}
			return ScrubLog(to, bytes.NewReader(data), scrubber)
		}))
	}
	return err
}

func scrubRevisions(to io.Writer, data []byte, scrubber Scrubber) error {
	var revisions []*bundle.Revision
	if err := json.Unmarshal(data, &revisions); err != nil {
		return err
	}
	for _, revision := range revisions {
		revision.Description = scrubber.Text(revision.Description)
	}
	return encodeIndented(to, revisions)
}

// scrubList scrubs a file that a ListWriter wrote. It ignores write errors, which the atomicFile reports when it is
// closed.
func scrubList(to io.Writer, data []byte, scrubber Scrubber, quotes func(string) bool) error {
	for line := range bytes.Lines(data) {
		item := bytes.TrimRight(line, ",\n")
		if string(item) != listHead && string(item) != listTail && quotes(string(item)) {
			var object map[string]any
			if err := utiljson.Unmarshal(item, &object); err != nil {
				return err
			}
			scrubber.Object(object)
			line = append(codec.EncodeLine(object), line[len(item):]...)
		}
		_, _ = to.Write(line)
	}
	return nil
}

// Scrubber removes secrets. Scrubbing what has been scrubbed must change nothing.
type Scrubber interface {
	Text(text string) string
	// Object scrubs a decoded Kubernetes object, or a merge patch of one, in place.
	Object(object map[string]any)
}

// Rewrite replaces a file if scrubbing changes it. One that holds a secret and cannot be replaced is removed.
func Rewrite(file string, scrubber Scrubber, scrub func(io.Writer, io.Reader, Scrubber) (changed bool, err error)) error {
	from, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to := newAtomicFile(file)
	changed, err := scrub(to, from, scrubber)
	if !changed {
		to.discard()
		return err
	}
	if err := errors.Join(err, to.commit()); err != nil {
		return errors.Join(fmt.Errorf("removed a file that could not be scrubbed: %w", err), os.Remove(file))
	}
	return nil
}

// ScrubLog copies a log with its secrets masked, and reports whether that changed it. It ignores write errors, which
// Rewrite reports.
func ScrubLog(to io.Writer, from io.Reader, scrubber Scrubber) (bool, error) {
	text, err := io.ReadAll(io.LimitReader(from, MaxFileSize))
	scrubbed := scrubber.Text(string(text))
	_, _ = io.WriteString(to, scrubbed)
	return scrubbed != string(text), err
}
