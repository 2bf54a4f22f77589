package html

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/phrase"
)

// pageAxis is the timeline's axis. It gives a time its position, in seconds since the axis began.
type pageAxis struct {
	began   time.Time
	seconds float64
}

type pageTick struct{ X, Text string }

// longestLull is the longest quiet period that the timeline spans. What happened before a longer one is left off the
// axis.
const longestLull = time.Hour

// lastActivity returns the last period in which releases worked, tests ran or events happened, with no pause longer
// than longestLull.
func lastActivity(v *analyze.Verdict) (began, ended time.Time) {
	var spans []analyze.Span
	for _, r := range v.Releases {
		end := r.Created.Add(time.Duration((r.BlockedSeconds + r.WorkingSeconds) * float64(time.Second)))
		for _, failed := range r.FailedAt {
			if failed.After(end) {
				end = failed.Time
			}
		}
		spans = append(spans, analyze.Span{Start: r.Created, End: metav1.NewTime(end)})
	}
	for _, test := range v.Tests {
		spans = append(spans, analyze.Span{Start: test.Start, End: test.End})
	}
	spans = slices.DeleteFunc(spans, func(span analyze.Span) bool { return span.Start.IsZero() })
	slices.SortFunc(spans, func(a, b analyze.Span) int { return a.Start.Compare(b.Start.Time) })
	for _, span := range spans {
		if began.IsZero() || span.Start.Sub(ended) > longestLull {
			began = span.Start.Time
		}
		if span.End.After(ended) {
			ended = span.End.Time
		}
	}
	for _, moment := range momentsOf(v) {
		if began.IsZero() {
			began, ended = moment.Time.Time, moment.Time.Time
		}
		// A Warning that has been repeated for days does not stretch the axis.
		for _, at := range []metav1.Time{moment.Time, moment.Last} {
			if at.After(ended) && at.Sub(ended) < longestLull {
				ended = at.Time
			}
		}
	}
	return began, ended
}

func momentsOf(v *analyze.Verdict) []analyze.Moment {
	if v.Details == nil {
		return nil
	}
	return v.Details.Moments
}

// pageTicks returns the length of an axis that covers the given seconds, and its ticks. They divide it into at most six
// round steps.
func pageTicks(seconds float64) (length float64, ticks []pageTick) {
	const steps, minute, hour, day = 6, 60, 3600, 86400
	step := day * math.Ceil(seconds/steps/day)
	for _, round := range []float64{1, 2, 5, 10, 15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 6 * hour, 12 * hour} {
		if seconds <= steps*round {
			step = round
			break
		}
	}
	length = 1.03 * max(seconds, 1) // room for the last label
	for i := 0.0; i*step <= seconds; i++ {
		text := strings.Replace(phrase.Duration(i*step), "h0m", "h", 1)
		if step >= day {
			text = fmt.Sprintf("%.0fd", i*step/day)
		}
		ticks = append(ticks, pageTick{svgLength(i * step / length), text})
	}
	return length, ticks
}

func (a pageAxis) offset(t metav1.Time) float64 { return t.Sub(a.began).Seconds() }

func (a pageAxis) holds(t metav1.Time) bool {
	if t.IsZero() || a.seconds <= 0 {
		return false
	}
	return a.offset(t) >= 0 && a.offset(t) <= a.seconds
}

// bar returns the bar for a period. It is empty if the period ended before the axis began.
func (a pageAxis) bar(class string, from, to float64, y, height int) []pageBar {
	const thinnest = 0.003 // so that what took no time still shows
	if to < 0 {
		return nil
	}
	from = max(from, 0)
	return []pageBar{{class, svgLength(min(from/a.seconds, 1-thinnest)), svgLength(max((to-from)/a.seconds, thinnest)), y, height}}
}

// pageMark is a moment on the axis, or a test. It leads to Target, if that is set.
type pageMark struct {
	Bars          []pageBar
	Title, Target string
}

type pageLane struct {
	Name  string
	Marks []pageMark
}

// shows reports whether a moment or its last repeat is on the axis.
func (a pageAxis) shows(m analyze.Moment) bool { return a.holds(m.Time) || a.holds(m.Last) }

// ticks draws a moment. If it was repeated, a thin line joins its first time to its last.
func (a pageAxis) ticks(m analyze.Moment, y, height int) (bars []pageBar) {
	if !a.shows(m) {
		return nil
	}
	if !m.Last.IsZero() {
		bars = a.bar("repeating", a.offset(m.Time), min(a.offset(m.Last), a.seconds), y+height/2-1, 2)
	}
	for _, at := range []metav1.Time{m.Time, m.Last} {
		if a.holds(at) {
			bars = append(bars, a.bar(m.Kind, a.offset(at), a.offset(at), y, height)...)
		}
	}
	return bars
}

// testLane returns the lane of tests, and how many are not on it. The failed ones come last, to be drawn on top.
func (a pageAxis) testLane(v *analyze.Verdict, index *pageIndex) (lane pageLane, leftOut int) {
	const mostTests = 1000
	tests := append(slices.DeleteFunc(slices.Clone(v.Tests), analyze.Test.Failed), phrase.FailedTests(v)...)
	tests = slices.DeleteFunc(tests, func(test analyze.Test) bool { return !a.holds(test.Start) })
	lane.Name = "tests"
	for _, test := range tests[max(0, len(tests)-mostTests):] {
		bars := a.bar("test "+string(test.Status), a.offset(test.Start), a.offset(test.End), 4, 16)
		lane.Marks = append(lane.Marks, pageMark{bars, test.Name + ": " + string(test.Status), index.test[test.Name]})
	}
	return lane, len(v.Tests) - len(lane.Marks)
}

// lanes holds what happened in the whole cluster.
func (a pageAxis) lanes(v *analyze.Verdict, index *pageIndex) (lanes []pageLane, testsLeftOut int) {
	tests, testsLeftOut := a.testLane(v, index)
	restarts, warnings := pageLane{Name: "restarts"}, pageLane{Name: "Warnings"}
	for _, m := range momentsOf(v) {
		if lane := map[string]*pageLane{"restart": &restarts, "warning": &warnings}[m.Kind]; lane != nil && a.shows(m) {
			title := pagePeriod(m.Time, m.Last) + " " + titleOf(m.About) + ": " + m.Text
			lane.Marks = append(lane.Marks, pageMark{a.ticks(m, 2, 20), title, index.idOf(m.About)})
		}
	}
	return slices.DeleteFunc([]pageLane{tests, restarts, warnings}, func(lane pageLane) bool { return len(lane.Marks) == 0 }), testsLeftOut
}
