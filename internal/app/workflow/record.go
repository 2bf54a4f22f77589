package workflow

import (
	"context"
	"encoding/json"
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
	// MaxLifetime ends the recording if nothing else does. Zero means no limit.
	MaxLifetime time.Duration
	// Started is called with the bundle's folder once the initial list requests have finished or failed.
	Started func(location string)
	// Process is the ID of the process whose descendants are the test, or 0 if that is not known.
	Process int
	// Counted, if set, is called with the number of clusters whenever one is added.
	Counted func(clusters int)
	// HandOver, if set, receives the message for the collector. Otherwise the message goes to whichever collector stops
	// the recorder.
	HandOver func(message []byte)
}

// recorderOverrun is how long a recorder may go on scrubbing after it was told to stop, before Record gives up on it.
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
	described.KeepSpecs = request.Cluster.KeepSpecs
	w, err := journal.Create(request.Out, request.ToolVersion, described)
	if err != nil {
		return err
	}
	if request.HandOver == nil {
		request.HandOver = w.HandOver
	}
	return collect.Record(ctx, w, request.Cluster, collect.Run{
		Process: request.Process, Counted: request.Counted, Started: func() { request.Started(w.Location()) },
		Stopped: func(handover collect.Handover) {
			message, _ := json.Marshal(handover) // it has only strings and bytes
			request.HandOver(message)
		},
	})
}

// maxRecorderWait is how long a collector waits for a recorder to stop, which normally takes under a second.
const maxRecorderWait = 15 * time.Second

// fromRecorder is what a collector gets by stopping a recorder. It is zero if there was none.
type fromRecorder struct {
	recording *store.Recording
	journals  []store.Journal
	since     time.Time
	collect.Handover
}

// claimRecording returns the recording that this snapshot completes, or nil.
func (r CollectRequest) claimRecording() *store.Recording {
	for _, recording := range store.OpenRecordings(r.Out, r.Label, r.Cluster.Target()) {
		if r.mayComplete(recording.Journal().Owner) && recording.Claim() {
			return recording
		}
	}
	return nil
}

// stopRecorder stops the recorder that writes to the request's place, if there is one.
func (r CollectRequest) stopRecorder(ctx context.Context) (recorded fromRecorder) {
	fromRun, message := receive(r.RecorderPipe), r.Handover
	if recorded.recording = r.claimRecording(); recorded.recording != nil {
		// A signal cancels the snapshot, which leaves the journal as the only evidence. So the wait for the recorder is not
		// cancelled.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(r.Timeout/3, maxRecorderWait))
		defer cancel()
		handedOver := recorded.recording.ExpectHandover()
		recorded.recording.Stop(ctx)
		if sent := handedOver(); len(sent) > 0 {
			message = sent
		}
		recorded.since = recorded.recording.Journal().Started
		// If the recorder ran in this process, its handover alone says which clusters to read, even if the test has
		// since changed KUBECONFIG.
		if r.Handover == nil {
			recorded.journals = recorded.recording.Journals()
		}
	}
	if sent, _ := fromRun(); len(sent) > 0 {
		message = sent
	}
	if json.Unmarshal(message, &recorded.Handover) != nil {
		recorded.Handover = collect.Handover{} // a recorder that died has sent none
	}
	return recorded
}

// mayComplete reports whether this collector may stop the recorder with that owner. If a script under inquest run calls
// inquest collect, that must not stop the run's own recorder.
func (r CollectRequest) mayComplete(owner string) bool {
	if r.Owner != "" || r.IsInRun {
		return owner == r.Owner
	}
	return true
}
