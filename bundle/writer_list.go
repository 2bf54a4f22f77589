package bundle

import (
	"bytes"
	"encoding/json"
)

// A List is written with one object on each line between these two, so that grep finds whole objects.
const (
	listHead = `{"apiVersion":"v1","kind":"List","items":[`
	listTail = `]}`
)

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
	encoder := json.NewEncoder(&l.line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	l.count++
	_, err := l.file.Write(bytes.TrimSuffix(l.line.Bytes(), []byte("\n")))
	return err
}

// Close ends the List and puts it in place.
func (l *ListWriter) Close() error {
	_, _ = l.file.Write([]byte("\n" + listTail + "\n"))
	return l.file.commit()
}
