package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
)

// This file finds out which cluster each candidate leads to. That takes one request, for the kube-system namespace. A
// cluster that is not the test's gets no other request.

const (
	// probeInterval is how often a candidate that does not answer is tried.
	probeInterval = time.Second
	// maxProbes bounds the requests under way, since a cluster can hold any number of Secrets.
	maxProbes = 64
)

// probe is what is known of one way to reach a cluster.
type probe struct {
	// candidate is the one that was last tried, at triedAt.
	candidate locate.Candidate
	triedAt   time.Time
	isBusy    bool
	// link is the last cluster that answered, or nil. err is why the last try failed.
	link *link
	err  error
}

type answer struct {
	probe *probe
	link  *link
	err   error
}

func (p *probe) isFirstTry() bool { return p.isBusy && p.link == nil && p.err == nil }

// startProbes tries to connect to each candidate that is due, the likeliest first and at most maxProbes at once.
func (f *fleet) startProbes() {
	listed, busy := map[string]bool{}, 0
	for _, p := range f.probes {
		if p.isBusy {
			busy++
		}
	}
	// Of candidates with the same credentials, the one with the best standing is tried.
	slices.SortStableFunc(f.seen.Candidates, func(a, b locate.Candidate) int { return int(b.Standing - a.Standing) })
	for _, c := range f.seen.Candidates {
		listed[c.Digest] = true
		if f.probes[c.Digest] == nil {
			f.probes[c.Digest] = &probe{}
		}
		if p := f.probes[c.Digest]; busy < maxProbes && f.isDue(p, c) {
			p.candidate, p.triedAt, p.isBusy = c, time.Now(), true
			busy++
			go f.ask(p, c)
		}
	}
	// An answer is remembered, so that a cluster which the context returns to is not asked again.
	maps.DeleteFunc(f.probes, func(digest string, p *probe) bool { return !listed[digest] && !p.isBusy && p.link == nil })
}

// isDue reports whether to try a candidate again: it has not answered yet, its cluster has stopped answering, or its
// standing has risen.
func (f *fleet) isDue(p *probe, c locate.Candidate) bool {
	pause := probeInterval
	if c.HasPlugin {
		pause = client.PluginInterval
	}
	m := f.memberAt(p.link)
	switch {
	case p.isBusy:
		return false
	case m == nil && c.Standing > p.candidate.Standing:
		return true
	case time.Since(p.triedAt) < pause:
		return false
	}
	// Where a recorded cluster has stopped answering, a new one may have taken its place.
	hasNotAnswered := p.link == nil || p.err != nil
	return hasNotAnswered || m != nil && !m.isAnswering()
}

// ask connects to a candidate, and sends the result to the fleet's loop.
func (f *fleet) ask(p *probe, c locate.Candidate) {
	a := answer{probe: p}
	defer func() {
		select {
		case f.answers <- a:
		case <-f.lifetime.Done():
		}
	}()
	defer client.OnPanic(func(err error) { a.err = err })
	config, namespace, err := fetch.LoadConfig(c.Options(f.options))
	if a.err = err; err == nil {
		a.link, a.err = dial(f.lifetime, config, namespace, f.limits, f.redactor)
	}
}

// takeAnswer handles the result of a probe. A context that stopped being the current one meanwhile is treated as any
// other.
func (f *fleet) takeAnswer(a answer) {
	p := a.probe
	if p.isBusy, p.err = false, a.err; a.err != nil {
		return
	}
	p.link = a.link
	c := p.candidate
	// The context may have moved on while the cluster was being asked.
	isStillCurrent := func(other locate.Candidate) bool { return other.Digest == c.Digest && other.Standing >= locate.Current }
	if c.Standing == locate.Current && !slices.ContainsFunc(f.seen.Candidates, isStillCurrent) {
		c.Standing = locate.Stranger
	}
	if !f.meet(c, a.link) {
		a.link.client.Close()
	}
}

// awaitProbes waits for the candidates that have only just appeared.
func (f *fleet) awaitProbes(ctx context.Context) {
	for slices.ContainsFunc(slices.Collect(maps.Values(f.probes)), (*probe).isFirstTry) {
		select {
		case a := <-f.answers:
			f.takeAnswer(a)
			f.look()
		case <-ctx.Done():
			return
		}
	}
}

// leadsTo reports whether a candidate reaches a member. One that has not answered is compared by its address.
func (f *fleet) leadsTo(c locate.Candidate, m *member) bool {
	if l := f.linkOf(c); l != nil {
		return m.identity.sameCluster(l)
	}
	return c.Address == m.via.Address
}

// linkOf returns the cluster that a candidate has led to, or nil.
func (f *fleet) linkOf(c locate.Candidate) *link {
	if p := f.probes[c.Digest]; p != nil {
		return p.link
	}
	return nil
}
