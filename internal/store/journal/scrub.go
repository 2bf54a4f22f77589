package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/codec"
)

// Scrub scrubs the recording that a snapshot completes, if there is one and its recorder has stopped.
func Scrub(snapshot *store.Writer, scrubber store.Scrubber) error {
	if dir := snapshot.StoppedJournalDir(); dir != "" {
		return scrubJournal(dir, scrubber)
	}
	return nil
}

// scrubJournal scrubs every file of a journal, since a secret may have been learnt after it was quoted.
func scrubJournal(dir string, scrubber store.Scrubber) error {
	files, err := store.ListFolder(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		scrub := store.ScrubLog
		if file == store.JournalFile {
			scrub = scrubEntries
		}
		err = errors.Join(err, store.Rewrite(filepath.Join(dir, filepath.FromSlash(file)), scrubber, scrub))
	}
	return err
}

// scrubEntries scrubs a journal line by line. It ignores write errors, which store.Rewrite reports.
func scrubEntries(to io.Writer, from io.Reader, scrubber store.Scrubber) (changed bool, err error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, store.MaxFileSize)
	for lines.Scan() {
		line := lines.Bytes()
		if mayQuote(line, scrubber) {
			line = scrubEntry(line, scrubber)
		}
		changed = changed || !bytes.Equal(line, lines.Bytes())
		_, _ = to.Write(line)
		_, _ = io.WriteString(to, "\n")
	}
	return changed, lines.Err()
}

// quoteFinder is a Scrubber that can tell quickly whether a text holds a secret that it was taught.
type quoteFinder interface{ Quotes(text string) bool }

// mayQuote reports whether an entry may hold a learned secret. Other entries can be skipped, since the built-in
// patterns were applied before they were written. Scrubbing every entry of a full journal would take longer than a
// recorder is given to stop.
func mayQuote(entry []byte, scrubber store.Scrubber) bool {
	finder, canTell := scrubber.(quoteFinder)
	if !canTell {
		return true
	}
	for tokens := jsontext.NewDecoder(bytes.NewBuffer(entry)); ; {
		token, err := tokens.ReadToken()
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		if token.Kind() == '"' && finder.Quotes(token.String()) {
			return true
		}
	}
}

// scrubEntry scrubs one line of a journal again.
func scrubEntry(line []byte, scrubber store.Scrubber) []byte {
	var e entry
	if json.Unmarshal(line, &e) != nil {
		return []byte(scrubber.Text(string(line)))
	}
	e.Detail = scrubber.Text(e.Detail)
	for i := range e.Reads {
		e.Reads[i].Detail = scrubber.Text(e.Reads[i].Detail)
	}
	var object map[string]any
	if len(e.Object) > 0 && utiljson.Unmarshal(e.Object, &object) == nil {
		// A description is the only free text of a revision.
		if e.What != readname.HelmStorage {
			scrubber.Object(object)
		} else if description, ok := object["description"].(string); ok {
			object["description"] = scrubber.Text(description)
		}
		e.Object = codec.EncodeLine(object)
	}
	return codec.EncodeLine(e)
}
