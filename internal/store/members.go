package store

import (
	"cmp"
	"slices"

	"github.com/inquest/inquest/bundle"
)

// This file ties together the journals and the snapshots of a run that has several clusters.

// Member is one of the clusters of a run. It never holds credentials.
type Member struct {
	// Name is the cluster's label, its context, or the name that its kubeconfig Secret gives it. It is unique within a
	// run.
	Name string `json:"name"`
	// UID is that of its kube-system namespace. Address is a digest of its server, which identifies it if the UID is unknown.
	UID     string `json:"uid,omitempty"`
	Address string `json:"address,omitempty"`
	// Secrets are those in the run's other clusters that hold its kubeconfig.
	Secrets []bundle.Ref `json:"secrets,omitempty"`
}

// LeadName returns the name of the first journal of the same recorder.
func (j Journal) LeadName() string { return cmp.Or(j.Lead, j.Name) }

// Recorded returns the journals of the same recorder as j that hold a cluster.
func (m Manifest) Recorded(j Journal) []Journal {
	return slices.DeleteFunc(slices.Clone(m.Journals), func(other Journal) bool {
		return other.LeadName() != j.LeadName() || other.Member == nil
	})
}

// IsVacant reports whether a journal holds no cluster, and either is not the first of its recorder or has a sibling
// that holds one. Readers skip such a journal.
func (m Manifest) IsVacant(j Journal) bool {
	return j.Member == nil && (j.Lead != "" || len(m.Recorded(j)) > 0)
}

// Completed reports whether a snapshot has been taken to end the recording.
func (m Manifest) Completed(journal Journal) bool {
	isCompleted := func(j Journal) bool {
		return slices.ContainsFunc(m.Snapshots, func(s Snapshot) bool { return s.Journal == j.Name })
	}
	return isCompleted(journal) || journal.Member == nil && slices.ContainsFunc(m.Recorded(journal), isCompleted)
}

// LeftOut returns the reads that describe the clusters that j's recorder did not record. It returns them only for the
// recorder's first cluster, so that a verdict reports each once.
func (m Manifest) LeftOut(j Journal) []bundle.Read {
	lead := slices.IndexFunc(m.Journals, func(other Journal) bool { return other.Name == j.LeadName() })
	if recorded := m.Recorded(j); lead < 0 || len(recorded) > 0 && recorded[0].Name != j.Name {
		return nil
	}
	return m.Journals[lead].LeftOut
}

// Join starts the snapshot of one more cluster of the same run. Close it before w, which packs the archive.
func (w *Writer) Join(snapshot Snapshot) (*Writer, error) {
	group := w.Snapshot().Name
	w.update(func(s *Snapshot) { s.Group = group })
	snapshot.Group = group
	joined := newWriter(place{dir: w.place.dir}, w.toolVersion, snapshot)
	return joined, joined.start()
}
