package snapshot

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/stored"
)

// This file keeps the names and columns of custom kinds, which only inquest serve needs.

const (
	// crdsInFlight is how many CRDs are read at once. One can be a megabyte, nearly all of it schema.
	crdsInFlight = 4
	// lastDefinitions is how long a snapshot that is otherwise done waits for CRDs.
	lastDefinitions = 500 * time.Millisecond
)

// definitions gathers them in the background, while the snapshot reads other things.
type definitions struct {
	reader *fetch.Reader
	crds   fetch.CRDs
	ctx    context.Context
	cancel context.CancelFunc
	tasks  *fetch.Tasks
	slots  chan struct{}

	mu    sync.Mutex
	found []stored.Definition
}

func newDefinitions(ctx context.Context, reader *fetch.Reader) *definitions {
	d := &definitions{reader: reader, tasks: reader.NewTasks(), slots: make(chan struct{}, crdsInFlight)}
	d.ctx, d.cancel = context.WithCancel(ctx)
	return d
}

// add starts to look up a kind that has been listed. A kind without objects needs no columns, so its CRD is not read.
func (d *definitions) add(r catalog.Resource, hasObjects bool) {
	if catalog.IsBuiltIn(r.Group) {
		return
	}
	d.tasks.Start(kinds.CRD.Plural, func() {
		if !hasObjects {
			d.keep(d.reader.Discovery.Definition(r))
			return
		}
		d.slots <- struct{}{}
		defer func() { <-d.slots }()
		d.keep(d.crds.Define(d.ctx, d.reader, r))
	})
}

func (d *definitions) keep(definition *stored.Definition) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if definition != nil {
		d.found = append(d.found, *definition)
	}
}

// finish returns the definitions, sorted. Call it when every list has ended.
func (d *definitions) finish() []stored.Definition {
	defer d.cancel()
	defer time.AfterFunc(lastDefinitions, d.cancel).Stop()
	d.tasks.Wait()
	slices.SortFunc(d.found, func(a, b stored.Definition) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Names.Plural, b.Names.Plural))
	})
	return d.found
}

func (s *snapshot) writeDefinitions() {
	if found := s.definitions.finish(); len(found) > 0 {
		_ = s.writer.WriteDefinitions(found) // without the file, inquest serve prints generic columns
	}
}
