package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Decoding is most of the time that an analysis takes, so it uses the faster successor of encoding/json.
// These options make it accept what encoding/json does.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsonv2.MatchCaseInsensitiveNames(true))

var (
	errNoObject = errors.New("not a Kubernetes object")
	scanners    = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
)

// scan gives read a decoder whose values are parts of doc, not copies.
func scan(doc []byte, read func(*jsontext.Decoder) error) error {
	decoder := scanners.Get().(*jsontext.Decoder)
	decoder.Reset(bytes.NewBuffer(doc), lenient)
	defer func() {
		decoder.Reset(new(bytes.Buffer)) // or the pool would keep doc alive
		scanners.Put(decoder)
	}()
	return read(decoder)
}

// splitItems returns the objects in a document, and the type that a typed list gives its items.
func splitItems(doc []byte) (items [][]byte, itemType metav1.TypeMeta, err error) {
	doc = bytes.TrimSpace(doc)
	var own metav1.TypeMeta
	isList := false
	err = scan(doc, func(d *jsontext.Decoder) (err error) {
		if d.PeekKind() == '[' {
			isList = true
			items, err = elements(d, doc)
		} else {
			err = members(d, func(name string) (more bool, err error) {
				switch {
				case strings.EqualFold(name, "kind") && d.PeekKind() == '"':
					err = readString(d, &own.Kind)
				case name == "apiVersion" && d.PeekKind() == '"':
					err = readString(d, &own.APIVersion)
				case strings.EqualFold(name, "items") && d.PeekKind() == '[':
					isList = true
					items, err = elements(d, doc)
				default:
					_, err = d.ReadValue()
				}
				return true, err
			})
		}
		if err == nil && d.InputOffset() < int64(len(doc)) {
			return errors.New("text after the end of the document")
		}
		return err
	})
	if err != nil {
		return nil, itemType, plainJSONError(doc, err)
	}
	kind, typed := strings.CutSuffix(own.Kind, "List")
	if !typed && !isList {
		return [][]byte{doc}, itemType, nil
	}
	if kind != "" {
		itemType = metav1.TypeMeta{APIVersion: own.APIVersion, Kind: kind}
	}
	return items, itemType, nil
}

// plainJSONError prefers the wording of encoding/json, which does not quote the keys around the fault.
func plainJSONError(doc []byte, err error) error {
	if plain := json.Unmarshal(doc, new(struct{})); plain != nil {
		if _, syntax := errors.AsType[*json.SyntaxError](plain); syntax {
			return plain
		}
	}
	return err
}

func elements(d *jsontext.Decoder, doc []byte) (items [][]byte, err error) {
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	for d.PeekKind() != ']' {
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if len(items) == maxListItems {
			return nil, errTooManyItems
		}
		end := int(d.InputOffset())
		items = append(items, doc[end-len(value):end:end])
	}
	_, err = d.ReadToken()
	return items, err
}

// members has read consume the value of each of an object's members, for as long as it wants more.
func members(d *jsontext.Decoder, read func(name string) (more bool, err error)) error {
	if token, err := d.ReadToken(); err != nil || token.Kind() != '{' {
		return errNoObject
	}
	for {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if more, err := read(token.String()); err != nil || !more {
			return err
		}
	}
}

func readString(d *jsontext.Decoder, into *string) error {
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '"':
		return errNoObject
	}
	*into = token.String()
	return nil
}

// typeOf reads kind and apiVersion, which usually come first, without decoding the rest.
func (d *decoder) typeOf(item []byte) (meta metav1.TypeMeta, err error) {
	if len(d.lastStart) > 0 && bytes.HasPrefix(item, d.lastStart) {
		return d.lastType, nil
	}
	err = scan(item, func(tokens *jsontext.Decoder) error {
		return members(tokens, func(name string) (more bool, err error) {
			switch {
			case strings.EqualFold(name, "kind"):
				err = readString(tokens, &meta.Kind)
			case strings.EqualFold(name, "apiVersion"):
				err = readString(tokens, &meta.APIVersion)
			default:
				_, err = tokens.ReadValue()
			}
			if more = meta.Kind == "" || meta.APIVersion == ""; !more && err == nil {
				d.lastStart, d.lastType = item[:tokens.InputOffset()], meta
			}
			return more, err
		})
	})
	return meta, err
}

// unmarshal tolerates fields of an unexpected type, which API versions and custom resources are full of.
// Only encoding/json carries on past one, so it gets the objects that the faster decoder refuses.
func (d *decoder) unmarshal(item []byte, into metav1.Object) error {
	if jsonv2.Unmarshal(item, into, d.options) != nil {
		var mismatch *json.UnmarshalTypeError
		if err := json.Unmarshal(item, into); err != nil && !errors.As(err, &mismatch) {
			return err
		}
	}
	into.SetManagedFields(nil)
	return nil
}
