// Package workflow joins the stages: it takes a cluster to a bundle, and a bundle to a verdict.
package workflow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
	"github.com/inquest/inquest/internal/store/journal"
)

// CollectRequest is one snapshot to take.
type CollectRequest struct {
	Cluster collect.Options
	// Out is the folder or archive to write.
	Out         string
	ToolVersion string
	Label       string
	// Owner is the ID of the inquest run that started this collector, if any. The collector then completes only that
	// run's recording.
	Owner string
	// IsInRun is set if the user's command under inquest run has itself started this collect.
	IsInRun bool
	// TestStatus is nil if it is not known.
	TestStatus *int
	// TestReports are patterns of the files of JUnit XML or go test -json to add.
	TestReports []string
	Labels      Labels
	// SettingsError is the mistake in the settings file, if any. It is stored as a gap, and rules out healthy.
	SettingsError error
	// Tests and Handover come from a test and a recorder in this process.
	Tests    []*bundle.Test
	Handover []byte
	// Output and RecorderPipe are pipes from inquest run, or nil.
	Output, RecorderPipe *os.File
	// Remark, if set, is called with warnings for the user when the snapshot writes no bundle.
	Remark func(line string)
	// Timeout bounds the whole collection. Reading stops early enough to leave time for writing.
	Timeout time.Duration
	// spent is the part of Timeout that went on stopping a recorder.
	spent time.Duration
}

// Collected is the result of a snapshot.
type Collected struct {
	// Location is where the bundle is, or empty if none could be made.
	Location string
	// Snapshot is the first cluster's snapshot, with the reads of all clusters. Clusters is the number of clusters.
	Snapshot store.Snapshot
	Clusters int
	// Verdict is set when the test failed, even if the bundle could not be written.
	Verdict *analyze.Verdict
	// Stored is the verdict that was written to the bundle. Unlike Verdict, it is also set when the test passed.
	Stored *analyze.Verdict
	// StillRecording counts the other recorders of the same label and cluster, which go on.
	StillRecording int
}

// Collect adds a snapshot and its verdict to a bundle. A failure of the cluster is recorded as a gap and is not an
// error. With an error, the result still holds whatever could be done.
func Collect(ctx context.Context, request CollectRequest) (Collected, error) {
	return within(ctx, request.Timeout, func() (Collected, error) {
		wantVerdict := request.TestStatus != nil && *request.TestStatus != 0
		began := time.Now()
		recorded := request.stopRecorder(ctx)
		request.Cluster.Test = request.testRun(recorded)
		if slices.ContainsFunc(recorded.journals, func(j store.Journal) bool { return j.KeepSpecs }) {
			request.Cluster.KeepSpecs = true
		}
		parts := collect.Plan(ctx, request.Cluster, recorded.journals, recorded.Parts)
		w, err := request.create(parts, recorded.recording)
		request.spent = time.Since(began)
		if err != nil {
			var result Collected
			// The bundle cannot be written, but the verdict can still be printed.
			if wantVerdict {
				if evidence, err := snapshotInTemp(ctx, request, parts); err == nil {
					result.Verdict = analyze.Run(evidence)
					request.label(result.Verdict, began)
				}
			}
			return result, err
		}
		readErr := snapshotInto(ctx, w, request)
		var result Collected
		var verdict *analyze.Verdict
		if readErr == nil {
			verdict, readErr = verdictOn(w)
		}
		if readErr == nil {
			request.label(verdict, began)
			readErr = writeVerdictFiles(w[0].Writer, verdict)
		}
		if result.Stored = verdict; wantVerdict {
			result.Verdict = verdict
		}
		result.Location, err = w.close()
		if result.Verdict != nil && result.Location != "" {
			AddServeLines(result.Verdict, result.Location, "")
		}
		result.Snapshot, result.Clusters = w.summed(), len(w)
		if request.Owner == "" {
			result.StillRecording = RunningRecorders(request.Out, request.Label, request.Cluster)
		}
		return result, errors.Join(readErr, err)
	})
}

// label adds known failures and history to the verdict. It uses at most half of the remaining time, so that the bundle
// can still be written.
func (r CollectRequest) label(verdict *analyze.Verdict, began time.Time) {
	r.Labels.Own = []string{r.Out}
	r.Labels.Apply(verdict, (r.Timeout-time.Since(began))/2)
}

// LiveEvidence reads the cluster as Collect does, but leaves no files. Request.Out is not used.
func LiveEvidence(ctx context.Context, request CollectRequest) (*bundle.Evidence, error) {
	return within(ctx, request.Timeout, func() (*bundle.Evidence, error) {
		return snapshotInTemp(ctx, request, collect.Plan(ctx, request.Cluster, nil, nil))
	})
}

