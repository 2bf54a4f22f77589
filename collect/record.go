package collect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/bundle"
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

// Target returns a digest of how the options name a cluster, for bundle.Journal.
func (o Options) Target() string {
	if o.Config != nil {
		return addressMark(o.Config)
	}
	files := filepath.SplitList(os.Getenv("KUBECONFIG"))
	if o.Kubeconfig != "" {
		files = []string{o.Kubeconfig}
	}
	for i, file := range files {
		files[i], _ = filepath.Abs(file)
	}
	return mark(append(files, o.Context)...)
}

// Record writes the changes in the cluster to w until ctx ends or w is no longer wanted, and closes w.
// It waits for a cluster that is not there yet, and starts over if the kubeconfig moves on to another.
// started is called once, when the first lists are in or have failed. What the cluster does is never an error.
func Record(ctx context.Context, w *journal.Writer, options Options, started func()) error {
	return record(ctx, w, options, defaultLimits, started)
}

func record(ctx context.Context, w *journal.Writer, options Options, limits limits, started func()) error {
	redactor, err := options.newRedactor()
	if err != nil {
		return errors.Join(err, w.Close(err.Error(), redact.New()))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &recorder{journal: w, redactor: redactor, queue: make(chan queued, maxQueued)}
	f := &follower{
		options: options, limits: limits, redactor: redactor, observer: r, oneWay: true, started: sync.OnceFunc(started),
		resources: append(slices.Clone(standardResources), helmSecrets, helmConfigMaps), allCustom: true,
	}
	var helpers sync.WaitGroup
	helpers.Go(r.write)
	helpers.Go(func() {
		for w.Wanted() && sleep(ctx, 100*time.Millisecond) {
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
	// deaths belongs to the present session.
	deaths *deathWatch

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
			detail := scrubDetail(r.redactor, fmt.Sprintf("internal error: %v", cause))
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
				sleep(ctx, inTransit)
			case <-ctx.Done():
			}
		})
		step(r.deaths.await)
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
	r.deaths = newDeathWatch(s, r)
	for range logWorkers {
		s.workers.Go(r.deaths.work)
	}
	s.workers.Go(func() { r.sampleUsage(s) })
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
			why = scrubDetail(r.redactor, err.Error())
		}
		r.journal.Reachable(at, why)
	})
}

func (r *recorder) status(source string, reads []bundle.Read) {
	reads = slices.Clone(reads)
	r.enqueue(func(at time.Time) {
		for i := range reads {
			reads[i].Detail = scrubDetail(r.redactor, reads[i].Detail)
		}
		r.journal.Reads(at, source, reads)
	})
}

func (r *recorder) see(c change) {
	if c.resource.is(podsResource) {
		r.deaths.see(c)
	} else if c.resource.what() == kinds.Namespace.Plural {
		r.deaths.seeNamespace(c)
	}
	c.secrets = nil
	r.enqueue(func(at time.Time) {
		what := watchedAs(c.resource)
		switch {
		case c.deleted:
			r.journal.Delete(at, what, c.key.namespace, c.key.name)
		case c.revision != nil:
			sanitizeRevision(c.revision, r.redactor)
			r.journal.Put(at, what, c.key.namespace, c.key.name, c.revision)
		default:
			if object := c.scrubbed(r.redactor); object != nil {
				r.journal.Put(at, what, c.key.namespace, c.key.name, object.Object)
			}
		}
	})
}

var errLeft = errors.New("the context is back at a cluster from before the recorded one, which was not read")

// returnsToLeft reports whether the snapshot's cluster, under whatever address, is one that its recording left.
func (s *snapshot) returnsToLeft(ctx context.Context) bool {
	if len(s.writer.Left()) == 0 {
		return false
	}
	uid, _ := s.client.clusterUID(ctx)
	return slices.Contains(s.writer.Left(), uidMark(uid))
}

// scrubJournal gives the journal the benefit of what the snapshot has learnt, which matters most if the
// recorder died before its own last pass.
func (s *snapshot) scrubJournal() {
	if err := journal.Scrub(s.writer, s.redactor); err != nil {
		s.record(bundle.Read{What: bundle.ReadJournal, Outcome: bundle.Failed, Detail: err.Error()})
	}
}
