package watch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store/journal"
)

// This file has the recorder's main loop, which looks for the clusters of a run. run_probes.go identifies each cluster,
// run_rules.go decides which are recorded, and run_report.go reports that to the manifest and the collector.

// lookInterval is how often the kubeconfigs are checked for a change.
const lookInterval = 250 * time.Millisecond

// Run identifies the test whose clusters a recorder records, and holds the recorder's callbacks. Each callback may be
// nil.
type Run struct {
	// Process is the ID of the process whose descendants are the test, or 0 if that is not known.
	Process int
	// Started is called once, when the first lists are in or have failed.
	Started func()
	// Counted is called with the number of clusters whenever one is added.
	Counted func(clusters int)
	// Stopped is called before the journals are closed.
	Stopped func(locate.Handover)
}

// fleet records all the clusters of a run. Its fields belong to the goroutine of Record.
type fleet struct {
	Run
	options fetch.Options
	limits  client.Limits
	// redactor is shared, since a log in one cluster can quote a Secret of another.
	redactor *redact.Redactor
	began    time.Time
	// lifetime ends when the recording has. It bounds probes and credential plugins.
	lifetime context.Context

	finder *locate.Finder
	seen   locate.Sighting
	// named are the candidates that commands inside the run have named, and namings the requests that wait for an answer.
	named   []locate.Candidate
	namings []locate.Naming

	// probes are by the digest of their candidate.
	probes  map[string]*probe
	answers chan answer
	wake    chan struct{}

	// journals are the open journals. A collector stops the recorder through the first.
	journals []*journal.Writer
	members  []*member
	// left are the clusters whose recording was deleted, and older those that were never recorded.
	left, older []*link
	// whyLeft says to the user why a recording was deleted.
	whyLeft string
	// satisfied holds the flags that have led to a recorded cluster.
	satisfied map[string]bool
	err       error
}

// Record writes a journal for each cluster of a run, starting with w, until ctx ends or w is no longer wanted. It closes them all.
func Record(ctx context.Context, w *journal.Writer, options fetch.Options, limits client.Limits, run Run) error {
	redactor, err := fetch.NewRedactor(options)
	if err != nil {
		return errors.Join(err, w.Close(err.Error(), redact.New()))
	}
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	began := w.Journal().Started
	f := &fleet{
		Run: run, options: options, limits: limits, redactor: redactor, began: began, lifetime: lifetime,
		finder: locate.NewFinder(options, began), probes: map[string]*probe{}, answers: make(chan answer), wake: make(chan struct{}, 1),
		journals: []*journal.Writer{w}, satisfied: map[string]bool{},
	}
	why := f.run(ctx)
	f.finish()
	return f.close(why.Error())
}

// run returns why it stopped.
func (f *fleet) run(ctx context.Context) (why error) {
	defer client.OnPanic(func(err error) { why, f.err = err, err })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f.look()
	var namings <-chan locate.Naming
	used := make(chan []string)
	if f.Process != 0 {
		namings = locate.HearNamings(ctx, f.Process)
		go scanProcesses(ctx, f.Process, used)
	}
	for ticks := time.Tick(lookInterval); f.journals[0].Wanted(); f.look() {
		f.announce()
		if !f.await(ctx, ticks, used, namings) {
			return context.Cause(ctx)
		}
	}
	return errors.New("a collector took over")
}

// await returns when there is a reason to look again. It is false if ctx has ended.
func (f *fleet) await(ctx context.Context, ticks <-chan time.Time, used <-chan []string, namings <-chan locate.Naming) bool {
	for {
		select {
		case <-ctx.Done():
			return false
		case files := <-used:
			if !f.finder.Watch(files) {
				continue
			}
		case naming := <-namings:
			f.takeNaming(naming)
		case a := <-f.answers:
			f.takeAnswer(a)
		case <-f.wake:
		case <-ticks:
		}
		return true
	}
}

func (f *fleet) lookSoon() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

func scanProcesses(ctx context.Context, root int, used chan<- []string) {
	defer client.OnPanic(func(error) {}) // the other sources go on
	locate.WatchProcesses(ctx, root, used)
}

// look gathers the candidates from all sources, and acts on what is known of them.
func (f *fleet) look() {
	f.seen = f.finder.Look()
	f.seen.Candidates = append(f.seen.Candidates, f.named...)
	for _, m := range f.members {
		f.seen.Candidates = append(f.seen.Candidates, m.secrets.candidates()...)
	}
	f.startProbes()
	f.review(false)
	f.describe()
}

func (f *fleet) takeNaming(naming locate.Naming) {
	f.namings = append(f.namings, naming)
	for _, c := range naming.Candidates {
		if !slices.ContainsFunc(f.named, func(other locate.Candidate) bool { return other.Digest == c.Digest }) {
			f.named = append(f.named, c)
		}
	}
}

// logHeadStart is the time that a newly named cluster gets for its first logs.
const logHeadStart = time.Second

// announce calls Started and answers the namings, each once its clusters are being recorded or have failed to answer.
func (f *fleet) announce() {
	isPending := func(c locate.Candidate, headStart time.Duration) bool {
		p := f.probes[c.Digest]
		if p == nil || p.isFirstTry() {
			return p != nil
		}
		m := f.memberAt(p.link)
		return m != nil && (!m.isSettled() || time.Since(m.admitted) < headStart)
	}
	if f.Started != nil && !slices.ContainsFunc(f.seen.Candidates, func(c locate.Candidate) bool { return isPending(c, 0) }) {
		f.Started()
		f.Started = nil
	}
	f.namings = slices.DeleteFunc(f.namings, func(naming locate.Naming) bool {
		if slices.ContainsFunc(naming.Candidates, func(c locate.Candidate) bool { return isPending(c, logHeadStart) }) {
			return false
		}
		close(naming.Done)
		return true
	})
}

// finish takes in what happened at the last moment, and ends every session.
func (f *fleet) finish() {
	defer func() {
		for _, m := range f.members {
			m.stop()
		}
	}()
	defer client.OnPanic(func(err error) { f.err = err })
	f.finder.Refresh()
	f.look()
	briefly(f.lifetime, f.awaitProbes)
	if f.Started != nil {
		f.Started()
	}
	var catchingUp sync.WaitGroup
	for _, m := range f.members {
		catchingUp.Go(func() { m.catchUp(f.lifetime) })
	}
	catchingUp.Wait()
	f.review(true)
	f.describe()
}

func (f *fleet) close(why string) error {
	parts := f.parts()
	if f.Stopped != nil {
		f.Stopped(locate.Handover{Secrets: f.redactor.Learnt(), Parts: parts})
	}
	if len(f.members) == 0 {
		f.journals[0].Reachable(time.Now(), f.whyNone())
	}
	// The first journal is closed last, because the collector takes its end to mean that all are closed.
	for _, w := range slices.Backward(f.journals) {
		f.err = errors.Join(f.err, w.Close(why, f.redactor))
	}
	return f.err
}
