package compare

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/inquest/inquest/analyze/internal/cause"
	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/trace"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/analyze/internal/words"
	"github.com/inquest/inquest/internal/kube/message"
)

// Baseline holds a release's times in the green runs. Offsets are measured from the start of the run.
type Baseline struct {
	Runs int
	// These three are medians.
	StartedOffset, ReadyOffset, Working time.Duration
	MinWorking, MaxWorking              time.Duration
}

// The minimum margins by which a duration must exceed the longest green one to count as slow: with several green runs,
// and with only one.
const marginOverSeveral, marginOverOne = 10 * time.Second, 30 * time.Second

// isSlow reports whether a duration exceeds the longest green one by more than normal variation.
// With one green run, it must be twice as long. With several, the margin is their range, and at least a quarter of the
// longest: after 40s and 60s, anything over 80s is slow.
func isSlow(took time.Duration, green []time.Duration) bool {
	if len(green) == 0 {
		return false
	}
	longest := slices.Max(green)
	if len(green) == 1 {
		return took > longest+max(longest, marginOverOne)
	}
	return took > longest+max(longest-slices.Min(green), longest/4, marginOverSeveral)
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// rangeWords returns a phrase such as "12s in the green run" or "9s to 14s in all 3 green runs".
func (c *comparison) rangeWords(green []time.Duration) string {
	text := words.Span(slices.Min(green))
	if longest := words.Span(slices.Max(green)); longest != text {
		text += " to " + longest
	}
	return text + " in " + greenRuns(len(green), len(c.passes))
}

type timings struct{ started, ready, working []time.Duration }

// greenTimings returns each release's times in the green runs, counted from the creation of the run's first release.
func (c *comparison) greenTimings() map[trace.StableName]timings {
	green := map[trace.StableName]timings{}
	for _, pass := range c.passes {
		var began time.Time
		for _, t := range pass.Timeline {
			began = when.Earliest(began, dated(t.Created))
		}
		for _, t := range pass.Timeline {
			name, started, ready := trace.Stable(t.Key), dated(t.Started), dated(t.Ready)
			if g := green[name]; !started.IsZero() && !ready.IsZero() {
				green[name] = timings{append(g.started, started.Sub(began)), append(g.ready, ready.Sub(began)), append(g.working, t.Working)}
			}
		}
	}
	return green
}

// compareTimes reports the releases that were slower than in the green runs, and sets PartsWays to the earliest that
// was slow or failed.
func (c *comparison) compareTimes() {
	green := c.greenTimings()
	c.Baselines = map[cluster.Key]Baseline{}
	var partedAt time.Time
	for _, t := range c.failure.Timeline {
		g := green[trace.Stable(t.Key)]
		if len(g.working) > 0 {
			c.Baselines[t.Key] = Baseline{len(g.working), median(g.started), median(g.ready), median(g.working), slices.Min(g.working), slices.Max(g.working)}
		}
		// In a healthy run, a slow release is reported only if it used half of its timeout.
		nearsTimeout := t.Timeout > 0 && 2*t.Working >= t.Timeout
		slow := isSlow(t.Working, g.working) && (!c.failure.Healthy || nearsTimeout)
		if !slow && !t.IsRoot {
			continue
		}
		note := c.describeLag(t, g.working)
		if !t.IsRoot {
			c.OnlyInFailure = append(c.OnlyInFailure, note)
		}
		if at := when.FirstKnown(dated(t.Started), dated(t.DependenciesReady), c.failure.Index.Now()); c.PartsWays == nil || at.Before(partedAt) {
			c.PartsWays, partedAt = &note, at
		}
	}
}

// describeLag says how long a release took, against its times in the green runs.
func (c *comparison) describeLag(t *Timing, green []time.Duration) cause.Note {
	text, unready := "It took "+words.Span(t.Working), dated(t.Ready).IsZero()
	switch {
	case t.IsRoot && unready && t.Working > 0:
		text = "It was not Ready after " + words.Span(t.Working)
	case t.IsRoot:
		text = "It is the root"
	case unready:
		text = "It had been working for " + words.Span(t.Working)
	}
	if len(green) > 0 {
		text += "; it took " + c.rangeWords(green)
	}
	return c.inferred(t.Key, "slow-release", text+".", "from its start and Ready times")
}

type timedPull struct {
	took time.Duration
	*cluster.Pull
}

// longestPulls returns the longest pull of each repository, and of each workload's container, finished or not.
func (s *side) longestPulls() map[string]timedPull {
	longest := map[string]timedPull{}
	for _, p := range s.Index.Pods() {
		for _, c := range p.Containers {
			pull := c.Pull()
			if pull == nil || pull.Failing != nil {
				continue
			}
			// A pull is also keyed by workload, so that it still matches when one run uses a registry mirror.
			took, workload := s.durationOf(pull), s.StableWorkload(p.Object)
			for _, key := range []string{message.Repository(c.Image), path.Join(workload.Namespace, workload.Name) + " " + c.Name} {
				if took > longest[key].took {
					longest[key] = timedPull{took, pull}
				}
			}
		}
	}
	return longest
}

func (s *side) durationOf(pull *cluster.Pull) (took time.Duration) {
	if pull.Finished != nil {
		took, _ = message.PullDuration(pull.Finished.Message)
	} else if pull.Unfinished() && pull.Pod.Living() {
		took = when.Between(pull.Began.First, s.Index.Now())
	}
	return took
}

// comparePulls reports the image pulls that were much slower than in the green runs.
func (c *comparison) comparePulls() {
	if c.failure.Healthy {
		return
	}
	green := map[string][]time.Duration{}
	for _, pass := range c.passes {
		for key, p := range pass.longestPulls() {
			green[key] = append(green[key], p.took)
		}
	}
	ours, reported := c.failure.longestPulls(), map[*cluster.Container]bool{}
	for _, key := range slices.Sorted(maps.Keys(ours)) {
		p := ours[key]
		if reported[p.Container] || !isSlow(p.took, green[key]) {
			continue
		}
		reported[p.Container] = true
		verb, cited := "had taken", p.Began
		if p.Finished != nil {
			verb, cited = "took", p.Finished
		}
		c.OnlyInFailure = append(c.OnlyInFailure, cause.Note{
			Key: p.Pod.Top().Key, Code: "slow-pull", Evidence: []cluster.Citation{c.failure.Index.CiteEvent(cited)},
			Text: fmt.Sprintf("The pull %s %s, against %s.", verb, words.Span(p.took), c.rangeWords(green[key])),
		})
	}
}
