package watch

import (
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/fetch"
)

// definer records the names and columns of each custom kind that has an object. That cannot be left to the snapshot,
// since a test may delete its CRDs or its cluster.
type definer struct {
	session  *session
	recorder *recorder
	crds     fetch.CRDs
	seen     sync.Map
	// oneAtATime keeps the CRDs of a large cluster from being read all at once.
	oneAtATime sync.Mutex
}

// see starts to look up a kind the first time that it is given.
func (d *definer) see(r catalog.Resource) {
	if catalog.IsBuiltIn(r.Group) {
		return
	}
	if _, isSeen := d.seen.LoadOrStore(r.QualifiedName(), true); isSeen {
		return
	}
	d.session.workers.Go(func() {
		d.oneAtATime.Lock()
		defer d.oneAtATime.Unlock()
		if definition := d.crds.Define(d.session.ctx, d.session.reader(), r); definition != nil {
			d.recorder.enqueue(func(at time.Time) { d.recorder.journal.Define(at, definition) })
		}
	})
}
