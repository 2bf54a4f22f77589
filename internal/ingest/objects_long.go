package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/boundedyaml"
)

// A long list is cut between its items into short lists, so that it is never in memory as a whole.
const (
	pieceSize = 1 << 20
	// longestPiece is how large a piece may grow if there is no place to cut it.
	longestPiece = 64 << 20
	// mostItems is several times the pods and events of the largest cluster.
	mostItems = 5_000_000
)

var (
	errLongPiece    = fmt.Errorf("%w: one object of more than %d MiB", boundedyaml.ErrTooLarge, longestPiece>>20)
	errTooManyItems = fmt.Errorf("%w: more than %d objects", boundedyaml.ErrTooLarge, mostItems)
	pieceBuffers    = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, pieceSize+pieceSize/8)) }}
)

// pieces gathers the text of one piece after another, and has them decoded in parallel.
type pieces struct {
	file     archive.File
	kindHint string
	text     *bytes.Buffer
	items    int
	workers  errgroup.Group
	results  []*pieceResult
}

type pieceResult struct {
	documents []decoded
	err       error
	// continued says that its last document goes on in the next piece.
	continued bool
}

// decodeLong is decodeFile for a long list.
func decodeLong(file archive.File, kindHint string) (documents []decoded, err error) {
	p := &pieces{file: file, kindHint: kindHint, text: pieceBuffers.Get().(*bytes.Buffer)}
	p.workers.SetLimit(runtime.GOMAXPROCS(0))
	if bytes.HasPrefix(bytes.TrimSpace(file.Data), []byte("{")) {
		err = p.cutJSON(file.Open())
	} else {
		err = p.cutYAML(file.Open())
	}
	_ = p.workers.Wait() // they report through results
	continued := false
	for _, result := range p.results {
		if continued && len(result.documents) > 0 {
			documents[len(documents)-1].join(result.documents[0])
			result.documents = result.documents[1:]
		}
		documents = append(documents, result.documents...)
		continued, err = result.continued && len(documents) > 0, cmp.Or(err, result.err)
	}
	if continued {
		documents[len(documents)-1].cut = true
	}
	return documents, err
}

// send has the piece decoded, and starts the next.
func (p *pieces) send(continued bool, decode func(text []byte) ([]decoded, error)) {
	text, result := p.text, &pieceResult{continued: continued}
	p.text, p.results = pieceBuffers.Get().(*bytes.Buffer), append(p.results, result)
	p.workers.Go(func() error {
		result.documents, result.err = decode(text.Bytes())
		text.Reset()
		pieceBuffers.Put(text)
		return nil
	})
}

func (p *pieces) decodeText(text []byte) ([]decoded, error) {
	return decodeFile(archive.File{Path: p.file.Path, Data: text, Verbatim: p.file.Verbatim}, p.kindHint)
}

// nextItem counts an item, and reports whether the piece is full.
func (p *pieces) nextItem() (full bool, err error) {
	switch p.items++; {
	case p.items > mostItems:
		return false, errTooManyItems
	case p.text.Len() > longestPiece:
		return false, errLongPiece
	}
	return p.text.Len() > pieceSize, nil
}

// cutYAML cuts a long YAML list between its items into smaller lists, and sends each off to be decoded.
func (p *pieces) cutYAML(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestPiece)
	for lines.Scan() && p.text.Len() <= longestPiece {
		if bytes.HasPrefix(lines.Bytes(), []byte("- apiVersion: ")) {
			full, err := p.nextItem()
			if err != nil {
				return err
			}
			if full && endsInItems(p.text.Bytes()) {
				p.text.WriteString("kind: List\n")
				p.send(true, p.decodeText)
				p.text.WriteString("apiVersion: v1\nitems:\n")
			}
		}
		p.text.Write(lines.Bytes())
		p.text.WriteByte('\n')
	}
	if lines.Err() != nil || p.text.Len() > longestPiece {
		return errLongPiece
	}
	p.send(false, p.decodeText)
	return nil
}

// endsInItems reports whether YAML ends among the items of a list that has some already, and whose kind is yet to come.
func endsInItems(text []byte) bool {
	items := bytes.LastIndex(text, []byte("\nitems:\n-"))
	return items > bytes.LastIndex(text, []byte("\nkind:"))
}
