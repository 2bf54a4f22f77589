package fetch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/base/fields"
	"github.com/inquest/inquest/internal/base/jsonlist"
)

// protobufMagic starts every answer in protobuf.
var protobufMagic = []byte("k8s\x00")

// Page is one response to a list. Its items stay encoded, since as maps they take ten times the room.
type Page struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta   `json:"metadata"`
	Items    []json.RawMessage `json:"items"`
	// events takes the place of Items in a page that came in protobuf.
	events []corev1.Event
	// Decoded caches the decoded items of a small page, so that they are not decoded twice.
	Decoded []*unstructured.Unstructured `json:"-"`
	// Packed is the compressed body of a page that has none of the above.
	Packed []byte `json:"-"`
	// Namespace is the scope of the request.
	Namespace string `json:"-"`
}

// ReadPage splits the answer to a list request, in JSON or, for events, in protobuf.
func ReadPage(namespace string, body []byte) (Page, error) {
	p := Page{Namespace: namespace}
	if bytes.HasPrefix(body, protobufMagic) {
		// The decoder's error is dropped because it may quote the body.
		decoded, _, _ := client.WireDecoder.Decode(body, nil, nil)
		list, ok := decoded.(*corev1.EventList)
		if !ok {
			return p, fmt.Errorf("unreadable answer of %d bytes", len(body))
		}
		p.TypeMeta, p.Metadata, p.events = list.TypeMeta, list.ListMeta, list.Items
		return p, nil
	}
	list, err := jsonlist.Split(body, math.MaxInt) // the client bounds the size of an answer
	if err != nil {
		return p, fmt.Errorf("unreadable answer: %w", err)
	}
	header := list.Header
	if !list.HasItems {
		header = body
	}
	if jsonv2.Unmarshal(header, &p, jsonlist.Lenient) != nil || !strings.HasSuffix(p.Kind, "List") {
		return p, errors.New("unreadable answer: not a list")
	}
	for _, item := range list.Items {
		p.Items = append(p.Items, bytes.Clone(item)) // the next page overwrites body
	}
	return p, nil
}

// Unpacked returns the page with its items, if they were compressed.
func (p Page) Unpacked() (Page, error) {
	if p.Packed == nil {
		return p, nil
	}
	body, err := s2.Decode(nil, p.Packed)
	if err != nil {
		return p, err
	}
	return ReadPage(p.Namespace, body)
}

// Size is the number of items.
func (p Page) Size() int { return len(p.Items) + len(p.events) }

// Object returns the item at an index.
func (p Page) Object(i int) (*unstructured.Unstructured, error) {
	switch {
	case i < len(p.Decoded):
		return p.Decoded[i], nil
	case i < len(p.Items):
		return p.Decode(p.Items[i])
	}
	p.events[i].ManagedFields = nil
	members, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&p.events[i])
	return p.withKind(members, err)
}

// Decode decodes one item in JSON.
func (p Page) Decode(item json.RawMessage) (*unstructured.Unstructured, error) {
	return p.withKind(fields.Decode(item))
}

// withKind gives an item its kind, which the server leaves out of the items of built-in lists.
func (p Page) withKind(members map[string]any, err error) (*unstructured.Unstructured, error) {
	if err != nil {
		return nil, fmt.Errorf("unreadable item: %w", err)
	}
	object := &unstructured.Unstructured{Object: members}
	if object.GetKind() == "" {
		object.SetAPIVersion(p.APIVersion)
		object.SetKind(strings.TrimSuffix(p.Kind, "List"))
	}
	return object, nil
}
