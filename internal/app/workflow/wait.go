package workflow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect"
	"github.com/inquest/inquest/internal/model/analysis"
)

// WaitRequest says which objects to wait for, and how long.
type WaitRequest struct {
	Cluster collect.Options
	Targets []Target
	Choices []Choice
	// Labels and Fields narrow the targets, as kubectl's selectors do. Labels may be nil.
	Labels labels.Selector
	Fields string
	Goal   Goal
	// With a Timeout of zero the objects are checked only once.
	Timeout time.Duration
	// Settle is how long all objects must stay ready with no new one appearing.
	Settle      time.Duration
	MinReleases int
	FailFast    bool
	// JudgePass asks for a verdict also when the objects are ready.
	JudgePass bool
	// Progress is called with a line whenever the state of the wait changes.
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
	// passed are the objects that reached the goal. targets are the request's targets, with its Choices resolved.
	passed  []bundle.Object
	targets []Target
}

// waitFailure says why a wait failed, which the verdict on the cluster alone would not show.
type waitFailure struct {
	reason  string
	unready []bundle.Object
	// lacking is set if the wait failed for a reason that no root explains, such as a missing object.
	lacking bool
}

const (
	lookEvery = time.Second
	// lookSoon is the polling interval while the initial lists are loading. It is also the shortest interval.
	lookSoon = 100 * time.Millisecond
	// firstLists is how long a wait with no timeout gives the cluster to answer.
	firstLists = 30 * time.Second
	// lastLook bounds the snapshot that gives the closing verdict its logs and Helm history.
	lastLook = 15 * time.Second
)

// Wait watches the targets until they are ready, the time is up, or ctx ends.
func Wait(ctx context.Context, request WaitRequest) (Waited, error) {
	watching, stop := context.WithTimeout(ctx, cmp.Or(request.Timeout, firstLists))
	defer stop()
	// The mirror keeps watching past the deadline, so that its last state is still in sync when it is judged.
	mirroring, stopMirror := context.WithCancel(context.WithoutCancel(ctx))
	defer stopMirror()
	mirror, err := collect.NewMirror(mirroring, request.Cluster, request.awaited())
	if err != nil {
		return Waited{}, err
	}
	w := newWaiter(request, time.Now())
	for {
		now := clusterState{mirror.Look()}
		now.Evidence.Health = request.Cluster.Health
		if err := request.refusal(now); err != nil {
			return Waited{}, err
		}
		over := watching.Err() != nil || request.Timeout == 0 && !now.Starting
		if ending := w.look(now, over && ctx.Err() == nil); ending != nil {
			return request.conclude(ctx, *ending, now), nil
		}
		if over {
			return request.conclude(ctx, *w.giveUp("interrupted", "was interrupted"), now), nil
		}
		pause := min(lookEvery, max(request.Timeout/10, lookSoon))
		if now.Starting && time.Since(w.began) < lookEvery {
			pause = lookSoon
		}
		select {
		case <-watching.Done():
		case <-time.After(pause):
		}
	}
}

// conclude adds the verdict.
func (r WaitRequest) conclude(ctx context.Context, ending Waited, last clusterState) Waited {
	if ending.Ready {
		if r.JudgePass {
			ending.Verdict = analyze.Internal(analysis.Key).Passed(last.Evidence, ending.passed)
			if r.Goal.Deleted {
				ending.Verdict.Summary = "all that was waited for is gone"
			}
		}
		return ending
	}
	evidence := last.Evidence
	if whole := r.closingSnapshot(ctx, last, ending.targets); whole != nil {
		evidence = whole
	}
	ending.Verdict = ending.failure.verdict(evidence)
	return ending
}

// closingSnapshot reads the whole cluster for the final verdict. It returns nil if it could not read every awaited kind
// that the mirror has, and the mirror's state is then judged instead.
func (r WaitRequest) closingSnapshot(ctx context.Context, last clusterState, targets []Target) *bundle.Evidence {
	options := r.Cluster
	var reads []string
	for _, target := range targets {
		if listing := last.Listings[target.Kind]; len(listing.Items) > 0 {
			options.Kinds, reads = slices.Concat(options.Kinds, listing.Unlisted), append(reads, listing.Reads...)
		}
	}
	if ctx.Err() != nil || len(reads) == 0 || last.unread(targets, false) != "" {
		return nil
	}
	whole, err := LiveEvidence(ctx, CollectRequest{Cluster: options, Timeout: lastLook, Remark: r.Progress})
	if err != nil || slices.ContainsFunc(reads, func(what string) bool { return !wasRead(whole, what) }) {
		return nil
	}
	return whole
}

func wasRead(evidence *bundle.Evidence, what string) bool {
	reads := slices.DeleteFunc(slices.Clone(evidence.Reads), func(read bundle.Read) bool { return read.What != what })
	return len(reads) > 0 && !slices.ContainsFunc(reads, func(read bundle.Read) bool { return read.Outcome != bundle.OK })
}
