package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/report/internal/cascade"
	"github.com/inquest/inquest/report/internal/phrase"
)

type pageTimeline struct {
	Caption     string
	Ticks       []pageTick
	HasBaseline bool
	Lanes       []pageLane
	// Folded are the last rows of a long cascade. They are collapsed, since their bars all look the same.
	Rows, Folded []pageRow

	axis         pageAxis
	testsLeftOut int
}

type pageRow struct {
	ID, Name, Label, State string
	Critical               bool
	Bars                   []pageBar
	Failures               []string
	Took, Green            string
	// Share is the percentage of its timeout that the release used, or -1 if that is not known.
	Share   int
	Stalled bool
	Objects []*pageObject
	// Evidence is the ID of a root's evidence.
	Evidence string
	Facts    []pageFact
	// Roots link to the evidence of the roots that block the release.
	Roots, WaitsOn, Blocks []pageLink
}

type pageBar struct {
	Class, X, Width string
	Y, Height       int
}

func newPageTimeline(v *analyze.Verdict, blocking *cascade.Graph, index *pageIndex) *pageTimeline {
	began, ended := lastActivity(v)
	if len(v.Releases) == 0 && began.IsZero() {
		return nil
	}
	timeline, axis := &pageTimeline{Caption: "The evidence has no times for any release."}, pageAxis{began: began}
	timed, _ := phrase.InStartOrder(v)
	if !began.IsZero() {
		run, green := ended.Sub(began).Seconds(), 0.0
		for _, r := range timed {
			if r.Baseline != nil {
				green, timeline.HasBaseline = max(green, r.Baseline.ReadyOffsetSeconds), true
			}
		}
		axis.seconds, timeline.Ticks = pageTicks(max(run, green))
		timeline.Caption = timelineCaption(run, began, timed, index)
		timeline.Lanes, timeline.testsLeftOut = axis.lanes(v, index)
	}
	timeline.axis = axis
	marks := map[analyze.Ref][]pageBar{}
	for _, m := range momentsOf(v) {
		if m.About != m.Unit {
			marks[m.Unit] = append(marks[m.Unit], axis.ticks(m, 18, 5)...)
		}
	}

	whole := blocking
	if len(v.Roots) > 0 {
		whole = cascade.Whole(v)
	}
	dependencies := newDependencies(v, whole)
	untimed := slices.DeleteFunc(slices.Clone(v.Releases), func(r analyze.Release) bool { return !r.Created.IsZero() })
	var prominent, rest []analyze.Release
	for _, r := range slices.Concat(timed, untimed) {
		if !r.Started.IsZero() || r.State == analyze.StateRoot {
			prominent = append(prominent, r)
		} else {
			rest = append(rest, r)
		}
	}
	slices.SortStableFunc(rest, func(a, b analyze.Release) int { return whole.ByRef[a.Ref].Depth - whole.ByRef[b.Ref].Depth })
	for _, r := range slices.Concat(prominent, rest) {
		row := newPageRow(r, whole.ByRef[r.Ref], axis, index)
		row.Bars, row.WaitsOn = append(row.Bars, marks[r.Ref]...), dependencies.links(whole.ByRef[r.Ref], index)
		timeline.Rows = append(timeline.Rows, row)
	}
	const restShown = 5
	if len(rest) > 2*restShown {
		cut := len(prominent) + restShown
		timeline.Rows, timeline.Folded = timeline.Rows[:cut], timeline.Rows[cut:]
	}
	return timeline
}

func timelineCaption(seconds float64, began time.Time, timed []analyze.Release, index *pageIndex) string {
	caption := fmt.Sprintf("%s from %s.", phrase.Duration(seconds), pageTime(metav1.NewTime(began)))
	if len(timed) == 0 {
		return caption
	}
	caption += " Times from " + phrase.TimeSources(timed) + "."
	tieBreak := map[string]int{analyze.StateRoot: 1}
	nearest := slices.MaxFunc(timed, func(a, b analyze.Release) int {
		return cmp.Or(index.shareOfTimeout(a)-index.shareOfTimeout(b), tieBreak[a.State]-tieBreak[b.State])
	})
	if share := index.shareOfTimeout(nearest); share > 0 {
		caption += fmt.Sprintf(" Nearest to its timeout: %s, at %d%%.", nearest.Name, share)
	}
	return caption + " Open a row for its evidence."
}

