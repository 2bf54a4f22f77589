package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

const (
	// writeDelay lets a secret be learnt from one watch before another's quote of it is written.
	writeDelay = 300 * time.Millisecond
	// maxQueued bounds the changes that wait to be written. Beyond it the watches wait.
	maxQueued = 2048
	// lastLook bounds each step of stopping: the look at the kubeconfig, the first lists, the logs under way.
	lastLook = time.Second
	// inTransit is how long a change made just before the stop is given to arrive.
	inTransit = 150 * time.Millisecond
)

// Record writes the changes in the cluster to w until ctx ends or w is no longer wanted, and closes w.
func Record(ctx context.Context, w *journal.Writer, options fetch.Options, limits client.Limits, started func()) error {
	redactor, err := fetch.NewRedactor(options)
	if err != nil {
		return errors.Join(err, w.Close(err.Error(), redact.New()))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &recorder{journal: w, redactor: redactor, queue: make(chan queued, maxQueued), began: time.Now().Truncate(time.Second)}
	f := &follower{
		options: options, limits: limits, redactor: redactor, observer: r, oneWay: true, started: sync.OnceFunc(started),
		resources: append(catalog.Standard(), helmSecrets, helmConfigMaps), allCustom: true, secretNames: true,
	}
	var helpers sync.WaitGroup
	helpers.Go(r.write)
	helpers.Go(func() {
		for w.Wanted() && client.Sleep(ctx, 100*time.Millisecond) {
			continue
		}
		cancel(errors.New("a collector took over"))
	})
	f.run(ctx)
	r.finish(context.WithoutCancel(ctx), f)
	close(r.queue)
	helpers.Wait()
	if options.Learnt != nil {
		options.Learnt(redactor.Learnt())
	}
	return w.Close(context.Cause(ctx).Error(), redactor)
}

// recorder is the observer that writes a journal.
type recorder struct {
	journal  *journal.Writer
	redactor *redact.Redactor
	queue    chan queued
	began    time.Time
	// These belong to the present session.
	deaths      *deathWatch
	logs        *logFollower
	controllers *controllers.Finder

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
		time.Sleep(time.Until(item.at.Add(writeDelay)))
		r.writeOne(item)
	}
}

// writeOne keeps one odd object from ending the recording.
func (r *recorder) writeOne(item queued) {
	defer func() {
		if cause := recover(); cause != nil {
			detail := scrub.Detail(r.redactor, fmt.Sprintf("internal error: %v", cause))
			r.journal.Reads(item.at, "recorder", []bundle.Read{{What: bundle.ReadJournal, Outcome: bundle.Failed, Detail: detail}})
		}
	}()
	item.write(item.at)
}

// finish takes in what happened at the last moment, and ends the session.
func (r *recorder) finish(ctx context.Context, f *follower) {
	step := func(do func(context.Context)) {
		ctx, cancel := context.WithTimeout(ctx, lastLook)
		defer cancel()
		do(ctx)
	}
	step(f.check)
	s := f.session
	if s == nil {
		return
	}
	if s.trouble() == nil {
		step(func(ctx context.Context) {
			select {
			case <-s.settled:
				client.Sleep(ctx, inTransit)
			case <-ctx.Done():
			}
		})
		step(func(ctx context.Context) {
			r.logs.finish(ctx)
			r.deaths.await(ctx)
		})
	}
	// If the cluster is alive and the test has moved on to one that never came up, it was not the test's.
	abandoned := f.astray && s.trouble() == nil
	if abandoned {
		step(func(ctx context.Context) { abandoned = s.confirm(ctx) == nil })
	}
	if f.leave(); abandoned {
		r.enqueue(func(at time.Time) {
			r.journal.Discard(f.left)
			r.journal.Reachable(at, "the kubeconfig moved on to a cluster that never answered")
		})
	}
}

func (r *recorder) begin(s *session) {
	r.mu.Lock()
	r.lost = false
	r.mu.Unlock()
	cluster := store.Cluster{UID: s.link().uid}
	r.enqueue(func(at time.Time) {
		r.journal.Discard(s.left)
		r.journal.Cluster(at, cluster)
	})
	finder := &controllers.Finder{}
	r.controllers, r.logs, r.deaths = finder, newLogFollower(s, r, finder), newDeathWatch(s, r)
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

func (r *recorder) see(c change) {
	if c.resource.Is(catalog.Pods) {
		r.deaths.see(c)
		r.logs.seePod(c)
	} else if c.resource.What() == kinds.Namespace.Plural {
		r.deaths.seeNamespace(c)
		r.logs.seeNamespace(c)
	}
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
