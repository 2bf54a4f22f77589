package bundle

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Scrubber removes secrets. Scrubbing what has been scrubbed must change nothing.
type Scrubber interface {
	Text(text string) string
	// Object scrubs a decoded Kubernetes object, or a merge patch of one, in place.
	Object(object map[string]any)
}

// scrubJournal scrubs every file of a journal, since a secret may have been learnt after it was quoted.
func scrubJournal(dir string, scrubber Scrubber) error {
	files, err := listFolder(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		scrub := scrubLog
		if file == journalFile {
			scrub = scrubEntries
		}
		err = errors.Join(err, rewrite(filepath.Join(dir, filepath.FromSlash(file)), scrubber, scrub))
	}
	return err
}

// rewrite replaces a file if scrubbing changes it. One that holds a secret and cannot be replaced is removed.
func rewrite(file string, scrubber Scrubber, scrub func(io.Writer, io.Reader, Scrubber) (changed bool, err error)) error {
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

// scrubLog and scrubEntries leave errors in writing to the file, which remembers them.
func scrubLog(to io.Writer, from io.Reader, scrubber Scrubber) (bool, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxFileSize))
	scrubbed := scrubber.Text(string(text))
	_, _ = io.WriteString(to, scrubbed)
	return scrubbed != string(text), err
}

func scrubEntries(to io.Writer, from io.Reader, scrubber Scrubber) (changed bool, err error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, maxFileSize)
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

// mayQuote spares the entries that only the built-in patterns could change, which they went through before they were written.
// Scrubbing all of a full journal takes longer than a recorder has to stop.
func mayQuote(entry []byte, scrubber Scrubber) bool {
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

func scrubEntry(line []byte, scrubber Scrubber) []byte {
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
		if e.What != ReadHelmStorage {
			scrubber.Object(object)
		} else if description, ok := object["description"].(string); ok {
			object["description"] = scrubber.Text(description)
		}
		e.Object = encodeLine(object)
	}
	return encodeLine(e)
}
