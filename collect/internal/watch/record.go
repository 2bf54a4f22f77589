package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

const (
	// writeDelay holds each change back, so that a secret from one watch is learnt before an object from another watch
	// that quotes it is written.
	writeDelay = 300 * time.Millisecond
	// maxQueued bounds the changes that wait to be written. Beyond it the watches wait.
	maxQueued = 2048
	// lastLook bounds each step of stopping: probing new clusters, waiting for the first lists, and finishing the logs.
	lastLook = time.Second
	// inTransit is how long a change made just before the stop is given to arrive.
	inTransit = 150 * time.Millisecond
)

// recorder is the observer that writes the journal of one cluster.
type recorder struct {
	journal  *journal.Writer
	redactor *redact.Redactor
	queue    chan queued
	began    time.Time
	// discarded makes it drop what is still queued.
	discarded atomic.Bool
	// untouched is set until a change shows that the test uses this cluster. It is never set for a cluster that is kept
	// in any case.
	untouched atomic.Bool
	// These belong to the present session.
	deaths      *deathWatch
	logs        *logFollower
	controllers *controllers.Finder
	definer     *definer

	mu   sync.Mutex
	lost bool
}

// queued is something to write, and when it was seen.
type queued struct {
	at    time.Time
	write func(at time.Time)
}

func (r *recorder) enqueue(write func(at time.Time)) { r.queue <- queued{time.Now(), write} }

func (r *recorder) write() {
	for item := range r.queue {
		if r.discarded.Load() {
			continue
		}
		time.Sleep(time.Until(item.at.Add(writeDelay)))
		r.writeOne(item)
	}
}

// writeOne writes an item and recovers from a panic, so that one odd object cannot end the recording.
func (r *recorder) writeOne(item queued) {
	defer func() {
		if cause := recover(); cause != nil {
			detail := scrub.Detail(r.redactor, fmt.Sprintf("internal error: %v", cause))
			r.journal.Reads(item.at, "recorder", []bundle.Read{{What: readname.Journal, Outcome: bundle.Failed, Detail: detail}})
		}
	}()
	item.write(item.at)
}

// briefly bounds one step of stopping.
func briefly(ctx context.Context, step func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, lastLook)
	defer cancel()
	step(ctx)
}

// catchUp waits briefly for the changes and logs that are still on their way when the recording stops.
func (r *recorder) catchUp(ctx context.Context, s *session) {
	briefly(ctx, func(ctx context.Context) {
		select {
		case <-s.settled:
			client.Sleep(ctx, inTransit)
		case <-ctx.Done():
		}
	})
	briefly(ctx, func(ctx context.Context) {
		r.logs.finish(ctx)
		r.deaths.await(ctx)
	})
}

// begin starts all that a recording does besides watching objects: it follows logs, keeps those of containers that die,
// samples usage and notices stalls.
func (r *recorder) begin(s *session) {
	r.mu.Lock()
	r.lost = false
	r.mu.Unlock()
	cluster := store.Cluster{UID: s.link().UID}
	r.enqueue(func(at time.Time) { r.journal.Cluster(at, cluster) })
	finder := &controllers.Finder{}
	r.controllers, r.logs, r.deaths = finder, newLogFollower(s, r, finder), newDeathWatch(s, r)
	r.definer = &definer{session: s, recorder: r}
	r.deaths.followedBytes = r.logs.bytes.Load
	s.workers.Go(r.logs.run)
	if len(s.options.Namespaces) > 0 {
		s.workers.Go(func() { s.watchControllers(finder) })
	}
	for range logWorkers {
		s.workers.Go(r.deaths.work)
	}
	s.workers.Go(func() { r.sampleUsage(s) })
	s.workers.Go(func() { r.noticeStalls(s) })
}

// reachable records that the cluster was lost or is back. err is nil if it answers.
func (r *recorder) reachable(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.lost == (err != nil) {
		return
	}
	r.lost = err != nil
	r.enqueue(func(at time.Time) {
		why := ""
		if err != nil {
			why = scrub.Detail(r.redactor, err.Error())
		}
		r.journal.Reachable(at, why)
	})
}

func (r *recorder) status(source string, reads []bundle.Read) {
	reads = slices.Clone(reads)
	r.enqueue(func(at time.Time) {
		for i := range reads {
			reads[i].Detail = scrub.Detail(r.redactor, reads[i].Detail)
		}
		r.journal.Reads(at, source, reads)
	})
}

// see queues one change for the journal, and tells the readers of logs about pods and namespaces.
func (r *recorder) see(c change) {
	if c.resource.Is(catalog.Pods) {
		r.deaths.see(c)
		r.logs.seePod(c)
	} else if c.resource.What() == kinds.Namespace.Plural {
		r.deaths.seeNamespace(c)
		r.logs.seeNamespace(c)
	}
	if r.untouched.Load() && c.isByHandSince(r.began) {
		r.untouched.Store(false)
	}
	r.definer.see(c.resource)
	c.secrets = nil
	finder := r.controllers
	r.enqueue(func(at time.Time) {
		what := watchedAs(c.resource)
		switch {
		case c.deleted:
			r.journal.Delete(at, what, c.key.Namespace, c.key.Name)
		case c.revision != nil:
			scrub.Revision(c.revision, r.redactor)
			r.journal.Put(at, what, c.key.Namespace, c.key.Name, c.revision)
		default:
			if object := c.scrubbed(r.redactor); object != nil {
				finder.See(c.resource, object)
				r.journal.Put(at, what, c.key.Namespace, c.key.Name, object.Object)
			}
		}
	})
}
