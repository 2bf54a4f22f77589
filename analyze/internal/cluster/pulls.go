package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/wording"
)

// Pull describes the pull of one container's image, from the container's events and status.
type Pull struct {
	*Container
	// Busy are the intervals spent pulling or failing to; the last has no end if it never finished.
	Busy []when.Interval
	// Failing is the part of that time lost to errors, if there were any.
	Failing *when.Interval
	Class   *wording.Wording
	ErrorAt time.Time
	Error   string
	// ErrorEvent is nil if only the container's status shows the error.
	ErrorEvent, Began, Finished *Event
}

// unknownPastTime is the end time of a pull that is known to have ended, when the real time is unknown.
var unknownPastTime = time.Unix(1, 0)

func isPullError(e *Event) bool {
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

// Pull returns the pull of the container's image. It returns nil if the pull never began, as when an init container is
// still running.
func (c *Container) Pull() *Pull {
	p := &Pull{Container: c, Class: wording.PullFailed}
	var start, lastError time.Time
	for _, e := range c.Events {
		failed := isPullError(e)
		if failed {
			lastError = when.Latest(lastError, e.Last)
			p.addError(e, start)
		}
		if p.Began == nil && (failed || e.Reason == "Pulling") {
			p.Began, start = e, e.First
		}
	}
	if p.failingNow() {
		p.Failing = cmp.Or(p.Failing, &when.Interval{Start: start})
		p.consider(c.Waiting().Reason+": "+c.Waiting().Message, nil)
	}
	pulled := WithReason(c.Events, "Pulled")
	if p.Began == nil && p.Failing == nil && len(pulled) == 0 {
		return nil
	}
	p.measure(start, lastError, pulled)
	return p
}

func (p *Pull) failingNow() bool { return message.IsPullFailure(p.Waiting().Reason) }

func (p *Pull) addError(e *Event, start time.Time) {
	if p.Failing == nil {
		p.Failing = &when.Interval{}
		if !e.Began().IsZero() {
			p.Failing.Start = when.FirstKnown(start, e.First)
		}
	}
	p.consider(message.Head(e.Message), e)
}

// IsExplained reports whether the pull's error says why it failed.
func (p *Pull) IsExplained() bool { return explainsPull(p.Class) }

func explainsPull(class *wording.Wording) bool {
	return class != wording.PullFailed && class != wording.PullLostOnNode
}

// consider records a pull error if it is more specific than the current one, or as specific and newer.
func (p *Pull) consider(text string, e *Event) {
	class, known := p.Pod.pullErrors[text]
	if !known {
		class = wording.OfPull(text)
		p.Pod.pullErrors[text] = class
	}
	explains, explained := explainsPull(class), p.IsExplained()
	isNewer := e != nil && e.Last.After(p.ErrorAt)
	saysMore := !explained && (explains || strings.Contains(text, "Failed to pull image"))
	isBetter := saysMore || explains && isNewer
	if p.Error == "" || isBetter {
		p.Class, p.Error, p.ErrorEvent = class, text, e
		if e != nil {
			p.ErrorAt = e.Last
		}
	}
}

// measure works out from the Pulled events when the pull was busy, which event finished it, and when its errors ended.
func (p *Pull) measure(start, lastError time.Time, pulled []*Event) {
	var end, downloadStart time.Time
	lastTry, failingNow := when.Latest(start, lastError), p.failingNow()
	for _, e := range pulled {
		took, timed := message.PullDuration(e.Message)
		if timed && !e.First.IsZero() {
			p.Busy = append(p.Busy, when.Interval{Start: e.First.Add(-took), End: e.First})
		}
		if p.Finished != nil || failingNow || e.Last.Before(lastTry) {
			continue
		}
		end = e.First
		if end.Before(lastTry) {
			end = e.Last
		}
		p.Finished, downloadStart = e, end.Add(-took)
	}
	gotItsImage := !failingNow && (p.HasRun() || p.Pod.Fine())
	if p.Finished == nil && gotItsImage {
		// The Pulled event was dropped. The pull had ended by the time the container started.
		end = when.FirstKnown(p.FirstStart(), lastError, start, unknownPastTime)
		downloadStart = end
	}
	if p.Began != nil || failingNow {
		p.Busy = append(p.Busy, when.Interval{Start: start, End: end})
	}
	if p.Failing != nil && (p.Finished != nil || !end.IsZero()) {
		p.Failing.End = when.FirstKnown(downloadStart, unknownPastTime)
	}
}

// Unfinished reports whether the image has yet to arrive.
func (p *Pull) Unfinished() bool {
	return slices.ContainsFunc(p.Busy, func(i when.Interval) bool { return i.End.IsZero() })
}
