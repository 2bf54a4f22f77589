package workflow

import (
	"context"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
)

// WaitRequest says which objects to wait for, and how long.
type WaitRequest struct {
	Cluster collect.Options
	Targets []Target
	// AsReleases is set if the user's words may all be names of HelmReleases too. They are if one of Namesakes exists.
	AsReleases, Namesakes []Target
	Timeout               time.Duration
	// Settle is how long all objects must stay ready with no new one appearing.
	Settle      time.Duration
	MinReleases int
	FailFast    bool
	// JudgePass asks for a verdict also when the objects are ready.
	JudgePass bool
	// Progress gets a line each time the picture changes.
	Progress func(string)
}

// Waited is how a wait ended.
type Waited struct {
	Ready bool
	// Summary is one line on why it ended.
	Summary string
	// Verdict is nil if the objects are ready, unless the request has JudgePass.
	Verdict *analyze.Verdict
	failure waitFailure
	// passed are the objects that were found ready.
	passed []bundle.Object
}

// waitFailure is what a verdict on the cluster does not know about a wait that failed.
type waitFailure struct {
	reason  string
	unready []bundle.Object
	// lacking is set if objects were missing, which no root explains.
	lacking bool
}

const (
	lookEvery = time.Second
	// lastLook bounds the snapshot that gives the closing verdict its logs and Helm history.
	lastLook = 15 * time.Second
)

// Wait watches the targets until they are ready, the time is up, or ctx ends.
func Wait(ctx context.Context, request WaitRequest) (Waited, error) {
	watching, stop := context.WithTimeout(ctx, request.Timeout)
	defer stop()
	// The mirror outlives the deadline, so that its last state is still in sync when it is judged.
	mirroring, stopMirror := context.WithCancel(context.WithoutCancel(ctx))
	defer stopMirror()
	mirror, err := collect.NewMirrorWith(mirroring, request.Cluster, request.kinds())
	if err != nil {
		return Waited{}, err
	}
	w := newWaiter(request, time.Now())
	for {
		var now sight
		now.evidence, now.listings = mirror.Look()
		now.evidence.Health = request.Cluster.Health
		over := watching.Err() != nil
		if ending := w.look(now, over && ctx.Err() == nil); ending != nil {
			return request.conclude(ctx, *ending, now), nil
		}
		if over {
			return request.conclude(ctx, *w.giveUp("interrupted", "was interrupted"), now), nil
		}
		select {
		case <-watching.Done():
		case <-time.After(min(lookEvery, max(request.Timeout/10, 10*time.Millisecond))):
		}
	}
}

// conclude adds the verdict.
func (r WaitRequest) conclude(ctx context.Context, ending Waited, last sight) Waited {
	if ending.Ready {
		if r.JudgePass {
			ending.Verdict = analyze.Passed(last.evidence, ending.passed)
		}
		return ending
	}
	evidence := last.evidence
	if whole := r.closingSnapshot(ctx, last); whole != nil {
		evidence = whole
	}
	ending.Verdict = ending.failure.verdict(evidence)
	return ending
}

// closingSnapshot is nil if the cluster could not be read as well as the mirror has it.
func (r WaitRequest) closingSnapshot(ctx context.Context, last sight) *bundle.Evidence {
	options, targets := r.Cluster, r.meant(last)
	var reads []string
	for _, target := range targets {
		if listing := last.listings[target.Kind]; len(listing.Objects) > 0 {
			options.Kinds, reads = slices.Concat(options.Kinds, listing.Unlisted), append(reads, listing.Reads...)
		}
	}
	if ctx.Err() != nil || len(reads) == 0 || last.unread(targets) != "" {
		return nil
	}
	whole, err := LiveEvidence(ctx, CollectRequest{Cluster: options, Timeout: lastLook})
	if err != nil || slices.ContainsFunc(reads, func(what string) bool { return !wasRead(whole, what) }) {
		return nil
	}
	return whole
}

func wasRead(evidence *bundle.Evidence, what string) bool {
	reads := slices.DeleteFunc(slices.Clone(evidence.Reads), func(read bundle.Read) bool { return read.What != what })
	return len(reads) > 0 && !slices.ContainsFunc(reads, func(read bundle.Read) bool { return read.Outcome != bundle.OK })
}
