package snapshot

import (
	"context"
	"errors"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// This file reads the clusters of a run side by side, and makes sure that each is the one that was meant.

var errLeft = errors.New("the context is back at a cluster that is not the test's, which was not read")

// Target is one cluster to read, and where to write it.
type Target struct {
	Writer  *store.Writer
	Options fetch.Options
}

// TakeAll is Take for all the clusters of a run. None waits for another, and a secret of any is masked in all.
func TakeAll(ctx context.Context, targets []Target, limits client.Limits) error {
	if len(targets) == 1 {
		return Take(ctx, targets[0].Writer, targets[0].Options, limits)
	}
	var snapshots []*snapshot
	for _, target := range targets {
		s, err := newSnapshot(target.Writer, target.Options, limits)
		if err != nil {
			return err
		}
		snapshots = append(snapshots, s)
	}
	sideBySide(snapshots, func(s *snapshot) { s.read(ctx) })
	var secrets []string
	for _, s := range snapshots {
		secrets = append(secrets, s.Redactor.Learnt()...)
	}
	sideBySide(snapshots, func(s *snapshot) {
		defer s.finish()
		s.maskToo(secrets)
	})
	return nil
}

func sideBySide(snapshots []*snapshot, step func(*snapshot)) {
	var workers sync.WaitGroup
	for _, s := range snapshots {
		workers.Go(func() {
			defer client.OnPanic(func(err error) {
				s.writer.Record(bundle.Read{What: readname.Snapshot, Outcome: bundle.Failed, Detail: s.Redactor.Text(err.Error())})
			})
			step(s)
		})
	}
	workers.Wait()
}

// maskToo masks the secrets of other clusters in what has been written.
func (s *snapshot) maskToo(secrets []string) {
	known := s.Redactor.Learnt()
	foreign := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		_, isKnown := slices.BinarySearch(known, secret)
		return isKnown
	})
	if len(foreign) == 0 {
		return
	}
	finder := redact.New()
	finder.LearnData(foreign...)
	s.Redactor.LearnData(foreign...)
	if err := s.writer.Rescrub(s.Redactor, finder.Quotes); err != nil {
		s.record(bundle.Read{What: readname.Snapshot, Outcome: bundle.Failed, Detail: err.Error()})
	}
}

// checkIdentity returns an error if the cluster that answers is not the one that was meant. A server that does not
// answer is not an error here, since each read will report that.
func (s *snapshot) checkIdentity(ctx context.Context) error {
	access := s.Options.Access
	if access.UID == "" && len(access.Left) == 0 {
		return nil
	}
	var namespace metav1.PartialObjectMetadata
	_ = s.Client.GetJSON(ctx, client.Request{Path: client.IdentityPath}, &namespace)
	switch uid := string(namespace.UID); {
	case uid == "":
	case access.UID != "" && uid != access.UID:
		return errors.New(journal.Removed)
	case slices.Contains(access.Left, client.UIDDigest(uid)):
		return errLeft
	}
	return nil
}
