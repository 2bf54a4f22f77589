package snapshot

import (
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store/journal"
)

// scrubJournal masks in the journal the secrets that the snapshot has found. That matters most if the recorder died
// before its own last pass.
func (s *snapshot) scrubJournal() {
	if err := journal.Scrub(s.writer, s.Redactor); err != nil {
		s.record(bundle.Read{What: readname.Journal, Outcome: bundle.Failed, Detail: err.Error()})
	}
}