// shareOfTimeout returns the percentage of its timeout that a release used, or -1 if that is not known. A timeout
// applies to one attempt. The result is 100 if any attempt timed out. Otherwise it is that of the first attempt, the
// only one whose start is known.
func (index *pageIndex) shareOfTimeout(r analyze.Release) int {
	if r.TimeoutSeconds > 0 && index.timedOut(r.Ref) {
		return 100
	}
	isFirstEndKnown := r.Failures == 0 || len(r.FailedAt) > 0
	if r.TimeoutSeconds <= 0 || r.Started.IsZero() || !isFirstEndKnown {
		return -1
	}
	if r.Failures == 0 {
		return int(100 * r.WorkingSeconds / r.TimeoutSeconds)
	}
	return min(100, int(100*max(0, r.FailedAt[0].Sub(r.Started.Time).Seconds())/r.TimeoutSeconds))
}

// bars lists a release's bars from back to front. They differ in height and pattern as well as in colour.
func (a pageAxis) bars(r analyze.Release) (bars []pageBar) {
	add := func(class string, from, to float64, y, height int) {
		bars = append(bars, a.bar(class, from, to, y, height)...)
	}
	created := a.offset(r.Created)
	started := created + r.BlockedSeconds
	end := started + r.WorkingSeconds
	if r.BlockedSeconds > 0 {
		add("blocked", created, started, 9, 2)
	}
	if !r.Started.IsZero() {
		add("working", started, end, 4, 12)
		gaveUp := end
		if r.Stalled && len(r.FailedAt) > 0 {
			gaveUp = min(end, a.offset(r.FailedAt[len(r.FailedAt)-1]))
		}
		if len(r.FailedAt) > 0 && a.offset(r.FailedAt[0]) < gaveUp {
			add("retrying", max(started, a.offset(r.FailedAt[0])), gaveUp, 4, 12)
		}
		if gaveUp < end {
			add("stalled", gaveUp, end, 4, 12)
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

func newPageRow(r analyze.Release, n *cascade.Node, axis pageAxis, index *pageIndex) pageRow {
	row := pageRow{
		ID: index.row[r.Ref], Name: phrase.Name(r.Ref), Label: index.label(r.Ref), State: r.State, Critical: r.Critical,
		Evidence: index.evidence[r.Ref], Facts: releaseFacts(r), Share: index.shareOfTimeout(r), Stalled: r.Stalled, Objects: index.take(r.Ref),
	}
	if !r.Created.IsZero() {
		row.Bars = axis.bars(r)
		for _, failed := range r.FailedAt {
			if axis.holds(failed) {
				row.Failures = append(row.Failures, svgLength(axis.offset(failed)/axis.seconds))
			}
		}
	}
	var took []string
	if r.Failures > 0 {
		took = append(took, fmt.Sprint("×", r.Failures))
	}
	if !r.Started.IsZero() {
		took = append(took, phrase.Duration(r.WorkingSeconds))
	}
	row.Took = cmp.Or(strings.Join(took, " · "), "–")
	if r.Baseline != nil {
		row.Green = phrase.Duration(r.Baseline.WorkingSeconds)
	}
	for _, root := range index.blockedBy[r.Ref].Roots {
		row.Roots = append(row.Roots, pageLink{ID: index.evidence[root], Text: index.label(root)})
	}
	if more := index.blockedBy[r.Ref].MoreRoots; more > 0 {
		row.Roots = append(row.Roots, pageLink{Text: "and " + phrase.Plural(more, "other")})
	}
	for _, e := range n.Blocks {
		row.Blocks = append(row.Blocks, index.link(e, e.From))
	}
	return row
}

// releaseFacts says in words all that a row's bars show.
func releaseFacts(r analyze.Release) (facts []pageFact) {
	add := func(label string, parts ...string) {
		if text := phrase.Clauses(parts...); text != "" {
			facts = append(facts, pageFact{label, text})
		}
	}
	at := func(what string, t metav1.Time) string {
		if t.IsZero() {
			return ""
		}
		return what + " " + pageTime(t)
	}
	lasted := func(what string, seconds float64) string {
		if seconds <= 0 {
			return ""
		}
		return what + " " + phrase.Duration(seconds)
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
			times = append(times, pageTime(failed))
		}
		if len(times) > 0 {
			times[0] = "on record: " + times[0]
		}
		add("failed", phrase.Plural(r.Failures, "failure"), strings.Join(times, ", "))
	}
	if b := r.Baseline; b != nil {
		took := phrase.Duration(b.MinWorkingSeconds)
		if longest := phrase.Duration(b.MaxWorkingSeconds); longest != took {
			took += " to " + longest
		}
		add("when green", fmt.Sprintf("working %s in %s", took, phrase.Plural(b.Runs, "run")), "ready at +"+phrase.Duration(b.ReadyOffsetSeconds))
	}
	return facts
}
