package watch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/locate"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// This file says which clusters were recorded and which were not. It never names one that is not the test's.

// describe brings the manifest up to date, so that the recording can be read if the recorder is killed.
func (f *fleet) describe() {
	note := func(w *journal.Writer, change func(*store.Journal)) {
		if err := w.Describe(change); f.err == nil {
			f.err = err
		}
	}
	taken := map[string]bool{}
	for _, m := range f.members {
		described := &store.Member{Name: f.uniqueName(m.name, taken), UID: m.identity.UID, Address: m.via.Address, Secrets: slices.Clone(m.heldIn)}
		note(m.recorder.journal, func(j *store.Journal) { j.Member = described })
	}
	note(f.journals[0], func(j *store.Journal) { j.Left, j.LeftOut = f.leftDigests(), f.leftOut() })
}

func (f *fleet) uniqueName(name string, taken map[string]bool) string {
	return locate.UniqueName(f.redactor.Text(name), taken)
}

func (f *fleet) leftDigests() (digests []string) {
	for _, l := range slices.Concat(f.left, f.older) {
		if l.UID != "" {
			digests = append(digests, client.UIDDigest(l.UID))
		} else {
			digests = append(digests, l.address)
		}
	}
	return digests
}

// leftOut returns a read for each kind of cluster that was seen but not recorded, with the reason or the flag that
// would record it.
func (f *fleet) leftOut() (reads []bundle.Read) {
	if len(f.left) > 0 {
		detail := f.redactor.Text(f.whyLeft) + "; --context NAME keeps it"
		reads = append(reads, bundle.Read{What: "the cluster that the run began with", Outcome: bundle.NotCollected, Detail: detail})
	}
	if len(f.older) > 0 {
		reads = append(reads, bundle.Read{
			What: "a cluster that is older than the run", Outcome: bundle.NotCollected, Detail: "--context NAME or --kubeconfig FILE records it",
		})
	}
	for _, m := range f.members {
		m.secrets.each(func(secret bundle.Ref, held heldKubeconfigs) {
			if held.refusal != nil && len(held.candidates) == 0 {
				reads = append(reads, bundle.Read{
					What: "the cluster of a kubeconfig in a Secret", Namespace: secret.Namespace, Name: secret.Name,
					Outcome: bundle.NotCollected, Detail: held.refusal.Error(),
				})
			}
		})
	}
	return reads
}

// parts returns the clusters for the collector to read: the members, and then those that were asked for and never answered.
func (f *fleet) parts() (parts []locate.Part) {
	taken := map[string]bool{}
	for _, m := range f.members {
		described := m.recorder.journal.Journal()
		access := fetch.Access{Kubeconfig: m.via.Kubeconfig, UID: m.identity.UID}
		if !m.removedSince.IsZero() {
			access = fetch.Access{Problem: journal.Removed}
		}
		if described.Member != nil {
			taken[described.Member.Name] = true
			parts = append(parts, locate.Part{Member: described.Member, Journal: described.Name, Access: access, IsWhole: m.isWhole})
		}
	}
	for _, s := range f.unanswered() {
		part := locate.Part{Member: &store.Member{Name: f.uniqueName(s.Name, taken), Address: s.Address}}
		if part.Access = (fetch.Access{Kubeconfig: s.Kubeconfig, Left: f.leftDigests()}); s.Err != nil {
			part.Access = fetch.Access{Problem: s.Err.Error()}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return []locate.Part{{Access: fetch.Access{Problem: f.whyNone()}}}
	}
	return parts
}

// unanswered returns the clusters that have no recording although they were asked for. With no member at all, the cluster
// that the run began with counts as asked for.
func (f *fleet) unanswered() (missed []locate.Selection) {
	wanted := slices.Clone(f.seen.Selections)
	for _, c := range f.named {
		wanted = append(wanted, locate.Selection{Candidate: c, Flag: "--context " + c.Name})
	}
	for _, s := range wanted {
		isAskedFor := !s.IsLeftover && (s.Flag != "" || len(f.members) == 0)
		isRepeat := slices.ContainsFunc(missed, func(other locate.Selection) bool { return s.Err == nil && other.Address == s.Address })
		if isAskedFor && !isRepeat && f.isUnanswered(s) {
			missed = append(missed, s)
		}
	}
	return missed
}

func (f *fleet) isUnanswered(s locate.Selection) bool {
	if s.Err != nil {
		// A file may be gone with its cluster, and a pattern may match files that are no kubeconfigs.
		return !f.satisfied[s.Flag]
	}
	hasMember := slices.ContainsFunc(f.members, func(m *member) bool { return f.leadsTo(s.Candidate, m) })
	return s.Standing != locate.Stranger && f.linkOf(s.Candidate) == nil && !hasMember
}

// whyNone says why no cluster was recorded.
func (f *fleet) whyNone() string {
	var why error
	for _, c := range f.seen.Candidates {
		if p := f.probes[c.Digest]; p != nil && p.link == nil {
			why = cmp.Or(why, p.err, client.ErrDead)
		}
	}
	for _, s := range f.seen.Selections {
		why = cmp.Or(why, s.Err)
	}
	return scrub.Detail(f.redactor, cmp.Or(why, errNotTheTests).Error())
}

var errNotTheTests = errors.New("no cluster is known to be the test's")
