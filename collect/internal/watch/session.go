package watch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	// confirmInterval is how long a check that the cluster answers stays valid, so that feeds which fail together
	// share one request.
	confirmInterval = 200 * time.Millisecond
	// discoveryInterval is how often the index of API groups is read while a kind is missing.
	discoveryInterval = time.Second
)

var errReplaced = errors.New("another cluster now answers at its address")

// session watches one cluster. It has a feed, which is a list followed by a watch, for each kind. It writes no text of the
// cluster until it has learnt the secrets that it must mask.
type session struct {
	options  fetch.Options
	limits   client.Limits
	redactor *redact.Redactor
	observer observer
	// current is the connection in use. reconnect replaces it when the credentials or the address change.
	current atomic.Pointer[link]
	// fault is why the last check of the cluster failed, if it did.
	fault atomic.Pointer[error]

	ctx     context.Context
	cancel  context.CancelFunc
	workers client.Workers
	// allLearned is closed when the first list of each kind that can hold a secret has succeeded or failed.
	allLearned chan struct{}
	// settled is closed when every feed has reported for the first time.
	settled chan struct{}

	// secretsRefused is set once the watch of Secrets has failed or been narrowed. Those in namedSecrets are then
	// read one by one.
	secretsRefused atomic.Bool
	namedSecrets   fetch.SecretNames
	// secretNames and onSecret are copied from the follower, which describes them.
	secretNames bool
	onSecret    func(secret *corev1.Secret, deleted bool)

	confirming  sync.Mutex
	confirmedAt time.Time

	discovering  sync.Mutex
	discovery    catalog.Discovery
	discoveredAt time.Time
}

// startSession starts the watches on one connection to a cluster. It closes allLearned when the secrets have been
// learned, and settled when every kind has been listed.
func startSession(ctx context.Context, f *follower, l *link) *session {
	s := &session{
		options: f.options, limits: f.limits, redactor: f.redactor, observer: f.observer, onSecret: f.onSecret,
		allLearned: make(chan struct{}), settled: make(chan struct{}), secretNames: f.secretNames,
	}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.workers.Panicked = s.reportPanic
	s.current.Store(l)
	s.observer.begin(s)
	var learning, all sync.WaitGroup
	for _, r := range f.resources {
		s.watch(r, &learning, &all)
	}
	s.watchSecrets(&learning)
	s.workers.Go(func() { learning.Wait(); close(s.allLearned); all.Wait(); close(s.settled); f.started() })
	s.workers.Go(func() { s.watchOtherKinds(f) })
	return s
}

// watch starts the feeds of a resource: one, or one for each namespace that the user chose. learning waits until they
// have learnt the secrets in their first lists, and all waits until they have reported how those lists ended.
func (s *session) watch(r catalog.Resource, learning, all *sync.WaitGroup) {
	namespaces := []string{""}
	if len(s.options.Namespaces) > 0 && !r.ClusterScoped {
		namespaces = slices.Compact(slices.Sorted(slices.Values(s.options.Namespaces)))
	}
	r.Health = s.options.Health
	for _, namespace := range namespaces {
		f := &feed{session: s, resource: r, namespace: namespace, known: map[fetch.ObjectKey]string{}, learned: func() {}}
		if r.HoldsSecrets {
			learning.Add(1)
			f.learned = sync.OnceFunc(learning.Done)
		}
		all.Add(1)
		f.reported = sync.OnceFunc(all.Done)
		s.workers.Go(func() {
			// After a panic the kind must stop counting as in sync.
			defer client.OnPanic(func(err error) { f.reportState(s.ctx, err) })
			f.run(s.ctx)
		})
	}
}

func (s *session) stop() {
	s.cancel()
	s.workers.Wait()
	s.link().client.Close()
}

func (s *session) link() *link { return s.current.Load() }

// reconnect takes new credentials, or a new address, for the same cluster. Open watches go on.
func (s *session) reconnect(l *link) {
	s.current.Store(l)
	s.confirming.Lock()
	defer s.confirming.Unlock()
	s.setTrouble(nil)
}

// trouble returns why the last check of the cluster failed, or nil if it succeeded.
func (s *session) trouble() error {
	if err := s.fault.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *session) setTrouble(err error) {
	before := s.trouble()
	s.fault.Store(&err)
	if (before == nil) != (err == nil) && s.ctx.Err() == nil {
		s.observer.reachable(err)
	}
}

// confirm checks that the cluster answers and is still the same one, as a watch resumed on another
// would mix the two.
func (s *session) confirm(ctx context.Context) error {
	s.confirming.Lock()
	defer s.confirming.Unlock()
	if time.Since(s.confirmedAt) > confirmInterval {
		l := s.link()
		identity, err := l.client.Identify(ctx)
		if err == nil && !l.sameCluster(&link{address: l.address, Identity: identity}) {
			err = errReplaced
		}
		s.setTrouble(err)
		s.confirmedAt = time.Now()
	}
	return s.trouble()
}

// discover returns the kinds that the cluster serves. The answer is cached for discoveryInterval.
func (s *session) discover() catalog.Discovery {
	s.discovering.Lock()
	defer s.discovering.Unlock()
	if time.Since(s.discoveredAt) > discoveryInterval {
		s.discovery, s.discoveredAt = catalog.NewDiscovery(s.ctx, s.link().client), time.Now()
	}
	return s.discovery
}

// awaitLearning waits until the secrets are known, after which cluster text can be scrubbed. It is false if the
// session ended.
func (s *session) awaitLearning() bool {
	select {
	case <-s.allLearned:
	case <-s.ctx.Done():
	}
	return s.ctx.Err() == nil
}

func (s *session) report(feed string, reads []bundle.Read) {
	if s.awaitLearning() {
		s.observer.status(feed, reads)
	}
}

// reportPanic leaves a gap for whatever a worker would have gone on to record. It does not wait for the secrets
// to be learnt, since the worker that died may be the one that was to announce that.
func (s *session) reportPanic(err error) {
	s.reportPanickedReads(bundle.Read{What: readname.Journal, Outcome: bundle.Failed, Detail: err.Error()})
}

// reportPanickedReads reports each read under a name of its own, so that no later status replaces it.
func (s *session) reportPanickedReads(reads ...bundle.Read) {
	for _, read := range reads {
		s.observer.status("panic/"+read.What, []bundle.Read{read})
	}
}

// reader returns a Reader that uses the present connection.
func (s *session) reader() *fetch.Reader {
	l := s.link()
	return &fetch.Reader{
		Options: s.options, Limits: s.limits, Redactor: s.redactor, Client: l.client, HomeNamespace: l.homeNamespace,
		Discovery: s.discover(), ReportPanic: s.reportPanickedReads,
	}
}
