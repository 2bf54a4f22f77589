package workflow

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// snapshots holds the snapshots that one collector is writing, one for each cluster of the run.
type snapshots []collect.Target

// create starts a snapshot for each part. recording is nil if there is none to complete.
func (r CollectRequest) create(parts []collect.Part, recording *store.Recording) (created snapshots, err error) {
	snapshot := r.snapshot()
	for _, part := range parts {
		snapshot.Member, snapshot.Journal = part.Member, ""
		if recording != nil {
			snapshot.Journal = part.Journal
		}
		var w *store.Writer
		switch {
		case len(created) > 0:
			w, err = created[0].Writer.Join(snapshot)
		case recording != nil:
			w, err = recording.Create(r.ToolVersion, snapshot)
		default:
			w, err = store.Create(r.Out, r.ToolVersion, snapshot)
		}
		if err != nil {
			created.abandon(err)
			return nil, err
		}
		created = append(created, collect.Target{Writer: w, Options: part.Options(r.Cluster)})
	}
	return created, nil
}

// abandon closes snapshots into which nothing will be read, and notes why in each.
func (s snapshots) abandon(why error) {
	for _, target := range s {
		detail := "the snapshot of another cluster could not be started: " + why.Error()
		target.Writer.Record(bundle.Read{What: readname.Snapshot, Outcome: bundle.Failed, Detail: detail})
	}
	_, _ = s.close() // the caller reports the first error
}

// evidence loads what has been written, as a reader of the bundle would.
func (s snapshots) evidence() (*bundle.Evidence, error) {
	run := &bundle.Evidence{}
	for _, target := range s {
		cluster, err := journal.LoadUnfinished(target.Writer)
		if err != nil || len(s) == 1 {
			return cluster, err
		}
		run.Clusters = append(run.Clusters, cluster)
	}
	slices.SortFunc(run.Clusters, func(a, b *bundle.Evidence) int { return strings.Compare(a.Label, b.Label) })
	return run, nil
}

func (s snapshots) listedBytes() (sum int64) {
	for _, target := range s {
		sum += target.Writer.ListedBytes()
	}
	return sum
}

// summed returns the first snapshot, with the reads of all.
func (s snapshots) summed() store.Snapshot {
	sum := s[0].Writer.Snapshot()
	for _, target := range s[1:] {
		other := target.Writer.Snapshot()
		sum.Reads, sum.Named = append(sum.Reads, other.Reads...), slices.Concat(sum.Named, other.Named)
		sum.SecretsUnread = cmp.Or(sum.SecretsUnread, other.SecretsUnread)
	}
	return sum
}

// close returns where the bundle is. The first snapshot goes last, as it packs the archive.
func (s snapshots) close() (location string, err error) {
	for _, target := range slices.Backward(s) {
		var closeErr error
		location, closeErr = target.Writer.Close()
		err = errors.Join(err, closeErr)
	}
	return location, err
}
