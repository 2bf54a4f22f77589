package workflow

import (
	"context"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
)

// WaitRequest says which releases to wait for, and how long.
type WaitRequest struct {
	Cluster collect.Options
	// Targets are HelmReleases; one with no namespace matches in any. None means all.
	Targets []bundle.Ref
	Timeout time.Duration
	// Settle is how long all releases must stay Ready with no new one appearing.
	Settle      time.Duration
	MinReleases int
	FailFast    bool
	// JudgePass asks for a verdict also when the releases are ready.
	JudgePass bool
	// Progress gets a line each time the picture changes.
	Progress func(string)
}

// Waited is how a wait ended.
type Waited struct {
	Ready bool
	// Summary is one line on why it ended.
	Summary string
	// Verdict is nil if the releases are ready, unless the request has JudgePass.
	Verdict *analyze.Verdict
	failure waitFailure
}

// waitFailure is what a verdict on the cluster does not know about a wait that failed.
type waitFailure struct {
	reason  string
	unready []bundle.Ref
	// lacking is set if releases were missing, which no root explains.
	lacking bool
}

const (
	lookEvery = time.Second
	// lastLook bounds the snapshot that gives the closing verdict its logs and Helm history.
	lastLook = 15 * time.Second
)

// Wait watches the releases until they are Ready, the time is up, or ctx ends.
func Wait(ctx context.Context, request WaitRequest) (Waited, error) {
	watching, stop := context.WithTimeout(ctx, request.Timeout)
	defer stop()
	// The mirror outlives the deadline, so that its last state is still in sync when it is judged.
	mirroring, stopMirror := context.WithCancel(context.WithoutCancel(ctx))
	defer stopMirror()
	mirror, err := collect.NewMirror(mirroring, request.Cluster)
	if err != nil {
		return Waited{}, err
	}
	w := newWaiter(request, time.Now())
	for {
		evidence := mirror.Evidence()
		over := watching.Err() != nil
		if ending := w.look(evidence, over && ctx.Err() == nil); ending != nil {
			return request.conclude(ctx, *ending, evidence), nil
		}
		if over {
			return request.conclude(ctx, *w.giveUp("interrupted", "was interrupted"), evidence), nil
		}
		select {
		case <-watching.Done():
		case <-time.After(min(lookEvery, max(request.Timeout/10, 10*time.Millisecond))):
		}
	}
}

// conclude adds the verdict.
func (r WaitRequest) conclude(ctx context.Context, ending Waited, watched *bundle.Evidence) Waited {
	if ending.Ready {
		if r.JudgePass {
			ending.Verdict = r.passingVerdict(watched)
		}
		return ending
	}
	evidence := watched
	if ctx.Err() == nil && releasesUnread(watched) == "" && len(watched.HelmReleases) > 0 {
		if whole, err := LiveEvidence(ctx, CollectRequest{Cluster: r.Cluster, Timeout: lastLook}); err == nil && releasesUnread(whole) == "" {
			evidence = whole
		}
	}
	ending.Verdict = ending.failure.verdict(evidence)
	return ending
}
