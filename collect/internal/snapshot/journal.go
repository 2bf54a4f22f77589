package snapshot

import (
	"context"
	"errors"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/store/journal"
)

var errLeft = errors.New("the context is back at a cluster from before the recorded one, which was not read")

// returnsToLeft reports whether the snapshot's cluster, under whatever address, is one that its recording left.
func (s *snapshot) returnsToLeft(ctx context.Context) bool {
	if len(s.writer.Left()) == 0 {
		return false
	}
	uid, _ := s.Client.ClusterUID(ctx)
	return slices.Contains(s.writer.Left(), client.UIDDigest(uid))
}

// scrubJournal masks in the journal the secrets that the snapshot has found. That matters most if the recorder died
// before its own last pass.
func (s *snapshot) scrubJournal() {
	if err := journal.Scrub(s.writer, s.Redactor); err != nil {
		s.record(bundle.Read{What: bundle.ReadJournal, Outcome: bundle.Failed, Detail: err.Error()})
	}
}
