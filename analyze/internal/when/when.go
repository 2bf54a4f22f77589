// Package when does arithmetic on times that may be unknown. The zero time means unknown.
package when

import (
	"slices"
	"time"
)

const (
	// SameMoment is how far two timestamps of the same event may differ.
	SameMoment = 2 * time.Second
	// Grace is how long a normal start-up state, such as ContainerCreating, may last before it counts as a symptom.
	Grace = time.Minute
	// LongestAttempt is the assumed length of an install attempt whose start is not known.
	LongestAttempt = time.Hour
	// LongAgo is the age after which a finished failure is attributed to an earlier run.
	LongAgo = 24 * time.Hour
)

// Interval is a stretch of time. A zero Start is unknown, and a zero End has not come yet.
type Interval struct{ Start, End time.Time }

// Between returns the time from start to end, or 0 if either is not known.
func Between(start, end time.Time) time.Duration {
	if start.IsZero() || end.Before(start) {
		return 0
	}
	return end.Sub(start)
}

// Length is 0 unless both ends are known.
func (i Interval) Length() time.Duration { return Between(i.Start, i.End) }

// Clip returns the part that lies within a window.
func (i Interval) Clip(window Interval) Interval {
	if i.Start.IsZero() || window.Start.IsZero() {
		return Interval{}
	}
	return Interval{Latest(i.Start, window.Start), Earliest(i.End, window.End)}
}

// Merged returns the parts of a window that at least one of the intervals covers, in order.
func Merged(intervals []Interval, window Interval) (parts []Interval) {
	var clipped []Interval
	for _, i := range intervals {
		if part := i.Clip(window); part.Length() > 0 {
			clipped = append(clipped, part)
		}
	}
	slices.SortFunc(clipped, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	for _, part := range clipped {
		if last := len(parts) - 1; last >= 0 && !part.Start.After(parts[last].End) {
			parts[last].End = Latest(parts[last].End, part.End)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// Covered returns how much of a window at least one of the intervals covers.
func Covered(intervals []Interval, window Interval) (covered time.Duration) {
	for _, part := range Merged(intervals, window) {
		covered += part.Length()
	}
	return covered
}

// Earliest returns the earliest time that is known.
func Earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}

// Latest returns the latest of one or more times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// FirstKnown returns the first of the times that is known.
func FirstKnown(times ...time.Time) time.Time {
	for _, t := range times {
		if !t.IsZero() {
			return t
		}
	}
	return time.Time{}
}
