package analyze

import (
	"slices"
	"time"
)

// interval is a stretch of time. A zero start is unknown, and a zero end has not come yet.
type interval struct{ start, end time.Time }

func (i interval) length() time.Duration {
	if i.start.IsZero() || i.end.Before(i.start) {
		return 0
	}
	return i.end.Sub(i.start)
}

func (i interval) clip(window interval) interval {
	if i.start.IsZero() || window.start.IsZero() {
		return interval{}
	}
	return interval{latest(i.start, window.start), earliest(i.end, window.end)}
}

func (i interval) within(window interval) time.Duration { return i.clip(window).length() }

// merged returns the parts of a window that at least one of the intervals covers, in order.
func merged(intervals []interval, window interval) (parts []interval) {
	var clipped []interval
	for _, i := range intervals {
		if part := i.clip(window); part.length() > 0 {
			clipped = append(clipped, part)
		}
	}
	slices.SortFunc(clipped, func(a, b interval) int { return a.start.Compare(b.start) })
	for _, part := range clipped {
		if last := len(parts) - 1; last >= 0 && !part.start.After(parts[last].end) {
			parts[last].end = latest(parts[last].end, part.end)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// union returns how much of a window is covered by at least one of the intervals.
func union(intervals []interval, window interval) (covered time.Duration) {
	for _, part := range merged(intervals, window) {
		covered += part.length()
	}
	return covered
}

// earliest returns the earliest time that is known.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func firstKnown(times ...time.Time) time.Time {
	for _, t := range times {
		if !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}
