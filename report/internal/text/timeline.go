package text

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/report/internal/phrase"
)

// Timeline writes when each release was blocked and working. Unless verbose, a long list
// keeps the critical path, whatever failed, and the releases that came closest to their timeouts.
func Timeline(w io.Writer, v *analyze.Verdict, style Layout) error {
	s := newScreen(style)
	releases, began := phrase.InStartOrder(v)
	if len(releases) == 0 {
		s.WriteString("\nno timeline: the evidence has no times for any release\n")
		return s.flush(w)
	}
	end := began
	for _, r := range releases {
		if finished := r.Created.Add(time.Duration(r.BlockedSeconds+r.WorkingSeconds) * time.Second); finished.After(end) {
			end = finished
		}
	}
	shown := releases
	if !s.Verbose {
		shown = worthShowing(releases)
	}
	s.WriteString("\n")
	took := phrase.Duration(end.Sub(began).Seconds())
	summary := fmt.Sprintf("%s from %s; times from %s", took, began.UTC().Format(time.TimeOnly), phrase.TimeSources(releases))
	s.paragraph("TIMELINE"+message.Inert(phrase.ClusterTag(releases[0].Cluster))+"  ", bold, summary, 2)
	nameWidth := len("RELEASE")
	for _, r := range shown {
		nameWidth = min(max(nameWidth, len(r.Name)), 30)
	}
	row := fmt.Sprintf("%%s %%-%d.%ds %%7s %%7s %%7s %%7s  %%s", nameWidth, nameWidth)
	s.WriteString(s.paint(dim, fmt.Sprintf(row, " ", "RELEASE", "READY", "BLOCKED", "WORKING", "TIMEOUT", "")) + "\n")
	for _, r := range shown {
		marker, ready, share := "-", r.State, ""
		if r.Critical {
			marker = "*"
		}
		if !r.Ready.IsZero() {
			ready = "+" + phrase.Duration(r.Ready.Sub(began).Seconds())
		} else if ready == "in-progress" {
			ready = "not yet"
		}
		if r.TimeoutSeconds > 0 && !r.Started.IsZero() && r.Failures == 0 {
			share = fmt.Sprintf("%.0f%%", 100*r.WorkingSeconds/r.TimeoutSeconds)
		}
		bar := drawBar(r, began, end, max(s.Width-nameWidth-37, 10))
		s.WriteString(fmt.Sprintf(row, marker, message.Inert(r.Name), ready, phrase.Duration(r.BlockedSeconds), phrase.Duration(r.WorkingSeconds), share, bar) + "\n")
	}
	legend := "* critical path, · blocked, █ working, ▒ pulling, x failed. TIMEOUT is how much of it a first attempt used"
	if hidden := len(releases) - len(shown); hidden > 0 {
		legend += fmt.Sprintf("; --verbose adds %d more", hidden)
	}
	s.paragraph("", "", legend, 2)
	return s.flush(w)
}

// worthShowing shortens a list that does not fit on a screen. It keeps the critical path, the releases that failed,
// and the five that came closest to their timeouts.
func worthShowing(releases []analyze.Release) []analyze.Release {
	const closest, defaultTimeoutSeconds = 5, 300
	if len(releases) <= screenLines {
		return releases
	}
	byShare := slices.Clone(releases)
	slices.SortStableFunc(byShare, func(a, b analyze.Release) int {
		return cmp.Compare(b.WorkingSeconds/cmp.Or(b.TimeoutSeconds, defaultTimeoutSeconds), a.WorkingSeconds/cmp.Or(a.TimeoutSeconds, defaultTimeoutSeconds))
	})
	return slices.DeleteFunc(slices.Clone(releases), func(r analyze.Release) bool {
		near := slices.ContainsFunc(byShare[:closest], func(other analyze.Release) bool { return other.Ref == r.Ref && r.WorkingSeconds > 0 })
		hasFailed := r.State == analyze.StateRoot || r.Failures != 0
		return !r.Critical && !hasFailed && !near
	})
}

// drawBar draws a release's time from began to end: · while it is blocked, █ while it works, ▒ while it pulls, and x at
// each failure.
func drawBar(r analyze.Release, began, end time.Time, width int) string {
	cells := []rune(strings.Repeat(" ", width))
	column := func(t time.Time) int {
		return max(0, min(width-1, int(float64(width)*t.Sub(began).Seconds()/max(end.Sub(began).Seconds(), 1))))
	}
	fill := func(from, to time.Time, symbol rune) {
		for i := column(from); i <= column(to); i++ {
			cells[i] = symbol
		}
	}
	started := r.Created.Add(time.Duration(r.BlockedSeconds) * time.Second)
	fill(r.Created.Time, started, '·')
	if !r.Started.IsZero() {
		fill(started, started.Add(time.Duration(r.WorkingSeconds)*time.Second), '█')
	}
	for _, pull := range r.Pulls {
		if column(pull.End.Time) > column(pull.Start.Time) {
			fill(pull.Start.Time, pull.End.Time, '▒')
		}
	}
	for _, failed := range r.FailedAt {
		fill(failed.Time, failed.Time, 'x')
	}
	return strings.TrimRight(string(cells), " ")
}
