package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These are far above what an API server stores. They keep a few bytes of "{}," from becoming a kilobyte of struct without end.
const (
	maxListItems  = 500_000
	maxObjectSize = 16 << 20
	maxBraces     = 500_000
)

// longList is the number of items from which they share their equal parts.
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

// AddObjects decodes one Kubernetes object, a list or an array of them, and files each by its kind.
// kindHint serves items that do not name their own. Of a Secret or ConfigMap only the name is
// kept. If some items are unreadable the rest are kept, and the error describes the first.
// Items of a long list share their equal parts, such as labels and containers, so copy one before changing it.
func (e *Evidence) AddObjects(jsonDoc []byte, kindHint string, origin Origin) error {
	items, itemType, err := splitItems(jsonDoc)
	if err != nil {
		return err
	}
	itemType.Kind = cmp.Or(itemType.Kind, kindHint)
	return e.AddItems(items, itemType, origin)
}

// AddItems is AddObjects for a list that is split already. itemType serves items that do not name their own.
func (e *Evidence) AddItems(items [][]byte, itemType metav1.TypeMeta, origin Origin) error {
	filings := make([]filing, len(items))
	problems := make([]error, len(items))
	var workers sync.WaitGroup
	// Each worker takes a run of neighbours, as those have most in common.
	each := 1 + len(items)/runtime.GOMAXPROCS(0)
	for first := 0; first < len(items); first += each {
		workers.Go(func() {
			d := decoders.Get().(*decoder)
			defer decoders.Put(d)
			defer d.reset()
			for i := first; i < min(first+each, len(items)); i++ {
				filings[i], problems[i] = d.object(items[i], itemType, origin)
				if len(items) < longList {
					d.reset()
				}
			}
		})
	}
	workers.Wait()
	for i, file := range filings {
		if _, garbled := errors.AsType[*json.SyntaxError](problems[i]); file != nil && !garbled {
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
