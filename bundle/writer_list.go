package bundle

import (
	"bytes"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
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
	file  *atomicFile
	line  bytes.Buffer
	count int
}

// List starts the file of a resource, named as in Read.What. It appears when it is closed.
func (w *Writer) List(resource string) *ListWriter {
	l := &ListWriter{file: newAtomicFile(w.path(objectsPath(resource)))}
	// The file remembers a failure, and Add and Close report it.
	_, _ = l.file.Write([]byte(listHead))
	return l
}

// Add appends one object, which must encode with its apiVersion and kind.
func (l *ListWriter) Add(object any) error {
	l.line.Reset()
	if l.count > 0 {
		l.line.WriteByte(',')
	}
	l.line.WriteByte('\n')
	if err := jsonv2.MarshalWrite(&l.line, object, asEncodingJSON); err != nil {
		return err
	}
	l.count++
	_, err := l.file.Write(l.line.Bytes())
	return err
}

// Close ends the List and puts it in place.
func (l *ListWriter) Close() error {
	_, _ = l.file.Write([]byte("\n" + listTail + "\n"))
	return l.file.commit()
}
