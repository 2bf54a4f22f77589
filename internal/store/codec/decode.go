// Package codec turns Kubernetes objects and Helm release records into evidence.
package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/parallel"
)

// These limits are far above what an API server stores. They bound the memory that hostile input can take, since the
// three bytes "{}," can decode into a kilobyte of struct.
const (
	maxListItems  = 500_000
	maxObjectSize = 16 << 20
	maxBraces     = 500_000
)

// longList is the length from which the items of a list share their equal parts in memory.
const longList = 32

var errTooManyItems = fmt.Errorf("too large: a list of more than %d items", maxListItems)

func checkObjectSize(object []byte) error {
	if len(object) > maxObjectSize {
		return fmt.Errorf("too large: one object of more than %d MiB", maxObjectSize>>20)
	}
	return checkBraces(object)
}

func checkBraces(object []byte) error {
	if len(object) > maxBraces && bytes.Count(object, []byte("{")) > maxBraces {
		return fmt.Errorf("too large: one object of more than %d parts", maxBraces)
	}
	return nil
}

// AddObjects decodes one Kubernetes object, a list or an array of them, and adds each to e by its kind. kindHint is the
// kind of any item that does not state one. The values in a Secret or a ConfigMap are not kept. If some items are
// unreadable the rest are kept, and the error describes the first. Items of a long list share their equal parts, such
// as labels and containers, so copy one before changing it.
func AddObjects(e *bundle.Evidence, jsonDoc []byte, kindHint string, origin bundle.Origin) error {
	items, itemType, err := splitItems(jsonDoc)
	if err != nil {
		return err
	}
	itemType.Kind = cmp.Or(itemType.Kind, kindHint)
	return AddItems(e, items, itemType, origin)
}

// AddItems is AddObjects for a list that is split already. itemType is the type of any item that does not state one.
func AddItems(e *bundle.Evidence, items [][]byte, itemType metav1.TypeMeta, origin bundle.Origin) error {
	items = inAPIForm(items)
	if itemType.Kind == "" {
		itemType = commonType(items)
	}
	// Each worker decodes consecutive items, since neighbours, such as the replicas of a Deployment, have most in
	// common.
	runs := slices.Collect(slices.Chunk(items, 1+len(items)/runtime.GOMAXPROCS(0)))
	results := parallel.Map(runs, func(run [][]byte) []decodedItem { return decodeRun(run, itemType, origin, len(items) >= longList) })
	decoded := slices.Concat(results...)
	holdsObjects := slices.ContainsFunc(decoded, func(item decodedItem) bool { return item.add != nil })
	var first error
	for i, item := range decoded {
		if drop, ok := errors.AsType[droppedError](item.problem); ok && !drop.isObject && !holdsObjects {
			continue // another program's data, such as a kubeconfig
		}
		if _, garbled := errors.AsType[*json.SyntaxError](item.problem); item.add != nil && !garbled {
			item.add(e)
		}
		if item.problem != nil && first == nil {
			first = fmt.Errorf("item %d: %w", i+1, item.problem)
		}
	}
	return first
}

type decodedItem struct {
	add     addFunc
	problem error
}

func decodeRun(items [][]byte, itemType metav1.TypeMeta, origin bundle.Origin, share bool) []decodedItem {
	d := decoders.Get().(*decoder)
	decoded := make([]decodedItem, len(items))
	for i, item := range items {
		decoded[i].add, decoded[i].problem = d.object(item, itemType, origin)
		if !share {
			d.reset()
		}
	}
	d.reset()
	decoders.Put(d)
	return decoded
}
