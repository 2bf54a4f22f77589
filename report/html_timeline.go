package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
)

type pageTimeline struct {
	Caption     string
	Ticks       []pageTick
	HasBaseline bool
	// Folded is the tail of a long cascade, whose bars all look the same.
	Rows, Folded []pageRow
}

type pageTick struct{ X, Text string }

type pageRow struct {
	ID, Name, Label, State string
	Critical               bool
	Bars                   []pageBar
	Failures               []string
	Took, Green            string
	// Evidence is the ID of a root's evidence.
	Evidence string
	Facts    []pageFact
	// Roots lead to the evidence of the roots that it is blocked behind.
	Roots, WaitsOn, Blocks []pageLink
}

type pageBar struct {
	Class, X, Width string
	Y, Height       int
}

// pageAxis places times, as seconds since the first release was created.
type pageAxis struct {
	began   time.Time
	seconds float64
}

func newPageTimeline(v *analyze.Verdict, blocking *graph, index *pageIndex) *pageTimeline {
	if len(v.Releases) == 0 {
		return nil
	}
	timeline := &pageTimeline{Caption: "The evidence has no times for any release."}
	timed, began := inStartOrder(v)
	axis := pageAxis{began: began}
	if len(timed) > 0 {
		var run, green float64
		for _, r := range timed {
			run = max(run, axis.lastMoment(r))
			if r.Baseline != nil {
				green, timeline.HasBaseline = max(green, r.Baseline.ReadyOffsetSeconds), true
			}
		}
		axis.seconds, timeline.Ticks = pageTicks(max(run, green))
		timeline.Caption = fmt.Sprintf("%s from %s; times from %s. Open a row for its times and dependencies.", duration(run), pageTime(metav1.NewTime(began)), timeSources(timed))
	}

	whole := blocking
	if len(v.Roots) > 0 {
		whole = wholeGraph(v)
	}
	untimed := slices.DeleteFunc(slices.Clone(v.Releases), func(r analyze.Release) bool { return !r.Created.IsZero() })
	var prominent, rest []analyze.Release
	for _, r := range slices.Concat(timed, untimed) {
		if !r.Started.IsZero() || r.State == "root" {
			prominent = append(prominent, r)
		} else {
			rest = append(rest, r)
		}
	}
	slices.SortStableFunc(rest, func(a, b analyze.Release) int { return whole.byRef[a.Ref].depth - whole.byRef[b.Ref].depth })
	for _, r := range slices.Concat(prominent, rest) {
		timeline.Rows = append(timeline.Rows, newPageRow(r, whole.byRef[r.Ref], axis, index))
	}
	const restShown = 5
	if len(rest) > 2*restShown {
		cut := len(prominent) + restShown
		timeline.Rows, timeline.Folded = timeline.Rows[:cut], timeline.Rows[cut:]
	}
	return timeline
}

// pageTicks returns the length of an axis that holds so many seconds, and marks at most six round steps on it.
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
		text := strings.Replace(duration(i*step), "h0m", "h", 1)
		if step >= day {
			text = fmt.Sprintf("%.0fd", i*step/day)
		}
		ticks = append(ticks, pageTick{svgLength(i * step / length), text})
	}
	return length, ticks
}

func (a pageAxis) offset(t metav1.Time) float64 { return t.Sub(a.began).Seconds() }

func (a pageAxis) lastMoment(r analyze.Release) float64 {
	last := a.offset(r.Created) + r.BlockedSeconds + r.WorkingSeconds
	for _, failed := range r.FailedAt {
		last = max(last, a.offset(failed))
	}
	return last
}

