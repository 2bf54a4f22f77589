package watch

import (
	"errors"
	"slices"
	"time"

	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/internal/store/journal"
)

// This file decides which clusters belong to the run. Bundles get published, so a cluster that is not the test's must never be in one.
//
// A candidate is a set of credentials that was found, and a link is the connection made from it. A member is a cluster that is being
// recorded. A selection is a cluster that a flag or the current context asks for. docs/capture.md has the rules as a user sees them.

// removedPatience is how long the watches of a removed cluster keep trying. They start again if it comes back.
const removedPatience = time.Minute

// memberAt returns the member that a link leads to, or nil.
func (f *fleet) memberAt(l *link) *member {
	for _, m := range f.members {
		if l != nil && m.identity.sameCluster(l) {
			return m
		}
	}
	return nil
}

// meet decides what to do with a cluster that has just answered: record it, switch an existing member to its credentials,
// or leave it out. It reports whether the link is now in use.
func (f *fleet) meet(c locate.Candidate, l *link) bool {
	if m := f.memberAt(l); m != nil {
		if !m.prefers(c) {
			return false
		}
		c.Standing = max(c.Standing, m.via.Standing)
		m.via = c
		m.follower.adopt(f.lifetime, l)
		return true
	}
	wasLeft := slices.ContainsFunc(f.left, l.sameCluster)
	isStillCurrent := c.Standing == locate.Current && !wasLeft
	if l.BornAfter(f.began) || c.Standing == locate.Named || isStillCurrent {
		return f.admit(c, l)
	}
	// A Secret that leads to an old cluster does not show that the test uses it.
	if !wasLeft && c.Secret.Name == "" && !slices.ContainsFunc(f.older, l.sameCluster) {
		f.older = append(f.older, l)
	}
	return false
}

// admit starts to record a cluster, and reports whether it could.
func (f *fleet) admit(c locate.Candidate, l *link) bool {
	// Drop the cluster that this one replaces first, so that its journal can be reused.
	for _, m := range slices.Clone(f.members) {
		if s := f.movedOn(m); s != nil && s.Digest == c.Digest && !f.holdsSecretOf(m, c, l) {
			f.drop(m, "the test moved on to "+c.Name)
		}
	}
	w, err := f.vacantJournal()
	if err != nil {
		f.err = errors.Join(f.err, err)
		return false
	}
	m := f.newMember(w, c, l)
	if i := slices.IndexFunc(f.seen.Selections, func(s locate.Selection) bool { return s.Digest == c.Digest }); i >= 0 {
		m.selection = f.seen.Selections[i].ID
		if label := f.journals[0].Journal().Label; label != "" && len(f.seen.Selections) == 1 && c.Standing != locate.Stranger {
			m.name = label
		}
	}
	f.members = append(f.members, m)
	f.left, f.older = slices.DeleteFunc(f.left, l.sameCluster), slices.DeleteFunc(f.older, l.sameCluster)
	// The manifest must say whose journal this is before anything is written to it.
	f.describe()
	if f.Counted != nil {
		f.Counted(len(f.members))
	}
	return true
}

// vacantJournal returns a journal that no member writes to, and opens a new one if there is none.
func (f *fleet) vacantJournal() (*journal.Writer, error) {
	for _, w := range f.journals {
		if !slices.ContainsFunc(f.members, func(m *member) bool { return m.recorder.journal == w }) {
			return w, nil
		}
	}
	w, err := f.journals[0].Join()
	if err == nil {
		f.journals = append(f.journals, w)
	}
	return w, err
}

// drop stops reading a cluster, and deletes its recording.
func (f *fleet) drop(m *member, why string) {
	m.recorder.discarded.Store(true)
	m.stop()
	m.recorder.journal.Discard()
	f.members = slices.DeleteFunc(f.members, func(other *member) bool { return other == m })
	f.left, f.whyLeft = append(f.left, m.identity), why
}

// review drops the members that no longer belong to the run. isLast is set for the review at the end of the recording.
func (f *fleet) review(isLast bool) {
	for _, m := range f.members {
		f.noteClaims(m)
		f.noteSecrets(m)
		f.noteRemoval(m)
	}
	for _, m := range slices.Clone(f.members) {
		if why := f.whyToDrop(m, isLast); why != "" {
			f.drop(m, why)
		}
	}
}

