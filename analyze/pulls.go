package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/internal/message"
)

// pull is the story of one container's image, from its events and its status.
type pull struct {
	*container
	// busy are the intervals spent pulling or failing to; the last has no end if it never finished.
	busy []interval
	// failing is the part of that time lost to errors, if there were any.
	failing  *interval
	class    message.PullError
	errorAt  time.Time
	errorMsg string
	// errorEvent is nil if only the container's status shows the error.
	errorEvent, began, finished *event
}

func isPullError(e *event) bool {
	switch e.Reason {
	case "InspectFailed", "ErrImageNeverPull":
		return true
	case "BackOff":
		return strings.Contains(e.Message, "pulling image")
	case "Failed":
		return strings.Contains(e.Message, "Failed to pull image") || message.IsPullFailure(strings.TrimPrefix(e.Message, "Error: "))
	}
	return false
}

// pullOf returns nil for a container that never began to pull, such as one behind an init container.
func pullOf(c *container) *pull {
	p := &pull{container: c}
	failingNow := message.IsPullFailure(c.waiting().Reason)
	var start, lastError time.Time
	var pulled []*event
	for _, e := range c.events {
		switch {
		case e.Reason == "Pulled":
			pulled = append(pulled, e)
			continue
		case isPullError(e):
			if lastError = latest(lastError, e.last); p.failing == nil {
				if p.failing = (&interval{}); !e.began().IsZero() {
					p.failing.start = firstKnown(start, e.first)
				}
			}
			p.consider(message.Head(e.Message), e)
		case e.Reason != "Pulling":
			continue
		}
		if p.began == nil {
			p.began, start = e, e.first
		}
	}
	if failingNow {
		if p.failing == nil {
			p.failing = &interval{start: start}
		}
		p.consider(c.waiting().Reason+": "+c.waiting().Message, nil)
	}
	if p.began == nil && p.failing == nil && len(pulled) == 0 {
		return nil
	}
	p.measure(start, lastError, pulled, failingNow)
	return p
}

// consider keeps the error that says most, and among equals the newest event.
func (p *pull) consider(text string, e *event) {
	class := p.class
	if text != p.errorMsg {
		class = message.ClassifyPull(text)
	}
	switch {
	case p.errorMsg == "",
		class != message.PullUnexplained && (p.class == message.PullUnexplained || e != nil && e.last.After(p.errorAt)),
		p.class == message.PullUnexplained && strings.Contains(text, "Failed to pull image"):
		p.class, p.errorMsg, p.errorEvent = class, text, e
		if e != nil {
			p.errorAt = e.last
		}
	}
}

func (p *pull) measure(start, lastError time.Time, pulled []*event, failingNow bool) {
	var end, downloadStart time.Time
	for _, e := range pulled {
		took, timed := message.PullDuration(e.Message)
		if timed && !e.first.IsZero() {
			p.busy = append(p.busy, interval{e.first.Add(-took), e.first})
		}
		if p.finished == nil && !failingNow && !e.last.Before(latest(start, lastError)) {
			if end = e.first; end.Before(latest(start, lastError)) {
				end = e.last
			}
			p.finished, downloadStart = e, end.Add(-took)
		}
	}
	if p.finished == nil && !failingNow && (p.hasRun() || p.pod.fine()) {
		// The Pulled event was dropped. The pull had ended by the time the container started.
		end = firstKnown(p.firstStart(), lastError, start, time.Unix(1, 0))
		downloadStart = end
	}
	if p.began != nil || failingNow {
		p.busy = append(p.busy, interval{start, end})
	}
	if p.failing != nil && (p.finished != nil || !end.IsZero()) {
		p.failing.end = firstKnown(downloadStart, time.Unix(1, 0))
	}
}

// firstStart returns when the container first ran, or zero if restarts have hidden that.
func (c *container) firstStart() time.Time {
	for _, e := range c.events {
		if e.Reason == "Started" || e.Reason == "Created" {
			return e.first
		}
	}
	if c.status.RestartCount > 0 {
		return time.Time{}
	}
	if exit := c.lastExit(); exit != nil {
		return exit.StartedAt.Time
	}
	return c.runningSince()
}

func (p *pull) unfinished() bool {
	return slices.ContainsFunc(p.busy, func(i interval) bool { return i.end.IsZero() })
}

func (s *scene) findPulls() {
	for _, c := range s.containers() {
		if p := pullOf(c); p != nil {
			s.pulls = append(s.pulls, p)
		}
	}
	// The longest pull is the one to name.
	slices.SortStableFunc(s.pulls, func(a, b *pull) int { return int(union(b.busy, s.window) - union(a.busy, s.window)) })
}

// pullTime returns how much of the window any awaited pod spent pulling, and how much of that failing.
// It is a union and not a sum, since pods pull at the same time.
func (s *scene) pullTime() (busy, failing time.Duration) {
	var all, failed []interval
	for _, p := range s.pulls {
		if all = append(all, p.busy...); p.failing != nil {
			failed = append(failed, *p.failing)
		}
	}
	return union(all, s.window), union(failed, s.window)
}

// pullsMeasurable reports whether the share of pulls can be known: it takes a window and the pods' events.
func (s *scene) pullsMeasurable() bool {
	return s.window.length() > 0 && slices.ContainsFunc(s.pods, func(p *pod) bool { return len(p.events) > 0 })
}

// pullsAteTheBudget applies the rule of the half. A crash after the pull tells the reader more, so it wins.
func (s *scene) pullsAteTheBudget() bool {
	busy, _ := s.pullTime()
	if !s.isHalf(busy) || s.failure != nil && !message.IsTimeout(s.failure.err) && !s.failure.isAftermath() && !s.pulls[0].unfinished() {
		return false
	}
	if s.failure == nil {
		long := busy >= 2*time.Minute || s.unit.timeout > 0 && 2*busy >= s.unit.timeout
		return long && s.pulls[0].unfinished()
	}
	return s.pulls[0].unfinished() || !slices.ContainsFunc(s.containers(), s.crashed)
}

// failedPull returns the pull whose errors stalled the attempt, or nil.
func (s *scene) failedPull() *pull {
	var best *pull
	_, retrying := s.runningSince()
	for _, p := range s.pulls {
		if p.failing == nil {
			continue
		}
		stands := p.failing.end.IsZero()
		atEnd := s.failure != nil && !s.window.end.IsZero() && !p.failing.start.After(s.window.end) && (stands || !p.failing.end.Before(s.window.end))
		undated := s.failure == nil || s.window.end.IsZero() || p.failing.start.IsZero()
		if (atEnd || stands && s.untilNow && (undated || retrying)) && (best == nil || best.class == message.PullUnexplained && p.class != message.PullUnexplained) {
			best = p
		}
	}
	if busy, failing := s.pullTime(); best == nil && s.failure != nil && 2*failing > busy && s.pullsAteTheBudget() {
		best = s.pulls[slices.IndexFunc(s.pulls, func(p *pull) bool { return p.failing != nil })]
	}
	return best
}

func (s *scene) runningSince() (time.Time, bool) {
	_, since, ok := s.unit.running()
	return since, ok
}
