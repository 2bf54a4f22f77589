package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AddObjects decodes one Kubernetes object, a list or an array of them, and files each by its kind.
// kindHint serves items that do not name their own. Kinds that say nothing about an install are
// skipped. If some items are unreadable the rest are kept, and the error describes the first.
func (e *Evidence) AddObjects(jsonDoc []byte, kindHint string, origin Origin) error {
	items, kind, err := splitItems(jsonDoc)
	if err != nil {
		return err
	}
	kind = cmp.Or(kind, kindHint)
	filings := make([]filing, len(items))
	problems := make([]error, len(items))
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(items))
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(items); i += workers {
				filings[i], problems[i] = decodeObject(items[i], kind, origin)
			}
			return nil
		})
	}
	_ = group.Wait() // the workers report through problems
	for _, file := range filings {
		if file != nil {
			file(e)
		}
	}
	for i, problem := range problems {
		if problem != nil {
			return fmt.Errorf("item %d: %w", i+1, problem)
		}
	}
	return nil
}

// splitItems returns the objects in a document, and the kind that a typed list gives its items.
func splitItems(doc []byte) (items []json.RawMessage, kind string, err error) {
	doc = bytes.TrimSpace(doc)
	if bytes.HasPrefix(doc, []byte("[")) {
		err = json.Unmarshal(doc, &items)
		return items, "", err
	}
	var list struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(doc, &list); err != nil {
		return nil, "", err
	}
	if kind, isList := strings.CutSuffix(list.Kind, "List"); isList || list.Items != nil {
		return list.Items, kind, nil
	}
	return []json.RawMessage{doc}, "", nil
}

// typeOf reads kind and apiVersion, which usually come first, without decoding the rest.
func typeOf(item []byte) (meta metav1.TypeMeta, err error) {
	decoder := json.NewDecoder(bytes.NewReader(item))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return meta, errors.New("not a Kubernetes object")
	}
	for decoder.More() && (meta.Kind == "" || meta.APIVersion == "") {
		key, err := decoder.Token()
		if err != nil {
			return meta, err
		}
		var value any = new(json.RawMessage)
		switch key {
		case "kind":
			value = &meta.Kind
		case "apiVersion":
			value = &meta.APIVersion
		}
		if err := decoder.Decode(value); err != nil {
			return meta, err
		}
	}
	return meta, nil
}

// unmarshal tolerates fields of an unexpected type, which API versions and custom resources are full of.
func unmarshal(item []byte, into metav1.Object) error {
	var mismatch *json.UnmarshalTypeError
	if err := json.Unmarshal(item, into); err != nil && !errors.As(err, &mismatch) {
		return err
	}
	into.SetManagedFields(nil)
	return nil
}