// noteClaims marks a member as lasting once the user has named it, and records which flags have led to it.
func (f *fleet) noteClaims(m *member) {
	for _, c := range f.seen.Candidates {
		m.isLasting = m.isLasting || c.Standing == locate.Named && f.leadsTo(c, m)
	}
	for _, s := range f.seen.Selections {
		if s.Err == nil && f.leadsTo(s.Candidate, m) {
			f.satisfied[s.Flag] = true
		}
	}
}

// noteSecrets finds the members whose kubeconfigs are in the host's Secrets, as a management cluster holds those of its workload clusters.
func (f *fleet) noteSecrets(host *member) {
	for _, c := range host.secrets.candidates() {
		for _, m := range f.members {
			if m == host || !f.isKubeconfigOf(c, m.via, m.identity) {
				continue
			}
			// The host becomes lasting only if the cluster in its Secret is.
			host.isLasting = host.isLasting || m.isLasting
			if !slices.Contains(m.heldIn, c.Secret) {
				m.heldIn = append(m.heldIn, c.Secret)
			}
			if locate.IsGeneric(m.name) {
				m.name = c.Name
			}
		}
	}
}

func (f *fleet) holdsSecretOf(host *member, c locate.Candidate, l *link) bool {
	return slices.ContainsFunc(host.secrets.candidates(), func(held locate.Candidate) bool { return f.isKubeconfigOf(held, c, l) })
}

// isKubeconfigOf reports whether a Secret's kubeconfig is for the cluster that another candidate has reached. Its address
// may work only inside the cluster, as vcluster's does, so one that has not answered is compared by its CA too.
func (f *fleet) isKubeconfigOf(held, other locate.Candidate, l *link) bool {
	if reached := f.linkOf(held); reached != nil {
		return reached.sameCluster(l)
	}
	return held.Address == other.Address || held.Authority != "" && held.Authority == other.Authority
}

// noteRemoval notices that the test has deleted a cluster, or put another in its place.
func (f *fleet) noteRemoval(m *member) {
	switch {
	case m.isAnswering() || slices.ContainsFunc(f.seen.Candidates, func(c locate.Candidate) bool { return f.leadsTo(c, m) }):
		m.removedSince = time.Time{}
	case m.removedSince.IsZero():
		m.removedSince = time.Now()
	case time.Since(m.removedSince) > removedPatience:
		m.follower.leave()
	}
}

// movedOn checks a member that is recorded only because it was the current context. If the context has since changed to
// another cluster, it returns that selection. Otherwise it returns nil.
func (f *fleet) movedOn(m *member) *locate.Selection {
	leadsHere := func(s locate.Selection) bool { return s.Err == nil && f.leadsTo(s.Candidate, m) }
	i := slices.IndexFunc(f.seen.Selections, func(s locate.Selection) bool { return s.ID == m.selection && s.Err == nil })
	if m.isLasting || i < 0 || slices.ContainsFunc(f.seen.Selections, leadsHere) {
		return nil
	}
	return &f.seen.Selections[i]
}

// whyToDrop returns the reason to give the user for dropping a member, or "" if the member stays.
func (f *fleet) whyToDrop(m *member, isLast bool) string {
	s := f.movedOn(m)
	if s == nil {
		return f.whyUnused(m, isLast)
	}
	next := f.linkOf(s.Candidate)
	switch successor := f.memberAt(next); {
	case successor != nil && f.holdsSecretOf(m, successor.via, next):
		return ""
	case successor != nil:
		return "the test moved on to " + successor.name
	case !m.isAnswering():
		return "" // the test has deleted it, and some tools then make any other context the current one
	case next != nil:
		return "the test moved on to another"
	case isLast:
		return "the test moved on to one that never answered"
	}
	return "" // the new address may be another way to the same cluster
}

// whyUnused returns a reason to drop the user's own cluster, or "". It applies if the test changed nothing there, and
// created its own cluster in a private kubeconfig, as with KUBECONFIG=$(mktemp).
func (f *fleet) whyUnused(m *member, isLast bool) string {
	isOnlyCurrent := !m.isLasting && m.selection == ""
	if !isLast || !isOnlyCurrent || !m.recorder.untouched.Load() {
		return ""
	}
	if i := slices.IndexFunc(f.members, func(other *member) bool { return other.isBorn && other.via.FromProcess }); i >= 0 {
		return "the test changed nothing in it and used " + f.members[i].name
	}
	return ""
}
