package cause

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
)

// longPull is how long a pull may run before it is the cause of an attempt that has not failed yet.
const longPull = 2 * time.Minute

var imagePullSlow = &Rule{
	Cause: Cause{
		Code: "image-pull-slow", Family: "Image", Stage: Starting, OfImage: true, Identity: ByCulprit,
		Meaning: "Pulling images took half or more of the attempt's time, even if the pod is healthy now.",
		Next:    "pre-pull the image, or check the registry's throughput from the nodes",
	},
	find: func(a *Attempt) *Finding {
		if !a.pullsTookHalf() {
			return nil
		}
		p := a.pulls[0]
		f := &Finding{Culprit: a.blameContainer(p.Container)}
		switch {
		case a.Failure == nil:
			f.Text = "The image is still downloading: " + a.PullShare() + "."
		case p.Unfinished() || p.Finished != nil && p.Finished.First.After(a.Window.End):
			f.Text = fmt.Sprintf("The image was still downloading when %s gave up: %s.", a.Unit.Tool.Waiter, a.PullShare())
		default:
			f.Text = "Pulling images left the pod too little time to start: " + a.PullShare() + "."
		}
		if p.Finished != nil {
			f.Evidence = cited(a.ix.CiteEvent(p.Finished))
		} else if p.Began != nil {
			took := words.Span(when.Between(p.Began.First, a.ix.Now()))
			f.Evidence = cited(a.ix.CiteEventAs(p.Began, "the pull began, and had not ended "+took+" later"))
		}
		return f
	},
}

func (a *Attempt) findPulls() {
	for _, c := range a.containers {
		if p := c.Pull(); p != nil {
			a.pulls = append(a.pulls, p)
		}
	}
	// The longest pull is the one to name.
	slices.SortStableFunc(a.pulls, func(p, q *cluster.Pull) int {
		return cmp.Compare(when.Covered(q.Busy, a.Window), when.Covered(p.Busy, a.Window))
	})
}

// PullTime returns how much of the window any awaited pod spent pulling, and how much of that failing.
// It is a union and not a sum, since pods pull at the same time.
func (a *Attempt) PullTime() (busy, failing time.Duration) {
	var all, failed []when.Interval
	for _, p := range a.pulls {
		all = append(all, p.Busy...)
		if p.Failing != nil {
			failed = append(failed, *p.Failing)
		}
	}
	return when.Covered(all, a.Window), when.Covered(failed, a.Window)
}

// PullsMeasurable reports whether the share of time spent on pulls can be computed. That needs the attempt's start and
// end, and the pods' events.
func (a *Attempt) PullsMeasurable() bool {
	return a.Window.Length() > 0 && slices.ContainsFunc(a.Pods, func(p *cluster.Pod) bool { return len(p.Events) > 0 })
}

// PullShare puts the pulls' share of the attempt into words.
func (a *Attempt) PullShare() string {
	busy, _ := a.PullTime()
	if timeout := a.Unit.Timeout; timeout > 0 {
		return fmt.Sprintf("%s of the %s timeout", words.Span(min(busy, timeout)), words.Span(timeout))
	}
	return fmt.Sprintf("%s of the attempt's %s", words.Span(busy), words.Span(a.Window.Length()))
}

// pullsTookHalf reports whether image pulls took at least half of the attempt, and nothing explains it better.
func (a *Attempt) pullsTookHalf() bool {
	busy, _ := a.PullTime()
	if !a.IsHalf(busy) {
		return false
	}
	unfinished := a.pulls[0].Unfinished()
	if a.Failure == nil {
		halfTheTimeout := a.Unit.Timeout > 0 && 2*busy >= a.Unit.Timeout
		return unfinished && (busy >= longPull || halfTheTimeout)
	}
	// If a container crashed after its pull had finished, the crash is the better explanation.
	ranOutOfTime := a.Failure.TimedOut || a.Failure.FollowUp
	return unfinished || ranOutOfTime && !slices.ContainsFunc(a.containers, a.crashed)
}
