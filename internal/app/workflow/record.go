package workflow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// RecordRequest is one recording to make.
type RecordRequest struct {
	Cluster collect.Options
	// Out is the folder, or the archive that a later Collect will pack.
	Out, ToolVersion, Label string
	// Owner is set by inquest run.
	Owner string
	// MaxLifetime ends the recording if nothing else does. Zero is no limit.
	MaxLifetime time.Duration
	// Started is called with the bundle's folder when the first lists are in or have failed.
	Started func(location string)
}

// recorderOverrun is how long past its stop a recorder may go on scrubbing before it is left behind.
const recorderOverrun = 30 * time.Second

// Record writes a journal until ctx ends, its lifetime is over, or a Collect into the same place stops it.
func Record(ctx context.Context, request RecordRequest) error {
	if request.MaxLifetime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, request.MaxLifetime, fmt.Errorf("its lifetime of %s was over", request.MaxLifetime))
		defer cancel()
	}
	done := make(chan error, 1)
	go func() { done <- recordInto(ctx, request) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(recorderOverrun):
		return errors.New("gave up after being due to stop, still busy with the kubeconfig or the disk")
	}
}

func recordInto(ctx context.Context, request RecordRequest) (err error) {
	defer recoverAs(&err)
	described := store.Journal{Label: request.Label, Owner: request.Owner, Started: time.Now().Truncate(time.Millisecond), Target: request.Cluster.Target()}
	w, err := journal.Create(request.Out, request.ToolVersion, described)
	if err != nil {
		return err
	}
	if request.Cluster.Learnt == nil {
		request.Cluster.Learnt = w.HandOver
	}
	return collect.Record(ctx, w, request.Cluster, func() { request.Started(w.Location()) })
}

// maxRecorderWait is how long a collector waits for a recorder to stop, which normally takes under a second.
const maxRecorderWait = 15 * time.Second

// fromRecorder is what a collector learns by stopping a recorder.
type fromRecorder struct {
	since   time.Time
	secrets []string
}

// takeOver stops the recorder that writes to the request's place, if there is one, and starts the snapshot.
func (r CollectRequest) takeOver(ctx context.Context) (w *store.Writer, recorded fromRecorder, err error) {
	recording := store.ClaimRecording(r.Out, r.Label, r.Cluster.Target(), r.Owner)
	if recording == nil {
		w, err = r.create()
		return w, recorded, err
	}
	// A signal cancels the snapshot, which leaves the journal as the only evidence. So the wait for the recorder is not
	// cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(r.Timeout/3, maxRecorderWait))
	defer cancel()
	handedOver := recording.ExpectSecrets()
	recording.Stop(ctx)
	recorded.since, recorded.secrets = recording.Journal().Started, handedOver()
	w, err = recording.Create(r.ToolVersion, r.snapshot())
	return w, recorded, err
}