// bars lists a release's bars from back to front. They differ in height and pattern as well as in colour.
func (a pageAxis) bars(r analyze.Release) (bars []pageBar) {
	add := func(class string, from, to float64, y, height int) {
		const thinnest = 0.003 // so that a release that took no time still shows
		width := max((to-from)/a.seconds, thinnest)
		bars = append(bars, pageBar{class, svgLength(min(from/a.seconds, 1-thinnest)), svgLength(width), y, height})
	}
	created := a.offset(r.Created)
	started := created + r.BlockedSeconds
	end := started + r.WorkingSeconds
	if r.BlockedSeconds > 0 {
		add("blocked", created, started, 9, 2)
	}
	if !r.Started.IsZero() {
		add("working", started, end, 4, 12)
		if len(r.FailedAt) > 0 && a.offset(r.FailedAt[0]) < end {
			add("retrying", max(started, a.offset(r.FailedAt[0])), end, 4, 12)
		}
	}
	for _, pull := range r.Pulls {
		add("pulling", a.offset(pull.Start), a.offset(pull.End), 6, 8)
	}
	if r.Baseline != nil {
		add("baseline", r.Baseline.StartedOffsetSeconds, r.Baseline.ReadyOffsetSeconds, 18, 4)
	}
	return bars
}

func newPageRow(r analyze.Release, n *node, axis pageAxis, index *pageIndex) pageRow {
	row := pageRow{
		ID: index.row[r.Ref], Name: name(r.Ref), Label: index.label(r.Ref), State: r.State, Critical: r.Critical,
		Evidence: index.evidence[r.Ref], Facts: releaseFacts(r),
	}
	if !r.Created.IsZero() {
		row.Bars = axis.bars(r)
		for _, failed := range r.FailedAt {
			row.Failures = append(row.Failures, svgLength(axis.offset(failed)/axis.seconds))
		}
	}
	var took []string
	if r.Failures > 0 {
		took = append(took, fmt.Sprint("×", r.Failures))
	}
	if !r.Started.IsZero() {
		took = append(took, duration(r.WorkingSeconds))
	}
	row.Took = cmp.Or(strings.Join(took, " · "), "–")
	if r.Baseline != nil {
		row.Green = duration(r.Baseline.WorkingSeconds)
	}
	for _, root := range index.blockedBy[r.Ref] {
		row.Roots = append(row.Roots, pageLink{ID: index.evidence[root], Text: index.label(root)})
	}
	for _, e := range n.waitsOn {
		row.WaitsOn = append(row.WaitsOn, index.link(e, e.to))
	}
	for _, e := range n.blocks {
		row.Blocks = append(row.Blocks, index.link(e, e.from))
	}
	return row
}

// releaseFacts says in words all that a row's bars show.
func releaseFacts(r analyze.Release) (facts []pageFact) {
	add := func(label string, parts ...string) {
		if text := clauses(parts...); text != "" {
			facts = append(facts, pageFact{label, text})
		}
	}
	at := func(what string, t metav1.Time) string {
		if t.IsZero() {
			return ""
		}
		return what + " " + clock(t)
	}
	lasted := func(what string, seconds float64) string {
		if seconds <= 0 {
			return ""
		}
		return what + " " + duration(seconds)
	}
	if r.Critical {
		add("state", r.State, "on the critical path")
	} else {
		add("state", r.State)
	}
	add("times", at("created", r.Created), at("dependencies ready", r.DependenciesReady), at("started", r.Started), at("ready", r.Ready))
	add("durations", lasted("blocked", r.BlockedSeconds), lasted("working", r.WorkingSeconds), lasted("pulling", r.PullingSeconds), lasted("timeout", r.TimeoutSeconds))
	if r.Failures > 0 {
		var times []string
		for _, failed := range r.FailedAt {
			times = append(times, clock(failed))
		}
		if len(times) > 0 {
			times[0] = "on record: " + times[0]
		}
		add("failed", plural(r.Failures, "failure"), strings.Join(times, ", "))
	}
	if b := r.Baseline; b != nil {
		took := duration(b.MinWorkingSeconds)
		if longest := duration(b.MaxWorkingSeconds); longest != took {
			took += " to " + longest
		}
		add("when green", fmt.Sprintf("working %s in %s", took, plural(b.Runs, "run")), "ready at +"+duration(b.ReadyOffsetSeconds))
	}
	return facts
}
