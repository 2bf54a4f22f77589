// Package fields decodes JSON into the maps of an unstructured object.
package fields

import (
	"bytes"
	"errors"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inquest/inquest/internal/base/jsonlist"
)

var (
	// errNotAnObject stands in for the decoder's errors, which quote the keys around a fault.
	errNotAnObject = errors.New("not a JSON object")
	fieldDecoders  = sync.Pool{New: func() any { return &fieldDecoder{names: map[string]string{}} }}
)

// maxNames bounds the field names that a decoder remembers: labels can have any number.
const maxNames = 4096

// managerDepth is how many objects and lists enclose a field of an entry of metadata.managedFields.
const managerDepth = 4

// fieldDecoder makes the maps of an unstructured object, with whole numbers as int64, as apimachinery does. It is
// faster because it makes one pass, reuses the strings of field names, and skips the fieldsV1 of managedFields, which
// are never kept.
type fieldDecoder struct {
	tokens jsontext.Decoder
	names  map[string]string
}

// Decode returns an object's fields, less the fieldsV1 of its managedFields. null gives nil.
func Decode(item []byte) (map[string]any, error) {
	d := fieldDecoders.Get().(*fieldDecoder)
	d.tokens.Reset(bytes.NewBuffer(item), jsonlist.Lenient)
	defer func() {
		d.tokens.Reset(new(bytes.Buffer)) // or the pool would keep item alive
		fieldDecoders.Put(d)
	}()
	value, err := d.value()
	fields, isObject := value.(map[string]any)
	if err != nil || !isObject && value != nil {
		return nil, errNotAnObject
	}
	return fields, nil
}

func (d *fieldDecoder) value() (any, error) {
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.members()
	case '[':
		return d.elements()
	case '"':
		return token.String(), nil
	case '0':
		text := token.String()
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(text, 64)
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (d *fieldDecoder) members() (map[string]any, error) {
	fields := map[string]any{}
	for d.tokens.PeekKind() != '}' {
		name, err := d.name()
		switch {
		case err != nil:
		case name == "fieldsV1" && d.tokens.StackDepth() == managerDepth:
			_, err = d.tokens.ReadValue()
		default:
			fields[name], err = d.value()
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := d.tokens.ReadToken()
	return fields, err
}

func (d *fieldDecoder) name() (string, error) {
	quoted, err := d.tokens.ReadValue()
	if name, known := d.names[string(quoted)]; known || err != nil {
		return name, err
	}
	// The only fault left is invalid UTF-8, which is replaced.
	unquoted, _ := jsontext.AppendUnquote(nil, quoted)
	name := string(unquoted)
	if len(d.names) < maxNames {
		d.names[string(quoted)] = name
	}
	return name, nil
}

func (d *fieldDecoder) elements() ([]any, error) {
	items := []any{}
	for d.tokens.PeekKind() != ']' {
		item, err := d.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := d.tokens.ReadToken()
	return items, err
}
