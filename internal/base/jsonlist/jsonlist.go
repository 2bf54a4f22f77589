// Package jsonlist splits a JSON list of Kubernetes objects into its items, without decoding them.
// Its errors never quote the input, which may hold secrets.
package jsonlist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient makes the decoder accept what encoding/json does.
var Lenient = jsonv2.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsonv2.MatchCaseInsensitiveNames(true),
)

// ErrTooLong says that one item, or a list's header, is longer than a Stream allows.
var ErrTooLong = errors.New("one value is too long")

// SyntaxError says where a text stops being JSON. A text that only ends early gives io.ErrUnexpectedEOF.
type SyntaxError struct{ Offset int64 }

func (e SyntaxError) Error() string { return fmt.Sprintf("not valid JSON after byte %d", e.Offset) }

// WithoutInput replaces the decoder's syntax errors, which quote the keys around a fault. It returns other errors as they are.
func WithoutInput(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return io.ErrUnexpectedEOF
	case isSyntax:
		return SyntaxError{Offset: syntax.ByteOffset}
	}
	return err
}

// Outline is what a document says apart from its items.
type Outline struct {
	APIVersion, Kind string
	// HasItems is set for an array, and for an object whose "items" is one.
	HasItems bool
}

// Stream reads JSON documents that follow each other, as the outputs of several kubectl commands do.
type Stream struct {
	decoder jsontext.Decoder
	// text is the input if it is in memory. Otherwise the input is read from input, with a limit of maxValue bytes for
	// each value.
	text     []byte
	input    *io.LimitedReader
	maxValue int64

	outline Outline
	// header holds the members of the present document, with its items left out.
	header []byte
}

// NewStream reads from r, and holds about maxValue bytes at most. A value that it returns is valid until the next read.
func NewStream(r io.Reader, maxValue int64) *Stream {
	s := &Stream{input: &io.LimitedReader{R: r, N: maxValue}, maxValue: maxValue}
	s.decoder.Reset(s.input, Lenient)
	return s
}

// StreamOf reads a text in memory. The values that it returns are parts of the text, not copies.
func StreamOf(text []byte) *Stream {
	s := &Stream{}
	s.reset(text)
	return s
}

func (s *Stream) reset(text []byte) {
	s.text = text
	s.decoder.Reset(bytes.NewBuffer(text), Lenient) // on a Buffer the decoder makes no copy
}

// AtObject reports whether the next document is an object.
func (s *Stream) AtObject() bool { return s.decoder.PeekKind() == '{' }

// Whole returns the next document unsplit, or io.EOF if there is none.
func (s *Stream) Whole() ([]byte, error) {
	value, err := s.value()
	return value, s.explain(err)
}

// Split reads the next document and passes each of its items to take. It returns io.EOF if there is no document.
// If the document is damaged or cut short, take has had the items before the fault.
func (s *Stream) Split(take func(item []byte) error) (err error) {
	s.outline, s.header = Outline{}, s.header[:0]
	switch s.decoder.PeekKind() {
	case '{':
		err = s.readMembers(take)
	case '[':
		err = s.readItems(take)
	default:
		_, err = s.value()
	}
	return s.explain(err)
}

// Outline describes as much of the present document as has been read. kubectl prints a list's kind after its items.
func (s *Stream) Outline() Outline { return s.outline }

// Header returns as much of the present document as has been read, as a JSON object whose "items" is empty.
func (s *Stream) Header() []byte { return fmt.Appendf(nil, "{%s}", s.header) }

func (s *Stream) explain(err error) error {
	if err != nil && s.input != nil && s.input.N == 0 {
		return ErrTooLong
	}
	return WithoutInput(err)
}

func (s *Stream) value() ([]byte, error) {
	if s.input != nil {
		if int64(len(s.header)) > s.maxValue {
			return nil, ErrTooLong
		}
		s.input.N = s.maxValue
		return s.decoder.ReadValue()
	}
	value, err := s.decoder.ReadValue()
	end := int(s.decoder.InputOffset())
	return s.text[end-len(value) : end : end], err
}

func (s *Stream) readMembers(take func([]byte) error) error {
	_, _ = s.decoder.ReadToken() // the caller has seen the "{"
	for s.decoder.PeekKind() != '}' {
		if err := s.readMember(take); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

// readMember reads one member of a list object. The elements of "items" go to take, and any other member goes into the
// header.
func (s *Stream) readMember(take func([]byte) error) error {
	quoted, err := s.value()
	if err != nil {
		return err
	}
	quotedName, name := string(quoted), unquote(quoted)
	if strings.EqualFold(name, "items") && s.decoder.PeekKind() == '[' {
		s.addToHeader(quotedName, []byte("[]"))
		return s.readItems(take)
	}
	value, err := s.value()
	if err != nil {
		return err
	}
	s.addToHeader(quotedName, value)
	switch {
	case strings.EqualFold(name, "kind"):
		s.outline.Kind = unquote(value)
	case name == "apiVersion":
		s.outline.APIVersion = unquote(value)
	}
	return nil
}

func (s *Stream) addToHeader(quotedName string, value []byte) {
	if len(s.header) > 0 {
		s.header = append(s.header, ',')
	}
	s.header = append(append(s.header, quotedName...), ':')
	s.header = append(s.header, value...)
}

func (s *Stream) readItems(take func([]byte) error) error {
	_, _ = s.decoder.ReadToken() // the caller has seen the "["
	s.outline.HasItems = true
	for s.decoder.PeekKind() != ']' {
		item, err := s.value()
		if err != nil {
			return err
		}
		if err := take(item); err != nil {
			return err
		}
	}
	_, err := s.decoder.ReadToken()
	return err
}

// unquote returns the text of a JSON string, and nothing for any other value.
func unquote(value []byte) string {
	text, _ := jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced
	return string(text)
}

// List is one document that has been split.
type List struct {
	Outline
	// Header is the document without its items. It is nil if there are none to take out.
	Header []byte
	// Items are parts of the document's text, not copies.
	Items [][]byte
}

// ErrTooManyItems says that a list has more items than Split was told to allow.
var ErrTooManyItems = errors.New("the list has too many items")

// streams saves a decoder's allocations for each of many small documents.
var streams = sync.Pool{New: func() any { return new(Stream) }}

// Split splits a text that is exactly one document. With an error, it returns the items before the fault.
func Split(text []byte, maxItems int) (list List, err error) {
	s := streams.Get().(*Stream)
	s.reset(text)
	defer func() {
		s.reset(nil) // or the pool would keep the text alive
		streams.Put(s)
	}()
	err = s.Split(func(item []byte) error {
		if len(list.Items) == maxItems {
			return ErrTooManyItems
		}
		list.Items = append(list.Items, item)
		return nil
	})
	if list.Outline = s.outline; list.HasItems {
		list.Header = s.Header()
	}
	end := s.decoder.InputOffset()
	switch {
	case errors.Is(err, io.EOF):
		return list, io.ErrUnexpectedEOF
	case err == nil && len(bytes.TrimSpace(text[end:])) > 0:
		return list, SyntaxError{Offset: end}
	}
	return list, err
}