func (r CollectRequest) snapshot() store.Snapshot {
	snapshot := store.Snapshot{Time: time.Now().Truncate(time.Millisecond), Label: r.Label, TestStatus: r.TestStatus, Health: r.Cluster.Health}
	snapshot.KeepSpecs = r.Cluster.KeepSpecs
	if redactor, err := redact.WithPatterns(r.Cluster.Redact); err == nil {
		snapshot.Run = thisRun(redactor.Text)
	}
	return snapshot
}

// snapshotInTemp takes a snapshot into a temporary folder, reads it back, and removes the folder.
func snapshotInTemp(ctx context.Context, request CollectRequest, parts []collect.Part) (_ *bundle.Evidence, err error) {
	if request.Out, err = os.MkdirTemp("", "inquest-"); err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(request.Out) }()
	w, err := request.create(parts, nil)
	if err != nil {
		return nil, err
	}
	// Closing stops the writer from saving its manifest while the folder is being removed.
	defer func() { _, _ = w.close() }()
	if err := snapshotInto(ctx, w, request); err != nil {
		return nil, err
	}
	if remark := secretsRemark(w.summed()); remark != "" && request.Remark != nil {
		request.Remark(remark)
	}
	return w.evidence()
}

func snapshotInto(ctx context.Context, w snapshots, request CollectRequest) error {
	ctx, cancel := request.whileTimeIsLeft(ctx, w)
	defer cancel()
	request.recordSettingsError(w[0].Writer)
	for i := range w {
		w[i].Options.Suspects = func() []bundle.Ref { return suspectsOf(w[i].Writer) }
	}
	return collect.Snapshot(ctx, w...)
}

func (r CollectRequest) recordSettingsError(w *store.Writer) {
	redactor, err := redact.WithPatterns(r.Cluster.Redact)
	if r.SettingsError != nil && err == nil {
		w.Record(bundle.Read{What: readname.Settings, Outcome: bundle.Failed, Detail: redactor.Text(r.SettingsError.Error())})
	}
}

// judgedPerSecond estimates how many bytes of objects a busy machine can analyze and pack in a second.
const judgedPerSecond = 16 << 20

// whileTimeIsLeft stops the reading early enough to reach a verdict. The more has been read, the more time it
// reserves.
func (r CollectRequest) whileTimeIsLeft(ctx context.Context, w snapshots) (context.Context, context.CancelFunc) {
	ranOut, reserve := fmt.Errorf("the timeout of %s ran out", r.Timeout), min(r.Timeout/10, 10*time.Second)
	deadline := time.Now().Add(r.Timeout - r.spent - reserve)
	ctx, stop := context.WithDeadlineCause(ctx, deadline, ranOut)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for time.Until(deadline) > time.Duration(w.listedBytes()/judgedPerSecond)*time.Second {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
		}
		cancel(ranOut)
	}()
	return ctx, stop
}

// verdictOn analyzes the bundle that is being written. It turns a panic into an error, so that the bundle is kept.
func verdictOn(w snapshots) (_ *analyze.Verdict, err error) {
	defer recoverAs(&err)
	evidence, err := w.evidence()
	if err != nil {
		return nil, err
	}
	return analyze.Internal(analysis.Key).Inspect(evidence), nil
}

// suspectsOf reaches a first verdict, which only decides whose logs to take first. It skips events, which are most of a
// bundle and rarely change which release failed. If it fails, logs are taken in their default order.
func suspectsOf(w *store.Writer) (suspects []bundle.Ref) {
	defer recoverAs(new(error))
	evidence, err := journal.LoadUnfinished(w, "events")
	if err != nil {
		return nil
	}
	for _, root := range analyze.Run(evidence).Roots {
		suspects = append(suspects,
			bundle.Ref{Kind: root.Culprit.Kind, Namespace: root.Culprit.Namespace, Name: root.Culprit.Name},
			bundle.Ref{Kind: root.Kind, Namespace: root.Namespace, Name: root.Name})
	}
	return suspects
}

// Overrun is how long past its timeout, or a signal, a snapshot may go on writing before it is left behind.
const Overrun = 5 * time.Second

// within runs work, and gives up on it Overrun after the timeout or the end of ctx. It guards against what a context
// cannot stop: a panic, a hung disk, or a kubeconfig that is a pipe.
func within[T any](ctx context.Context, timeout time.Duration, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverAs(&err)
		result, err = work()
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	case <-time.After(timeout):
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(Overrun):
		return none, fmt.Errorf("gave up %s after being due to stop, still busy with the kubeconfig, the disk or the verdict", Overrun)
	}
}

func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
