package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// These are far above what an API server stores. They keep a few bytes of "{}," from becoming a kilobyte of struct without end.
const (
	maxListItems  = 500_000
	maxObjectSize = 16 << 20
	maxBraces     = 500_000
)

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
func (e *Evidence) AddObjects(jsonDoc []byte, kindHint string, origin Origin) error {
	items, itemType, err := splitItems(jsonDoc)
	if err != nil {
		return err
	}
	itemType.Kind = cmp.Or(itemType.Kind, kindHint)
	filings := make([]filing, len(items))
	problems := make([]error, len(items))
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(items))
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(items); i += workers {
				filings[i], problems[i] = decodeObject(items[i], itemType, origin)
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
