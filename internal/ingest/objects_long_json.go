package ingest

import (
	"cmp"
	"errors"
	"io"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/base/jsonlist"
	"github.com/inquest/inquest/internal/kube/stored"
	"github.com/inquest/inquest/internal/store/codec"
)

// jsonCutter cuts JSON documents into pieces.
type jsonCutter struct {
	*pieces
	stream *jsonlist.Stream
	// itemEnds holds where each item ends in the text of the present piece.
	itemEnds []int
}

// cutJSON cuts a long JSON input into pieces, and sends each off to be decoded.
func (p *pieces) cutJSON(r io.Reader) error {
	c := &jsonCutter{pieces: p, stream: jsonlist.NewStream(r, longestPiece)}
	for range maxDocuments {
		switch err := c.cutDocument(); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, jsonlist.ErrTooLong):
			return errLongPiece
		case err != nil:
			return err
		}
	}
	return errTooManyDocuments
}

func (c *jsonCutter) cutDocument() error {
	if c.stream.AtObject() {
		err := c.stream.Split(c.addItem)
		c.sendItems(err != nil) // the items before a fault are good
		return err
	}
	text, err := c.stream.Whole()
	if err == nil {
		c.text.Write(text)
		c.send(false, c.decodeText)
	}
	return err
}

func (c *jsonCutter) addItem(item []byte) error {
	full, err := c.nextItem()
	if err != nil {
		return err
	}
	if full && c.kindIsKnown() {
		c.sendItems(true)
	}
	c.text.Write(item)
	c.itemEnds = append(c.itemEnds, c.text.Len())
	return nil
}

// kindIsKnown reports whether the items' kind is known yet. If they name no kind and the list's kind comes after them,
// they cannot be decoded until that has been read.
func (c *jsonCutter) kindIsKnown() bool {
	const reach = 200
	return archive.StartsList(c.stream.Header()) || archive.StartsList(append([]byte(`{"items":[`), c.text.Bytes()[:reach]...))
}

// sendItems has the items gathered so far decoded. continued says that their list has not ended.
func (c *jsonCutter) sendItems(continued bool) {
	header, ends := document{json: c.stream.Header()}, c.itemEnds
	itemType := codec.ItemType(c.stream.Outline())
	itemType.Kind = cmp.Or(itemType.Kind, c.kindHint)
	c.itemEnds = nil
	c.send(continued, func(text []byte) ([]decoded, error) {
		result := header.decode(c.file, c.kindHint)
		items, start := make([][]byte, len(ends)), 0
		for i, end := range ends {
			items[i], start = text[start:end], end
		}
		result.problem = cmp.Or(result.problem, codec.AddItems(result.Evidence, items, itemType, bundle.Origin{Source: c.file.Path}))
		if c.file.Verbatim {
			codec.KeepItems(result.Evidence, items, stored.Object{APIVersion: itemType.APIVersion, Kind: itemType.Kind})
		}
		return []decoded{result}, nil
	})
}
