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

	"github.com/inquest/inquest/internal/base/jsonlist"
)

var (
	errNoObject = errors.New("not a Kubernetes object")
	scanners    = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
)

// scan calls read with a pooled decoder for doc. The values that the decoder returns are slices of doc, not copies.
func scan(doc []byte, read func(*jsontext.Decoder) error) error {
	decoder := scanners.Get().(*jsontext.Decoder)
	decoder.Reset(bytes.NewBuffer(doc), jsonlist.Lenient)
	defer func() {
		decoder.Reset(new(bytes.Buffer)) // or the pool would keep doc alive
		scanners.Put(decoder)
	}()
	return jsonlist.WithoutInput(read(decoder))
}

// splitItems returns the objects in a document, and the type that a typed list gives its items.
func splitItems(doc []byte) (items [][]byte, itemType metav1.TypeMeta, err error) {
	doc = bytes.TrimSpace(doc)
	list, err := jsonlist.Split(doc, maxListItems)
	switch {
	case errors.Is(err, jsonlist.ErrTooManyItems):
		return nil, itemType, errTooManyItems
	case err != nil:
		return nil, itemType, err
	case list.HasItems || strings.HasSuffix(list.Kind, "List"):
		return list.Items, ItemType(list.Outline), nil
	case doc[0] != '{':
		return nil, itemType, errNoObject
	}
	return [][]byte{doc}, itemType, nil
}

// ItemType returns the type of a list's items, such as Pod for a PodList. It is empty for a plain List.
func ItemType(list jsonlist.Outline) metav1.TypeMeta {
	if kind := strings.TrimSuffix(list.Kind, "List"); kind != "" {
		return metav1.TypeMeta{APIVersion: list.APIVersion, Kind: kind}
	}
	return metav1.TypeMeta{}
}

// members calls read for each member of a JSON object, until read returns false. read must consume the member's value.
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

// unmarshal decodes an object and tolerates fields of an unexpected type, which are common across API versions and
// custom resources. The fast decoder stops at such a field, so encoding/json decodes those objects instead. The fast
// decoder has an option to carry on, but it checks every object twice, which costs a fifth more CPU time on 50,000
// pods.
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
