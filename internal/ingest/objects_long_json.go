package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/boundedyaml"
	"github.com/inquest/inquest/internal/store/codec"
)

// jsonCutter cuts JSON documents into pieces.
type jsonCutter struct {
	*pieces
	// input keeps the decoder from buffering an endless value.
	input   io.LimitedReader
	decoder *jsontext.Decoder
	// fields is the present document so far, less its items. Those are in the piece's text, and end at itemEnds.
	fields   []byte
	itemEnds []int
}

func (p *pieces) cutJSON(r io.Reader) error {
	c := &jsonCutter{pieces: p, input: io.LimitedReader{R: r, N: longestPiece}}
	c.decoder = jsontext.NewDecoder(&c.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for range maxDocuments {
		err := c.cutDocument()
		switch {
		case err == nil:
			continue
		case c.input.N == 0:
			return errLongPiece
		case errors.Is(err, io.ErrUnexpectedEOF):
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, boundedyaml.ErrTooLarge):
			return err
		}
		// The decoder's own words quote the keys around the fault.
		return fmt.Errorf("not valid JSON after byte %d", c.decoder.InputOffset())
	}
	return errTooManyDocuments
}

// next returns a value that is good until the next read.
func (c *jsonCutter) next() (jsontext.Value, error) {
	c.input.N = longestPiece
	value, err := c.decoder.ReadValue()
	if len(c.fields) > longestPiece {
		return nil, errLongPiece
	}
	return value, err
}

func (c *jsonCutter) cutDocument() error {
	if c.decoder.PeekKind() != '{' {
		value, err := c.next()
		if err == nil {
			c.text.Write(value)
			c.send(false, c.decodeText)
		}
		return err
	}
	_, _ = c.decoder.ReadToken() // it was just seen
	c.fields = append(c.fields[:0], '{')
	for c.decoder.PeekKind() != '}' {
		if err := c.addMember(); err != nil {
			c.sendItems(true) // those before the fault are good
			return err
		}
	}
	c.sendItems(false)
	_, err := c.decoder.ReadToken()
	return err
}

func (c *jsonCutter) addMember() error {
	name, err := c.next()
	if err != nil {
		return err
	}
	member := string(name) + ":"
	if len(c.fields) > len("{") {
		member = "," + member
	}
	if string(name) == `"items"` && c.decoder.PeekKind() == '[' {
		c.fields = append(c.fields, member+"[]"...)
		return c.addItems()
	}
	value, err := c.next()
	if err == nil {
		c.fields = append(append(c.fields, member...), value...)
	}
	return err
}

func (c *jsonCutter) addItems() error {
	_, _ = c.decoder.ReadToken() // it was just seen
	for c.decoder.PeekKind() != ']' {
		item, err := c.next()
		full, tooMuch := c.nextItem()
		if err = cmp.Or(err, tooMuch); err != nil {
			return err
		}
		if full && c.kindIsKnown() {
			c.sendItems(true)
		}
		c.text.Write(item)
		c.itemEnds = append(c.itemEnds, c.text.Len())
	}
	_, err := c.decoder.ReadToken()
	return err
}

// kindIsKnown is false while the items name no kind, and the list has yet to.
func (c *jsonCutter) kindIsKnown() bool {
	const reach = 200
	return archive.StartsList(c.fields) || archive.StartsList(append([]byte(`{"items":[`), c.text.Bytes()[:reach]...))
}

func (c *jsonCutter) sendItems(continued bool) {
	emptied, ends := document{json: append(slices.Clone(c.fields), '}')}, c.itemEnds
	c.itemEnds = nil
	c.send(continued, func(text []byte) ([]decoded, error) {
		result := emptied.decode(c.file, c.kindHint)
		items, start := make([][]byte, len(ends)), 0
		for i, end := range ends {
			items[i], start = text[start:end], end
		}
		var list metav1.TypeMeta
		_ = json.Unmarshal(emptied.json, &list) // decode has reported a fault
		itemType := metav1.TypeMeta{Kind: c.kindHint}
		if kind := strings.TrimSuffix(list.Kind, "List"); kind != "" {
			itemType = metav1.TypeMeta{APIVersion: list.APIVersion, Kind: kind}
		}
		result.problem = cmp.Or(result.problem, codec.AddItems(result.Evidence, items, itemType, bundle.Origin{Source: c.file.Path}))
		return []decoded{result}, nil
	})
}
