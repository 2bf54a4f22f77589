package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Rescrub scrubs the snapshot again, for secrets that were learnt after parts of it were written.
// quotes reports whether a text may hold one of those, which spares the rest. Call it once all is written.
func (w *Writer) Rescrub(scrubber Scrubber, quotes func(text string) bool) error {
	w.update(func(s *Snapshot) {
		for i := range s.Reads {
			s.Reads[i].Detail = scrubber.Text(s.Reads[i].Detail)
		}
	})
	files, err := listFolder(w.dir)
	for _, file := range files {
		err = errors.Join(err, rewrite(w.path(file), scrubber, func(to io.Writer, from io.Reader, scrubber Scrubber) (bool, error) {
			data, err := io.ReadAll(from)
			switch {
			case err != nil || !quotes(string(data)):
				return false, err
			case file == revisionsFile:
				return true, scrubRevisions(to, data, scrubber)
			case bytes.HasPrefix(data, []byte(listHead)) && path.Ext(file) == ".json":
				return true, scrubList(to, data, scrubber, quotes)
			case path.Ext(file) == ".json": // measurements
				return false, nil
			}
			return scrubLog(to, bytes.NewReader(data), scrubber)
		}))
	}
	return err
}

func scrubRevisions(to io.Writer, data []byte, scrubber Scrubber) error {
	var revisions []*Revision
	if err := json.Unmarshal(data, &revisions); err != nil {
		return err
	}
	for _, revision := range revisions {
		revision.Description = scrubber.Text(revision.Description)
	}
	return encodeIndented(to, revisions)
}

// scrubList scrubs what a ListWriter wrote. It leaves errors in writing to the file, which remembers them.
func scrubList(to io.Writer, data []byte, scrubber Scrubber, quotes func(string) bool) error {
	for line := range bytes.Lines(data) {
		item := bytes.TrimRight(line, ",\n")
		if string(item) != listHead && string(item) != listTail && quotes(string(item)) {
			var object map[string]any
			if err := utiljson.Unmarshal(item, &object); err != nil {
				return err
			}
			scrubber.Object(object)
			line = append(encodeLine(object), line[len(item):]...)
		}
		_, _ = to.Write(line)
	}
	return nil
}
