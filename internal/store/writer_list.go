package store

import (
	"sync/atomic"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/inquest/inquest/internal/base/parallel"
)

// A List is written with one object on each line between these two, so that grep finds whole objects.
const (
	listHead = `{"apiVersion":"v1","kind":"List","items":[`
	listTail = `]}`
)

// asEncodingJSON makes the faster encoder write the bytes that encoding/json does.
var asEncodingJSON = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))

// ListWriter streams the objects of one resource into a snapshot. It is for one goroutine.
type ListWriter struct {
	file   *atomicFile
	listed *atomic.Int64
	// separator goes before the next object.
	separator []byte
}

// List starts the file of a resource, named as in Read.What. It appears when it is closed.
func (w *Writer) List(resource string) *ListWriter {
	l := &ListWriter{file: newAtomicFile(w.path(objectsPath(resource))), listed: &w.listed, separator: []byte("\n")}
	// The file remembers a failure, and Add and Close report it.
	_, _ = l.file.Write([]byte(listHead))
	return l
}

// Add appends one object, which must encode with its apiVersion and kind.
func (l *ListWriter) Add(object any) error { return l.AddAll([]any{object}) }

// AddAll is Add for several objects, which it encodes in parallel. It stops at the first that fails.
func (l *ListWriter) AddAll(objects []any) error {
	problems := make([]error, len(objects))
	lines := parallel.Times(len(objects), func(i int) (line []byte) {
		line, problems[i] = jsonv2.Marshal(objects[i], asEncodingJSON)
		return line
	})
	for i, line := range lines {
		if problems[i] != nil {
			return problems[i]
		}
		_, _ = l.file.Write(l.separator) // the file remembers a failure
		if _, err := l.file.Write(line); err != nil {
			return err
		}
		l.separator = []byte(",\n")
		l.listed.Add(int64(len(line)))
	}
	return nil
}

// Close ends the List and puts it in place.
func (l *ListWriter) Close() error {
	_, _ = l.file.Write([]byte("\n" + listTail + "\n"))
	return l.file.commit()
}

// ListedBytes returns the size of all objects that were added so far.
func (w *Writer) ListedBytes() int64 { return w.listed.Load() }
